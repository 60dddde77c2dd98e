"""The acts on a result that is posted."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.db.models import Q

from registry.accounts import search
from registry.desk.acts import Act, TellOrganiserForm
from registry.intake.seats import StoredPlacings
from registry.models import Submission
from registry.models.people import Power
from registry.scoring import limits, moves
from registry.scoring.members import label, lineup
from registry.scoring.ranking import Entrant, Role
from registry.web.fields import BoardsField, DayField
from titles.ledger.amendments import doubts_in, may_have_doubts
from titles.results import corrections
from titles.results.display import AnswerField, field_and_place
from titles.standings.previews import PreviewedAct

OFFERED = 200


def _entrant(entrant: Entrant) -> str:
    return f"{entrant.team}: {lineup(entrant)}" if entrant.team else lineup(entrant)


class ChooseEntrantForm(TellOrganiserForm):
    """Offers every entrant of a small result. Of a large one it offers the first, or those that `find` finds."""

    entrant = forms.TypedChoiceField(coerce=int)
    find = forms.CharField(required=False, widget=forms.HiddenInput)
    offers = Q(disqualified=False)

    def set_up(self) -> None:
        self.sought = (self["find"].value() or "").replace("\0", "").strip()[:200]
        named = Q(spelling__account__in=search.accounts_named(self.sought)) | Q(team__icontains=self.sought)
        found = StoredPlacings(self.subject, self.offers & named if self.sought else self.offers)[: OFFERED + 1]
        self.found, self.more = found[:OFFERED], len(found) > OFFERED
        chosen = str(self["entrant"].data or self.initial.get("entrant"))
        if chosen.isdecimal() and len(chosen) < 10 and all(at.number != int(chosen) for at in self.found):
            self.found += StoredPlacings(self.subject, self.offers & Q(entrant=int(chosen)))[:1]
        choices = [(at.number, f"{field_and_place(at)}: {_entrant(at.entrant)}") for at in self.found]
        if self.sought and len(choices) == 1:
            self.initial["entrant"] = choices[0][0]
        self.fields["entrant"].choices = [("", "Choose…"), *choices]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        self.cleaned_data.pop("find", None)
        return self.cleaned_data


class ReinstateForm(ChooseEntrantForm):
    offers = Q(disqualified=True, place__isnull=False)


class ChangePlaceForm(ChooseEntrantForm):
    move = forms.ChoiceField(label="Move it", choices=[("", "Choose…"), *moves.CHOICES])
    place = forms.IntegerField(
        min_value=1,
        max_value=limits.ENTRANTS,
        help_text="The other entrant's place now, in the same field. To split a tie, give the tie's own place.",
    )
    offers = Q(ranked=True)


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
            (f"{placing.number}.{position}", f"{field_and_place(placing)}: {label(who)}")
            for placing in StoredPlacings(self.subject).paid
            for position, who in enumerate(placing.entrant.members)
            if who.role is Role.PLAYER
        ]
        self.fields["seat"].choices = [("", "Choose…"), *choices]  # type: ignore[attr-defined]


class RestateForm(TellOrganiserForm):
    end_date = DayField()
    boards = BoardsField()
    field_size = forms.IntegerField(
        label="Size of the field",
        required=False,
        min_value=1,
        max_value=limits.ENTRANTS,
        help_text="Only if the file lists part of the field, or was taken to. With two fields, the size of each.",
    )

    def set_up(self) -> None:
        size = self.subject.stated.get("field_size")
        self.initial = {"end_date": self.subject.end_date, "boards": self.subject.boards, "field_size": size}


class SettleForm(TellOrganiserForm):
    answers = AnswerField(label="Your answer")

    def set_up(self) -> None:
        self.fields["answers"].offer(found := doubts_in(self.subject))  # type: ignore[attr-defined]
        self.fields["answers"].help_text = "" if found else "Nothing about this result's entrants is in doubt."


def _posted(submission: Submission) -> bool:
    return submission.status == Submission.Status.POSTED


def _has_disqualified(submission: Submission) -> bool:
    return _posted(submission) and bool(StoredPlacings(submission, ReinstateForm.offers))


def _act(slug: str, label: str, service: Callable[..., Any], form: Any, **more: Any) -> Act:
    more = {"offered": _posted, "done": "The correction is posted, as a new version.", **more}
    return PreviewedAct(slug=slug, label=label, service=service, form=form, power=Power.CORRECT, **more)


CORRECTIONS = [
    _act(
        "disqualify",
        "Disqualify an entrant",
        corrections.disqualify_entrant,
        ChooseEntrantForm,
        about="It earns nothing and those below move up, but it still counts in the size of the field.",
        template="desk/choose_entrant.html",
    ),
    _act(
        "reinstate",
        "Reinstate an entrant",
        corrections.reinstate_entrant,
        ReinstateForm,
        offered=_has_disqualified,
        template="desk/choose_entrant.html",
    ),
    _act(
        "change-place",
        "Change a place",
        corrections.change_place,
        ChangePlaceForm,
        about="Move an entrant, make a tie or split one. Those in between move up or down.",
        template="desk/choose_entrant.html",
    ),
    _act("move-award", "Move an award to another id", corrections.move_award, MoveAwardForm),
    _act("restate", "Correct the date, boards or size", corrections.restate, RestateForm),
    _act(
        "settle",
        "Settle a doubt",
        corrections.settle_doubt,
        SettleForm,
        about="Change an answer, or answer a doubt on which no award depended when the result was posted. One can, "
        "once an entrant above is disqualified.",
        offered=lambda submission: _posted(submission) and may_have_doubts(submission),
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
