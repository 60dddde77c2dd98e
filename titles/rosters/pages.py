"""Sending a roster from a page: the organiser's own, or its page at the desk. Both show the changes first."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from registry.core.changes import Actor, dry_run
from registry.core.refusal import Refusal
from registry.desk.acts import FileForm
from registry.desk.two_steps import large_file
from registry.models import Draft, Organiser
from registry.models.people import Power
from registry.scoring.packing import digest
from registry.web.access import for_organiser
from registry.web.submitting import AlreadyDone, add_refusal, once, posted
from titles.results.submitting import start_draft
from titles.results.upload_forms import UploadForm
from titles.rosters.services import TakenRoster, take_roster_file
from titles.standings.previews import PreviewedAct

TAKE_ROSTER = PreviewedAct(
    slug="roster",
    help="organisers#send-a-roster",
    label="Take a roster",
    service=take_roster_file,
    long=large_file,
    form=FileForm,
    about="A table with the columns id, name and country. A row with an old_id changes that account's id.",
    done="The roster is taken.",
    template="desk/roster.html",
    power=Power.CORRECT,
)


class RosterForm(UploadForm):
    """Takes a new roster file, or the key of the draft that has been previewed."""

    draft = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(posted(request), request.FILES or None, many=False)
        self.user, self.fields["file"].label = request.user, _("Roster")

    def clean(self) -> dict[str, object]:
        return self.cleaned_data if self.cleaned_data.get("draft") else super().clean()

    def stored(self) -> Draft:
        assert isinstance(self.user, User)
        for name, data in self.contents():
            return start_draft(self.user, None, name, data)
        if draft := Draft.objects.filter(pk=self.cleaned_data["draft"], user=self.user, organiser=None).first():
            return draft
        raise Refusal(_("This preview has expired. Please upload the file again."))


def _seen(taken: TakenRoster) -> str:
    """Stands for the changes, which must be the same at Confirm as in the preview."""
    return digest(*taken.changes, *((asked.player_ref, asked.wanted) for asked in taken.waiting))


@for_organiser
def roster(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    form, actor, context = RosterForm(request), Actor.of(request.user), dict[str, object](organiser=organiser)
    try:
        if form.is_valid():
            draft = form.stored()

            def take() -> TakenRoster:
                return take_roster_file(actor, organiser, data=bytes(draft.data))

            if "seen" in request.POST and _confirmed(request, take):
                messages.success(request, _("The roster is taken."))
                return redirect("organiser:home")
            with dry_run():
                taken = take()
            context |= {"taken": taken, "draft": draft, "seen": _seen(taken)}
    except Refusal as refusal:
        add_refusal(form, refusal)
    return render(request, "organiser/roster.html", context | {"form": form})


def _confirmed(request: HttpRequest, take: Callable[[], TakenRoster]) -> bool:
    try:
        with once(request):
            if _seen(take()) != request.POST["seen"]:
                raise Refusal(_("The changes are no longer those that were shown. Please look again."), code="changed")
    except AlreadyDone:
        pass
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return False
    return True
