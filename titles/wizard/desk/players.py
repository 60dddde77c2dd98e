from collections.abc import Iterator
from typing import Any

from django import forms
from django.db.models import OuterRef, QuerySet, Subquery, Sum
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from registry.core import clock, limits
from registry.core.changes import Actor
from registry.desk.acts import ReasonForm
from registry.web.fields import DayField
from titles.wizard.balances import opening_of
from titles.wizard.desk.base import WizardAct, WizardPage
from titles.wizard.desk.openings import CORRECT_CUT_OFF, CORRECT_OPENING, TAKE_OVER
from titles.wizard.desk.openings import OpeningsForm as OpeningsForm
from titles.wizard.models import Award, Player, known_as
from titles.wizard.rules import level
from titles.wizard.services import months, names


class RenameForm(ReasonForm):
    name = forms.CharField(label="New user name", max_length=limits.TEXT_LENGTH)
    day = DayField(label="From the start of", initial=clock.today)
    take_over = forms.BooleanField(
        label="They have already played under the new name",
        required=False,
        help_text="Those games become theirs, if all are from that day on and the old name has played none since.",
    )


def _rename(actor: Actor, player: Player, **details: Any) -> months.Closed:
    old, changes = player.name, names.rename(actor, player, **details)
    return months.Closed(f"{old} becomes {player.name}, and keeps their MP and history.", changes)


class PlayerPage(WizardPage[Player]):
    order = 2
    about = "MP never move from one user name to another, so there is no way to merge two."
    list_display = ("name", "master_points", "level")
    search_fields = ("name",)
    ordering = ("-pk",)
    list_acts = [TAKE_OVER, CORRECT_CUT_OFF]
    acts = [
        WizardAct(slug="rename", label="Rename", service=_rename, form=RenameForm, done="{result.summary}"),
        CORRECT_OPENING,
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        summed = Award.objects.filter(player=OuterRef("pk")).values("player").annotate(total=Sum("mp")).values("total")
        return (super().get_queryset(request) & known_as()).annotate(mp=Subquery(summed))

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        return (queryset.filter(pk__in=known_as(search_term.strip())) if search_term.strip() else queryset), False

    def master_points(self, player: Any) -> int:
        return int(player.mp or 0)

    def level(self, player: Any) -> str:
        return level(player.mp or 0)

    def facts(self, row: Player) -> Iterator[tuple[str, object]]:
        mp = months.mp_of([row.pk])[row.pk]
        yield from (("Master points", mp), ("Level", level(mp)))
        if opening := opening_of(row):
            yield "Opening balance", f"{opening.mp:,} MP, for the months before {opening.month:%B %Y}"
        for tenure in row.tenures.exclude(until=None).order_by("until"):
            yield "Former name", f"{tenure.name}, until {tenure.until:%d %b %Y}"
        games = f"{reverse('admin:wizard_game_changelist')}?seats__player={row.pk}"
        yield "See", format_html('<a href="{}">Public page</a> · <a href="{}">Games</a>', row.get_absolute_url(), games)
