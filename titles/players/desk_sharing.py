"""Saying that organisers use one platform's ids, and taking that back."""

from django import forms

from registry.desk.acts import ReasonForm
from registry.models import Organiser
from registry.scoring.text import clean
from titles.players.sharing import share_ids, stop_sharing
from titles.standings.previewed import PreviewedAct


class ShareForm(ReasonForm):
    platform = forms.CharField(max_length=100, help_text="Its name, such as BBO. Only staff see it.")
    others = forms.ModelMultipleChoiceField(
        Organiser.objects.none(),
        label="Other organisers that use its ids",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Any that you have put on this platform before are included.",
    )

    def set_up(self) -> None:
        self.initial["platform"] = self.subject.platform
        others = self.fields["others"]
        others.queryset = Organiser.objects.exclude(pk=self.subject.pk).order_by("name")  # type: ignore[attr-defined]
        others.label_from_instance = lambda one: f"{one} (on {one.platform})" if one.platform else str(one)  # type: ignore[attr-defined]

    def clean_platform(self) -> str:
        if not (name := clean(self.cleaned_data["platform"])):
            raise forms.ValidationError("Please give the platform's name.")
        return name

    def clean_others(self) -> list[Organiser]:
        return list(self.cleaned_data["others"])


SHARING_ACTS = [
    PreviewedAct(
        slug="share-ids",
        label="Share a platform's ids",
        service=share_ids,
        form=ShareForm,
        about="For clubs that play on one platform. The same id at any of them becomes one player, now and in later "
        "results. Names without an id are never linked. It can be undone.",
        done="They share the platform's ids. Records linked: {result:,}.",
    ),
    PreviewedAct(
        slug="stop-sharing",
        label="Stop sharing ids",
        service=stop_sharing,
        form=ReasonForm,
        about="Its players get back their own records, with the points won here. Links that you made yourself stay.",
        done="It no longer shares the platform's ids. Links undone: {result:,}.",
        offered=lambda organiser: bool(organiser.platform),
    ),
]
