"""What was tried, seen or changed on the way to a score. Each of these can flatter it."""

from collections.abc import Iterator

from assay.formatting import counted
from evaluation.gold.corrections import label_changes
from evaluation.gold.overlap import scored_elsewhere
from evaluation.models import Score
from evaluation.reports.subject import Subject
from evaluation.reports.wording import quoted, sentences
from evaluation.scores.view import ScoreView


def selection(subject: Subject) -> str:
    return sentences(_rank(subject), _earlier_use(subject))


def split(subject: Subject) -> str | None:
    gold_set = subject.gold_set
    if gold_set.test_share is None:
        return None
    lead = f"A random test part of {counted(int(subject.design['is_test'].sum()), 'unit')} was set aside"
    if gold_set.revealed_at is None:
        return f"{lead}. Its scores are still sealed, and those given here are for the development part."
    scores = gold_set.versions.filter(scores__created_at__gt=gold_set.revealed_at)
    later = scores.values("scores__run").distinct().count()
    after = f"; {counted(later, 'run')} {'was' if later == 1 else 'were'} scored after that" if later else ""
    return f"{lead}, and its scores were sealed until {gold_set.revealed_at:%Y-%m-%d}{after}."


def _rank(subject: Subject) -> str:
    if subject.runs_tried == 1:
        return "The run is the only one that was scored against this gold set."
    lead = f"The run is one of {subject.runs_tried} that were scored against this gold set"
    if subject.view is not subject.best or len(subject.views) < subject.runs_tried:
        return f"{lead}."
    if subject.part == "test":
        return f"{lead}, and ranked first on the development part."
    return f"{lead}, and ranked first on the units reported here, so its score may be optimistic."


def _earlier_use(subject: Subject) -> str | None:
    """A new gold set of old units would otherwise start with a clean record."""
    gold_set = subject.gold_set
    if gold_set.first_scored_at is None:
        return None
    reported = gold_set.units.filter(is_test=subject.part == "test")
    rows = scored_elsewhere(gold_set, gold_set.first_scored_at).filter(unit__in=reported.values("unit"))
    if not (units := rows.values("unit").distinct().count()):
        return None
    earlier = Score.objects.filter(
        gold_set__project=gold_set.project_id,
        gold_set__name__in=rows.values("gold_set__name"),
        created_at__lt=gold_set.first_scored_at,
    )
    return (
        f"Before that, {counted(earlier.values('run').distinct().count(), 'run')} had been scored on "
        f"{units:,} of these units as part of another gold set."
    )


def corrections(subject: Subject) -> Iterator[str]:
    gold_set = subject.gold_set
    if not gold_set.corrects:
        return
    versions = list(gold_set.versions.filter(version__range=(2, gold_set.version)))
    changed = {(change.unit, change.variable) for each in versions for change in label_changes(each)}
    was_scored = gold_set.versions.filter(scores__created_at__lt=gold_set.frozen_at).exists()
    yield (
        f"These labels are version {gold_set.version} of the gold set, with {counted(len(changed), 'label')} "
        f"corrected after {'models had been scored against it' if was_scored else 'freezing'}."
    )


def readings(subject: Subject, view: ScoreView) -> Iterator[str]:
    scores = view.score.run.scores.filter(gold_set__in=subject.gold_set.versions)
    tried = [score.readings for score in scores.only("run", "reading_data")]
    if converted := [name for name in view.score.readings if name in subject.scores]:
        yield f"For {quoted(converted)}, raw output was converted by a mapping, cut points or a threshold."
    counts = {name: len({repr(each.get(name)) for each in tried}) for name in subject.scores}
    if tuned := [name for name, count in counts.items() if count > 1]:
        most = max(counts.values())
        yield (
            f"For {quoted(tuned)}, {'up to ' * (len(tuned) > 1)}{most} ways of reading its output were "
            "scored against this gold set, and the last is reported."
        )
