"""What can be learnt from a score beyond its figures. Each analysis is computed once and stored."""

import pandas as pd
from django.db.models import Max, QuerySet

from annotation.corpus import metadata_value
from annotation.imports.columns import require_column
from annotation.models import Project, Unit
from assay.errors import InputError
from assay.formatting import counted
from assay.scoring import findings
from assay.scoring.coders import beside_coders
from assay.scoring.compare import MAX_RUNS, compare_runs
from assay.scoring.criterion import criterion_validity
from assay.scoring.groups import score_groups
from assay.scoring.match import MatchedRun, among
from assay.scoring.options import EPSILON
from assay.scoring.shares import corpus_shares
from evaluation.gold.frames import read_gold_design, read_votes
from evaluation.models import GoldSet
from evaluation.runs.frames import read_ids, read_predictions, read_texts
from evaluation.scores.leaderboard import compared_views
from evaluation.scores.questions import (
    CodersQuestion,
    CriterionQuestion,
    GroupsQuestion,
    Question,
    SharesQuestion,
)
from evaluation.scores.scoring import match
from evaluation.scores.stored import computed_once
from evaluation.scores.view import ScoreView


def matched(view: ScoreView, name: str | None = None, *, with_corpus: bool = False) -> MatchedRun:
    """With a name, only that variable is read, and those on which its filter rests."""
    run, names = view.score.run, [name] if name else None
    while names and (rule := view.score.gold_set.variable(names[-1]).filter):
        names.append(rule.variable)
    corpus = read_ids(run.project.units.all()) if with_corpus else None
    return match(view.score, read_predictions(run, names), view.part, corpus, names)


def comparison(gold_set: GoldSet, name: str, part: str | None) -> findings.Comparison:
    """Paired tests between the runs, or between the best of them where there are too many."""
    views = compared_views(gold_set, name, part)

    def compute() -> findings.Comparison:
        return compare_runs({view.score.run.name: matched(view, name) for view in views[:MAX_RUNS]}, name)

    return computed_once("comparison", findings.Comparison, views, Question(variable=name), compute)


def groups(view: ScoreView, question: GroupsQuestion) -> findings.GroupScores:
    name, column = view.name_of(question.variable), question.column

    def compute() -> findings.GroupScores:
        gold_set = view.score.gold_set
        values = _metadata(gold_set.project, column, Unit.objects.filter(gold_units__gold_set=gold_set))
        return score_groups(matched(view, name), name, values)

    return computed_once("groups", findings.GroupScores, [view], question, compute)


def criterion(view: ScoreView, question: CriterionQuestion) -> findings.Criterion:
    name, measure, by, category = (
        view.name_of(question.variable),
        question.measure,
        question.by,
        question.category,
    )

    def compute() -> findings.Criterion:
        project = view.score.gold_set.project
        grouping = _metadata(project, by) if by else None
        run, values = matched(view, name), _metadata(project, measure)
        design = _run_design(view.score.gold_set, run, values.index)
        return criterion_validity(run, name, values, by=grouping, category=category, design=design)

    return computed_once("criterion", findings.Criterion, [view], question, compute)


def _run_design(gold_set: GoldSet, run: MatchedRun, corpus: pd.Index) -> pd.DataFrame | None:
    """A run of gold units alone has their design. A wider one has only the corpus's clusters."""
    design, column = read_gold_design(gold_set), gold_set.project.cluster_column
    if among(run.run_units[among(run.run_units, corpus)], design.index).all():
        return design
    return _metadata(gold_set.project, column).to_frame("cluster") if column else None


def shares(view: ScoreView, question: SharesQuestion) -> findings.CorpusShares:
    name, column = view.name_of(question.variable), question.column

    def compute() -> findings.CorpusShares:
        gold_set = view.score.gold_set
        grouping = _metadata(gold_set.project, column) if column else None
        found = corpus_shares(
            matched(view, name, with_corpus=True), name, grouping, probability_sample=gold_set.is_random
        )
        return found.model_copy(update={"notes": [*found.notes, *_outside_frame(gold_set)]})

    return computed_once("shares", findings.CorpusShares, [view], question, compute)


def coders(view: ScoreView, question: CodersQuestion) -> findings.BesideCoders:
    name, skill = view.name_of(question.variable), question.skill

    def compute() -> findings.BesideCoders:
        votes = read_votes(view.score.gold_set, view.part, tie_breaks=False, only=name)
        if votes.empty:
            raise InputError("This gold set was imported, so it has no coders to set the model beside.")
        return beside_coders(matched(view, name), name, votes, epsilon=EPSILON[skill])

    return computed_once("coders", findings.BesideCoders, [view], question, compute)


def _outside_frame(gold_set: GoldSet) -> list[str]:
    last = gold_set.rounds.aggregate(last=Max("sample__frame_last_unit"))["last"]
    later = gold_set.project.units.filter(pk__gt=last).count() if last else 0
    if not later:
        return []
    return [
        f"{counted(later, 'unit')} joined the corpus after the gold set's sample was drawn. "
        "The correction assumes that the model errs there as it does on the rest."
    ]


def _metadata(project: Project, column: str, units: QuerySet[Unit] | None = None) -> pd.Series[str]:
    require_column(project, column)
    units = project.units.all() if units is None else units
    keys, values = read_texts(units.values_list("key", metadata_value(column)))
    return pd.Series(values.where(values != ""), keys)
