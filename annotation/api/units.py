from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from annotation.access import Can, enter, require
from annotation.corpus import UnitFilter, find_units, shown_columns

router = Router(tags=["Units"])


class UnitQuery(UnitFilter):
    limit: int = Field(default=100, ge=1, le=10_000)


class UnitOut(Schema):
    id: str
    text: str | None
    metadata: dict[str, str]


class UnitPage(Schema):
    items: list[UnitOut]
    next: int | None = Field(description="Pass it as `after` for the next page. Null on the last.")


@router.get("/projects/{int:project_id}/units/", response=UnitPage)
def list_units(request: HttpRequest, project_id: int, query: Query[UnitQuery]) -> UnitPage:
    """Units in corpus order. Modellers get the metadata that coders see, since the rest can hold labels."""
    member = enter(request, project_id, Can.MODEL)
    shown = shown_columns(member.project)
    if query.sample is not None or (query.column and query.column not in shown):
        require(member, Can.RESEARCH)
    units, following = find_units(member.project, query, query.limit)
    sees_all = Can.RESEARCH.allows(member)
    items = [
        UnitOut.model_construct(
            id=unit.key,
            text=unit.text,
            metadata={name: cell for name, cell in unit.metadata.items() if sees_all or name in shown},
        )
        for unit in units
    ]
    return UnitPage.model_construct(items=items, next=following)
