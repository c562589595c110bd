"""Names in the OpenAPI schema. Of two models that share a name, Ninja would describe only the later one."""

from ninja.schema import NinjaGenerateJsonSchema
from pydantic.json_schema import CoreModeRef, DefsRef

_owners: dict[str, str] = {}


class DistinctNames(NinjaGenerateJsonSchema):
    """The second `Point` is named after its package: `ScoringPoint`."""

    def get_defs_ref(self, core_mode_ref: CoreModeRef) -> DefsRef:
        unique = super().get_defs_ref(core_mode_ref)
        choices = self._prioritized_defsref_choices[unique]
        # They run from the shortest name to the longest: Point, Point-Input, assay__scoring__results__Point.
        name, qualified = choices[0], choices[2]
        if _owners.setdefault(name, qualified) != qualified:
            choices[:2] = [DefsRef(qualified.split("__")[1].title() + each) for each in choices[:2]]
        return unique
