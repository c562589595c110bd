"""From a round's codings to its stored figures."""

from collections.abc import Sequence

from django.db.models import Count, Q
from django.utils import timezone

from annotation.models import Assignment, Coding, Round, StoredFigures
from annotation.reliability.advice import list_fixes
from annotation.reliability.results import RoundReliability, VariableReliability
from annotation.reliability.snapshot import Snapshot
from annotation.reliability.stored import SUMMARY, stamp_of
from annotation.rounds.remarks import remarked_in
from assay.codebook import Variable
from assay.figures import Figures
from assay.reliability.comparison import against_reference, intra_coder
from assay.reliability.detail import variable_detail
from assay.reliability.results import Comparisons, VariableComparison
from assay.reliability.summary import reliability


def compute_summary(round_: Round) -> RoundReliability:
    stamp, snapshot = stamp_of(round_), Snapshot(round_)
    codings, drift = snapshot.own.answers, snapshot.drift()
    threshold = round_.project.alpha_threshold
    between = reliability(codings, snapshot.variables, threshold=threshold, **snapshot.design)
    left_out = Coding.objects.filter(remarked_in(round_.assignments.all())).aggregate(
        not_independent=Count("pk", filter=Q(independent=False, late=False)),
        late=Count("pk", filter=Q(late=True)),
    )
    summary = RoundReliability(
        **dict(between),
        **left_out,
        round=round_.pk,
        computed_at=timezone.now(),
        codings=len(codings),
        fixes=[],
        agreed={
            coder: {name: variable.overall for name, variable in series.variables.items()}
            for coder, series in drift.coders.items()
        },
        intra=_without_matrices(_intra(snapshot, snapshot.variables)),
        earlier_round=snapshot.earlier.pk if snapshot.earlier else None,
        intra_notes=_intra_notes(snapshot),
        reference=_without_matrices(_reference(snapshot, snapshot.variables)),
        alerts=drift.alerts,
        drift_reason=drift.reason,
        pace={coder: series.model_copy(update={"variables": {}}) for coder, series in drift.coders.items()},
    )
    fixes = list_fixes(summary, codings, snapshot.variables, snapshot.design["weights"])
    summary = summary.model_copy(update={"fixes": fixes})
    _store(snapshot, stamp, SUMMARY, summary)
    return summary


def compute_variable(round_: Round, name: str) -> VariableReliability:
    stamp, snapshot = stamp_of(round_), Snapshot(round_)
    threshold = round_.project.alpha_threshold
    wanted = [round_.codebook_version.codebook.by_name[name]]
    intra, reference = _intra(snapshot, wanted), _reference(snapshot, wanted)
    drift = snapshot.drift(name)
    figures = VariableReliability(
        name=name,
        computed_at=timezone.now(),
        threshold=threshold,
        weighted=snapshot.design["weights"] is not None,
        between=variable_detail(
            snapshot.own.answers, snapshot.variables, name, threshold=threshold, **snapshot.design
        ),
        intra=intra.variables[name] if intra else None,
        reference=reference.variables[name] if reference else None,
        alerts=[alert for alert in drift.alerts if alert.variable == name],
        drift={
            coder: series.model_copy(update={"variables": {name: series.variables[name]}})
            for coder, series in drift.coders.items()
        },
    )
    _store(snapshot, stamp, name, figures)
    return figures


def _store(snapshot: Snapshot, stamp: str, variable: str, figures: Figures) -> None:
    """The stamp is taken before the snapshot, so figures are never older than they say."""
    snapshot.codings.store()
    content = {"stamp": stamp, "content": figures.model_dump_json()}
    StoredFigures.objects.update_or_create(round=snapshot.round, variable=variable, defaults=content)


def _intra(snapshot: Snapshot, variables: Sequence[Variable]) -> Comparisons | None:
    if snapshot.retest is None:
        return None
    comparable = [variable for variable in variables if variable in snapshot.retested]
    design = snapshot.of_first_codings.design
    return snapshot.compared(intra_coder, snapshot.retest, comparable, design) if comparable else None


def _reference(snapshot: Snapshot, variables: Sequence[Variable]) -> Comparisons | None:
    if snapshot.against_reference is None:
        return None
    reference, codings = snapshot.against_reference
    # Known-answer units are not drawn with the sample, so its design says nothing about them.
    known = snapshot.round.assignments.filter(kind=Assignment.Kind.KNOWN).exists()
    return snapshot.compared(
        against_reference, (codings, reference), variables, {} if known else snapshot.design
    )


def _without_matrices(comparisons: Comparisons | None) -> Comparisons | None:
    """With hundreds of categories, they would be most of what each page has to read."""
    if comparisons is None:
        return None
    bare = {"confusion": None}
    variables = {
        name: VariableComparison(
            pooled=variable.pooled.model_copy(update=bare),
            coders={coder: figures.model_copy(update=bare) for coder, figures in variable.coders.items()},
        )
        for name, variable in comparisons.variables.items()
    }
    return comparisons.model_copy(update={"variables": variables})


def _intra_notes(snapshot: Snapshot) -> list[str]:
    earlier, round_ = snapshot.earlier, snapshot.round
    if earlier is None:
        return []
    notes = [f"The first codings are those of “{earlier.name}”."]
    if earlier.codebook_version_id != round_.codebook_version_id:
        notes.append("The codebook changed in between, so a changed answer may follow a changed rule.")
    if changed := [f"“{v.name}”" for v in snapshot.variables if v not in snapshot.retested]:
        notes.append(f"Left out, because they are new or have other categories: {', '.join(changed)}.")
    retested = round_.assignments.filter(codings__counts=True).values("unit")
    if discussed := earlier.discussions.exclude(unit__in=retested).values("unit").distinct().count():
        notes.append(
            f"The units that the team discussed are left out ({discussed:,}). They tend to be the hard ones, "
            "so these figures may be too high."
        )
    released = earlier.feedback_released_at
    if earlier.purpose == Round.Purpose.TRAINING or (
        released and released < (round_.closed_at or timezone.now())
    ):
        notes.append("Coders had feedback on that round, so they may remember some answers.")
    return notes
