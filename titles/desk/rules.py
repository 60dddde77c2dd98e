from collections.abc import Iterator
from dataclasses import asdict

from django import forms

from registry.core import clock
from registry.desk.acts import Act, ReasonForm
from registry.desk.pages import Page
from registry.models import RuleChange
from registry.models.rules import ROUNDINGS, RuleBook
from registry.services import rules
from registry.web.fields import DayField
from titles.desk.previewed import PreviewedAct
from titles.services.corrections import recalculate

STAYS = "Awards that are already posted stay as they are, unless you then ask for a recalculation."


class RulesForm(ReasonForm):
    first_day = DayField(label="For events that end on or after", initial=clock.today)
    twelve_joins_above = forms.BooleanField(label="12 boards count with 13 to 17", required=False)
    eighteen_joins_above = forms.BooleanField(label="18 boards count with 19 or more", required=False)
    rounding = forms.ChoiceField(choices=ROUNDINGS)

    def set_up(self) -> None:
        self.initial = asdict(RuleBook().on(clock.today()))


class SpanForm(ReasonForm):
    first_day = DayField(label="Events that ended from")
    last_day = DayField(label="To", required=False, help_text="Leave it empty for all since.")


class RulesPage(Page[RuleChange]):
    section = "Years and rules"
    order = 1
    about = (
        "Before the first change, 12 and 18 boards join the band above, and awards are rounded to the nearest point."
    )
    list_display = ("first_day", "twelve_joins_above", "eighteen_joins_above", "rounding")
    list_acts = [
        Act(
            slug="set",
            label="Change the rules",
            service=rules.change_rules,
            form=RulesForm,
            about=f"This changes nobody's points. {STAYS}",
            done="The rules are changed, and the public rules page shows them.",
            tone="primary",
        ),
        PreviewedAct(
            slug="recalculate",
            label="Recalculate posted results",
            service=recalculate,
            form=SpanForm,
            about="Each result is scored again by the rules now set for its end date.",
            done="Results whose awards changed: {result}.",
        ),
    ]
    acts = [
        Act(
            slug="remove",
            label="Remove this change",
            service=rules.remove_rule_change,
            form=ReasonForm,
            about=STAYS,
            done="The change is removed.",
            tone="danger",
        )
    ]

    def facts(self, row: RuleChange) -> Iterator[tuple[str, object]]:
        yield "12 boards", "Count with 13 to 17" if row.twelve_joins_above else "Count with the band below"
        yield "18 boards", "Count with 19 or more" if row.eighteen_joins_above else "Count with the band below"
        yield "Rounding", row.get_rounding_display()
