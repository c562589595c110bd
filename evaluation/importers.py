"""This app's kinds of import."""

from typing import TYPE_CHECKING

from pydantic import Field

from annotation.access import Can
from annotation.imports.codebooks import chosen_version, variables_to_read
from annotation.imports.kinds import Importer, Report, register
from annotation.imports.options import CodebookChoice
from annotation.models import Import, Member
from assay.inputs import Name
from assay.tables import GoldLayout, ReadOptions
from evaluation.gold.options import Split

if TYPE_CHECKING:
    from assay.tables.table import Table


class GoldOptions(ReadOptions, GoldLayout, CodebookChoice, Split):
    name: Name | None = Field(default=None, description="The gold set's name. By default the file's.")


class GoldReport(Report):
    name: str
    gold_set: int | None


class GoldImporter(Importer[GoldOptions]):
    name = "gold"
    noun = "gold labels"
    hint = "A row for each unit, with the labels that experts settled. They become a frozen gold set."
    can = Can.SEE_ANSWERS
    options = GoldOptions

    def guess(self, member: Member, table: Table, options: GoldOptions) -> GoldOptions:
        from assay.tables.guessing import guess_gold

        variables = variables_to_read(chosen_version(member.project, options), options, options.answers)
        return options.model_copy(update=dict(guess_gold(table, options, variables)))

    def run(self, member: Member, table: Table, options: GoldOptions, source: Import | None) -> Report:
        from evaluation.gold.importing import import_gold

        return import_gold(member, table, options, source)


register(GoldImporter())
