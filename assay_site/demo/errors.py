"""How a simulated coder or model gets an answer wrong."""

from random import Random

from assay.codebook import Answer, Variable
from assay_site.demo.news import Item

# A text that invites a wrong answer gets one this many times as often.
LURE = 6


def answer_with_error(variable: Variable, item: Item, error_rate: float, rng: Random) -> Answer:
    lure = item.lures.get(variable.name)
    if variable.name not in item.truth:
        # It was asked only because the filter was answered wrongly.
        return lure or (
            0 if variable.is_numeric else [] if variable.type == "multilabel" else _middle(variable)
        )
    if lure is not None and rng.random() < min(LURE * error_rate, 0.55):
        return lure
    right = item.truth[variable.name]
    if rng.random() >= error_rate / (3 if variable.type == "binary" else 1):
        return right
    if isinstance(right, list):
        return sorted({*right} ^ {rng.choice(variable.codes)})
    if not isinstance(right, str):
        return rng.choice((0, right / 10))
    if variable.type == "ordinal" and right != _middle(variable):
        return _middle(variable)
    return rng.choice([code for code in variable.codes if code != right])


def _middle(variable: Variable) -> str:
    return variable.codes[len(variable.codes) // 2]
