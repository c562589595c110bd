"""Importing labels that were settled elsewhere, as a frozen gold set."""

from collections.abc import Iterator
from pathlib import PurePath

import pandas as pd
from django.utils import timezone

from annotation.codings.frames import read_design
from annotation.imports.codebooks import chosen_version, publish_drafted, variables_to_read
from annotation.imports.corpus import check_units, ensure_units
from annotation.imports.filters import with_filters
from annotation.imports.samples import make_sample, named_sample
from annotation.models import Import, Member, Sample
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Answer
from assay.errors import InputError
from assay.formatting import counted, joined
from assay.gold.outcomes import INAPPLICABLE, NOT_CODED, UNCODABLE, Outcome
from assay.reliability.results import Coefficient
from assay.tables.labels import read_gold
from assay.tables.table import Table
from assay_jobs.running import report_progress
from evaluation.gold.design import sampling_of
from evaluation.gold.drafts import free_name
from evaluation.gold.frames import cells_of
from evaluation.gold.freezing import freeze_imported
from evaluation.gold.records import Evidence
from evaluation.gold.rows import Row, write_units
from evaluation.importers import GoldOptions, GoldReport
from evaluation.models import GoldSet

_STATES = {None: NOT_CODED, CANNOT_CODE: UNCODABLE, NOT_APPLICABLE: INAPPLICABLE}
_NO_VOTES = Evidence(alpha=Coefficient.undefined("The labels were imported without their votes."))


def import_gold(member: Member, table: Table, options: GoldOptions, source: Import | None) -> GoldReport:
    """Everything is checked before anything is written. Without a `source`, nothing is."""
    project = member.project
    report_progress(0.05, "Reading the labels")
    version = chosen_version(project, options)
    read = read_gold(table, options, variables_to_read(version, options, options.answers))
    names = [each.name for each in read.variables if each.is_scored and each.name in read.frame]
    labels = read.frame[names].dropna(axis="columns", how="all")
    if labels.empty:
        raise InputError(f"{table.name} has no label for any variable of the codebook.")
    drafted = [] if version else with_filters(read.variables, read.frame)
    keys = labels.index.tolist()
    new_units = check_units(project, keys, read.texts).new
    sample = named_sample(project, options, keys, is_preview=source is None)
    name = free_name(project, options.name, preferred=PurePath(table.name).stem[:200])
    notes = [
        f"“{variable}” has no label for {counted(int(gaps), 'unit')}, which scores will leave out."
        for variable, gaps in labels.isna().sum().items()
        if gaps
    ]
    if new_units:
        notes.append(f"The corpus gains {counted(new_units, 'unit')}{'' if read.texts else ' without text'}.")

    gold_set = None
    if source:
        ids = ensure_units(source, keys, read.texts)
        gold_set = GoldSet.objects.create(
            project=project,
            source=source,
            name=name,
            codebook_version=version or publish_drafted(member, source, drafted),
            methods=dict.fromkeys(labels.columns),
            evidence_data=dict.fromkeys(labels.columns, _NO_VOTES.model_dump(mode="json")),
        )
        drawn = sample or make_sample(
            source, name, list(ids.values()), drawn_at_random=options.drawn_at_random
        )
        _store(gold_set, labels, ids, drawn, is_stated=bool(sample or options.drawn_at_random))
        freeze_imported(gold_set, options)
    return GoldReport(
        summary=f"{counted(len(keys), 'unit')} with gold labels for {joined(list(labels.columns))}.",
        notes=read.notes + notes,
        name=name,
        gold_set=gold_set.pk if gold_set else None,
    )


def _store(
    gold_set: GoldSet, labels: pd.DataFrame, ids: dict[str, int], sample: Sample, *, is_stated: bool
) -> None:
    design = read_design(sample).loc[labels.index]
    gold_set.sampling = sampling_of(design["probability"]) if is_stated else "unknown"

    def rows() -> Iterator[Row]:
        facts = cells_of(design[["probability", "stratum", "cluster"]])
        cells = cells_of(labels)
        for key, (probability, stratum, cluster), given in zip(labels.index, facts, cells, strict=True):
            outcomes = dict(zip(labels.columns, map(_outcome, given), strict=True))
            yield Row(ids[key], probability, stratum, str(cluster), outcomes, votes={}, tie_breakers=[])

    write_units(gold_set, rows(), len(labels), as_of=timezone.now())


def _outcome(label: Answer | tuple[str, ...] | None) -> Outcome:
    if isinstance(label, list | tuple):
        return Outcome(list(label), "imported")
    return _STATES[label] if label in _STATES else Outcome(label, "imported")
