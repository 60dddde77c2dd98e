"""Every page of the desk, with the records that it shows."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Model

from registry import models as registry
from registry.desk import system
from registry.desk.pages import Page
from registry.desk.site import HomeItem
from registry.events.desk_tables import NamedTablePage
from registry.mail import desk as mail
from registry.organisers import desk as organisers
from registry.signin import desk as people
from titles import models as titles
from titles.claims import desk as claims
from titles.editions.desk import EditionPage
from titles.farming import desk as farming
from titles.inbox.desk import RequestPage
from titles.ledger import desk as ledger
from titles.loading import desk_loads
from titles.loading.desk_balances import BALANCE_ACTS, UNDO_OPENING
from titles.loading.first_steps import moving_in
from titles.models import Edition, Nation, Report
from titles.owner.desk import OwnerPage
from titles.players import desk as players
from titles.players.desk_linking import SHARING_ACTS, QuestionPage
from titles.privacy.desk import PRIVACY_ACTS
from titles.reports.pages import ReportPage
from titles.reports.zones import ZonesPage
from titles.results import desk as results
from titles.results.desk_events import EventPage, SeriesPage
from titles.rosters.pages import TAKE_ROSTER
from titles.rule_changes import desk as rules
from titles.wizard import models as wizard
from titles.wizard.desk import GamePage, MonthPage, SettingsPage, UploadPage
from titles.wizard.desk_players import WizardPlayerPage
from titles.years import desk as years
from wbfpoints.desk_installation import InstallationPage


class OrganiserPage(organisers.OrganiserPage):
    acts = [*organisers.OrganiserPage.acts, TAKE_ROSTER, *SHARING_ACTS, farming.WITHDRAW_SPAN]


class PlayerPage(players.PlayerPage):
    acts = [*players.PlayerPage.acts, UNDO_OPENING, claims.TAKE_BACK, *PRIVACY_ACTS]
    list_acts = [*BALANCE_ACTS, *players.PlayerPage.list_acts]

    def facts(self, row: registry.Player) -> Iterator[tuple[str, object]]:
        yield from (*super().facts(row), *claims.holders(row))

    def on_home(self) -> Iterator[HomeItem]:
        yield from (*super().on_home(), *moving_in())


class LoadPage(desk_loads.LoadPage):
    acts = [*desk_loads.LoadPage.acts, farming.UNDO_LOAD]


# The home page gives their notices in this order. A page's `section` and `order` place it in the menu.
PAGES: list[tuple[type[Model], type[Page[Any]]]] = [
    (registry.Installation, InstallationPage),
    (registry.NameAndLogo, OwnerPage),
    (registry.Person, people.PersonPage),
    (registry.Invitation, people.InvitationPage),
    (registry.Token, organisers.TokenPage),
    (registry.Mail, mail.MailPage),
    (registry.Job, system.JobPage),
    (registry.Action, system.ActionPage),
    (registry.Event, EventPage),
    (registry.Series, SeriesPage),
    (registry.Submission, results.ResultPage),
    (registry.Request, RequestPage),
    (registry.Question, QuestionPage),
    (registry.Organiser, OrganiserPage),
    (registry.Application, organisers.ApplicationPage),
    (registry.Player, PlayerPage),
    (registry.Load, LoadPage),
    (registry.Sign, farming.SignPage),
    (registry.Withdrawal, farming.WithdrawalPage),
    (titles.Entry, ledger.LedgerPage),
    (titles.YearStart, years.YearPage),
    (Edition, EditionPage),
    (registry.RuleChange, rules.RulesPage),
    (registry.NamedTable, NamedTablePage),
    (titles.SchemeChange, rules.SchemePage),
    (Report, ReportPage),
    (Nation, ZonesPage),
    (wizard.Month, MonthPage),
    (wizard.Game, GamePage),
    (wizard.Upload, UploadPage),
    (wizard.Player, WizardPlayerPage),
    (wizard.RuleChange, SettingsPage),
]


def register_pages() -> None:
    for model, page in PAGES:
        admin.site.register(model, page)
