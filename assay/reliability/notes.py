"""Sentences for the figures that surprise people."""

from assay.codebook import Variable
from assay.formatting import exact, percent
from assay.reliability.ratings import Paired
from assay.reliability.results import Coefficient, Headline, VariableDetail


def explain_alpha(
    alpha: Coefficient, agreement: Coefficient, paired: Paired, variable: Variable
) -> list[str]:
    if alpha.value is None or agreement.value is None:
        return [f"Alpha is undefined. {alpha.reason}"]
    notes = []
    share = paired.mass / paired.mass.sum()
    chance, agreeing = float(share @ share), percent(agreement.value)
    if agreement.value >= 0.8 and alpha.value < 0.6 and chance > 0.6:
        commonest = _value_title(paired, variable, int(share.argmax()))
        notes.append(
            f"Alpha is {alpha.value:z.2f} although agreement is {agreeing}: "
            f"{percent(share.max())} of the answers are {commonest}, "
            f"so chance alone would give {percent(chance)}. Alpha turns on the few other answers."
        )
    elif agreement.value >= 0.8 and alpha.value < 0.6 and variable.level != "nominal":
        notes.append(
            f"Alpha is {alpha.value:z.2f} although agreement is {agreeing}: the few "
            "disagreements are far apart on the scale. Check them for slips."
        )
    elif agreement.value < 0.6 and alpha.value >= 0.7:
        notes.append(
            f"Alpha is {alpha.value:.2f} although only {agreeing} of the pairs of answers are "
            "the same: most differences are small, and alpha gives credit for being close."
        )
    if alpha.value < -0.05:
        notes.append(
            "Alpha is negative: the answers differ more than chance would make them. "
            "Check whether a coder reads the categories the other way round."
        )
    if alpha.value == 1 and alpha.low is not None and alpha.low < 0.9:
        notes.append(
            f"There is no disagreement, but {paired.units:,} units like these cannot rule out "
            f"an alpha of {alpha.low:z.2f}."
        )
    return notes


def explain_omissions(headline: Headline, threshold: float) -> list[str]:
    notes = []
    alpha = headline.alpha.value
    strict = headline.alpha_with_cannot_code.value if headline.alpha_with_cannot_code else None
    if alpha is not None and strict is not None and (alpha - strict >= 0.05 or strict < threshold <= alpha):
        notes.append(
            f"{percent(headline.cannot_code_rate, 1)} of the answers are “cannot code”, and alpha leaves "
            f"them out. Counted as disagreement, they lower it from {alpha:z.2f} to {strict:z.2f}."
        )
    gate = headline.filter_alpha
    if gate and gate.value is not None and gate.value < threshold:
        notes.append(
            f"Only answers that passed the filter “{headline.filter}” count here, and the filter's own "
            f"alpha is just {gate.value:z.2f}. Coders disagree on when this question applies."
        )
    return notes


def explain_breakdown(detail: VariableDetail, variable: Variable, threshold: float) -> list[str]:
    alpha = detail.alpha
    if alpha.value is None or alpha.high is None:
        return []
    notes = []
    for coder, figures in detail.by_coder.items():
        without = figures.alpha_without.value
        if without is not None and without > max(alpha.high, alpha.value + 0.05):
            notes.append(f"Without coder “{coder}”, alpha would be {without:z.2f}, not {alpha.value:z.2f}.")
    titles = variable.titles
    weak = [
        f"“{titles[code]}” ({figures.alpha.value:z.2f})"
        for code, figures in detail.categories.items()
        if figures.alpha.high is not None and figures.alpha.high < threshold <= alpha.value
    ]
    if weak and variable.type != "ordinal":
        notes.append(f"Alpha reaches {threshold:g} overall, but not for {', '.join(weak)}.")
    if alpha.value >= 0.6 or not detail.gwet_ac1 or (detail.gwet_ac1.value or 0) < 0.8:
        return notes
    return [
        *notes,
        "Gwet's AC1 is much higher than alpha because it credits agreement on a common category. "
        "It does not show that coders can find the rare ones.",
    ]


def _value_title(paired: Paired, variable: Variable, value: int) -> str:
    if variable.type == "multilabel":
        return "the same set of labels"
    return (
        exact(paired.scale.points[value]) if variable.is_numeric else f"“{variable.categories[value].title}”"
    )
