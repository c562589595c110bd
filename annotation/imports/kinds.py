"""The kinds of import. An app adds one by registering an `Importer` in its module `importers`."""

from abc import ABC, abstractmethod
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from django.utils.module_loading import autodiscover_modules
from pydantic import ConfigDict, Field

from annotation.access import Can
from annotation.models import Import, Member
from assay.errors import InputError
from assay.figures import Figures
from assay.tables import ReadOptions

if TYPE_CHECKING:
    from assay.tables.table import Table


class Report(Figures):
    """What an import made, or will make. Each kind adds fields of its own."""

    model_config = ConfigDict(extra="allow")

    summary: str = Field(description="Such as “3 coders, 200 units, values a and b.”")
    notes: list[str] = []
    changed_units: int = Field(default=0, description="Units that were there before, and that it added to.")
    turn: int = Field(default=0, description="Its place in the order in which imports were completed.")


class Importer[Options: ReadOptions](ABC):
    """Its methods import what is heavy themselves, and raise InputError to refuse.

    Its page shows the templates imports/NAME/options.html and imports/NAME/report.html.
    """

    name: ClassVar[str]
    # What it imports, as in "Import texts".
    noun: ClassVar[str]
    hint: ClassVar[str]
    can: ClassVar[Can]
    options: type[Options]

    @abstractmethod
    def guess(self, member: Member, table: Table, options: Options) -> Options:
        """The options with every open choice of columns filled in."""

    @abstractmethod
    def run(self, member: Member, table: Table, options: Options, source: Import | None) -> Report:
        """Write `Imported` rows with this `source`. They are deleted if it fails, and shown if it returns.

        Without a source it is a preview, which writes nothing and sees only the start of a large file.
        """

    def finish(self, member: Member, source: Import) -> None:  # noqa: B027
        """Called in the transaction that makes the rows visible."""

    def can_repeat(self, options: Options) -> bool:
        """Whether the same file with these options can change something a second time."""
        return False


_importers: dict[str, Importer[Any]] = {}


def register(importer: Importer[Any]) -> None:
    _importers[importer.name] = importer


@cache
def importers() -> dict[str, Importer[Any]]:
    autodiscover_modules("importers")
    # By app, since whichever module is imported first registers first.
    return dict(sorted(_importers.items(), key=lambda item: type(item[1]).__module__))


def importer_for(kind: str) -> Importer[Any]:
    if kind not in importers():
        raise InputError(f"“{kind:.40}” is no kind of import. Use {', '.join(importers())}.")
    return importers()[kind]
