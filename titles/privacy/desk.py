"""The acts on a player's page that export or erase them."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from registry.desk.acts import Act, ActPage, ReasonForm
from registry.models.people import Power
from titles.privacy.erasure import erase_player
from titles.privacy.export import as_download, export_player, likely_in_export
from titles.privacy.files import much_to_read_again
from titles.standings.previews import PreviewedAct

_SPARE = "The records have this name or id elsewhere too. Tick any that is someone else's, to spare it"


class TicksField(forms.MultipleChoiceField):
    """Tick boxes that are unseen until there are some to offer. A preview may add to them, so any key is valid."""

    widget: Any = forms.MultipleHiddenInput

    def offer(self, ticks: dict[str, str]) -> None:
        if ticks:
            self.widget = forms.CheckboxSelectMultiple()
            self.choices = list(ticks.items())

    def valid_value(self, value: str) -> bool:
        return True


class EraseForm(ReasonForm):
    """Asks for the reason for an erasure. The preview adds tick boxes for what to spare, and what to erase too."""

    spare = TicksField(label=_SPARE, required=False)
    erase_too = TicksField(
        label="These stay as they are, since the word is a common one or someone else's too. Tick any that means them",
        required=False,
    )


class ExportForm(ReasonForm):
    spare = TicksField(label=_SPARE, required=False)

    def set_up(self) -> None:
        self.fields["spare"].offer(likely_in_export(self.subject))  # type: ignore[attr-defined]


@dataclass(frozen=True, kw_only=True)
class ExportAct(Act):
    """Answers with a player's data, as a JSON download."""

    repeatable: bool = True

    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        return as_download(subject, result)


PRIVACY_ACTS = [
    ExportAct(
        slug="export",
        help="secretary/privacy#tell-someone-what-we-hold",
        label="Export all we hold",
        service=export_player,
        form=ExportForm,
        about="One file to send to the player: their records, points, every ranking that names them, and the log.",
        power=Power.CORRECT,
    ),
    PreviewedAct(
        slug="erase",
        help="secretary/privacy#erase-someone",
        label="Erase",
        service=erase_player,
        long=lambda form: much_to_read_again(),
        form=EraseForm,
        done="The player is erased. Their files are deleted in the background.",
        template="desk/erase.html",
        tone="danger",
    ),
]
