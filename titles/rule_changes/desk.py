import datetime as dt
from collections.abc import Iterator

from django.contrib import admin

from registry.desk.acts import ActForm, ReasonForm
from registry.desk.cells import badge
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Notice
from registry.events.scale import in_words
from registry.models import RuleChange
from registry.scoring.dates import spelt
from registry.web.fields import DayField
from titles.ledger.scales import first_left_behind
from titles.models import SchemeChange
from titles.results.corrections import recalculate
from titles.rule_changes import services as rules
from titles.rule_changes.forms import RulesForm, SchemeForm
from titles.standings import long_work
from titles.standings.previews import PreviewedAct
from titles.standings.schemes import Schemes

WHAT_IF = "desk/what_if.html"
TRY_IT = "Leave empty what stays as it is. To try out a proposal, show its effect and do not confirm."
CHANGED = "The rules are changed, and the public rules page shows it."


class SpanForm(ReasonForm):
    first_day = DayField(label="Events that ended from")
    last_day = DayField(label="To", required=False, help_text="Leave it empty for all since.")

    def set_up(self) -> None:
        if not self.is_bound and (posted := first_left_behind()):
            self.initial["first_day"] = posted.end_date


def _earliest_day(form: ActForm) -> dt.date:
    """Of the change as it is typed, and as it is on file."""
    days = (form.cleaned_data.get("first_day"), form.subject and form.subject.first_day)
    return min(filter(None, days))  # type: ignore[no-any-return]


def _scores_many(form: ActForm) -> bool:
    last_day = form.cleaned_data.get("last_day") or dt.date.max
    return long_work.many_results(end_date__range=(_earliest_day(form), last_day))


def _replays_many(form: ActForm) -> bool:
    return long_work.replays_many(_earliest_day(form))


class RulesPage(Page[RuleChange]):
    section = "Years and rules"
    order = 1
    about = (
        "Changes of the bands, first places, percentages and rounding. An event is scored by those in force on its end "
        "date. Before the first change, they are the regulation's."
    )
    list_display = ("first_day", "what_changes")
    list_acts = [
        PreviewedAct(
            slug="set",
            label="Change the scale",
            service=rules.change_scale,
            long=_scores_many,
            form=RulesForm,
            template=WHAT_IF,
            about=TRY_IT,
            done=CHANGED,
            tone="primary",
        ),
        PreviewedAct(
            slug="recalculate",
            label="Recalculate posted results",
            service=recalculate,
            long=_scores_many,
            form=SpanForm,
            template=WHAT_IF,
            about="Each result is scored again by the rules now set for its end date.",
            done="Results whose awards changed: {result:,}.",
        ),
    ]
    acts = [
        PreviewedAct(
            slug="correct",
            label="Correct it",
            service=rules.change_scale,
            long=_scores_many,
            form=RulesForm,
            template=WHAT_IF,
            about="What you give here takes the place of this change.",
            done=CHANGED,
        ),
        PreviewedAct(
            slug="remove",
            label="Remove this change",
            service=rules.remove_scale_change,
            long=_scores_many,
            form=ReasonForm,
            template=WHAT_IF,
            about="Posted results are scored again, as if it had never been entered.",
            done="The change is removed.",
            tone="danger",
        ),
    ]

    def what_changes(self, row: RuleChange) -> str:
        return " ".join(in_words(row))

    def facts(self, row: RuleChange) -> Iterator[tuple[str, object]]:
        yield "For events that end from", row.first_day
        yield "What changes", self.what_changes(row)

    def on_home(self) -> Iterator[HomeItem]:
        if posted := first_left_behind():
            text = (
                "A change of the scale has not reached every posted result, so like events have paid differently. "
                f"The earliest that it left behind is {posted.event.described}."
            )
            yield Notice(text, "Recalculate posted results", self.act_url("recalculate"))


class SchemePage(Page[SchemeChange]):
    section = "Years and rules"
    order = 2
    about = (
        "Changes of the points that each title needs, and of the rate of depreciation. They take effect only at a year "
        "start. Before the first change, they are the regulation's."
    )
    list_display = ("first_day", "what_changes", "state")
    list_acts = [
        PreviewedAct(
            slug="set",
            label="Change the titles or the depreciation",
            service=rules.change_scheme,
            long=_replays_many,
            form=SchemeForm,
            template=WHAT_IF,
            about=TRY_IT,
            done=CHANGED,
            tone="primary",
        )
    ]
    acts = [
        PreviewedAct(
            slug="correct",
            label="Correct it",
            service=rules.change_scheme,
            long=_replays_many,
            form=SchemeForm,
            template=WHAT_IF,
            about="The standings come out as if this had been entered in the first place.",
            done=CHANGED,
        ),
        PreviewedAct(
            slug="remove",
            label="Remove this change",
            service=rules.remove_scheme_change,
            long=_replays_many,
            form=ReasonForm,
            template=WHAT_IF,
            about="The standings come out as if it had never been entered.",
            done="The change is removed.",
            tone="danger",
        ),
    ]

    def what_changes(self, row: SchemeChange) -> str:
        return " ".join(rules.in_words(row))

    @admin.display(description="Takes effect")
    def state(self, row: SchemeChange) -> str:
        schemes = Schemes()
        if (start := schemes.takes_effect(row.first_day)) is None:
            return badge("awaited", "At a year start that is not on file yet")
        return (
            badge("done", f"Since {spelt(start)}")
            if start in schemes.applied
            else badge("awaited", f"On {spelt(start)}")
        )

    def facts(self, row: SchemeChange) -> Iterator[tuple[str, object]]:
        yield from (
            ("From", row.first_day),
            ("Takes effect", self.state(row)),
            ("What changes", self.what_changes(row)),
        )
