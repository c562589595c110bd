"""Small gold sets and runs, written as lists."""

import pandas as pd

from assay.codebook import Variable
from assay.scoring.match import match_run
from assay.scoring.score import score_run


def variable(codes="01", type="binary", name="v", **more):
    return Variable(name=name, type=type, categories=[{"code": code} for code in codes], **more)


BINARY = variable()
NOMINAL = variable("abc", "nominal")
SCALE = variable("", "interval")


def frame(values):
    """Units are called 0, 1, 2, … A dict gives several columns."""
    columns = values if isinstance(values, dict) else {"v": values}
    table = pd.DataFrame({name: pd.Series(list(cells), dtype=object) for name, cells in columns.items()})
    return table.set_axis(pd.Index(map(str, table.index), name="unit"))


def series(values):
    return frame(values)["v"]


def repeated(*repetitions):
    return pd.concat({str(turn): frame(each) for turn, each in enumerate(repetitions)}).swaplevel()


def matched(gold, predicted, of=BINARY, *, reading=None, design=None, **more):
    return match_run(
        frame(gold),
        predicted if isinstance(predicted, pd.DataFrame) else frame(predicted),
        of if isinstance(of, list) else [of],
        readings=reading and {"v": reading},
        design=design and frame(design),
        **more,
    )


def scored(*given, draws=200, **more):
    return score_run(matched(*given, **more), draws=draws).variables["v"]
