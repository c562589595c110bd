"""Gold labels from a table with a row for each unit and coder."""

from collections.abc import Sequence

from assay.codebook import Codebook
from assay.gold.decide import Gold, decide_gold
from assay.gold.rules import Method
from assay.tables import CodingsLayout, VariableHint
from assay.tables.codings import read_codings
from assay.tables.table import Table


def table_gold(
    table: Table, wanted: Codebook | Sequence[VariableHint], *, unit: str, coder: str, method: Method | None
) -> tuple[Gold, list[str]]:
    """The gold, and notes on how the table was read."""
    if not isinstance(wanted, Codebook) and method not in ("median", "mean"):
        # Only those two need an order, so words can be ordinal without their categories.
        wanted = [
            hint.model_copy(update={"level": "nominal"}) if hint.level == "ordinal" else hint
            for hint in wanted
        ]
    layout = CodingsLayout(shape="long", unit=[unit], coder=coder, round="", text="")
    codings = read_codings(table, layout, wanted)
    variables = [variable for variable in codings.variables if variable.is_scored]
    return decide_gold(codings.frame, variables, {each.name: method for each in variables}), codings.notes
