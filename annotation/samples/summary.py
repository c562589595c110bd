"""What is known of a drawn sample."""

from django.db.models import Count, Max

from annotation.models import Sample, SampleBalance
from assay.figures import Figures
from assay.sampling.results import Balance


class Stratum(Figures):
    name: str
    units: int
    frame_size: int
    probability: float


def strata_of(sample: Sample) -> list[Stratum]:
    rows = (
        sample.units.exclude(probability=None)
        .values_list("stratum")
        .annotate(Count("pk"), Max("probability"))
    )
    return [
        Stratum(name=name, units=units, frame_size=round(units / probability), probability=probability)
        for name, units, probability in rows.order_by("stratum")
    ]


def units_added_since(sample: Sample) -> int:
    """They had no chance to be drawn, so the sample says nothing about them."""
    return sample.project.units.filter(pk__gt=sample.frame_last_unit).count()


def stored_balance(sample: Sample) -> Balance | None:
    stored = SampleBalance.objects.filter(sample=sample).first()
    return Balance.model_validate(stored.figures) if stored else None
