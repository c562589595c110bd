"""Where a study stands on the path from texts to report, and what comes next."""

from dataclasses import dataclass
from typing import Literal

from django.db.models import Func, Subquery
from django.template.defaultfilters import pluralize
from django.urls import reverse

from annotation.access import blind_rounds
from annotation.codebooks.versions import latest_version
from annotation.models import Assignment, Member, Project, Role, Round, Unit
from annotation.reliability.stored import stored_reliability
from assay.gold.fitness import MIN_UNITS
from evaluation.reports.outdated import is_outdated


@dataclass(frozen=True)
class Action:
    label: str
    url: str
    why: str


@dataclass(frozen=True)
class Step:
    title: str
    url: str
    state: Literal["done", "going", "waiting"]
    status: str
    # What to do while the step is not done. None for a step that needs no action of its own.
    action: Action | None = None


def study_path(member: Member) -> list[Step]:
    project = member.project
    rounds = list(project.rounds.select_related("sample").order_by("pk"))
    return [
        _texts(project),
        _codebook(project),
        _coders(project),
        _rounds(project, rounds),
        _reliability(member, rounds),
        _gold(project),
        _runs(project),
        _report(project),
    ]


def next_step(steps: list[Step]) -> Action | None:
    """The first thing to do after the furthest step reached, since imports let a study skip steps."""
    needed = [step for step in steps if step.action]
    # Texts, codebook and coders come in any order.
    furthest = max((n for n, step in enumerate(needed) if n > 2 and step.state != "waiting"), default=0)
    return next((step.action for step in needed[furthest:] if step.state != "done"), None)


def _counted(title: str, url: str, count: int, noun: str, action: Action) -> Step:
    status = f"{count:,} {noun}{pluralize(count)}" if count else "None yet"
    return Step(title, url, "done" if count else "waiting", status, action)


def _url(name: str, project: Project, *more: int) -> str:
    return reverse(name, args=[project.pk, *more])


def _texts(project: Project) -> Step:
    why = "Start with a table that has a row for each text."
    action = Action("Upload texts", _url("new-import", project) + "?kind=units", why)
    return _counted("Texts", _url("units", project), _count_units(project), "unit", action)


def _count_units(project: Project) -> int:
    """All but those of unfinished imports. Indexes alone answer that, and one query sees one moment."""
    rows = Unit.with_incomplete.annotate(n=Func("pk", function="COUNT")).values("n")
    hidden = rows.filter(source__in=project.imports.filter(complete=False))
    shown = Subquery(rows.filter(project=project)) - Subquery(hidden)
    return int(Project.objects.values_list(shown, flat=True).get(pk=project.pk))


def _codebook(project: Project) -> Step:
    why = "Say which questions coders answer about each text, and how."
    action = Action("Write the codebook", _url("codebook-editor", project), why)
    version = latest_version(project)
    status = f"Version {version.number}" if version else "Not published"
    return Step("Codebook", _url("codebook", project), "done" if version else "waiting", status, action)


def _coders(project: Project) -> Step:
    url = _url("people", project)
    people = project.members.filter(removed_at=None).exclude(role=Role.MODELLER).count()
    action = Action("Invite coders", url, "Reliability needs at least two people to code the same texts.")
    status = f"{people} people" if people > 1 else "Only you"
    return Step("Coders", url, "done" if people > 1 else "waiting", status, action)


def _rounds(project: Project, rounds: list[Round]) -> Step:
    url = _url("rounds", project)
    finished = [r for r in rounds if not r.is_open and r.purpose in ("reliability", "production")]
    if going := [round_ for round_ in rounds if round_.is_open]:
        status = f"{len(going)} open, {len(rounds) - len(going)} closed"
        return Step("Rounds", url, "going", status, _while_open(project, going[-1]))
    if finished and all(map(_is_pilot, finished)):
        return Step("Rounds", url, "going", "No production round yet", _after_pilot(project, finished[-1]))
    why = "Choose a sample and coders. Each codes blind, in their own order."
    action = Action("Open a round", _url("new-round", project), why)
    if rounds and not finished:
        return Step("Rounds", url, "going", "Training only", action)
    return _counted("Rounds", url, len(rounds), "round", action)


