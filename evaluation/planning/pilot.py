"""The planner's values, read from a pilot round and a run."""

from django.db.models import Avg
from django.shortcuts import get_object_or_404
from pydantic import Field

from annotation.models import Assignment, Coding, Member, Round
from annotation.reliability.stored import current_variable, visible_round
from assay.codebook import Variable
from assay.errors import InputError
from assay.figures import Figures
from assay.formatting import counted, figure, interval, percent
from assay.gold.fitness import MIN_CASES
from assay.inputs import Id, Input, Name
from assay.simulation.coders import alpha_of, error_from_disagreement, true_share
from assay.simulation.gap import true_f1
from assay.simulation.plans import LOWEST_ALPHA
from evaluation.models import Score
from evaluation.planning.gaps import gold_labels, threshold_for
from evaluation.scores.finding import scores_of
from evaluation.scores.view import ScoreView


class PilotChoice(Input):
    round: Id | None = Field(default=None, description="Gives prevalence, alpha and pace.")
    run: Id | None = Field(
        default=None, description="Gives F1 and the threshold, and with no round the rest."
    )
    variable: Name | None = Field(default=None, description="By default the first that has categories.")
    category: Name | None = Field(default=None, description="By default the yes, or else the rarest.")


class Pilot(Figures):
    variable: str
    category: str
    categories: dict[str, str] = Field(description="The variable's titles, by code.")
    values: dict[str, float]
    notes: list[str] = Field(description="Where each value comes from.")


def read_pilot(member: Member, choice: PilotChoice) -> Pilot | None:
    round_ = visible_round(member, choice.round) if choice.round else None
    view = ScoreView(_newest_score(member, choice.run)) if choice.run else None
    sources = [round_.codebook_version.codebook.scored] if round_ else []
    if view:
        scored = {name for name, found in view.figures.variables.items() if found.categories}
        sources.append([each for each in view.score.gold_set.variables if each.name in scored])
    if not sources:
        return None
    variable = _shared_variable(sources, choice.variable)
    category = choice.category or variable.positive or _rarest(variable, round_, view)
    values, notes = _from_round(round_, variable, category) if round_ else ({}, [])
    more_values, more_notes = _from_score(view, variable, category) if view else ({}, [])
    return Pilot(
        variable=variable.name,
        category=category,
        categories=variable.titles,
        values=more_values | values,
        notes=notes + more_notes,
    )


def _newest_score(member: Member, run_id: int) -> Score:
    run = get_object_or_404(member.project.runs.only("name", "project"), pk=run_id)
    if score := scores_of(member.project).filter(run=run).last():
        return score
    raise InputError(f"The run “{run.name}” has no score yet. Score it against a gold set from your pilot.")


def _shared_variable(sources: list[list[Variable]], name: str | None) -> Variable:
    names = set.intersection(*({each.name for each in source if each.codes} for source in sources))
    for variable in sources[0]:
        if variable.name in names and name in (None, variable.name):
            return variable
    raise InputError(f"The pilot has no variable {f'“{name}” ' if name else ''}with categories.")


def _rarest(variable: Variable, round_: Round | None, view: ScoreView | None) -> str:
    """The hardest to measure, so a plan for it serves the others."""
    cases: dict[str, float] = {}
    if view:
        cases = {code: each.support for code, each in view.variable(variable.name).categories.items()}
    if round_:
        categories = current_variable(round_, variable.name).between.categories
        cases = {code: each.share for code, each in categories.items()}
    return min(
        (code for code in variable.codes if cases.get(code)), key=cases.__getitem__, default=variable.codes[0]
    )


def _from_round(round_: Round, variable: Variable, category: str) -> tuple[dict[str, float], list[str]]:
    between = current_variable(round_, variable.name).between
    found, title = between.categories.get(category), variable.titles.get(category, category)
    if found is None or (alpha := found.alpha.value) is None:
        cause = found.alpha.reason if found else "No unit that was coded twice has that category."
        raise InputError(f"“{round_.name}” gives no alpha for “{title}”. {cause}")
    if alpha < LOWEST_ALPHA:
        raise InputError(
            f"In “{round_.name}” the coders agree on “{title}” no better than chance. Train them first."
        )
    error = error_from_disagreement(2 * found.share * (1 - found.share) * (1 - alpha))
    prevalence = _prevalence(found.share, error)
    values = {"alpha": round(alpha, 3), "prevalence": prevalence}
    notes = [
        f"In “{round_.name}”, alpha for “{title}” against the rest is {figure(alpha)} "
        f"({interval(found.alpha) or 'no interval'}) on {counted(between.units, 'unit')}.",
        f"The coders chose it {percent(found.share, 1)} of the time, which is {percent(prevalence, 1)} "
        "without their errors.",
    ]
    if found.cases < MIN_CASES:
        notes.append(f"That rests on about {found.cases:.0f} cases, so try a lower alpha too.")
    if not round_.sample.is_random:
        notes.append("The round's units are no random sample, so the corpus may have another prevalence.")
    if variable.filter:
        notes.append(f"Units here are those that pass the filter “{variable.filter.variable}”, so draw more.")
    codings = Coding.objects.filter(
        assignment__round=round_, assignment__kind=Assignment.Kind.REGULAR, counts=True
    )
    if seconds := codings.aggregate(pace=Avg("active_seconds"))["pace"]:
        values["seconds_per_unit"] = max(round(seconds, 1), 0.1)
    return values, notes


def _from_score(view: ScoreView, variable: Variable, category: str) -> tuple[dict[str, float], list[str]]:
    score, title = view.score, variable.titles.get(category, category)
    found = view.variable(variable.name).categories.get(category)
    if found is None or not found.f1.value:
        raise InputError(f"The run “{score.run.name}” has no F1 above 0 for “{title}”.")
    note = (
        f"“{score.run.name}” has an F1 of {figure(found.f1.value)} ({interval(found.f1) or 'no interval'}) "
        f"against “{score.gold_set.title}”"
    )
    values = {"f1": round(found.f1.value, 3)}
    if labels := gold_labels(view)[variable.name].get(category):
        f1, prevalence = true_f1(found, labels), _prevalence(labels.share, labels.error)
        alpha = alpha_of(labels.coder_error, prevalence)
        values = {"f1": round(f1, 3), "prevalence": prevalence, "alpha": round(alpha, 3)}
        note += (
            f", which is about {figure(f1)} without the coders' errors. Its votes give a prevalence of "
            f"{percent(prevalence, 1)} and an alpha of {figure(alpha)}"
        )
    if threshold := threshold_for(view, variable.name, "f1", category):
        values["threshold"] = threshold
    return values, [f"{note}."]


def _prevalence(share: float, error: float) -> float:
    return min(max(round(true_share(share, error), 3), 0.001), 0.999)
