"""This app's kinds of import."""

from typing import TYPE_CHECKING

from annotation.access import Can
from annotation.imports.kinds import Importer, Report, register
from annotation.imports.options import CodingsOptions, UnitsOptions
from annotation.models import Import, Member
from annotation.reliability.stored import request_refresh

if TYPE_CHECKING:
    from assay.tables.table import Table


class UnitsImporter(Importer[UnitsOptions]):
    name = "units"
    noun = "texts"
    hint = "A row for each text, with its id. Other columns become metadata."
    can = Can.RESEARCH
    options = UnitsOptions

    def guess(self, member: Member, table: Table, options: UnitsOptions) -> UnitsOptions:
        from assay.tables.guessing import guess_units

        return options.model_copy(update=dict(guess_units(table, options)))

    def run(self, member: Member, table: Table, options: UnitsOptions, source: Import | None) -> Report:
        from annotation.imports.units import import_units

        return import_units(member.project, table, options, source)

    def can_repeat(self, options: UnitsOptions) -> bool:
        return options.overwrite_metadata


class CodingsImporter(Importer[CodingsOptions]):
    name = "codings"
    noun = "codings"
    hint = "Coding sheets or another tool's export. They become a closed round, and coders need no accounts."
    can = Can.SEE_ANSWERS
    options = CodingsOptions

    def guess(self, member: Member, table: Table, options: CodingsOptions) -> CodingsOptions:
        from annotation.imports.planning import CodingsFile

        return options.model_copy(update=dict(CodingsFile(member.project, table, options).guess()))

    def run(self, member: Member, table: Table, options: CodingsOptions, source: Import | None) -> Report:
        from annotation.imports.codings import import_codings

        return import_codings(member, table, options, source)

    def finish(self, member: Member, source: Import) -> None:
        for round_ in member.project.rounds.filter(source=source):
            request_refresh(round_)


register(UnitsImporter())
register(CodingsImporter())
