"""The score of a run: everything that its page shows first."""

from typing import Any

import numpy as np

from assay.arrays import Floats, Integers
from assay.codebook import NOT_APPLICABLE
from assay.figures import DEFAULT_DRAWS, DEFAULT_SEED
from assay.formatting import percent
from assay.scoring.categories import category_draws, confusion, places
from assay.scoring.curves import probability_curves
from assay.scoring.design import Design, Resampler, from_draws, mean_defined
from assay.scoring.match import MAX_LISTED, MatchedRun, MatchedVariable
from assay.scoring.metrics import headline, leading_draws, measure, scale_repetitions
from assay.scoring.reading import INAPPLICABLE, INVALID, MISSING, UNCODABLE
from assay.scoring.results import Baseline, RunScore, Span, Stability, UndecidedEffect, VariableScore
from assay.scoring.scales import plot_points, positions

# The wrong labels that are tried for undecided units.
MAX_WRONG_LABELS = 12


def score_run(run: MatchedRun, *, draws: int = DEFAULT_DRAWS, seed: int = DEFAULT_SEED) -> RunScore:
    """Score each variable that both the run and the gold set have.

    >>> score_run(match_run(gold, predictions, codebook.variables)).variables["tone"].macro_f1
    """
    design, unknown = run.design, run.run_units[~run.known]
    return RunScore(
        variables={name: _score_variable(run, pairs, draws, seed) for name, pairs in run.variables.items()},
        not_predicted=run.not_predicted,
        rows=np.count_nonzero(run.rows >= 0),
        repetitions=len(run.repetitions),
        duplicate_rows=run.duplicate_rows,
        unknown=len(unknown),
        unknown_ids=[unit[:200] for unit in unknown[:MAX_LISTED]],
        weighted=design.is_weighted,
        strata=design.strata.max() + 1,
        clusters=None if design.clusters is None else len(design.drawn_strata),
        draws=draws,
        seed=seed,
    )


def _score_variable(run: MatchedRun, pairs: MatchedVariable, draws: int, seed: int) -> VariableScore:
    counts = _counts(pairs)
    if pairs.problem:
        return VariableScore(
            units=pairs.scored.sum(), problem=pairs.problem, needs_mapping=pairs.needs_mapping, **counts
        )
    variable, scored, design = pairs.variable, pairs.scored, run.design
    resampler = Resampler(design, [scored, *pairs.answers], draws, seed)
    metrics = measure(pairs, scored, resampler)
    lead = headline(pairs, scored, metrics)
    extras: dict[str, Any] = {"headline": lead}
    if lead.is_selective:
        counts["notes"].append(
            f"{lead.title} may flatter the model: on {percent(lead.skipped)} of the units it gave no "
            + ("number." if variable.is_numeric else "answer where any category would have been an error.")
        )
    if not variable.is_numeric:
        extras["confusion"] = confusion(pairs, scored, design)
        extras["baseline"] = _baseline(pairs, resampler)
        extras["curves"] = probability_curves(pairs, scored, design)
        extras["undecided_effect"] = _undecided_effect(pairs, design)
        if counts["missing"] or counts["invalid"]:
            extras["answered"] = measure(pairs, scored, resampler, answered_only=True)
        if (pairs.gold.answers[scored] == INAPPLICABLE).any():
            extras["where_applicable"] = measure(pairs, scored & (pairs.gold.answers >= 0), resampler)
    if variable.level != "nominal":
        gold, *predicted = (positions(variable, each)[scored] for each in (pairs.gold, *pairs.predicted))
        extras["plot"] = plot_points(np.tile(gold, len(predicted)), np.concatenate(predicted))
    if len(run.repetitions) > 1:
        extras["stability"] = _stability(run, pairs)
    return VariableScore(**dict(metrics), **counts, **extras)


def _counts(pairs: MatchedVariable) -> dict[str, Any]:
    gold, *predicted = pairs.answers
    given = np.array(predicted)[:, pairs.scored]
    missing, invalid = np.count_nonzero(given == MISSING), np.count_nonzero(given == INVALID)
    notes = list(pairs.notes)
    differing = np.count_nonzero((gold[pairs.scored] == INAPPLICABLE) != (given == INAPPLICABLE))
    if pairs.variable.level != "nominal" and differing:
        notes.append(
            f"Correlations and errors leave out {differing:,} answers "
            "where only one of gold and model says not applicable."
        )
    # A scale's figures skip a unit that the model wrongly calls not applicable, so it is not covered.
    skipped = (given == INAPPLICABLE) & (gold[pairs.scored] >= 0) & (pairs.variable.level != "nominal")
    return {
        "type": pairs.variable.type,
        "missing": missing,
        "invalid": invalid,
        "coverage": 1 - (missing + invalid + skipped.sum()) / given.size if given.size else None,
        "undecided": np.count_nonzero(pairs.unseen & (gold == MISSING)),
        "cannot_code": np.count_nonzero(pairs.unseen & (gold == UNCODABLE)),
        "seen": np.count_nonzero(~pairs.unseen),
        "invalid_values": pairs.invalid_values,
        "invalid_rows": np.count_nonzero(pairs.rows.answers == INVALID),
        "notes": notes,
    }


