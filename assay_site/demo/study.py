"""What the demo's chapters share."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from random import Random
from typing import Any
from unittest.mock import patch

from django.utils import timezone

from annotation.imports.uploads import Upload, store_blocks
from annotation.models import Member, Project, Round
from assay_jobs.running import run_jobs
from assay_site.demo.news import Item


class Calendar:
    """The study's own time. Logs and closed rounds cannot be dated afterwards, so Django is told it."""

    def __init__(self, weeks_ago: int) -> None:
        today = datetime.now(UTC).replace(hour=9, minute=0, second=0, microsecond=0)
        self.now = today - timedelta(weeks=weeks_ago, days=today.weekday())

    def next_morning(self) -> None:
        self.now = next_working_day(self.now)

    @contextmanager
    def in_force(self) -> Iterator[None]:
        def now(tz: tzinfo | None) -> datetime:
            self.now += timedelta(milliseconds=1)
            return self.now

        with patch.object(timezone, "datetime", type("StudyTime", (datetime,), {"now": staticmethod(now)})):
            yield


def next_working_day(moment: datetime) -> datetime:
    days = {4: 3, 5: 2}.get(moment.weekday(), 1)
    return moment.replace(hour=9, minute=0) + timedelta(days=days)


@dataclass
class Study:
    calendar: Calendar
    rng: Random
    researcher: Member
    coders: list[Member]
    modeller: Member
    items: dict[str, Item] = field(default_factory=dict)
    rounds: dict[str, Round] = field(default_factory=dict)

    @property
    def project(self) -> Project:
        return self.researcher.project

    def seed(self) -> int:
        return self.rng.randrange(10**6)

    def upload(self, name: str, rows: Sequence[Mapping[str, Any]]) -> Upload:
        text = io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
        return store_blocks(self.project.pk, name, [text.getvalue().encode()])


def finish_jobs() -> None:
    for job in run_jobs():
        if job.error:
            raise RuntimeError(f"The demo's job “{job.title}” failed: {job.error}")
