from typing import Annotated, Any, Generic, TypeVar

from ninja import Schema
from pydantic import Field

T = TypeVar("T")
PER_PAGE = 100
PageNumber = Annotated[int, Field(ge=1, le=10**9)]


class Page(Schema, Generic[T]):
    count: int
    page: int
    pages: int
    items: list[T]


def page_of(rows: Any, page: int) -> dict[str, Any]:
    """`rows` is a queryset, or anything else with a length that can be sliced."""
    count = rows.count() if hasattr(rows, "query") else len(rows)
    items = list(rows[(page - 1) * PER_PAGE : page * PER_PAGE]) if (page - 1) * PER_PAGE < count else []
    return {"count": count, "page": page, "pages": max(1, -(-count // PER_PAGE)), "items": items}
