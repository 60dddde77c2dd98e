"""Taking over opening balances, and correcting them."""

import datetime as dt

from django import forms

from registry.desk.acts import ReasonForm
from registry.desk.files import FileForm
from registry.web.fields import MonthField
from titles.wizard.balances import cut_offs, opening_of
from titles.wizard.desk.base import WizardAct, naming_newcomers
from titles.wizard.models import cut_off
from titles.wizard.services import opening_corrections, openings

_HOLD = "The balances hold all MP for the months before this one."


class OpeningsForm(FileForm, ReasonForm):
    cut_off = MonthField(label="Cut-off month", help_text=_HOLD)
    field_order = ["file"]

    def set_up(self) -> None:
        self.initial = {"cut_off": cut_off()}


class BalanceForm(ReasonForm):
    mp = forms.IntegerField(
        label="The right opening balance, in MP",
        min_value=0,
        max_value=1_000_000,
        help_text="Without the MP that were awarded here. If they should have had no balance, write 0.",
    )
    cut_off = MonthField(
        label="Cut-off month",
        help_text="The balance holds all MP for the months before this one. If it is wrong for everyone, use Correct "
        "the cut-off, on the list of Wizard players.",
    )

    def set_up(self) -> None:
        if opening := opening_of(self.subject):
            self.initial = {"mp": opening.mp, "cut_off": opening.month}


class CutOffForm(ReasonForm):
    wrong = forms.TypedChoiceField(
        label="The wrong cut-off month",
        choices=lambda: [(month.isoformat(), f"{month:%B %Y}") for month in reversed(cut_offs())],
        coerce=dt.date.fromisoformat,
    )
    cut_off = MonthField(label="The right cut-off month", help_text=_HOLD)


TAKE_OVER = WizardAct(
    slug="take-over",
    label="Take over opening balances",
    service=naming_newcomers(openings.take_over),
    form=OpeningsForm,
    about="A spreadsheet with the columns player and master_points. A player gets one opening balance, which can be "
    "corrected on their page. Nothing more is awarded to anyone for the months before the cut-off.",
    done="{result.summary}",
)
CORRECT_CUT_OFF = WizardAct(
    slug="correct-cut-off",
    label="Correct the cut-off",
    service=opening_corrections.correct_cut_off,
    form=CutOffForm,
    about="For every opening balance that has the wrong month. An earlier cut-off awards the months between. "
    "A later one takes their MP back, since the balances hold them.",
    done="The cut-off is corrected.",
    offered=lambda _: cut_off() is not None,
)
CORRECT_OPENING = WizardAct(
    slug="correct-opening",
    label="Correct the opening balance",
    service=opening_corrections.correct_opening,
    form=BalanceForm,
    about="Their MP, level and public page will be as if the balance had been right from the start.",
    done="The opening balance is corrected.",
    offered=lambda player: opening_of(player) is not None,
)
