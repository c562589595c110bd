from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination


class BoundedPages(LimitOffsetPagination):
    """What `@paginate` uses. Ninja's own passes on numbers that no database can take."""

    class Input(Schema):
        limit: int = Field(100, ge=1, le=10**9)
        offset: int = Field(0, ge=0, le=10**9)
