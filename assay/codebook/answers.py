"""Answers: the check that every coding passes before it is stored, and how they read."""

from collections.abc import Mapping

from assay.codebook.spec import Codebook, Variable
from assay.codebook.spelling import CANNOT_CODE, NOT_APPLICABLE
from assay.errors import InputError
from assay.formatting import exact
from assay.inputs import HALF_CHARACTER

MAX_NOTE_LENGTH = 10_000

# A code, a note or a state; a number; or the codes of a multi-label variable, in codebook order.
Answer = str | float | list[str]
Answers = dict[str, Answer]


def check_answers(
    codebook: Codebook,
    given: Mapping[str, object],
    *,
    complete: bool = True,
    checked: dict[tuple[str, object], Answer] | None = None,
) -> Answers:
    """The answers as they are stored: in codebook order, with filtered-out variables marked.

    With `complete` off, as in an import, a variable may be left not coded. An import also passes the
    same `checked` for all its rows, so that each distinct value is checked once.
    """
    if unknown := given.keys() - codebook.by_name.keys():
        raise InputError(f"The codebook has no variable “{min(unknown)}”.")
    answers: Answers = {}
    for variable in codebook.variables:
        value = given.get(variable.name)
        rule = variable.filter
        if rule and rule.variable in answers and not rule.passes(answers[rule.variable]):
            if value not in (None, NOT_APPLICABLE):
                raise InputError(f"“{variable.name}” is not asked after this answer to “{rule.variable}”.")
            answers[variable.name] = NOT_APPLICABLE
        elif value is None:
            if complete and variable.is_scored:
                raise InputError(f"“{variable.name}” needs an answer.")
        elif rule and rule.variable not in answers:
            raise InputError(f"“{variable.name}” is answered, but its filter “{rule.variable}” is not.")
        elif checked is None:
            answers[variable.name] = check_value(variable, value)
        else:
            if (key := (variable.name, value)) not in checked:
                checked[key] = check_value(variable, value)
            answers[variable.name] = checked[key]
    return answers


def check_value(variable: Variable, value: object) -> Answer:
    """One exactly spelt answer to a variable that is asked."""
    if value == CANNOT_CODE:
        return CANNOT_CODE
    if value == NOT_APPLICABLE:
        raise InputError(f"“{variable.name}” is asked here, so it cannot be not applicable.")
    if variable.is_numeric:
        return _check_number(variable, value)
    if variable.type == "text":
        return _check_note(variable, value)
    is_set = variable.type == "multilabel"
    if is_set != isinstance(value, list | tuple):
        raise InputError(f"“{variable.name}” takes {'a list of codes' if is_set else 'one code'}.")
    chosen = value if isinstance(value, list | tuple) else [value]
    codes = variable.codes
    for code in chosen:
        if code not in codes:
            raise InputError(f"“{code!s:.80}” is not a code of “{variable.name}”.")
    return [code for code in codes if code in chosen] if is_set else str(value)


def in_words(answer: Answer, titles: Mapping[str, str]) -> str:
    """An answer as people read it, with `titles` in place of codes."""
    if isinstance(answer, list):
        return ", ".join(in_words(code, titles) for code in answer) or "None of the labels"
    return titles.get(answer, answer) if isinstance(answer, str) else exact(answer)


def _check_note(variable: Variable, value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_NOTE_LENGTH:
        raise InputError(f"“{variable.name}” takes text of up to {MAX_NOTE_LENGTH:,} characters.")
    if "\0" in value:
        raise InputError(f"“{variable.name}” holds the invisible character NUL. Type the note again.")
    if HALF_CHARACTER.search(value):
        raise InputError(f"“{variable.name}” holds half of a character, such as a cut emoji. Delete it.")
    return value


def _check_number(variable: Variable, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e100:
        raise InputError(f"“{variable.name}” takes a number.")
    if variable.lowest is not None and value < variable.lowest:
        raise InputError(
            f"{exact(value)} is below {exact(variable.lowest)}, the minimum of “{variable.name}”."
        )
    if variable.maximum is not None and value > variable.maximum:
        raise InputError(
            f"{exact(value)} is above {exact(variable.maximum)}, the maximum of “{variable.name}”."
        )
    return float(value)
