"""The sampling design of units that come from one sample or several."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from annotation.bulk import fetch_rows
from annotation.codings.frames import read_design
from annotation.models import Round, Sample
from assay.gold.fitness import Sampling

# The share of the corpus that may lie in strata with no coded unit.
MAX_UNCOVERED = 0.05


def pooled_design(samples: Iterable[Sample]) -> pd.DataFrame:
    """By unit: `id` (its primary key), `probability`, `stratum` and `cluster`.

    Probabilities are NaN throughout if any unit came in by a list alone.
    """
    designs: dict[Sample, pd.DataFrame] = {}
    for sample in sorted(set(samples), key=lambda sample: (-sample.size, not sample.is_random, sample.pk)):
        design = read_design(sample)
        # A sample within another, as before an enlargement, adds no unit and no chance.
        if not any(design.index.isin(larger.index).all() for larger in designs.values()):
            ids = fetch_rows(sample.units.order_by("unit_id").values_list("unit_id"))
            designs[sample] = design.assign(id=[pk for (pk,) in ids])
    stacked = pd.concat(dict(enumerate(designs.values(), 1)), names=["sample"])
    is_first = ~stacked.index.get_level_values("unit").duplicated()
    pooled = stacked[is_first].reset_index("sample").sort_values("id")
    if not all(sample.is_random for sample in designs):
        pooled = pooled.assign(probability=np.nan, stratum="")
    elif len(designs) > 1:
        pooled["probability"] = _pooled_probability(designs, pooled["id"])
        if pooled["stratum"].any():
            pooled["stratum"] = pooled["sample"].astype(str) + ": " + pooled["stratum"]
    return pooled.drop(columns="sample")


def among_coded(design: pd.DataFrame, units: pd.Index) -> pd.DataFrame:
    """The design of the units that got a vote. Those of a stratum stand in for its uncoded ones too."""
    if design["stratum"].nunique() < 2:
        return design.loc[units]
    is_coded = pd.Series(design.index.isin(units), design.index)
    coded_share, weights = is_coded.groupby(design["stratum"]).transform("mean"), 1 / design["probability"]
    if weights[coded_share == 0].sum() > MAX_UNCOVERED * weights.sum():
        return design.loc[units].assign(probability=np.nan, stratum="")
    return design.assign(probability=design["probability"] * coded_share).loc[units]


def unrepresentative(rounds: Sequence[Round], sampling: str) -> list[int]:
    """The rounds whose units are no random overlap: hand-picked, or enriched within a larger sample.

    The larger sample supplies the weights, and those would not undo the enrichment.
    """

    def is_enriched_part(sample: Sample) -> bool:
        return sample.design == Sample.Design.STRATIFIED and any(
            other.size > sample.size
            and other.options.get("by") != sample.options.get("by")
            and not sample.units.exclude(unit__in=other.units.values("unit")).exists()
            for other in {round_.sample for round_ in rounds}
        )

    if sampling == "not random":
        return []
    return [each.pk for each in rounds if not each.sample.is_random or is_enriched_part(each.sample)]


def sampling_of(probability: pd.Series[float]) -> Sampling:
    if probability.isna().any():
        return "not random"
    return "random" if np.allclose(probability, probability.iloc[0], atol=0) else "weighted"


def _pooled_probability(designs: dict[Sample, pd.DataFrame], ids: pd.Series[int]) -> pd.Series[float]:
    in_frame = {sample: ids <= sample.frame_last_unit for sample in designs}
    if all(sample.design != Sample.Design.STRATIFIED for sample in designs):
        missed = pd.DataFrame({s.pk: 1 - in_frame[s] * s.size / s.frame_size for s in designs})
        return 1 - missed.prod(axis="columns")
    # A unit's chance in a stratified sample that missed it is not stored. So each sample stands for the
    # corpus on its own, and their weights are averaged in proportion to their sizes.
    weights = pd.DataFrame({s.pk: s.size / design["probability"] for s, design in designs.items()}, ids.index)
    sizes = pd.DataFrame({sample.pk: in_frame[sample] * sample.size for sample in designs})
    return (sizes.sum(axis="columns") / weights.sum(axis="columns")).clip(upper=1)
