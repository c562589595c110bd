"""How coders did against the researcher's answers, and the gate that this opens."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from math import fsum

from django.db import transaction

from annotation.log import record
from annotation.models import Assignment, Coding, Member, Project, Round, RoundCoder
from annotation.rounds.reference import reference_codings
from annotation.rounds.turns import lock_open_round
from assay.codebook import NOT_APPLICABLE, Answer, Codebook, Variable
from assay.figures import Figures

# A number matches within this share of the scale's range or, on an open scale, of the right answer.
TOLERANCE = 0.1


class Matches(Figures):
    answers: int
    matched: int


class TrainingResult(Figures):
    """One coder in one training round. `share` is null until an answer can be compared."""

    coder: str
    coder_id: int
    round: str
    round_id: int
    codebook_version: int
    units: int
    units_coded: int
    answers: int
    matched: int
    share: float | None
    # The pass mark is for all answers together, which can hide one variable that a coder gets wrong.
    variables: dict[str, Matches]
    pass_mark: float | None
    # Null without a pass mark, and while they are still coding.
    passed: bool | None
    active_seconds: float
    last_saved_at: datetime | None
    # Later rounds that a researcher let them into without a pass.
    waived_for: list[str]

    @property
    def weakest(self) -> tuple[str, Matches] | None:
        """The variable with the lowest share of matches, where there are several and one has a miss."""
        if len(self.variables) < 2 or self.matched == self.answers:
            return None
        return min(self.variables.items(), key=lambda item: item[1].matched / item[1].answers)


def compare(codebook: Codebook, given: Mapping[str, Answer], right: Mapping[str, Answer]) -> dict[str, bool]:
    """Whether each answer matches. A wrong answer to a filter counts once, not again for what it hides."""
    return {
        variable.name: _matches(variable, mine, theirs)
        for variable in codebook.scored
        if (mine := given.get(variable.name, NOT_APPLICABLE)) != NOT_APPLICABLE
        and (theirs := right.get(variable.name, NOT_APPLICABLE)) != NOT_APPLICABLE
    }


def _matches(variable: Variable, mine: Answer, theirs: Answer) -> bool:
    if isinstance(mine, str | list) or isinstance(theirs, str | list):
        return mine == theirs
    low, high = variable.minimum, variable.maximum
    scale = abs(theirs) if low is None or high is None else high - low
    return abs(mine - theirs) <= TOLERANCE * scale * (1 + 1e-9)


def _by_variable(codebook: Codebook, compared: list[dict[str, bool]]) -> dict[str, Matches]:
    marks = {v.name: [unit[v.name] for unit in compared if v.name in unit] for v in codebook.scored}
    return {name: Matches(answers=len(own), matched=sum(own)) for name, own in marks.items() if own}


def training_results(round_: Round, coder: Member | None = None) -> list[TrainingResult]:
    parts = round_.coders.filter(is_reference=False, **({"member": coder} if coder else {}))
    right = dict(reference_codings(round_).values_list("assignment__unit_id", "answers"))
    turns = round_.assignments.filter(kind=Assignment.Kind.REGULAR, coder__in=parts.values("member"))
    states, codings = defaultdict(list), defaultdict(list)
    for member_id, state in turns.values_list("coder_id", "state"):
        states[member_id].append(state)
    for coding in Coding.objects.filter(assignment__in=turns, counts=True).select_related("assignment"):
        codings[coding.assignment.coder_id].append(coding)
    waived = RoundCoder.objects.filter(round__gate=round_, waived=True).select_related("round")
    version = round_.codebook_version
    results = []
    for part in parts.select_related("member").order_by("member__name"):
        own, turn_states = codings[part.member_id], states[part.member_id]
        compared = [compare(version.codebook, c.answers, right.get(c.assignment.unit_id, {})) for c in own]
        marks = [mark for unit in compared for mark in unit.values()]
        share = sum(marks) / len(marks) if marks else None
        coded = turn_states.count(Assignment.State.DONE)
        complete = coded == len(turn_states)
        passed = None
        if round_.pass_mark is not None and (complete or part.finished_at or not round_.is_open):
            passed = complete and (share or 0) >= round_.pass_mark - 1e-12
        results.append(
            TrainingResult(
                coder=part.member.name,
                coder_id=part.member_id,
                round=round_.name,
                round_id=round_.pk,
                codebook_version=version.number,
                units=len(turn_states),
                units_coded=coded,
                answers=len(marks),
                matched=sum(marks),
                share=share,
                variables=_by_variable(version.codebook, compared),
                pass_mark=round_.pass_mark,
                passed=passed,
                active_seconds=fsum(coding.active_seconds or 0 for coding in own),
                last_saved_at=max((coding.saved_at for coding in own), default=None),
                waived_for=[other.round.name for other in waived if other.member_id == part.member_id],
            )
        )
    return results


def training_record(project: Project) -> list[TrainingResult]:
    """Every coder's training, by coder and then in the order of the rounds."""
    rounds = project.rounds.filter(purpose=Round.Purpose.TRAINING).order_by("pk")
    results = [result for round_ in rounds for result in training_results(round_)]
    return sorted(results, key=lambda result: result.coder)


def is_through_gate(part: RoundCoder) -> bool:
    """A pass in the gate's round lets a coder in, and so does one in a later training round as strict."""
    gate_id = part.round.gate_id
    if gate_id is None or part.admitted or part.is_reference:
        return True
    chances = Round.objects.filter(
        coders__member=part.member_id,
        pk__gte=gate_id,
        pass_mark__gte=Round.objects.filter(pk=gate_id).values("pass_mark"),
    )
    return any(result.passed for chance in chances for result in training_results(chance, part.member))


@transaction.atomic
def waive_gate(*, member: Member, part: RoundCoder) -> None:
    """Let a coder in without a pass. Their training record says so."""
    lock_open_round(part.round)
    if not is_through_gate(part):
        part.admitted = part.waived = True
        part.save(update_fields=["admitted", "waived"])
        record(member, "gate_waived", f"Let {part.member.name} into “{part.round.name}” without a pass.")
