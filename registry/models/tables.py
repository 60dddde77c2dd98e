"""The secretary's named tables of points, and the table that an event or a series has."""

from typing import Any

from django.db import models

from registry.models.organisers import Organiser
from registry.scoring.scale import SpecialTable


class NamedTable(models.Model):
    """A special table that needs no fresh approval from the organisers that it is allowed to."""

    name = models.CharField(max_length=200, unique=True)
    places = models.JSONField()  # hundredths, from first place down
    smallest_field = models.PositiveIntegerField()  # in entrants
    retired = models.BooleanField(default=False)
    organisers = models.ManyToManyField(Organiser, related_name="named_tables")  # none once it is retired

    def __str__(self) -> str:
        return self.name

    @property
    def special(self) -> SpecialTable:
        return SpecialTable(tuple(self.places), self.name, self.smallest_field)


def table_columns(table: NamedTable | None) -> dict[str, Any]:
    """The columns of an event or a series that has this table or, for None, the standard one."""
    return {
        "named_table": table,
        "special_table": table.places if table else None,
        "table_name": table.name if table else "",
        "smallest_field": table.smallest_field if table else 0,
    }


class WithTable(models.Model):
    """An event or a series. It holds its own copy of a named table, so that editing that changes no award."""

    special_table = models.JSONField(null=True)  # hundredths, from first place down
    proposed_table = models.JSONField(null=True)  # the typed table that was approved or refused
    named_table = models.ForeignKey(NamedTable, models.PROTECT, null=True, related_name="+", db_index=False)
    table_name = models.CharField(max_length=200, blank=True, default="", db_default="")
    smallest_field = models.PositiveIntegerField(default=0, db_default=0)

    class Meta:
        abstract = True

    @property
    def special(self) -> SpecialTable | None:
        places = self.special_table
        return SpecialTable(tuple(places), self.table_name, self.smallest_field) if places else None

    @property
    def has_typed_table(self) -> bool:
        """Whether its table is the organiser's own proposal, which only the secretary can approve."""
        return bool(self.special_table) and self.named_table_id is None

    @property
    def table_columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in table_columns(None)}

    def set_table(self, columns: dict[str, Any]) -> None:
        for name, value in columns.items():
            setattr(self, name, value)
