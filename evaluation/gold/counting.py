"""From a gold set's rounds to its units. Decisions that were made already stand."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from django.utils import timezone

from assay.gold.decide import Column, count_votes
from assay_jobs.running import report_progress
from evaluation.gold.design import among_coded, pooled_design, sampling_of
from evaluation.gold.evidence import weigh_evidence
from evaluation.gold.frames import cells_of
from evaluation.gold.rows import Row, clear_units, write_units
from evaluation.gold.votes import Votes, gather_votes
from evaluation.models import GoldSet


def count_gold_set(gold_set: GoldSet) -> None:
    started = timezone.now()
    links = gold_set.round_links.select_related("round__sample", "round__codebook_version").order_by(
        "round_id"
    )
    rounds = [link.round for link in links if not link.is_tie_break]
    tie_breaks = [link.round for link in links if link.is_tie_break]
    report_progress(0.05, "Reading the votes")
    votes = gather_votes(gold_set, rounds, tie_breaks)
    units, columns = count_votes(votes.codings, gold_set.variables, gold_set.methods)

    design = pooled_design(round_.sample for round_ in rounds)
    gold_set.notes = votes.notes
    if without := len(design) - len(units):
        gold_set.notes.append(
            f"Of the {len(design):,} sampled units, the gold set lacks {without:,} with no vote."
        )
    design = among_coded(design, units)
    gold_set.sampling = sampling_of(design["probability"])

    report_progress(0.3, "Computing alpha and drift")
    evidence = weigh_evidence(gold_set, rounds, votes, design)
    gold_set.evidence_data = {name: found.model_dump(mode="json") for name, found in evidence.items()}
    is_tie_break = votes.round.isin([round_.pk for round_ in tie_breaks]).to_numpy()
    clear_units(gold_set)
    write_units(gold_set, _rows(votes, is_tie_break, columns, design), len(units), as_of=started)


def _rows(
    votes: Votes, is_tie_break: np.ndarray, columns: dict[str, Column], design: pd.DataFrame
) -> Iterator[Row]:
    names, index = list(columns), votes.codings.index
    answers = cells_of(votes.codings[names])
    coders = index.get_level_values("coder").to_numpy(dtype=object)
    unit = design.index.get_indexer(index.get_level_values("unit"))
    rows_of_unit = np.split(np.argsort(unit, kind="stable"), np.cumsum(np.bincount(unit))[:-1])
    outcomes = zip(*(column.spread(column.outcomes) for column in columns.values()), strict=True)
    facts = cells_of(design[["id", "probability", "stratum", "cluster"]])
    for (pk, probability, stratum, cluster), voted, rows in zip(facts, outcomes, rows_of_unit, strict=True):
        cast = {
            coder: {name: answer for name, answer in zip(names, given, strict=True) if answer is not None}
            for coder, given in zip(coders[rows], answers[rows].tolist(), strict=True)
        }
        tie_breakers = coders[rows[is_tie_break[rows]]].tolist()
        yield Row(
            pk, probability, stratum, str(cluster), dict(zip(names, voted, strict=True)), cast, tie_breakers
        )
