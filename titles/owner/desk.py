"""The desk's page for the owner's names and pictures, and its sample certificate."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from typing import Any

from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import translation
from django.utils.html import format_html

from registry.core import clock
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActForm
from registry.desk.pages import Page
from registry.models import Installation, NameAndLogo
from registry.models.owner import DEFAULT_NAME
from registry.models.people import Power
from registry.scoring.text import clean
from registry.web.access import require
from titles.certificate.letterhead import letterhead_of
from titles.owner.services import NAMES, set_owner
from titles.public.certificates import certificate_download
from titles.rules.replay import Title
from titles.standings.schemes import Schemes

MOST_MB = 10


def _unprintable(name: str) -> str:
    """Why a PDF cannot give this name, if it cannot."""
    # Imported only now, or the PDF libraries would slow the start of every command and server.
    from titles.certificate import fonts

    try:
        fonts.fallbacks(fonts.tidy(name), "Regular", settings.FONT_FOLDERS)
    except fonts.MissingFont as missing:
        return (
            f"A certificate cannot print “{missing.characters}”. Either no font for that is installed, or the name "
            "mixes right-to-left letters with other letters or digits."
        )
    return ""


def _name_field(name: str, help_text: str) -> Any:
    field: Any = Installation._meta.get_field(name)
    return field.formfield(help_text=help_text, widget=forms.TextInput({"size": 60, "dir": "auto"}))


def _picture_field(label: str, help_text: str) -> forms.FileField:
    widget = forms.FileInput({"accept": "image/png,image/jpeg,image/webp,image/gif"})
    return forms.FileField(label=label, help_text=help_text, required=False, widget=widget)


class OwnerForm(ActForm):
    site_name = _name_field("site_name", f"On every page and mail, in every language. If empty: {DEFAULT_NAME}.")
    issuer = _name_field("issuer", "Who issues the titles. Name a body, or use its logo, only with its leave.")
    logo = _picture_field("A new logo", f"A PNG, JPEG, WebP or GIF of up to {MOST_MB} MB. It is shown on white.")
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)
    signatory = _name_field("signatory", "Who signs certificates and editions.")
    office = _name_field("office", "Such as Masterpoint Secretary.")
    signature = _picture_field(
        "A new signature",
        "A scan or a close photograph: dark pen, plain white paper, and nothing else in view. "
        "Anyone can download a certificate, so do not use the signature that your bank knows.",
    )
    remove_signature = forms.BooleanField(label="Remove the signature", required=False)
    same_person = forms.BooleanField(label="Keep the signature: the new name is the same person's", required=False)

    def set_up(self) -> None:
        self.initial = {name: getattr(self.subject, name) for name in NAMES}
        if not self.subject.logo_id:
            del self.fields["remove_logo"]
        if not self.subject.signature_id:
            del self.fields["remove_signature"], self.fields["same_person"]

    def clean(self) -> dict[str, Any]:
        given, values = self.cleaned_data, dict[str, Any]()
        for name in NAMES:
            values[name] = clean(given.get(name, ""))
            if why := _unprintable(values[name]):
                self.add_error(name, why)
        for name in ("logo", "signature"):
            try:
                values[name] = self._picture(name)
            except Refusal as refusal:
                self.add_error(name, str(refusal))
        kept = self.subject.signature_id and values.get("signature", b"") is None
        if kept and values["signatory"] not in ("", self.subject.signatory) and not given.get("same_person"):
            ask = f"The signature is that of {self.subject.signatory}. Send a new one, remove it, or tick to keep it."
            self.add_error("signatory", ask)
        if not values["signatory"] and (values["office"] or values.get("signature") or kept):
            self.add_error("signatory", "An office or a signature needs a name. Give one, or remove them too.")
        if self.errors and self.files:
            self.add_error(None, "Nothing was saved. Please put right what is marked, and choose the pictures again.")
        return values

    def _picture(self, name: str) -> bytes | None:
        from titles.owner import pictures  # only now, for the same reason as the fonts

        if not (file := self.cleaned_data.get(name)):
            return b"" if self.cleaned_data.get(f"remove_{name}") else None
        if file.size > MOST_MB << 20:
            raise Refusal(f"This file is over {MOST_MB} MB. Please send a smaller copy.")
        return (pictures.logo if name == "logo" else pictures.signature)(file.read())


class OwnerPage(Page[NameAndLogo]):
    folded_into = Installation
    help = "secretary/name-and-logo"
    sees = Power.GOVERN
    detail_template = "desk/owner.html"
    acts = [
        Act(
            slug="edit",
            label="Change the names and pictures",
            service=set_owner,
            form=OwnerForm,
            about="All of this is public. Pages, mail and newly printed certificates follow at once. A published "
            "edition keeps the names and pictures that it has, and a certificate printed earlier can still be checked.",
            done="The names and pictures are saved. Please look at a sample certificate.",
            button="Save",
            tone="primary",
        )
    ]

    def routes(self) -> list[tuple[str, Callable[..., Any], str]]:
        own = [route for route in super().routes() if route[2] in ("change", "edit")]
        return [*own, ("sample-<slug:language>.pdf", self.sample_view, "sample")]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return self.detail_view(request, 1)

    def facts(self, row: NameAndLogo) -> Iterator[tuple[str, object]]:
        yield "The site's name", row.english_name
        yield "Issuing body", row.issuer or "None: certificates give the site's name"
        yield "Signatory", row.signatory or "None: certificates are not signed"
        yield "Office", row.office
        # Inside the page, since a signature has no address of its own.
        for label, picture in (("Logo", row.logo), ("Signature", row.signature)):
            shown = '<img class="owner-picture" src="data:image/png;base64,{}" alt="{}">'
            yield label, format_html(shown, b64encode(picture.png).decode(), label) if picture else "None"

    def details(self, request: HttpRequest, row: NameAndLogo) -> dict[str, Any]:
        troubles = [why for name in NAMES if (why := _unprintable(getattr(row, name)))]
        return {"tabs": self.tabs(request), "languages": settings.LANGUAGES, "troubles": troubles}

    def sample_view(self, request: HttpRequest, language: str) -> HttpResponse:
        from titles.certificate.drawing import Certificate  # only now, for the same reason as the fonts

        require(request, self.sees)
        if language not in dict(settings.LANGUAGES):
            raise Http404
        scheme = Schemes().this_year
        sample = Certificate(
            name="Alex Example",
            country="CHE",
            player_number=0,
            title=Title.WOBM,
            threshold=scheme.threshold(Title.WOBM),
            held_from=scheme.wotp,
            granted=False,
            won_on=clock.today(),
            or_earlier=False,
            printed_on=clock.today(),
            code="0-WOBM-00000000-EXAMPLE",
            check_url=settings.SITE_URL + reverse("check-form"),
            demo=True,
            owner=letterhead_of(Installation.get()),
        )
        with translation.override(language):
            return certificate_download(request, sample, f"sample-certificate-{language}.pdf")
