"""The desk's acts for a sheet of balances: taking it over, undoing that, and comparing it with ours."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActPage, FileForm, ReasonForm
from registry.desk.two_steps import large_file
from registry.formats.text import ENCODINGS
from registry.models import Organiser
from registry.scoring.dates import spelt
from registry.scoring.findings import Unreadable
from registry.scoring.packing import digest
from registry.scoring.points import two_decimals
from registry.web.fields import DayField
from registry.web.spreadsheets import xlsx_download
from registry.web.submitting import add_refusal
from titles.loading import balance_sheet, comparison, openings
from titles.results.upload_forms import ColumnsForm
from titles.standings import long_work
from titles.standings.previews import PreviewedAct

COMPARED = "balances.compared"
_SHOWN = 200  # of each group; the download has all
_UNDONE = (
    "The balance counts as never entered, with any title, links and WBF number that came with it. "
    "The right ones can then be taken over."
)


class SheetForm(FileForm):
    """A sheet of balances, with the mapper of its columns. It gives the service a `layout`."""

    organiser = forms.ModelChoiceField(
        Organiser.objects.all(),
        required=False,
        empty_label="The sheet says",
        help_text="For a plain column of ids, and for rows without an id, where the sheet names no organiser.",
    )
    decimal_mark = forms.ChoiceField(
        label="Numbers are written like",
        required=False,
        choices=[("", "As the sheet shows"), (".", "1,234.50"), (",", "1.234,50")],
    )
    encoding = forms.ChoiceField(required=False, choices=[("", "As the file shows"), *ENCODINGS])
    headings_seen = forms.CharField(required=False, widget=forms.HiddenInput)
    columns_seen = forms.CharField(required=False, widget=forms.HiddenInput)  # other columns need another preview
    mapper: ColumnsForm | None = None

    def set_up(self) -> None:
        if not self.is_bound:  # they matter only once the file has been read
            del self.fields["decimal_mark"], self.fields["encoding"]

    def clean(self) -> dict[str, Any]:
        values, organisers = super().clean(), list(Organiser.objects.order_by("name"))
        encoding, mark = values.pop("encoding", ""), values.pop("decimal_mark", "")
        for name in ("encoding", "decimal_mark"):  # as Confirm will send them, though the first page lacked them
            self.replace_sent(name, self.data.get(name, ""))
        seen, _ = values.pop("headings_seen", ""), values.pop("columns_seen", "")
        try:
            headings = balance_sheet.headings_of(values["data"], organisers, encoding)
        except Unreadable as fault:
            raise forms.ValidationError(f"The file cannot be read. {fault.finding}") from fault
        # What was said of the columns holds for a mended file too, but not for one with other headings.
        if seen != (now := digest(*(heading for heading, _, _ in headings))):
            self.replace_sent("headings_seen", now)
            for position, (_, column, _) in enumerate(headings):
                self.replace_sent(f"column{position}", column)
        self.mapper = ColumnsForm(self.data, headings, balance_sheet.column_choices(organisers))
        if not self.mapper.is_valid():
            raise forms.ValidationError("Please say again what each column holds.")
        columns = tuple(self.mapper.cleaned_data.values())
        self.replace_sent("columns_seen", digest(*columns))
        if "balance" not in columns:
            raise forms.ValidationError("Which column has the balances? Say below what each column holds.")
        return values | {"layout": balance_sheet.Layout(columns, encoding, mark)}

    @property
    def mapper_open(self) -> bool:
        """Whether the columns need a look: something is wrong, or one is left out."""
        return bool(self.errors or (self.mapper and "" in self.mapper.cleaned_data.values()))


class TakeOverForm(SheetForm, ReasonForm):
    cut_off = DayField(
        label="Cut-off date",
        help_text="The balances hold all that was won before this day, and any depreciation up to and on it.",
    )
    field_order = ["file", "cut_off"]


class UndoTakeOverForm(ReasonForm):
    organiser = forms.ModelChoiceField(
        Organiser.objects.exclude(cut_off=None),
        required=False,
        empty_label="All organisers",
        help_text="A row with ids at several organisers is undone as a whole.",
    )
    cut_off = DayField(label="The cut-off date that it was given")

    def set_up(self) -> None:
        latest = Organiser.objects.exclude(cut_off=None).order_by("cut_off").last()
        self.initial.setdefault("cut_off", latest and latest.cut_off)


class CompareForm(SheetForm):
    as_of = DayField(
        label="The day of the sheet",
        initial=clock.today,
        help_text="We compare it with our balances at the end of this day.",
    )
    field_order = ["file", "as_of"]

    def clean_as_of(self) -> Any:
        if self.cleaned_data["as_of"] > clock.today():
            raise forms.ValidationError("That day is in the future.")
        return self.cleaned_data["as_of"]


@change
def _note_comparison(actor: Actor, as_of: dt.date) -> None:
    log(actor, COMPARED, None, f"Compared the balances with a sheet of {spelt(as_of)}")


@dataclass(frozen=True, kw_only=True)
class CompareAct(Act):
    """Sends the form on to an address that compares afresh each time, so that Back and Reload work."""

    def respond(self, request: HttpRequest, page: ActPage, subject: Model | None) -> Any:
        if request.method == "POST" or "kept" not in request.GET:
            form = self.bound_form(request, None)
        else:
            form = self.form(None, request.GET)
            form.user = request.user
        if not form.is_valid():
            lapsed = request.method != "POST" and form.is_bound and "data" not in form.cleaned_data
            notice = "A sheet is kept for two days, or until someone is erased." if lapsed else ""
            return self.show(request, page, None, form=form, notice=notice)
        values = form.cleaned_data
        try:
            rows, findings = openings.read_sheet(values["data"], values["organiser"], values["layout"], opening=False)
        except Refusal as refusal:
            add_refusal(form, refusal)
            return self.show(request, page, None, form=form)
        if request.method == "POST":
            _note_comparison(Actor.of(request.user), values["as_of"])
            kept = {name: text for name, text in form.sent.items() if name in form.fields or name[:6] == "column"}
            return redirect(f"{request.path}?{urlencode(kept)}")
        found = self.service(rows, values["as_of"])
        if "download" in request.GET:
            return xlsx_download(f"comparison-{values['as_of']}", _HEADER, _download_rows(found))
        return self.show_comparison(request, page, found, form=form, findings=findings)

    def show_comparison(
        self, request: HttpRequest, page: ActPage, found: comparison.Comparison, **more: Any
    ) -> HttpResponse:
        groups = [(name, len(lines), lines[:_SHOWN]) for name, lines in found.groups.items()]
        comparison.look_up_players([line for _, _, lines in groups for line in lines])
        return self.show(request, page, None, found=found, groups=groups, **more)


_HEADER = (
    *("Finding", "Row", "In the sheet", "Player number", "Player"),
    *("Sheet's balance", "Our balance", "Ours less the sheet's", "Sheet's title", "Our title", "Note"),
)


def _download_rows(found: comparison.Comparison) -> Iterator[list[object]]:
    for name, lines in found.groups.items():
        comparison.look_up_players(lines)
        for line in lines:
            yield [
                *(name, line.where, line.in_sheet),
                line.players[0] if len(line.players) == 1 else ", ".join(map(str, line.players)),
                ", ".join(player.name for player in line.records),
                *(None if n is None else Decimal(two_decimals(n)) for n in (line.theirs, line.ours, line.difference)),
                *(title.letters if title else "" for title in (line.their_title, line.our_title)),
                " ".join(line.notes),
            ]


UNDO_OPENING = PreviewedAct(
    slug="undo-opening",
    help="secretary/earlier-records#mend-a-wrong-opening-balance",
    label="Undo the opening balance",
    service=openings.undo_for_player,
    form=ReasonForm,
    about=_UNDONE,
    done="The opening balance is undone.",
    offered=lambda player: player.accounts.exclude(cut_off=None).exists(),
)

BALANCE_ACTS = [
    PreviewedAct(
        slug="take-over",
        help="secretary/earlier-records#take-over-opening-balances",
        label="Take over opening balances",
        service=openings.take_over,
        long=large_file,
        form=TakeOverForm,
        about="A spreadsheet with a row for each player: a balance, a name, and their id at one organiser or at "
        "several. It may have a country, a WBF number, a title and its date. You can say afterwards what each column "
        "holds. Results from before the cut-off date are then held.",
        done="Opening balances taken over: {result.rows:,}.",
        template="desk/take_over.html",
    ),
    PreviewedAct(
        slug="undo-take-over",
        help="secretary/earlier-records#mend-a-wrong-opening-balance",
        label="Undo a take-over",
        service=openings.undo_take_over,
        long=lambda form: long_work.many_accounts(cut_off=form.cleaned_data["cut_off"]),
        form=UndoTakeOverForm,
        about=_UNDONE,
        done="Opening balances undone: {result:,}.",
        offered=lambda _: Organiser.objects.exclude(cut_off=None).exists(),
    ),
    CompareAct(
        slug="compare",
        help="secretary/earlier-records#compare-with-the-old-system",
        label="Compare balances with a sheet",
        button="Compare",
        service=comparison.compare,
        form=CompareForm,
        about="Give a sheet of balances from another system, as for a take-over. This lists who differs from our "
        "records, and changes nothing.",
        template="desk/compare.html",
    ),
]
