from annotation.log import record
from annotation.models import Member, Sample


def record_draw(member: Member, sample: Sample) -> None:
    record(member, "sample_drawn", f"Drew “{sample.name}”, of {sample.size:,} units.")
