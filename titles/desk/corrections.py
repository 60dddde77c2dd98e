"""The acts on a result that is posted."""

from collections.abc import Callable
from typing import Any

from django import forms

from registry.core import limits
from registry.desk.acts import Act, TellOrganiserForm
from registry.models import Submission
from registry.models.people import Power
from registry.scoring.awards import Placing
from registry.scoring.edits import label, lineup
from registry.scoring.ranking import Entrant, Role
from registry.web.fields import BoardsField, DayField
from registry.web.question_view import AnswerField
from registry.web.result_view import place_text
from titles.desk.previewed import PreviewedAct
from titles.ledger.amendments import doubts_in
from titles.services import corrections


def _place(placing: Placing) -> str:
    return f"{placing.entrant.field} {place_text(placing.place, placing.tied)}".strip()


class EntrantForm(TellOrganiserForm):
    entrant = forms.TypedChoiceField(coerce=int)

    def offers(self, entrant: Entrant) -> bool:
        return not entrant.disqualified

    def set_up(self) -> None:
        choices = [
            (p.number, f"{_place(p)}: {lineup(p.entrant)}") for p in self.subject.placings if self.offers(p.entrant)
        ]
        self.fields["entrant"].choices = [("", "Choose…"), *choices]  # type: ignore[attr-defined]


class ReinstateForm(EntrantForm):
    def offers(self, entrant: Entrant) -> bool:
        return entrant.disqualified and entrant.place is not None


class MoveAwardForm(TellOrganiserForm):
    seat = forms.TypedChoiceField(label="It went to", coerce=lambda seat: tuple(map(int, seat.split("."))))
    player_ref = forms.CharField(
        label="The right id", max_length=limits.TEXT_LENGTH, help_text="At the same organiser."
    )
    name = forms.CharField(
        required=False, max_length=limits.TEXT_LENGTH, help_text="Needed only if the id is new to us."
    )

    def set_up(self) -> None:
        choices = [
            (f"{placing.number}.{position}", f"{_place(placing)}: {label(who)}")
            for placing in self.subject.placings
            for position, who in enumerate(placing.entrant.members)
            if placing.points and who.role is Role.PLAYER
        ]
        self.fields["seat"].choices = [("", "Choose…"), *choices]  # type: ignore[attr-defined]


class RestateForm(TellOrganiserForm):
    end_date = DayField()
    boards = BoardsField()

    def set_up(self) -> None:
        self.initial = {"end_date": self.subject.end_date, "boards": self.subject.boards}


class SettleForm(TellOrganiserForm):
    answers = AnswerField(label="Your answer")

    def set_up(self) -> None:
        self.fields["answers"].offer(doubts_in(self.subject))  # type: ignore[attr-defined]


def _posted(submission: Submission) -> bool:
    return submission.status == Submission.Status.POSTED


def _has_disqualified(submission: Submission) -> bool:
    return _posted(submission) and any(e.disqualified and e.place for e in submission.ranking.entrants)


def _act(slug: str, label: str, service: Callable[..., Any], form: Any, **more: Any) -> Act:
    more = {"offered": _posted, "done": "The correction is posted, as a new version.", **more}
    return PreviewedAct(slug=slug, label=label, service=service, form=form, power=Power.MEND, **more)


CORRECTIONS = [
    _act(
        "disqualify",
        "Disqualify an entrant",
        corrections.disqualify_entrant,
        EntrantForm,
        about="It earns nothing and those below move up, but it still counts in the size of the field.",
    ),
    _act("reinstate", "Reinstate an entrant", corrections.reinstate_entrant, ReinstateForm, offered=_has_disqualified),
    _act("move-award", "Move an award to another id", corrections.move_award, MoveAwardForm),
    _act("restate", "Correct the date or boards", corrections.restate, RestateForm),
    _act(
        "settle",
        "Settle a doubt",
        corrections.settle_doubt,
        SettleForm,
        about="No award depended on these when the result was posted. One can, once an entrant above is disqualified.",
        offered=lambda submission: _posted(submission) and bool(doubts_in(submission)),
    ),
    _act(
        "withdraw",
        "Withdraw the result",
        corrections.withdraw_posted,
        TellOrganiserForm,
        about="Its awards are reversed, and count as never made.",
        done="The result is withdrawn, and its awards are reversed.",
        tone="danger",
    ),
]
