from typing import Any

from django import forms

from registry.accounts.search import read_account
from registry.core import clock
from registry.desk.acts import MessageForm, ReasonForm
from registry.desk.files import FileForm
from registry.models import Account, Organiser, Player
from registry.scoring import limits, points
from registry.scoring.countries import COUNTRIES
from registry.scoring.text import clean
from registry.web.fields import DayField
from titles.models import TitleGrant
from titles.players.linking import family
from titles.players.services import stays_private, with_private_numbers
from titles.privacy.export import likely_in_export
from titles.privacy.likely import called, traces_of
from titles.rules.replay import TITLES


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


class AdjustForm(ReasonForm):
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


class GrantForm(ReasonForm):
    title = forms.TypedChoiceField(coerce=int, choices=[(t.value, t.full_name) for t in TITLES if t.for_life])
    day = DayField(label="Dating from", initial=clock.today)


class CancelGrantForm(ReasonForm):
    grant = forms.ModelChoiceField(TitleGrant.objects.none(), empty_label=None, widget=forms.RadioSelect)

    def set_up(self) -> None:
        _choices(self, "grant", grants_of(self.subject))


def grants_of(player: Player) -> Any:
    return TitleGrant.objects.filter(account__player=player, cancelled_at=None)


class SpanForm(ReasonForm):
    first_day = DayField(label="Events that ended from")
    last_day = DayField(label="To", initial=clock.today)


class DisqualifyForm(SpanForm, MessageForm):
    pass


class TicksField(forms.MultipleChoiceField):
    """Unseen until it has something to offer. A preview may add to that, so any key is valid."""

    widget: Any = forms.MultipleHiddenInput

    def offer(self, ticks: dict[str, str]) -> None:
        if ticks:
            self.widget = forms.CheckboxSelectMultiple()
            self.choices = list(ticks.items())

    def valid_value(self, value: str) -> bool:
        return True


_SPARE = "The records have this name or id elsewhere too. Tick any that is someone else's, to spare it"


class EraseForm(ReasonForm):
    """Its preview offers the ticks."""

    spare = TicksField(label=_SPARE, required=False)
    erase_too = TicksField(
        label="These stay as they are, since the word is a common one or someone else's too. Tick any that means them",
        required=False,
    )


class ExportForm(ReasonForm):
    spare = TicksField(label=_SPARE, required=False)

    def set_up(self) -> None:
        offered = likely_in_export(traces_of(self.subject), called(self.subject), family(self.subject))
        self.fields["spare"].offer(offered)  # type: ignore[attr-defined]


class TakeOverForm(FileForm, ReasonForm):
    cut_off = DayField(
        label="Cut-off date",
        help_text="The balances hold all that was won before this day, and any depreciation up to and on it.",
    )
    organiser = forms.ModelChoiceField(Organiser.objects.all(), required=False, empty_label="Each row names its own")
    field_order = ["file"]


class UndoTakeOverForm(ReasonForm):
    organiser = forms.ModelChoiceField(Organiser.objects.exclude(cut_off=None), empty_label=None)
    cut_off = DayField(label="The cut-off date that it was given")
