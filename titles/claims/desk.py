"""Claims on a player's page at the desk: who holds the player, and taking that back."""

from collections.abc import Iterator

from django import forms
from django.db.models import QuerySet

from registry.desk.acts import NeededReasonForm
from registry.models import Claim, Player
from registry.models.people import Power
from registry.web.fields import Readers, ReasonField
from titles.claims.taking_back import described, take_back
from titles.standings.previews import PreviewedAct


def _held(player: Player) -> QuerySet[Claim]:
    return Claim.objects.held().filter(account__player=player).select_related("sign_in", "account__organiser")


def holders(player: Player) -> Iterator[tuple[str, object]]:
    return (("Claimed by", described(claim)) for claim in _held(player).order_by("pk"))


class ClaimField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Claim) -> str:
        return described(obj)


class TakeBackForm(NeededReasonForm):
    claim = ClaimField(None, empty_label=None, widget=forms.RadioSelect)
    message = ReasonField(Readers.HOLDER, label="Message to the holder", required=False)

    def set_up(self) -> None:
        claims = self.fields["claim"].queryset = _held(self.subject).order_by("pk")  # type: ignore[attr-defined]
        if len(claims) == 1:
            self.initial["claim"] = claims[0].pk


TAKE_BACK = PreviewedAct(
    slug="take-back-claim",
    help="secretary/claims#take-a-claim-back",
    label="Take a claim back",
    service=take_back,
    form=TakeBackForm,
    about="The sign-in no longer holds the account. The links and the changes that it made with it are undone.",
    done="The claim is taken back.",
    offered=lambda player: _held(player).exists(),
    power=Power.CORRECT,
)
