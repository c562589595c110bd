"""The runs on one gold set, ranked."""

from pydantic import Field

from assay.errors import InputError
from assay.figures import Estimate, Figures
from assay.gold.fitness import Fitness
from assay.scoring.results import Baseline, Headline, Verdict
from evaluation.gold.options import Part
from evaluation.models import GoldSet
from evaluation.scores.finding import latest_scores, runs_tried
from evaluation.scores.view import ScoreView, chosen_part


class Entry(Figures):
    run: int
    name: str
    score: int
    units: int = Field(description="Those that the leading figure rests on.")
    seen: int
    unanswered: int = Field(description="Missing or invalid predictions, added up over repetitions.")
    repetitions: int
    headline: Headline | None
    accuracy: Estimate | None
    verdict: Verdict | None
    problem: str | None


class Leaderboard(Figures):
    gold_set: int
    part: Part
    variable: str
    runs_tried: int
    entries: list[Entry] = Field(
        description="The best first. The comparison says which differ beyond chance."
    )
    baseline: Baseline | None
    fitness: Fitness
    undecided: int
    cannot_code: int


def leaderboard(gold_set: GoldSet, variable: str | None, part: str | None) -> Leaderboard:
    name = gold_set.variable(variable).name if variable else gold_set.variables[0].name
    views = ranked_views(gold_set, name, part)
    found = [view.variable(name) for view in views]
    entries = [
        Entry(
            run=view.score.run_id,
            name=view.score.run.name,
            score=view.score.pk,
            units=each.headline.units if each.headline else each.units,
            seen=each.seen,
            unanswered=each.missing + each.invalid,
            repetitions=each.repetitions,
            headline=each.headline,
            accuracy=each.accuracy,
            verdict=view.verdicts.get(name),
            problem=each.problem,
        )
        for view, each in zip(views, found, strict=True)
    ]
    fullest = min(found, key=lambda each: (each.baseline is None, each.seen), default=None)
    return Leaderboard(
        gold_set=gold_set.pk,
        part=chosen_part(gold_set, part),
        variable=name,
        runs_tried=runs_tried(gold_set),
        entries=entries,
        baseline=fullest.baseline if fullest else None,
        fitness=gold_set.fitness[name],
        undecided=fullest.undecided if fullest else 0,
        cannot_code=fullest.cannot_code if fullest else 0,
    )


def compared_views(gold_set: GoldSet, name: str, part: str | None) -> list[ScoreView]:
    if len(views := ranked_views(gold_set, name, part)) < 2:
        raise InputError(f"A comparison needs two runs with predictions for “{name}”.")
    return views


def ranked_views(gold_set: GoldSet, name: str, part: str | None) -> list[ScoreView]:
    def rank(view: ScoreView) -> tuple[bool, bool, float]:
        headline = view.variable(name).headline
        return headline.rank if headline else (True, True, 0)

    views = (ScoreView(score, chosen_part(gold_set, part)) for score in latest_scores(gold_set))
    return sorted((view for view in views if name in view.figures.variables), key=rank)
