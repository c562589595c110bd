"""Filter questions for a drafted codebook, which the answers marked not applicable give away."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from assay.codebook import NOT_APPLICABLE, Filter, Variable
from assay.errors import InputError


def with_filters(variables: Sequence[Variable], answers: pd.DataFrame) -> list[Variable]:
    """Each variable that is ever not applicable gets the first filter that explains just those rows."""
    drafted: list[Variable] = []
    for variable in variables:
        skipped = answers[variable.name] == NOT_APPLICABLE
        rule = None
        if skipped.any():
            asked = answers[variable.name].notna() & ~skipped
            found = (_filter(earlier, answers[earlier.name], asked, skipped) for earlier in drafted)
            if (rule := next(filter(None, found), None)) is None:
                raise InputError(
                    f"“{variable.name}” is {NOT_APPLICABLE} in some rows, but no earlier variable tells in "
                    "which. Write the codebook with its filter first, or name that value as a missing code."
                )
        drafted.append(variable.model_copy(update={"filter": rule}))
    return drafted


def _filter(
    variable: Variable, answers: pd.Series[Any], asked: pd.Series[bool], skipped: pd.Series[bool]
) -> Filter | None:
    closing = set(answers[skipped].unique())
    codes = [code for code in variable.codes if code not in closing]
    if codes and answers[skipped].notna().all() and answers[asked].isin(codes).all():
        return Filter(variable=variable.name, codes=codes)
    return None
