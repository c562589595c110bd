"""Comparing a sample with its corpus, by metadata, text length and place in the corpus."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from django.db.models.functions import Length
from pydantic_core import from_json

from annotation.bulk import fetch_rows
from annotation.models import Sample, SampleBalance
from annotation.samples.draw import NO_VALUE
from assay.sampling.balance import compare
from assay_jobs.running import report_progress

# A column with more values is an id, a date or a text, and has no groups to compare.
MOST_GROUPS = 40
_CHUNK = 20_000


def store_balance(sample: Sample) -> None:
    probabilities = pd.Series(
        dict(fetch_rows(sample.units.values_list("unit_id", "probability"))), dtype=float
    )
    counts: dict[str, pd.Series[int]] = {}
    too_varied: set[str] = set()
    lengths, sampled = [], []
    for length, metadata in _chunks(sample):
        for column in [column for column in metadata if column not in too_varied]:
            found = metadata[column].replace("", None).value_counts()
            counts[str(column)] = (
                found.add(counts.get(str(column), 0), fill_value=0) if column in counts else found
            )
            if len(counts[str(column)]) > MOST_GROUPS:
                too_varied.add(str(column))
                del counts[str(column)]
        lengths.append(length)
        sampled.append(metadata[metadata.index.isin(probabilities.index)])
    length = pd.concat(lengths)
    groups = (
        pd.concat(sampled).reindex(columns=list(counts)).replace("", None).astype(object).fillna(NO_VALUE)
    )
    corpus = {column: _with_gaps(found, len(length)) for column, found in counts.items()}
    place = pd.Series(np.arange(1, len(length) + 1), index=length.index)
    for name, values in (("Characters in the text", length), ("Place in the corpus", place)):
        fifths = _fifths(values)
        corpus[name], groups[name] = fifths.value_counts(sort=False), fifths.astype(str)
    varied = {name: found for name, found in corpus.items() if len(found) > 1}
    balance = compare(varied, groups, 1 / probabilities.fillna(1).reindex(groups.index))
    SampleBalance.objects.update_or_create(sample=sample, defaults={"figures": balance.model_dump()})


def _chunks(sample: Sample) -> Iterator[tuple[pd.Series[int], pd.DataFrame]]:
    units = sample.project.units.filter(pk__lte=sample.frame_last_unit).order_by("pk")
    last, seen = 0, 0
    while rows := fetch_rows(
        units.filter(pk__gt=last).values_list("pk", Length("text"), "metadata")[:_CHUNK]
    ):
        ids, lengths, metadata = zip(*rows, strict=True)
        cells = from_json(f"[{','.join(metadata)}]")
        yield pd.Series([length or 0 for length in lengths], index=ids), pd.DataFrame(cells, index=ids)
        last, seen = ids[-1], seen + len(ids)
        report_progress(min(seen / sample.frame_size, 1), "Comparing the sample with the corpus")


def _with_gaps(counts: pd.Series[int], total: int) -> pd.Series[int]:
    counts = counts.sort_values(ascending=False)
    return pd.concat([counts, pd.Series({NO_VALUE: gaps})]) if (gaps := total - counts.sum()) else counts


def _fifths(values: pd.Series[int]) -> pd.Series[str]:
    tops = np.unique(np.quantile(values, [0.2, 0.4, 0.6, 0.8, 1], method="lower")).tolist()
    edges = [int(values.min()) - 1, *tops]
    labels = [f"{low + 1:,} to {high:,}" for low, high in zip(edges, tops, strict=False)]
    return pd.cut(values, edges, labels=labels)
