"""The desk's page for named tables."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from registry.desk.acts import Act, ActForm, NoteForm, ReasonForm
from registry.desk.cells import badge
from registry.desk.pages import Page
from registry.events import tables
from registry.models import Event, NamedTable, Organiser, RuleChange
from registry.web.fields import LineField, PointsListField

COMING_SHOWN = 20


def _coming(table: NamedTable) -> QuerySet[Event]:
    return Event.objects.live() & tables.not_started(table)


def _coming_context(table: NamedTable) -> dict[str, Any]:
    coming = _coming(table).select_related("organiser").order_by("starts_at", "pk")
    return {"coming": coming[:COMING_SHOWN], "coming_count": coming.count()}


class FiguresForm(ActForm):
    name = LineField(help_text="Organisers and the public see it.")
    places = PointsListField(
        label="Points",
        max_length=10_000,
        help_text="From first place down, such as 30 24 18 12 6.",
        widget=forms.TextInput(attrs={"size": 70}),
    )
    smallest_field = forms.IntegerField(
        help_text="In entrants: pairs, teams or individuals. A smaller field is paid by the standard table. "
        "North-South and East-West each count alone, where they are ranked apart."
    )


class AddForm(FiguresForm, NoteForm):
    pass


class AddWbfForm(AddForm):
    def set_up(self) -> None:
        places = tables.WBF_PLACES
        self.initial.update(name=tables.WBF_NAME, places=tables.as_typed(places), smallest_field=2 * len(places))


class ComingForm(ReasonForm):
    """Asks about the events that have the table and have not started, if there are any."""

    change_coming = forms.BooleanField(
        label="Give the events that have not started the standard table",
        required=False,
        help_text="Their organisers are then told. Otherwise they keep the table as they were notified with it.",
    )

    def set_up(self) -> None:
        if not _coming(self.subject).exists():
            del self.fields["change_coming"]


class EditForm(ComingForm, FiguresForm):
    def set_up(self) -> None:
        self.fields["change_coming"].label = "Give the events that have not started the new table too"
        super().set_up()
        table = self.subject
        self.initial.update(name=table.name, places=tables.as_typed(table.places), smallest_field=table.smallest_field)


class AllowForm(NoteForm):
    organiser = forms.ModelChoiceField(Organiser.objects.order_by("name"))


class DisallowForm(ComingForm):
    organiser = forms.ModelChoiceField(Organiser.objects.none())
    field_order = ["organiser"]

    def set_up(self) -> None:
        self.fields["change_coming"].label = "Give this organiser's events that have not started the standard table"
        super().set_up()
        field: Any = self.fields["organiser"]
        field.queryset = self.subject.organisers.order_by("name")


def _in_use(table: NamedTable) -> bool:
    return not table.retired


_STARTED = "Events that have started keep the table that they have, and no posted award changes."


class NamedTablePage(Page[NamedTable]):
    help = "secretary/tables"
    folded_into = RuleChange
    order = 1
    about = "Special tables that you keep. An organiser picks one that you have allowed it, with no fresh approval."
    list_display = ("name", "points", "smallest_field", "allowed_to", "state")
    ordering = ("retired", "name")
    detail_template = "desk/named_table.html"
    list_acts = [
        Act(
            slug="add",
            label="Add a table",
            service=tables.add_table,
            form=AddForm,
            done="The table is added. It is allowed to nobody yet.",
        ),
        Act(
            slug="add-wbf",
            label="Add the WBF's table of 20 places",
            button="Add the table",
            service=tables.add_table,
            form=AddWbfForm,
            about="The smallest field is only our suggestion: with 40 entrants, all 20 places are in the top half.",
            done="The table is added. It is allowed to nobody yet.",
            offered=lambda _: tables.WBF_PLACES not in NamedTable.objects.values_list("places", flat=True),
        ),
    ]
    acts = [
        Act(
            slug="allow",
            label="Allow it to an organiser",
            service=tables.allow_table,
            form=AllowForm,
            about="It can then pick this table for any event or series. Each such result still waits for approval, "
            "even if the organiser is trusted.",
            done="The table is allowed.",
            offered=_in_use,
            tone="primary",
        ),
        Act(
            slug="disallow",
            label="Take it back from an organiser",
            service=tables.disallow_table,
            form=DisallowForm,
            about=f"It can then notify nothing more with this table. {_STARTED}",
            done="The table is taken back. {result}",
            offered=lambda table: table.organisers.exists(),
            template="desk/named_table_act.html",
            context=_coming_context,
        ),
        Act(
            slug="edit",
            label="Edit the table",
            service=tables.edit_table,
            form=EditForm,
            about=f"The change is for events that are notified from now on. {_STARTED}",
            done="The table is changed. {result}",
            offered=_in_use,
            template="desk/named_table_act.html",
            context=_coming_context,
        ),
        Act(
            slug="retire",
            label="Retire the table",
            service=tables.retire_table,
            form=ComingForm,
            about=f"It is taken back from every organiser, and nobody can pick it. {_STARTED}",
            done="The table is retired. {result}",
            offered=_in_use,
            tone="danger",
            template="desk/named_table_act.html",
            context=_coming_context,
        ),
        Act(
            slug="bring-back",
            label="Bring the table back",
            service=tables.bring_back_table,
            form=NoteForm,
            done="The table is back. It is allowed to nobody yet.",
            offered=lambda table: table.retired,
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[NamedTable]:
        return super().get_queryset(request).prefetch_related("organisers")

    def points(self, table: NamedTable) -> str:
        return tables.as_typed(table.places)

    def allowed_to(self, table: NamedTable) -> str:
        return ", ".join(sorted(organiser.name for organiser in table.organisers.all())) or "Nobody"

    def state(self, table: NamedTable) -> str:
        return badge("cancelled", "Retired") if table.retired else badge("approved", "In use")

    def facts(self, row: NamedTable) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Points", self.points(row)))
        yield "Smallest field", f"{row.smallest_field:,} entrants. A smaller one is paid by the standard table."
        yield "Allowed to", self.allowed_to(row)

    def details(self, request: HttpRequest, row: NamedTable) -> dict[str, Any]:
        return _coming_context(row)

    def logged(self, row: NamedTable) -> Q:
        return super().logged(row) | Q(subject_type="registry.organiser", details__table=row.pk)
