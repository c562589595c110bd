"""Stored codings and samples as the frames that the library takes."""

import pandas as pd
from pydantic_core import from_json

from annotation.bulk import fetch_rows
from annotation.models import Assignment, Coding, Round, Sample


def read_codings(round_: Round, kind: Assignment.Kind = Assignment.Kind.REGULAR) -> pd.DataFrame:
    """The codings that count, indexed by the unit's id and the coder's name, with a column per variable."""
    codings = Coding.objects.filter(assignment__round=round_, assignment__kind=kind, counts=True)
    found = fetch_rows(codings.values_list("assignment__unit__key", "assignment__coder__name", "answers"))
    rows = pd.DataFrame(found, columns=["unit", "coder", "answers"], dtype=object)
    rows = rows.set_index(["unit", "coder"]).sort_index()
    # One parse of all rows is several times faster than one for each.
    answers = from_json(f"[{','.join(rows['answers'])}]")
    names = list(round_.codebook_version.codebook.by_name)
    return pd.DataFrame(answers, index=rows.index, columns=names, dtype=object)


def read_design(sample: Sample) -> pd.DataFrame:
    """Each unit's `probability` (NaN where the sample is not random), `stratum` and `cluster`."""
    column = sample.project.cluster_column
    fields = ["unit__key", "probability", "stratum", *(["unit__metadata"] if column else [])]
    rows = fetch_rows(sample.units.order_by("unit_id").values_list(*fields))
    design = pd.DataFrame([row[:3] for row in rows], columns=["unit", "probability", "stratum"])
    # A unit with no cluster value stands alone.
    design["cluster"] = [(column and from_json(row[3]).get(column)) or f"unit {row[0]}" for row in rows]
    return design.astype({"probability": float}).set_index("unit")
