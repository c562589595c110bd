"""Figures as people read them, the same on pages, in reports and on the command line."""

import re

from assay.figures import Estimate

UNDEFINED = "undefined"
# What XML forbids, and the other control characters.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(words: list[str], most: int = 8) -> str:
    """As in a sentence: “a, b and c”, or “a, b and 5 more”."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def figure(value: float | None, digits: int = 3) -> str:
    if value is None:
        return UNDEFINED
    # "z" keeps a rounded zero from showing a minus sign.
    return f"{value:z,.{digits}f}".replace("-", "−")


def exact(value: float) -> str:
    """A number that someone gave, such as an answer or a bound. The format "g" would cut it to six digits."""
    return f"{value:.12g}"


def percent(share: float | None, digits: int = 0) -> str:
    """A share that is nearly none or nearly all is never rounded to 0% or 100%."""
    if share is None:
        return UNDEFINED
    step = 10**-digits
    if 0 < share * 100 <= step / 2:
        return f"<{step:.{digits}f}%"
    if 100 - step / 2 <= share * 100 < 100:
        return f">{100 - step:.{digits}f}%"
    return f"{figure(share * 100, digits)}%"


def interval(estimate: Estimate, digits: int = 3) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f"{figure(estimate.low, digits)} to {figure(estimate.high, digits)}"


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else figure(p)


def format_cell(cell: object) -> str:
    match cell:
        case None:
            return "–"
        case Estimate(value=None):
            return f"undefined ({cell.reason})"
        case Estimate():
            return f"{figure(cell.value)} ({ends})" if (ends := interval(cell)) else figure(cell.value)
        case float():
            return figure(cell)
        case int():
            return f"{cell:,}"
    return str(cell)


def printable(text: str) -> str:
    """With one kind of line break, and a visible mark for each character that no format can hold."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))
