"""Scores by a metadata group, and whether the model errs alike in all of them."""

import numpy as np
import pandas as pd
from scipy import special

from assay.arrays import Floats, Integers, Mask
from assay.errors import InputError
from assay.figures import DEFAULT_DRAWS, DEFAULT_SEED
from assay.scoring.design import Design, Resampler, first_of_each, mean_defined, number_patterns, ratio
from assay.scoring.findings import GroupScore, GroupScores, UnequalError
from assay.scoring.match import MatchedRun, MatchedVariable, places_in
from assay.scoring.metrics import headline, measure
from assay.scoring.scales import positions
from assay.scoring.significance import SIGNIFICANCE

MAX_GROUPS = 200


def number_groups(
    groups: pd.Series, units: pd.Index, limit: int | None = MAX_GROUPS
) -> tuple[Integers, list[str]]:
    """Each unit's place among the sorted group names, or -1 where it has none."""
    named = groups.astype("str").str.strip().replace("", None)
    numbers, names = pd.factorize(
        pd.Series(named.array.take(places_in(groups.index, units), allow_fill=True)), sort=True
    )
    if not len(names):
        raise InputError("None of these units has a value to be grouped by.")
    if limit and len(names) > limit:
        raise InputError(
            f"That makes {len(names):,} groups, and the limit is {limit}. Choose a coarser field."
        )
    return numbers, list(names)


def score_groups(
    run: MatchedRun, name: str, groups: pd.Series, *, draws: int = DEFAULT_DRAWS, seed: int = DEFAULT_SEED
) -> GroupScores:
    """`groups` is indexed by unit."""
    pairs, design = run.scorable(name), run.design
    numbers, names = number_groups(groups, run.units)
    resampler = Resampler(design, [pairs.scored, numbers, *pairs.answers], draws, seed)
    scores = {}
    for number in np.unique(numbers[pairs.scored & (numbers >= 0)]):
        among = pairs.scored & (numbers == number)
        metrics = measure(pairs, among, resampler)
        scores[names[number]] = GroupScore(**dict(metrics), headline=headline(pairs, among, metrics))
    errors = _errors(pairs)
    tested = pairs.scored & (numbers >= 0) & ~np.isnan(errors)
    overall = _test(errors, numbers, np.zeros_like(numbers), tested, design)
    by_category = not pairs.variable.is_numeric and pairs.variable.type != "multilabel"
    test = _test(errors, numbers, pairs.gold.answers, tested, design) if by_category else overall
    bias = None if pairs.variable.level == "nominal" else _bias_test(pairs, numbers, design)
    level = SIGNIFICANCE / (2 if bias else 1)
    errs_more, leans = (bool(each and each.p is not None and each.p < level) for each in (test, bias))
    if errs_more:
        conclusion = "The model errs more in some groups than in others, so do not compare its raw answers."
    elif leans:
        conclusion = (
            "At equal gold values, the model rates some groups higher, so do not compare its raw answers."
        )
    else:
        conclusion = test.reason or "No difference in error was found. Small groups can still hide one."
    return GroupScores(
        groups=scores,
        without_group=np.count_nonzero(pairs.scored & (numbers < 0)),
        test=test,
        overall_test=overall,
        bias_test=bias,
        unequal=errs_more or leans,
        conclusion=conclusion,
        seed=seed,
    )


def _errors(pairs: MatchedVariable) -> Floats:
    """For each unit, the share of repetitions that are wrong, or their mean absolute error."""
    if not pairs.variable.is_numeric:
        return mean_defined(np.where(column.same_as(pairs.gold), 0.0, 1.0) for column in pairs.predicted)
    return mean_defined(np.abs(column.numbers - pairs.gold.numbers) for column in pairs.predicted)


def _bias_test(pairs: MatchedVariable, groups: Integers, design: Design) -> UnequalError:
    """Errors of one size can point in opposite directions. What gold explains is taken out first."""
    gold = positions(pairs.variable, pairs.gold)
    errors = mean_defined(positions(pairs.variable, column) - gold for column in pairs.predicted)
    tested = pairs.scored & (groups >= 0) & ~np.isnan(errors)
    if pairs.variable.is_numeric and tested.any():
        centred = (gold - design.mean(gold, tested)[0])[tested]
        weighted = design.weights[tested] * centred
        errors[tested] -= centred * np.nan_to_num(ratio(weighted @ errors[tested], weighted @ centred))
    return _test(errors, groups, pairs.gold.answers, tested, design)


def _test(
    errors: Floats, groups: Integers, categories: Integers, tested: Mask, design: Design
) -> UnequalError:
    """Pearson's chi-square of group by error, added up over the gold categories.

    Within a category, groups that differ only in their true shares do not look unequal. A cell counts for
    its effective size (Kish), and clusters shrink the statistic by their design effect (Rao and Scott).
    """
    error, weights = errors[tested], design.weights[tested]
    category = number_patterns([categories[tested]])
    cell = number_patterns([category, groups[tested]])
    category_of = category[first_of_each(cell)]
    totals = np.bincount(cell, weights)
    sizes, means = totals**2 / np.bincount(cell, weights**2), np.bincount(cell, weights * error) / totals
    pooled = np.bincount(category_of, sizes * means) / np.bincount(category_of, sizes)
    residuals = error - pooled[category]
    variances = np.bincount(category, weights * residuals**2) / np.bincount(category, weights)
    varies = variances[category_of] > 1e-20
    freedom = int(varies.sum()) - len(np.unique(category_of[varies]))
    if not freedom:
        return UnequalError(reason="A test needs two groups, and both right and wrong answers.")
    statistic = np.sum((sizes * (means - pooled[category_of]) ** 2)[varies] / variances[category_of][varies])
    if design.clusters is not None:
        pulls = weights * residuals
        together = np.bincount(number_patterns([cell, design.clusters[tested]]), pulls)
        statistic /= max(1, float(together @ together / (pulls @ pulls)))
    fourth = np.bincount(category, weights * residuals**4) / np.bincount(category, weights)
    kurtosis = np.where(variances > 1e-20, ratio(fourth, variances**2) - 3, 0)
    scale = 1 + _excess_variance(kurtosis, sizes, category_of) / (2 * freedom)
    p = special.chdtrc(freedom / scale, float(statistic) / scale)
    return UnequalError(chi_square=statistic, degrees_of_freedom=freedom, p=p)


def _excess_variance(kurtosis: Floats, sizes: Floats, category_of: Integers) -> float:
    """How much more the statistic varies than chi-square does, when a rare error falls in a tiny group."""
    groups, units = np.bincount(category_of), np.bincount(category_of, sizes)
    unevenness = np.bincount(category_of, 1 / sizes) - (groups**2 + 2 * groups - 2) / units
    return float(np.maximum(kurtosis, 0) @ np.maximum(unevenness, 0))
