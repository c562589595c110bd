"""Drawing and enlarging samples."""

from collections.abc import Mapping

import numpy as np
from django.db import transaction
from django.db.models import Q
from numpy.typing import NDArray

from annotation.bulk import fetch_rows, insert_rows
from annotation.codebooks.versions import latest_version
from annotation.corpus import metadata_value
from annotation.models import Discussion, Import, Member, Project, Round, Sample, SampleFrame, SampleUnit
from annotation.samples.design import MAX_SAMPLE, Enlargement, SampleDesign
from annotation.samples.log import record_draw
from assay.errors import InputError
from assay.inputs import seed_or_new
from assay.sampling.allocation import Allocation, allocate, check_sizes
from assay.sampling.frame import Frame

NO_VALUE = "(no value)"

Ids = NDArray[np.int64]
Places = NDArray[np.intp]


def draw_sample(
    *,
    member: Member,
    design: SampleDesign,
    strata: tuple[str, Mapping[str, str]] | None = None,
    source: Import | None = None,
) -> Sample:
    """`strata` stands in for a metadata column: what to call it, and each unit's stratum by its id.

    With a `source` the sample is hidden, and whoever reveals it writes the log.
    """
    project = member.project
    if design.design == "stratified" and bool(design.column) == bool(strata):
        raise InputError("Stratify by a metadata column or by a run's predictions.")
    ids, labels = _read_corpus(project, design, strata and strata[1])
    sample = Sample(
        project=project,
        source=source,
        name=design.name or f"Sample {project.samples.count() + 1}",
        design=design.design,
        for_training=design.for_training,
    )
    if design.design == "list":
        return _store(member, sample, ids, _listed(design.ids, labels), None)

    apart = design.keep_training_apart
    frame = Frame.of(labels)
    if apart:
        frame = frame.without(np.isin(ids, _reserved(project, design.for_training)))
    counts = frame.counts()
    if not counts:
        use = (
            "in another sample"
            if design.for_training
            else "from a round with training, feedback or discussion"
        )
        raise InputError(
            f"Every unit is {use}. Add texts, or draw a sample that does not keep the two apart."
        )
    available = sum(counts.values())
    sample.options = {"keep_training_apart": apart, "left_out": len(ids) - available}
    if design.design == "stratified":
        allocation = "chosen" if design.sizes else design.allocation
        sample.options |= {"by": strata[0] if strata else design.column, "allocation": allocation}
    if design.sizes:
        sizes = check_sizes(counts, design.sizes)
    else:
        sizes = allocate(counts, design.size or available, design.allocation)
    if design.design != "census":
        sample.seed = seed_or_new(design.seed)
    return _store(member, sample, ids, frame.draw(sizes, sample.seed or 0), frame)


def enlarge_sample(*, member: Member, sample: Sample, enlargement: Enlargement) -> Sample:
    """A new sample that holds the old one, drawn on from the same frame with the same seed."""
    stored = SampleFrame.objects.filter(sample=sample).first()
    if stored is None or sample.seed is None:
        raise InputError("Only a random or stratified sample that was drawn in Assay can be enlarged.")
    if enlargement.size <= sample.size:
        raise InputError(f"The new size must be above the present {sample.size:,}.")
    frame = Frame.from_bytes(bytes(stored.packed))
    ids = np.array(
        fetch_rows(sample.project.units.order_by("pk").values_list("pk")[: len(frame.strata)])
    ).ravel()
    drawn = np.isin(ids, fetch_rows(sample.units.values_list("unit_id")))
    if sample.options["keep_training_apart"]:
        frame = frame.without(np.isin(ids, _reserved(sample.project, sample.for_training)) & ~drawn)
    counts = frame.counts()
    allocation: Allocation = "proportional" if sample.options.get("allocation") == "proportional" else "equal"
    sizes = allocate(counts, enlargement.size, allocation, frame.counts(np.flatnonzero(drawn)))
    larger = Sample(
        project=sample.project,
        name=enlargement.name or f"{sample.name[:170]}, enlarged to {enlargement.size:,}",
        design=sample.design,
        options=sample.options | {"left_out": len(ids) - sum(counts.values())},
        seed=sample.seed,
        for_training=sample.for_training,
        enlarges=sample,
    )
    return _store(member, larger, ids, frame.draw(sizes, sample.seed), frame)


def _read_corpus(
    project: Project, design: SampleDesign, strata: Mapping[str, str] | None
) -> tuple[Ids, list[str]]:
    """Each unit's primary key, with its stratum or, for a list, its id."""
    units = project.units.order_by("pk")
    if design.column:
        rows = fetch_rows(units.values_list("pk", metadata_value(design.column)))
        labels = [label or NO_VALUE for _, label in rows]
        if set(labels) == {NO_VALUE}:
            raise InputError(f"No unit has a value in the column “{design.column}”.")
    elif strata is not None or design.ids:
        rows = fetch_rows(units.values_list("pk", "key"))
        labels = [key if strata is None else strata.get(key, NO_VALUE) for _, key in rows]
    else:
        rows = fetch_rows(units.values_list("pk"))
        labels = [""] * len(rows)
    if not rows:
        raise InputError("Upload texts first.")
    return np.array([row[0] for row in rows], dtype=np.int64), labels


def _listed(wanted: list[str], keys: list[str]) -> Places:
    places = {key: place for place, key in enumerate(keys)}
    if unknown := [key for key in wanted if key not in places]:
        raise InputError(f"The corpus lacks {len(unknown):,} of these ids, such as “{unknown[0][:80]}”.")
    return np.unique([places[key] for key in wanted])


def _reserved(project: Project, for_training: bool) -> list[int]:
    """Units whose answers coders may know and, for training, those that any other sample needs."""
    samples = project.samples.all()
    if not for_training:
        # Whole samples go. The discussed units alone are the hard ones, so the frame would get easier.
        discussed = Discussion.objects.filter(round__project=project).values("round")
        taught = project.rounds.filter(
            Q(purpose=Round.Purpose.TRAINING) | Q(feedback_released_at__isnull=False) | Q(pk__in=discussed)
        )
        samples = samples.filter(Q(for_training=True) | Q(pk__in=taught.values("sample")))
    rows = fetch_rows(SampleUnit.objects.filter(sample__in=samples).values_list("unit_id"))
    if version := latest_version(project):
        rows += project.units.filter(key__in=version.codebook.example_units).values_list("pk")
    return [pk for (pk,) in rows]


def _store(member: Member, sample: Sample, ids: Ids, places: Places, frame: Frame | None) -> Sample:
    if len(places) > MAX_SAMPLE:
        raise InputError(f"That makes {len(places):,} units, and a sample holds at most {MAX_SAMPLE:,}.")
    sample.size, sample.frame_size, sample.frame_last_unit = len(places), len(ids), int(ids[-1])
    rows: list[tuple[object, ...]] = [(pk, "", None) for pk in ids[places].tolist()]
    if frame:
        counts, drawn = frame.counts(), frame.counts(places)
        names = [frame.names[stratum] for stratum in frame.strata[places]]
        rows = [(row[0], name, drawn[name] / counts[name]) for row, name in zip(rows, names, strict=True)]
        sample.frame_size = sum(counts.values())
    with transaction.atomic():
        sample.save()
        if frame:
            SampleFrame.objects.create(sample=sample, packed=frame.to_bytes())
        insert_rows(SampleUnit, ["unit_id", "stratum", "probability"], rows, sample_id=sample.pk)
        if not sample.source_id:
            record_draw(member, sample)
    return sample
