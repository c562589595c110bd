"""A gold set as tables to download."""

import pandas as pd

from annotation.exports.columns import own_names
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from evaluation.gold.frames import read_gold_design, read_outcomes, read_votes
from evaluation.models import GoldSet


def gold_table(gold_set: GoldSet) -> pd.DataFrame:
    """The labels, then for each variable how they were decided and by how many votes, then the design."""
    labels, how = read_outcomes(gold_set)
    design = read_gold_design(gold_set)
    details = {f"{name}_decided_by": how[name] for name in labels}
    if not gold_set.is_imported:
        votes = read_votes(gold_set)
        is_vote = votes.notna() & ~votes.isin([CANNOT_CODE, NOT_APPLICABLE])
        details |= dict(is_vote.groupby(level="unit").sum().reindex(labels.index).add_suffix("_votes"))
    details |= {
        "part": _parts(gold_set, design),
        **{name: design[name] for name in ("probability", "stratum")},
    }
    if gold_set.project.cluster_column:
        details["cluster"] = design["cluster"]
    names = own_names(["unit", *details], labels.columns)
    return labels.join(pd.DataFrame(details).rename(columns=names)).rename_axis(names["unit"])


def id_table(gold_set: GoldSet) -> pd.DataFrame:
    """What a modeller may know: which units to predict. A stratum could hint at a label."""
    return _parts(gold_set, read_gold_design(gold_set)).to_frame("part")


def _parts(gold_set: GoldSet, design: pd.DataFrame) -> pd.Series[str]:
    return design["is_test"].map({True: "test", False: "development" if gold_set.test_share else "all"})
