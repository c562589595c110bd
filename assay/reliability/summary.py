"""The headline figures of a set of codings: alpha, its interval and a verdict for each variable."""

from collections.abc import Sequence

import pandas as pd

from assay.codebook import Variable
from assay.figures import DEFAULT_SEED
from assay.reliability.agreement import holsti
from assay.reliability.alpha import alpha_of, alpha_terms
from assay.reliability.frames import Codings, Column, encode, left_out
from assay.reliability.notes import explain_alpha, explain_omissions
from assay.reliability.ratings import Paired
from assay.reliability.resampling import undefined
from assay.reliability.results import DEFAULT_THRESHOLD, Coefficient, Headline, Reliability, Settings
from assay.reliability.verdict import judge


def reliability(
    codings: pd.DataFrame,
    variables: Sequence[Variable],
    *,
    threshold: float = DEFAULT_THRESHOLD,
    weights: pd.Series | None = None,
    clusters: pd.Series | None = None,
    seed: int = DEFAULT_SEED,
) -> Reliability:
    """Inter-coder reliability of every variable but the free-text ones.

    `weights` (one over the inclusion probability) and `clusters` are indexed by unit.
    """
    numbered = Codings(codings, weights, clusters, seed)
    headlines: dict[str, Headline] = {}
    for variable in variables:
        if variable.is_scored:
            column = encode(codings, variable)
            gate = headlines.get(variable.filter.variable) if variable.filter else None
            paired = numbered.ratings(column).paired()
            headlines[variable.name] = headline(
                numbered, column, paired, threshold, gate.alpha if gate else None
            )
    return Reliability(variables=headlines, **dict(settings(numbered, threshold)))


def settings(codings: Codings, threshold: float) -> Settings:
    design = codings.design
    return Settings(
        threshold=threshold,
        seed=design.seed,
        draws=design.draws,
        weighted=design.weights is not None,
        clustered=design.clusters is not None,
    )


def headline(
    codings: Codings, column: Column, paired: Paired, threshold: float, filter_alpha: Coefficient | None
) -> Headline:
    variable = column.variable
    terms = alpha_terms(paired) if paired.varies else None
    alpha = terms.coefficient() if terms else undefined(paired)
    agreement = holsti(paired)
    judgement = judge(alpha, paired, variable, threshold)
    omitted = left_out(column.value, paired.codings)
    asked = paired.codings + omitted.unpaired + omitted.cannot_code
    figures = Headline(
        type=variable.type,
        level=column.scale.level,
        units=paired.units,
        coders=len(paired.coders),
        codings=paired.codings,
        alpha=alpha,
        holsti=agreement,
        probability_below=terms.probability_below(threshold) if terms else None,
        verdict=judgement.verdict,
        verdict_reason=judgement.reason,
        more_units=judgement.more_units,
        left_out=omitted,
        cannot_code_rate=omitted.cannot_code / asked if asked else None,
        alpha_with_cannot_code=(
            alpha_of(codings.ratings_with_cannot_code(column).paired()) if omitted.cannot_code else None
        ),
        filter=variable.filter.variable if variable.filter else None,
        filter_alpha=filter_alpha,
        notes=[],
    )
    notes = explain_alpha(alpha, agreement, paired, variable) + explain_omissions(figures, threshold)
    return figures.model_copy(update={"notes": notes})
