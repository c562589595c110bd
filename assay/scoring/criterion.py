"""Criterion validity: does a run go along with an outside measure?"""

import numpy as np
import pandas as pd

from assay.arrays import Floats
from assay.codebook import InvalidValueError, ValueMatcher, Variable
from assay.errors import InputError
from assay.scoring.design import Design, mean_defined, number_patterns
from assay.scoring.findings import Criterion
from assay.scoring.groups import number_groups
from assay.scoring.match import MatchedRun, places_in
from assay.scoring.reading import read_numbers
from assay.scoring.scales import CORRELATIONS, plot_points, positions, scale_estimates, scale_figures


def criterion_validity(
    run: MatchedRun,
    name: str,
    measure: pd.Series,
    *,
    by: pd.Series | None = None,
    category: str | None = None,
    design: pd.DataFrame | None = None,
) -> Criterion:
    """Correlates all of a run's units, gold or not, with a numeric `measure`. The series are indexed by unit.

    With `by`, it correlates the groups' means. A nominal variable needs the `category` to look for.
    `design` is that of the run's units, in the form that `match_run` takes.
    """
    variable = run.scorable(name).variable
    category = variable.positive if category is None else _code(variable, category)
    if category is None and variable.level == "nominal":
        raise InputError(f"“{name}” is no scale, so choose the category to set against the measure.")
    model = _model_values(run, name, category)
    outside = read_numbers(measure, "The measure").take(places_in(measure.index, run.run_units)).numbers
    answered, measured = ~np.isnan(model), ~np.isnan(outside)
    used, without_group = answered & measured, 0
    if by is not None:
        groups = number_groups(by, run.run_units, limit=None)[0]
        without_group = int(np.sum(used & (groups < 0)))
        used &= groups >= 0
    if not used.any():
        raise InputError("No unit has both a prediction and a number for the measure.")
    x, y, drawn = outside[used], model[used], Design.from_frame(design, run.run_units[used])
    if by is not None:
        group = number_patterns([groups[used]])
        x, y = (
            np.bincount(group, drawn.weights * each) / np.bincount(group, drawn.weights) for each in (x, y)
        )
        drawn = Design.simple(len(x))
    everything = np.ones(len(x), bool)
    estimates = scale_estimates(scale_figures(x, y, everything, drawn), everything, drawn)
    return Criterion(
        category=category,
        units=used.sum(),
        groups=None if by is None else len(x),
        unanswered=np.sum(~answered),
        without_measure=np.sum(answered & ~measured),
        without_group=without_group,
        plot=plot_points(x, y),
        **{metric: estimates[metric] for metric in CORRELATIONS},
    )


def _code(variable: Variable, category: str) -> str:
    code = ValueMatcher(variable.model_copy(update={"type": "nominal"}))(category)
    if code not in variable.codes:
        raise InvalidValueError(f"“{category}” is not a category of “{variable.name}”.")
    return str(code)


def _model_values(run: MatchedRun, name: str, category: str | None) -> Floats:
    pairs = run.variables[name]
    columns = [pairs.rows.take(rows) for rows in run.rows]
    if category is None:
        return mean_defined(positions(pairs.variable, column) for column in columns)
    return mean_defined(pairs.vocabulary.indicator(column, category) for column in columns)
