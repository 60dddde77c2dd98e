"""What staff can do to a player, and to the list of players: each act, and its form."""

from functools import partial
from typing import Any

from django import forms
from django.db.models import QuerySet

from registry.accounts.search import read_account
from registry.core import clock
from registry.desk.acts import Act, ActForm, MessageForm, NeededReasonForm, ReasonForm
from registry.models import Account, Ban, Player
from registry.models.people import Power
from registry.scoring import limits, points
from registry.scoring.countries import COUNTRIES
from registry.scoring.dates import spelt
from registry.scoring.text import clean
from registry.web.fields import DayField
from titles.models import PrivateWbfNumber, TitleGrant
from titles.players import bans, linking, services
from titles.players.linking import family
from titles.players.services import stays_private, with_private_numbers
from titles.rules.replay import TITLES
from titles.standings import long_work
from titles.standings.previews import PreviewedAct

NO_POINTS = "This changes nobody's points or title."


def _choices(form: forms.Form, name: str, rows: Any) -> None:
    form.fields[name].queryset = rows  # type: ignore[attr-defined]


class OtherPlayerForm(ReasonForm):
    other = forms.CharField(
        label="The other player", max_length=250, help_text="Their number, or an account such as BBO:jsmith."
    )

    def clean_other(self) -> Player:
        text = self.cleaned_data["other"]
        code, key = read_account(text)
        if key:
            found = Player.objects.filter(accounts__organiser__code=code, accounts__key=key).first()
        else:
            found = Player.objects.filter(pk=int(text)).first() if text.isdecimal() and len(text) < 16 else None
        if found is None:
            raise forms.ValidationError("No player has that number or account.")
        return found


class LinkedPlayerField(forms.ModelChoiceField[Player]):
    def label_from_instance(self, player: Player) -> str:
        return f"Player {player.pk}: {player.name}, {', '.join(map(str, player.own_accounts.all()))}"


class UnlinkForm(ReasonForm):
    other = LinkedPlayerField(None, label="Split off", empty_label=None, widget=forms.RadioSelect)

    def set_up(self) -> None:
        _choices(self, "other", Player.objects.filter(pk__in=family(self.subject)[1:]))


class EditForm(ReasonForm):
    name = forms.CharField(max_length=limits.TEXT_LENGTH)
    country = forms.ChoiceField(required=False, choices=[("", "None"), *sorted(COUNTRIES.items(), key=lambda c: c[1])])
    wbf_number = forms.CharField(
        label="WBF number",
        required=False,
        max_length=30,
        help_text="Anyone who downloads the list of the player's country can read it.",
    )

    def set_up(self) -> None:
        number = self.fields["wbf_number"]
        if stays_private(self.subject):
            number.help_text = (
                "A number that you enter for this player stays private until the secretary publishes the WBF numbers."
            )
        elif with_private_numbers().exists():
            number.help_text = f"{number.help_text} A number that is private on another record stays private."
        self.initial.update({name: getattr(self.subject, name) for name in ("name", "country", "wbf_number")})

    def clean_name(self) -> str:
        if not (name := clean(self.cleaned_data["name"])):
            raise forms.ValidationError("Please give a name.")
        return name


class AdjustForm(NeededReasonForm):
    account = forms.ModelChoiceField(Account.objects.none(), empty_label=None)
    amount = forms.CharField(label="Points", max_length=12, help_text="Such as 12.5, or -40 to take points away.")
    day = DayField(label="Counts from", initial=clock.today, help_text="Year starts after this day depreciate it.")

    def set_up(self) -> None:
        _choices(self, "account", self.subject.accounts.all())

    def clean_amount(self) -> int:
        if (amount := points.parse(self.cleaned_data["amount"].replace("−", "-"))) is None:
            raise forms.ValidationError("Write a number with at most two decimals, such as 12.5.")
        return amount


class DeathForm(ReasonForm):
    day = DayField(label="Died on", help_text="The public sees that they have died, but not this day.")

    def set_up(self) -> None:
        self.initial["day"] = self.subject.died_on


class GrantTitleForm(NeededReasonForm):
    title = forms.TypedChoiceField(coerce=int, choices=[(t.value, t.full_name) for t in TITLES if t.for_life])
    day = DayField(label="Dating from", initial=clock.today)


class CancelGrantForm(NeededReasonForm):
    grant = forms.ModelChoiceField(TitleGrant.objects.none(), empty_label=None, widget=forms.RadioSelect)

    def set_up(self) -> None:
        _choices(self, "grant", grants_of(self.subject))


def grants_of(player: Player) -> QuerySet[TitleGrant]:
    return TitleGrant.objects.filter(account__player=player, cancelled_at=None)


class SpanForm(NeededReasonForm):
    first_day = DayField(label="Events that ended from")
    last_day = DayField(label="To", initial=clock.today)


class BanForm(SpanForm, MessageForm):
    pass


class BanField(forms.ModelChoiceField[Ban]):
    def label_from_instance(self, ban: Ban) -> str:
        return f"From events that ended {spelt(ban.first_day)} to {spelt(ban.last_day)}"


class LiftBanForm(ReasonForm, MessageForm):
    ban = BanField(
        Ban.objects.none(),
        label="The ban",
        widget=forms.RadioSelect,
        error_messages={"invalid_choice": "That ban is no longer in force."},
    )

    def set_up(self) -> None:
        _choices(self, "ban", Ban.objects.filter(account__player=self.subject, lifted_at=None).order_by("pk"))


def _publishes(player: Player) -> dict[str, Any]:
    """A notice for an act that would give someone their first points or title."""
    notice = (
        f"{player} has not earned, and so is on no public page. This publishes their name, unless you hide them first."
    )
    return {} if player.hidden or player.has_earned else {"notice": notice}