def _while_open(project: Project, round_: Round) -> Action:
    url = _url("round", project, round_.pk)
    waiting = round_.assignments.filter(state=Assignment.State.WAITING)
    if not waiting.exists():
        return Action(
            f"Go to “{round_.name}”", url, "All its codings are in. Close the round to make them final."
        )
    if round_.is_training and waiting.filter(kind=Assignment.Kind.REFERENCE).exists():
        return Action(
            f"Go to “{round_.name}”", url, "Coders get a training unit once it has its right answer."
        )
    why = "Watch progress and alpha as the codings come in, and close the round when it is done."
    return Action(f"Follow “{round_.name}”", url, why)


def _is_pilot(round_: Round) -> bool:
    """A reliability round in Assay, on a part of the corpus that is too small for a gold set."""
    is_small = round_.sample.size < min(MIN_UNITS, round_.sample.frame_size)
    return round_.purpose == Round.Purpose.RELIABILITY and bool(round_.design) and is_small


def _after_pilot(project: Project, pilot: Round) -> Action:
    figures, new_round = stored_reliability(pilot), _url("new-round", project)
    if latest_version(project) != pilot.codebook_version:
        return Action("Open a round", new_round, "Try the new version of the codebook on fresh units.")
    alphas = {name: each.alpha.value for name, each in figures.variables.items()} if figures else {}
    if low := [
        name for name, alpha in alphas.items() if alpha is not None and alpha < project.alpha_threshold
    ]:
        why = f"Alpha is too low for “{low[0]}”. See where coders differ, and then sharpen the codebook."
        return Action("Review the disagreements", _url("review", project, pilot.pk), why)
    why = "If you are content with the coders' agreement, code the sample for your gold set."
    return Action("Open a production round", f"{new_round}?purpose=production", why)


def _reliability(member: Member, rounds: list[Round]) -> Step:
    url = _url("reliability", member.project)
    blind = set(blind_rounds(member))
    # The largest of the recent rounds says most.
    recent = [
        round_ for round_ in rounds if round_ not in blind and round_.purpose not in ("retest", "audit")
    ][-3:]
    for round_ in sorted(recent, key=lambda round_: (-round_.sample.size, -round_.pk)):
        figures = stored_reliability(round_)
        if figures and any(variable.alpha.value is not None for variable in figures.variables.values()):
            ready = sum(variable.verdict == "ready" for variable in figures.variables.values())
            status = f"{ready} of {len(figures.variables)} variables ready in “{round_.name}”"
            return Step("Reliability", url, "done" if ready == len(figures.variables) else "going", status)
    return Step("Reliability", url, "waiting", "No figures yet")


def _gold(project: Project) -> Step:
    url = _url("gold-sets", project)
    frozen = project.gold_sets.exclude(frozen_at=None).values("name").distinct().count()
    if not frozen and project.gold_sets.exists():
        action = Action("Finish the gold set", url, "Decide the units with no majority, then freeze it.")
        return Step("Gold set", url, "going", "In draft", action)
    action = Action("Build a gold set", url, "Turn the coders' votes into labels to score models against.")
    return _counted("Gold set", url, frozen, "frozen set", action)


def _runs(project: Project) -> Step:
    action = Action(
        "Upload predictions", _url("new-run", project), "See how well a model matches the gold set."
    )
    step = _counted("Runs and scores", _url("runs", project), project.runs.count(), "run", action)
    if step.state == "done" and not project.runs.exclude(scores=None).exists():
        # Runs can come first, to stratify a sample by.
        return Step(step.title, step.url, "waiting", f"{step.status}, not scored yet", action)
    return step


def _report(project: Project) -> Step:
    url = _url("report", project)
    action = Action("Write the report", url, "Get a methods paragraph, tables and a replication bundle.")
    latest = project.reports.exclude(as_of=None).select_related("gold_set").order_by("as_of").last()
    # A report on the gold set alone does not move the study past its runs.
    if latest is None or latest.run_id is None:
        return Step("Report", url, "waiting", "On the gold set only" if latest else "None yet", action)
    if is_outdated(latest):
        return Step("Report", url, "going", "Out of date", action)
    return Step("Report", url, "done", f"On “{latest.gold_set.title}”", action)
