"""Whether models are accurate enough, and alike enough, on the questions that all of them can answer."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from assay.analogies.intervals import TOO_FEW, PairDesign, seed_spread
from assay.analogies.options import Standard
from assay.analogies.questions import Question
from assay.analogies.results import Answers, ComparedModel, Finding, Gap, ModelComparison, Outcome, Reach
from assay.analogies.scoring import Exam, Marks, score_model
from assay.arrays import Floats
from assay.figures import Estimate
from assay.formatting import counted, figure
from assay.scoring.significance import SIGNIFICANCE, holm

_NONE_SHARED = "No question can be answered by every model."
# Corpora that differ by more than this factor are named as a likely cause of a gap.
_UNEQUAL = 1.25
# A finding that rests on less than this share of the questions says so.
_NARROW = 0.5


def compare_models(
    questions: Sequence[Question],
    answers: Mapping[str, Sequence[Answers]],
    standard: Standard,
    tokens: Mapping[str, int | None] | None = None,
) -> ModelComparison:
    """`answers` has each model's answers under each of its seeds, and `tokens` its corpus size."""
    exam, marks = Exam(questions), {name: Marks(seeds) for name, seeds in answers.items()}
    shared = np.logical_and.reduce([each.answered for each in marks.values()])
    design = PairDesign(exam.pairs[shared])
    sections = {name: PairDesign(exam.pairs[shared & among]) for name, among in exam.sections.items()}
    models = [
        ComparedModel(
            name=name,
            tokens=(tokens or {}).get(name),
            accuracy=(accuracy := own.accuracy(design, shared, _NONE_SHARED)),
            sections={
                section: own.accuracy(sections[section], shared & among, _NONE_SHARED)
                for section, among in exam.sections.items()
            },
            minimum=_reach(accuracy, standard.minimum),
            alone=score_model(exam, own),
        )
        for name, own in marks.items()
    ]
    gaps = _gaps(design, {name: own.hits[:, shared] for name, own in marks.items()}, standard.margin)
    findings = (
        [*_on_minimum(models, standard.minimum), *_on_gaps(models, gaps, standard.margin)]
        if models[0].accuracy.low is not None
        else [_too_few(design)]
    )
    return ModelComparison(
        outcome=_outcome(models, gaps),
        reasons=[*findings, *_on_coverage(design.questions, len(questions))],
        standard=standard,
        questions=len(questions),
        shared=design.questions,
        word_pairs=design.word_pairs,
        shared_by_section={name: each.questions for name, each in sections.items()},
        models=models,
        gaps=gaps,
    )


def _too_few(design: PairDesign) -> str:
    if not design.questions:
        return _NONE_SHARED
    pairs = counted(design.word_pairs, "separate word pair")
    return f"The questions that every model can answer hold {pairs}. {TOO_FEW}"


def _on_coverage(shared: int, questions: int) -> Iterator[str]:
    if shared < _NARROW * questions:
        if shared:
            yield f"This rests on only {shared:,} of the {questions:,} questions."
        yield "Use an analogy set whose words the models have."


def _reach(accuracy: Estimate, minimum: float) -> Reach:
    if accuracy.low is None or accuracy.high is None:
        return "undecided"
    return "reached" if accuracy.low >= minimum else "missed" if accuracy.high < minimum else "undecided"


def _gaps(design: PairDesign, hits: Mapping[str, Floats], margin: float) -> list[Gap]:
    tests = {
        (first, second): design.difference(
            hits[first].mean(axis=0),
            hits[second].mean(axis=0),
            seed_spread(hits[first]) + seed_spread(hits[second]),
        )
        for first, second in combinations(hits, 2)
    }
    return [
        Gap(
            first=first,
            second=second,
            difference=difference,
            p_holm=None if np.isnan(p) else p,
            finding=_finding(difference, p, margin),
        )
        for ((first, second), (difference, _)), p in zip(
            tests.items(), holm([p for _, p in tests.values()]), strict=True
        )
    ]


def _finding(difference: Estimate, p: float, margin: float) -> Finding:
    if difference.low is None or difference.high is None:
        return "undecided"
    if -margin <= difference.low and difference.high <= margin:
        return "equal"
    return "different" if p < SIGNIFICANCE else "undecided"


def _outcome(models: Sequence[ComparedModel], gaps: Sequence[Gap]) -> Outcome:
    found = {model.minimum for model in models} | {gap.finding for gap in gaps}
    if found & {"missed", "different"}:
        return "not comparable" if gaps else "not accurate enough"
    if "undecided" in found:
        return "undecided"
    return "comparable" if gaps else "accurate enough"


def _on_minimum(models: Sequence[ComparedModel], minimum: float) -> Iterator[str]:
    for reach, words in {
        "missed": "is not reached by",
        "undecided": "may or may not be reached by",
        "reached": "is reached by",
    }.items():
        if names := [f"“{model.name}”" for model in models if model.minimum == reach]:
            yield f"The minimum accuracy of {figure(minimum)} {words} {', '.join(names)}."


def _on_gaps(models: Sequence[ComparedModel], gaps: Sequence[Gap], margin: float) -> Iterator[str]:
    tokens = {model.name: model.tokens or 0 for model in models}
    if different := [gap for gap in gaps if gap.finding == "different"]:
        widest = max(different, key=lambda gap: abs(gap.difference.value or 0))
        lead = widest.difference.value or 0
        better, worse = (widest.first, widest.second) if lead > 0 else (widest.second, widest.first)
        among = f", the widest of {len(different)} gaps that are beyond chance" * (len(different) > 1)
        yield f"The models differ: “{better}” is more accurate than “{worse}” by {figure(abs(lead))}{among}."
        if all(abs(gap.difference.value or 0) <= margin for gap in different):
            yield f"That is within the margin of {figure(margin)}, but its interval reaches beyond it."
        if tokens[better] > _UNEQUAL * tokens[worse] > 0:
            yield (
                f"“{better}” was trained on {tokens[better] / tokens[worse]:,.1f} times as many tokens, "
                "which alone can explain that. Train the groups at equal size."
            )
    elif any(gap.finding == "undecided" for gap in gaps):
        yield (
            f"The models cannot be told apart yet, but a gap above the margin of {figure(margin)} is not "
            "ruled out. More word pairs, or more seeds, narrow the intervals."
        )
    elif gaps:
        yield f"The models are equal within the margin of {figure(margin)}."
