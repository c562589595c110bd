"""The sample behind imported answers. It is not random unless the user says how it was drawn."""

from collections.abc import Collection, Sequence
from typing import Self

from django.db.models import Count, Max
from pydantic import Field, model_validator

from annotation.bulk import fetch_rows, insert_rows, paced
from annotation.finding import find_sample
from annotation.models import Import, Project, Sample, SampleUnit, Unit
from assay.errors import InputError
from assay.inputs import Id, Input
from assay.tables.names import listing


class SampleChoice(Input):
    sample: Id | None = Field(
        default=None, description="The id of the project's sample that has just these units."
    )
    drawn_at_random: bool = Field(
        default=False, description="Declares that the units are a simple random sample of the corpus."
    )

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.sample and self.drawn_at_random:
            raise ValueError("Name a sample, or declare that the units were drawn at random, but not both.")
        return self


def named_sample(
    project: Project, choice: SampleChoice, keys: Collection[str], *, is_preview: bool
) -> Sample | None:
    """The sample that the user names, if these are all its units. A part of it need not be random."""
    if choice.sample is None:
        return None
    sample = find_sample(project, choice.sample)
    drawn = {key for (key,) in fetch_rows(sample.units.values_list("unit__key"))}
    # A preview may see only the start of the file.
    absent = set() if is_preview else drawn - set(keys)
    for differing, cause in (
        (set(keys) - drawn, f"Units in the file that are not in the sample “{sample.name}”"),
        (absent, f"Units of the sample “{sample.name}” that have no answer in the file"),
    ):
        if differing:
            raise InputError(f"{cause}: {len(differing):,} ({listing(sorted(differing), 5)}).")
    return sample


def make_sample(source: Import, name: str, units: Sequence[int], *, drawn_at_random: bool) -> Sample:
    """A sample of the units with these primary keys."""
    corpus = Unit.with_incomplete.filter(project_id=source.project_id)
    frame = corpus.aggregate(size=Count("pk"), last=Max("pk"))
    sample = Sample.objects.create(
        project_id=source.project_id,
        source=source,
        name=name[:200],
        design=Sample.Design.RANDOM if drawn_at_random else Sample.Design.LIST,
        size=len(units),
        frame_size=frame["size"],
        frame_last_unit=frame["last"],
    )
    probability = len(units) / frame["size"] if drawn_at_random else None
    insert_rows(SampleUnit, ["unit_id"], paced(zip(units)), sample=sample, probability=probability)
    return sample
