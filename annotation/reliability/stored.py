"""Reading stored figures, and keeping them current.

Saving a coding does nothing for the dashboard. A reader compares stamps and asks for a refresh, so coders
pay nothing while nobody is looking.
"""

from dataclasses import dataclass
from hashlib import sha256

from django.http import Http404
from django.shortcuts import get_object_or_404

from annotation.access import refuse_if_blind
from annotation.models import Assignment, Coding, Member, Project, Round
from annotation.reliability.results import RoundReliability, VariableReliability
from annotation.rounds.remarks import remarked_in
from assay.codebook import Variable
from assay_jobs.models import Job, Status
from assay_jobs.queue import enqueue

SUMMARY = ""
# Raise it when a stored figure changes in shape or meaning, and all are computed again.
FORMAT = 2


def visible_round(member: Member, round_id: int) -> Round:
    """A round whose figures give away nothing that the member still has to code blind."""
    round_ = get_object_or_404(member.project.rounds.select_related("codebook_version"), pk=round_id)
    refuse_if_blind(member, round_)
    if round_.retest_of:
        refuse_if_blind(member, round_.retest_of)
    return round_


def scored_variable(round_: Round, name: str) -> Variable:
    variable = round_.codebook_version.codebook.by_name.get(name)
    if variable is None or not variable.is_scored:
        raise Http404(f"This round has no figures for “{name}”.")
    return variable


def complete_imports(project: Project) -> list[int]:
    """Their ids, since one can be undone and another made."""
    return list(project.imports.filter(complete=True).order_by("pk").values_list("pk", flat=True))


def count_saves(rounds: list[int]) -> tuple[int, int]:
    """The assignments that are done, and the codings that do not count. Each save raises one of the two.

    Counting the codings themselves takes five times as long.
    """
    turns = Assignment.objects.filter(round__in=rounds)
    set_aside = Coding.objects.filter(remarked_in(turns), counts=False)
    return turns.filter(state=Assignment.State.DONE).count(), set_aside.count()


def stamp_of(round_: Round) -> str:
    """Changes whenever the round's figures would."""
    project = round_.project
    live = [r.pk for r in (round_, round_.retest_of) if r and r.is_open]
    facts = [
        live and count_saves(live),
        live,
        project.alpha_threshold,
        project.cluster_column,
        # An import can change which cluster a unit is in.
        project.cluster_column and complete_imports(project),
        list(project.members.order_by("pk").values_list("name", flat=True)),
        list(project.rounds.filter(pk__lt=round_.pk).order_by("pk").values_list("name", "closed_at")),
    ]
    return f"{FORMAT}-{sha256(repr(facts).encode()).hexdigest()[:32]}"


def outdate(round_: Round) -> None:
    """For a save after closing, since a closed round's stamp counts none."""
    round_.stored_figures.filter(variable=SUMMARY, stamp__startswith=f"{FORMAT}-").update(stamp=f"{FORMAT}-")


@dataclass(frozen=True)
class Look[Result: (RoundReliability, VariableReliability)]:
    """Stored figures as a reader finds them. They are None until they are first computed."""

    figures: Result | None
    stamp: str
    current: bool
    error: str = ""

    @property
    def token(self) -> str:
        """Differs whenever a page that shows this would."""
        return f"{self.stamp}-{self.current:d}{bool(self.error):d}"


def read[Result: (RoundReliability, VariableReliability)](
    round_: Round, shape: type[Result], variable: str = SUMMARY
) -> Look[Result]:
    row = round_.stored_figures.filter(variable=variable, stamp__startswith=f"{FORMAT}-").first()
    if row is None:
        return Look(None, "", current=False)
    return Look(shape.model_validate_json(row.content), row.stamp, row.stamp == stamp_of(round_))


def watch[Result: (RoundReliability, VariableReliability)](
    round_: Round, shape: type[Result], variable: str = SUMMARY
) -> Look[Result]:
    """The stored figures at once. If they are behind, newer ones are on their way."""
    look = read(round_, shape, variable)
    if look.current:
        return look
    jobs = Job.objects.filter(project_id=round_.project_id, key=_job_key(round_, variable)).order_by("-pk")
    latest = list(jobs.values_list("status", "error")[:2])
    # Asking again for a job that is waiting would take the write lock for nothing.
    if not latest or latest[0][0] != Status.QUEUED:
        request_refresh(round_, variable)
    error = next((error for status, error in latest if status == Status.FAILED), "")
    return Look(look.figures, look.stamp, current=False, error=error)


def request_refresh(round_: Round, variable: str = SUMMARY) -> None:
    from annotation.tasks.reliability import refresh_reliability

    enqueue(
        refresh_reliability.given(round_id=round_.pk, variable=variable),
        title="Update reliability",
        project_id=round_.project_id,
        key=_job_key(round_, variable),
    )


def _job_key(round_: Round, variable: str) -> str:
    names = [SUMMARY, *round_.codebook_version.codebook.by_name]
    return f"reliability:{round_.pk}:{names.index(variable)}"


def stored_reliability(round_: Round) -> RoundReliability | None:
    """For pages. It may be some codings behind."""
    return watch(round_, RoundReliability).figures


def current_reliability(round_: Round) -> RoundReliability:
    """For jobs and scripts. It waits for the computation if the stored figures are behind."""
    look = read(round_, RoundReliability)
    if look.figures and look.current:
        return look.figures
    from annotation.reliability.compute import compute_summary

    return compute_summary(round_)


def current_variable(round_: Round, name: str) -> VariableReliability:
    look = read(round_, VariableReliability, scored_variable(round_, name).name)
    if look.figures and look.current:
        return look.figures
    from annotation.reliability.compute import compute_variable

    return compute_variable(round_, name)