def _gold_weights(pairs: MatchedVariable, design: Design) -> Floats:
    scored = pairs.scored
    in_gold = places(pairs.vocabulary, pairs.gold.answers[scored])
    return np.bincount(in_gold, design.weights[scored], len(pairs.vocabulary.places) + 1).astype(float)


def _baseline(pairs: MatchedVariable, resampler: Resampler) -> Baseline:
    gold, spelt = pairs.gold.answers, [*pairs.vocabulary.spelt(), NOT_APPLICABLE]
    commonest = int(_gold_weights(pairs, resampler.design).argmax())
    always = np.full_like(gold, INAPPLICABLE if commonest == len(spelt) - 1 else commonest)
    draws = category_draws(pairs.vocabulary, gold, always, pairs.scored, resampler)
    accuracy, macro_f1 = (from_draws(draws[name], "No category occurs.") for name in ("accuracy", "macro_f1"))
    lead = from_draws(leading_draws(pairs.variable, draws), "The category does not occur.")
    return Baseline(answer=spelt[commonest], accuracy=accuracy, macro_f1=macro_f1, headline=lead)


def _stability(run: MatchedRun, pairs: MatchedVariable) -> Stability:
    scored, gold = pairs.scored, pairs.gold.answers
    sample = Resampler(run.design, [scored], draws=0)
    if pairs.variable.is_numeric:
        repetitions = scale_repetitions(pairs, scored, run.design)
        values = [each["pearson"].value if "pearson" in each else np.nan for each in repetitions]
    else:
        draws = (category_draws(pairs.vocabulary, gold, each, scored, sample) for each in pairs.answers[1:])
        values = [leading_draws(pairs.variable, each)[0] for each in draws]
    defined = [value for value in values if not np.isnan(value)]
    first = pairs.predicted[0]
    alike = [each.same_as(first) for each in pairs.predicted]
    return Stability(
        headline={
            name: None if np.isnan(value) else value
            for name, value in zip(run.repetitions, values, strict=True)
        },
        standard_deviation=np.std(defined, ddof=1) if len(defined) > 1 else None,
        same_answer=run.design.share(np.logical_and.reduce(alike) & first.answered, scored),
    )


def _undecided_effect(pairs: MatchedVariable, design: Design) -> UndecidedEffect | None:
    """Gives the open units the model's own answer, and then each of several wrong labels."""
    gold, is_open = pairs.gold.answers, pairs.unseen & ~pairs.gold.answered
    if not is_open.any():
        return None
    sample = Resampler(design, [pairs.unseen], draws=0)
    weights = _gold_weights(pairs, design)[:-1]
    # Misses cost most in the rarest categories.
    rarest = np.argsort(np.where(weights > 0, weights, np.inf), kind="stable")[:MAX_WRONG_LABELS]
    labels = [*rarest, *([INAPPLICABLE] if len(rarest) < 2 else [])]

    def figures(label: Integers, predicted: Integers) -> list[float]:
        filled = np.where(is_open, label, gold)
        draws = category_draws(pairs.vocabulary, filled, predicted, pairs.unseen, sample)
        return [draws["accuracy"][0], leading_draws(pairs.variable, draws)[0]]

    spans = []
    for column in pairs.predicted:
        given = column.answers
        tried = [figures(np.where(column.answered, given, label), given) for label in labels[:2]]
        for label in labels:
            other = labels[1] if label == labels[0] else labels[0]
            tried.append(figures(np.where(given == label, other, label), given))
        spans.append(np.array([np.fmin.reduce(tried), np.fmax.reduce(tried)]))
    accuracy, lead = mean_defined(spans).T
    return UndecidedEffect(
        accuracy=Span(worst=accuracy[0], best=accuracy[1]),
        headline=None if np.isnan(lead[0]) else Span(worst=lead[0], best=lead[1]),
    )
