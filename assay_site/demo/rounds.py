"""Training, a pilot, the main round, and the rounds left open for a visitor."""

from typing import Any

from annotation.codebooks.drafts import publish_draft, save_draft
from annotation.models import Round
from annotation.reliability.discussions import DiscussionIn, record_discussion
from annotation.reliability.feedback import release_feedback
from annotation.reliability.stored import current_reliability
from annotation.rounds.opening import close_round, open_round
from annotation.rounds.options import Design, NewRound
from annotation.samples.design import SampleDesign
from annotation.samples.draw import draw_sample
from annotation.samples.requests import request_balance
from assay_site.demo.coders import EXPLANATIONS, Drift, code_round, give_right_answers
from assay_site.demo.setting_up import full_codebook
from assay_site.demo.study import Study

# Enough for 1,300 units behind the filter.
MAIN_SAMPLE = 1600
DRIFT = Drift(coder="coder-4", variable="tone", answer="0", after_share=0.55, rate=0.35)


def train(study: Study) -> None:
    first = _open(study, "Training 1", purpose="training", units=40, pass_mark=0.8)
    give_right_answers(study, first)
    _finish(study, first, error_rate=0.19)
    save_draft(project=study.project, content=full_codebook().model_dump())
    publish_draft(member=study.researcher, note="Rules for two services, mixed reactions and millions.")

    second = _open(study, "Training 2", purpose="training", units=60, pass_mark=0.8)
    give_right_answers(study, second)
    _finish(study, second, error_rate=0.07)
    _discuss(study, second)
    publish_draft(member=study.researcher, note="Examples from the meeting on Training 2.")


def pilot(study: Study) -> None:
    sample = _sample(study, "Pilot", size=300, design="stratified", column="outlet", for_training=True)
    pairs = Design(kind="rotation", coders_per_unit=2)
    round_ = _open(study, "Pilot", sample=sample, design=pairs, gate=study.rounds["Training 2"].pk)
    _finish(study, round_, error_rate=0.028)
    release_feedback(member=study.researcher, round_=round_)


def code_main_sample(study: Study) -> None:
    round_ = _open(
        study,
        "Main coding",
        purpose="production",
        known_sample=_sample(study, "Known answers", size=20, for_training=True),
        sample=_sample(study, "Validation sample", size=MAIN_SAMPLE),
        design=Design(kind="rotation", coders_per_unit=3),
        retest_units=50,
    )
    give_right_answers(study, round_)
    _finish(study, round_, error_rate=0.018, drift=DRIFT)


def leave_rounds_open(study: Study) -> None:
    """The visitor is the first coder. The second is done, so alpha appears as the visitor codes."""
    visitor, other = study.coders[:2]
    practice = _open(
        study, "Try it: training with feedback", purpose="training", units=8, coders=[visitor.pk]
    )
    give_right_answers(study, practice)
    blind = _open(study, "Try it: blind coding", units=30, coders=[visitor.pk, other.pk])
    code_round(study, blind, [other], error_rate=0.018)
    current_reliability(blind)


def _sample(study: Study, name: str, **design: Any) -> int:
    sample = draw_sample(member=study.researcher, design=SampleDesign(name=name, seed=study.seed(), **design))
    request_balance(sample)
    return sample.pk


def _open(study: Study, name: str, **options: Any) -> Round:
    round_ = open_round(member=study.researcher, options=NewRound(name=name, seed=study.seed(), **options))
    study.rounds[name] = round_
    return round_


def _finish(study: Study, round_: Round, error_rate: float, drift: Drift | None = None) -> None:
    code_round(study, round_, study.coders, error_rate, drift)
    study.calendar.next_morning()
    close_round(member=study.researcher, round_=round_)
    round_.refresh_from_db()


def _discuss(study: Study, round_: Round) -> None:
    """The team goes through the hard texts on topic and tone, and keeps one of each as an example."""
    keys = list(round_.sample.units.order_by("unit").values_list("unit__key", flat=True))
    for variable in ("topic", "tone"):
        hard = [key for key in keys if variable in study.items[key].lures.keys() & study.items[key].truth]
        for key in hard[:3]:
            outcome = DiscussionIn(
                unit=key,
                variable=variable,
                agreed=str(study.items[key].truth[variable]),
                note=EXPLANATIONS[variable],
                as_example=key == hard[0],
            )
            record_discussion(member=study.researcher, round_=round_, outcome=outcome)
