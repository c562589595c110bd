"""Everything about one variable: all coefficients, and where the coders disagree."""

from collections.abc import Sequence

import pandas as pd

from assay.codebook import Variable
from assay.errors import InputError
from assay.figures import DEFAULT_SEED
from assay.reliability import agreement, breakdown
from assay.reliability.alpha import alpha_of
from assay.reliability.breakdown import MAX_CODERS_COMPARED
from assay.reliability.cohen import mean_cohen_kappa
from assay.reliability.distances import Absolute, Metric, Nominal, Squared
from assay.reliability.frames import Codings, encode
from assay.reliability.icc import icc_one_way, icc_two_way
from assay.reliability.notes import explain_breakdown
from assay.reliability.ratings import Paired
from assay.reliability.resampling import undefined
from assay.reliability.results import DEFAULT_THRESHOLD, Coefficient, VariableDetail
from assay.reliability.summary import headline


def variable_detail(
    codings: pd.DataFrame,
    variables: Sequence[Variable],
    name: str,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    weights: pd.Series | None = None,
    clusters: pd.Series | None = None,
    seed: int = DEFAULT_SEED,
) -> VariableDetail:
    """The detail of the variable called `name`. Its headline figures are those of `reliability`."""
    by_name = {variable.name: variable for variable in variables}
    if name not in by_name:
        raise InputError(f"The codebook has no variable “{name}”.")
    variable = by_name[name]
    numbered = Codings(codings, weights, clusters, seed)
    gate = by_name.get(variable.filter.variable) if variable.filter else None
    filter_alpha = alpha_of(numbered.ratings(encode(codings, gate)).paired()) if gate else None
    column = encode(codings, variable)
    ratings = numbered.ratings(column)
    paired = ratings.paired()
    pairs = breakdown.split_into_pairs(ratings, breakdown.busiest_coders(paired))
    detail = VariableDetail(
        **dict(headline(numbered, column, paired, threshold, filter_alpha)),
        **_coefficients(paired, list(pairs.values()), variable),
        pairs=breakdown.coder_pairs(numbered, pairs),
        by_coder=breakdown.by_coder(numbered, column, paired),
        categories=breakdown.by_category(ratings, paired, variable),
        confused=breakdown.most_confused(paired, variable),
    )
    notes = detail.notes + explain_breakdown(detail, variable, threshold)
    if detail.coders > MAX_CODERS_COMPARED:
        notes.append(
            f"Pairs are shown for the {MAX_CODERS_COMPARED} busiest of the {detail.coders:,} coders."
        )
    return detail.model_copy(update={"notes": notes})


def _coefficients(paired: Paired, pairs: Sequence[Paired], variable: Variable) -> dict[str, Coefficient]:
    def cohen(metric: Metric) -> Coefficient:
        if len(paired.coders) > MAX_CODERS_COMPARED:
            return undefined(paired, f"Cohen's kappa is averaged for up to {MAX_CODERS_COMPARED} coders.")
        return mean_cohen_kappa(paired, pairs, metric)

    figures = {
        "percent_agreement": agreement.percent_agreement(paired),
        "fleiss_kappa": agreement.fleiss_kappa(paired),
        "scott_pi": agreement.scott_pi(paired),
        "cohen_kappa": cohen(Nominal()),
    }
    if variable.level != "nominal":
        figures["linear_kappa"] = cohen(Absolute(paired.scale.points))
        figures["quadratic_kappa"] = cohen(Squared(paired.scale.points))
    if variable.is_numeric:
        figures["icc"] = icc_one_way(paired)
        figures["icc_agreement"] = icc_two_way(paired, consistency=False)
        figures["icc_consistency"] = icc_two_way(paired, consistency=True)
    elif variable.type != "multilabel":
        figures["gwet_ac1"] = agreement.gwet(paired)
    if variable.type == "ordinal":
        figures["gwet_ac2"] = agreement.gwet(paired, quadratic=True)
    return figures
