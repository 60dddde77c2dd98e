from collections.abc import Iterator
from dataclasses import asdict

from django import forms
from django.db.models import QuerySet

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActForm, LinkAct, ReasonForm
from registry.models import Token
from registry.models.people import Power
from registry.organisers import tokens
from registry.web.fields import MonthField, time_zones
from titles.wizard.desk.base import FlaggingPage
from titles.wizard.models import TIE_ROUNDINGS, RuleChange, calendar, running_month
from titles.wizard.services.settings import change_settings


class SettingsForm(ReasonForm):
    first_month = MonthField(label="From the month")
    qualifying_games = forms.IntegerField(label="Regular games to enter the three tables", min_value=1, max_value=9_999)
    ranked_games = forms.IntegerField(label="Games for a rank number in all scores", min_value=1, max_value=9_999)
    tie_rounding = forms.ChoiceField(label="Shared places are pooled, divided and", choices=TIE_ROUNDINGS)
    time_zone = forms.ChoiceField(label="Months follow the time zone", choices=time_zones)
    awards = forms.BooleanField(label="MP are awarded for these months", required=False)

    def set_up(self) -> None:
        month = running_month()
        self.initial = {"first_month": month, **asdict(calendar().settings(month))}


class TokenForm(ActForm):
    name = forms.CharField(label="What is it for?", max_length=100)


def _working_tokens() -> QuerySet[Token]:
    return Token.objects.filter(revoked_at=None, owner__organiser=None)


class RevokeForm(ActForm):
    token = forms.ModelChoiceField(_working_tokens(), widget=forms.RadioSelect)


def _create_token(actor: Actor, *, name: str) -> str:
    if (person := getattr(actor.user, "person", None)) is None:
        raise Refusal("Only someone who joined by invitation can own a token.")
    return tokens.create_token(actor, person, name=name)


class SettingsPage(FlaggingPage[RuleChange]):
    order = 3
    about = "Before the first change: 40 games, shared places rounded up, months in UTC, and awards from February 2021."
    list_display = ("__str__", "qualifying_games", "ranked_games", "tie_rounding", "time_zone", "awards")
    ordering = ("-first_month",)
    list_acts = [
        Act(
            slug="set",
            label="Change the settings",
            service=change_settings,
            form=SettingsForm,
            about="A closed month that this affects is flagged. Its awards stay until you close it again.",
            done="The settings are changed.",
            power=Power.WIZARD,
            tone="primary",
        ),
        LinkAct(
            slug="token",
            label="Create an API token",
            service=_create_token,
            form=TokenForm,
            about="With it, the game's server can send games. It stops working if you are removed.",
            done="Copy the token now. We keep only a hash of it, so it cannot be shown again.",
            power=Power.WIZARD,
        ),
        Act(
            slug="revoke",
            label="Revoke an API token",
            service=tokens.revoke_token,
            form=RevokeForm,
            done="The token is revoked.",
            offered=lambda _: _working_tokens().exists(),
            power=Power.WIZARD,
        ),
    ]

    def facts(self, row: RuleChange) -> Iterator[tuple[str, object]]:
        yield from (("Games to enter the tables", row.qualifying_games), ("Games for a rank number", row.ranked_games))
        yield from (("Shared places", row.get_tie_rounding_display()), ("Time zone", row.time_zone))
        yield "MP are awarded", "Yes" if row.awards else "No"