def _long_link(form: ActForm) -> bool:
    return long_work.bans_reach_many(form.subject, form.cleaned_data["other"])


def _long_ban(form: ActForm) -> bool:
    return long_work.many_results_of([form.subject], (form.cleaned_data["first_day"], form.cleaned_data["last_day"]))


PLAYER_ACTS = [
    Act(
        slug="edit",
        help="secretary/players#change-a-name-a-country-or-a-wbf-number",
        label="Edit details",
        service=services.edit_player,
        form=EditForm,
        about=f"Later uploads do not overwrite what you change. {NO_POINTS}",
        done="The details are saved.",
        power=Power.CORRECT,
    ),
    PreviewedAct(
        slug="link",
        help="secretary/players#link-two-records-of-one-person",
        label="Link another player into this one",
        service=linking.link_players,
        long=_long_link,
        form=OtherPlayerForm,
        about="Their accounts join this player, who keeps their name and number. It can be undone.",
        done="They are now one player.",
        power=Power.CORRECT,
    ),
    Act(
        slug="tell-apart",
        help="secretary/players#link-two-records-of-one-person",
        label="Mark as different people",
        service=linking.mark_different,
        form=OtherPlayerForm,
        about=f"They will no longer be suggested as duplicates. {NO_POINTS}",
        done="They are marked as different people.",
        offered=lambda player: False,  # reached from the list of likely duplicates
        power=Power.CORRECT,
    ),
    PreviewedAct(
        slug="unlink",
        help="secretary/players#link-two-records-of-one-person",
        label="Undo a link",
        service=linking.unlink_player,
        long=_long_link,
        form=UnlinkForm,
        about="They get back their own number, their accounts and the points won on those.",
        done="The link is undone.",
        offered=lambda player: player.linked_in.exists(),
        power=Power.CORRECT,
    ),
    PreviewedAct(
        slug="disqualify",
        help="secretary/corrections#ban-a-player",
        label="Disqualify from events",
        service=bans.ban_player,
        long=_long_ban,
        form=BanForm,
        about="Every pair or team that they played in between these dates is disqualified, and those below move up.",
        done="Events corrected: {result:,}.",
        power=Power.CORRECT,
    ),
    PreviewedAct(
        slug="lift-ban",
        help="secretary/corrections#lift-a-decision-or-a-ban",
        label="Lift a ban",
        service=bans.lift_ban,
        long=lambda form: long_work.bans_reach_many(form.subject),
        form=LiftBanForm,
        about="Their pairs and teams get their places back, unless something else disqualifies them too.",
        done="The ban is lifted. Events corrected: {result:,}.",
        offered=lambda _: False,  # each ban has its own button
        power=Power.CORRECT,
    ),
    PreviewedAct(
        slug="adjust",
        help="secretary/players#give-or-take-points-and-titles",
        label="Adjust the points",
        service=services.adjust,
        form=AdjustForm,
        about="Their statement shows the adjustment, but not your reason.",
        done="The adjustment is posted.",
        context=_publishes,
    ),
    PreviewedAct(
        slug="grant",
        help="secretary/players#give-or-take-points-and-titles",
        label="Grant a title",
        service=services.grant_title,
        form=GrantTitleForm,
        done="The title is granted.",
        context=_publishes,
    ),
    PreviewedAct(
        slug="cancel-grant",
        help="secretary/players#give-or-take-points-and-titles",
        label="Cancel a grant",
        service=services.cancel_grant,
        form=CancelGrantForm,
        done="The grant is cancelled.",
        offered=lambda player: grants_of(player).exists(),
    ),
    PreviewedAct(
        slug="died",
        help="secretary/players#record-a-death",
        label="Record a death",
        service=services.record_death,
        form=DeathForm,
        about="They keep their statement and life titles, marked as deceased. From that day they are in no ranking and "
        "hold no WOTP, and a later result that names them is held.",
        done="The death is recorded.",
        power=Power.CORRECT,
    ),
    PreviewedAct(
        slug="not-dead",
        help="secretary/players#record-a-death",
        label="Take back the death",
        service=partial(services.record_death, day=None),
        form=ReasonForm,
        done="They are no longer marked as deceased.",
        offered=lambda player: bool(player.died_on),
        power=Power.CORRECT,
    ),
    Act(
        slug="hide",
        help="secretary/privacy#keep-someone-off-the-public-pages",
        label="Hide from the public",
        service=partial(services.set_hidden, hidden=True),
        form=ReasonForm,
        about="They are on no public page or export, whatever they earn later, and their certificates cannot be "
        f"checked. They cannot undo this themselves. {NO_POINTS}",
        done="The player is hidden.",
        offered=lambda player: not player.hidden_by_secretary,
        power=Power.CORRECT,
    ),
    Act(
        slug="show",
        help="secretary/privacy#keep-someone-off-the-public-pages",
        label="Show to the public",
        service=partial(services.set_hidden, hidden=False),
        form=ReasonForm,
        about=NO_POINTS,
        done="The player is no longer hidden.",
        offered=lambda player: player.hidden,
        power=Power.CORRECT,
    ),
]

LIST_ACTS = [
    Act(
        slug="publish-numbers",
        label="Publish the WBF numbers",
        service=services.publish_wbf_numbers,
        form=ReasonForm,
        about="Some WBF numbers were entered as “not published”, and are still private. Once you publish them, anyone "
        "who downloads the list of a player's country can read theirs, in past editions too. It cannot be undone. "
        "First remove the number of anyone who objects: under Players, show “A private WBF number”.",
        done="WBF numbers published: {result:,}.",
        offered=lambda _: PrivateWbfNumber.objects.exists(),
    ),
]
