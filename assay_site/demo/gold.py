"""A frozen gold set from the main round, and a draft in which a visitor can adjudicate."""

from assay.gold.rules import UNDECIDED
from assay.scoring.options import Target
from assay_site.demo.coders import EXPLANATIONS
from assay_site.demo.study import Study, finish_jobs
from evaluation.gold.adjudication import adjudicate
from evaluation.gold.commitments import set_target
from evaluation.gold.drafts import create_gold_set, request_freeze
from evaluation.gold.options import Decision, Freezing, NewGoldSet, Rule
from evaluation.models import GoldSet

THRESHOLDS = {"service": 0.95, "topic": 0.85, "tone": 0.8, "amount": 0.85, "voices": 0.8}


def freeze_gold_set(study: Study) -> None:
    gold_set = _draft(study, "Validation set", "Main coding")
    for variable in gold_set.variables:
        for row in gold_set.units.filter(undecided=True).select_related("unit").order_by("unit"):
            if row.outcomes[variable.name].how in UNDECIDED:
                _decide(study, gold_set, row.unit.key, variable.name)
    for name, threshold in THRESHOLDS.items():
        set_target(member=study.researcher, gold_set=gold_set, name=name, target=Target(threshold=threshold))
    request_freeze(member=study.researcher, gold_set=gold_set, options=Freezing())


def leave_draft(study: Study) -> None:
    _draft(study, "Try it: adjudication", "Pilot")


def _draft(study: Study, name: str, round_name: str) -> GoldSet:
    # One coder's slip of the unit would pull a mean far off.
    rules = [Rule(name=each, method="median" if each == "amount" else None) for each in THRESHOLDS]
    request = NewGoldSet(name=name, rounds=[study.rounds[round_name].pk], variables=rules)
    gold_set = create_gold_set(member=study.researcher, request=request)
    finish_jobs()
    gold_set.refresh_from_db()
    return gold_set


def _decide(study: Study, gold_set: GoldSet, key: str, name: str) -> None:
    item = study.items[key]
    if name in item.truth:
        reason = EXPLANATIONS[name] if name in item.lures else "Read again: the definition settles it."
        decision = Decision(unit=key, variable=name, label=item.truth[name], reason=reason)
    else:
        decision = Decision(unit=key, variable="service", label="no", reason=EXPLANATIONS["service"])
    adjudicate(member=study.researcher, gold_set=gold_set, decision=decision)
