import datetime as dt

from registry.core.changes import Actor, change, log
from registry.models import RuleChange
from registry.scoring.dates import spelt


def _described(rules: RuleChange) -> str:
    twelve, eighteen = (
        "above" if joins else "below" for joins in (rules.twelve_joins_above, rules.eighteen_joins_above)
    )
    return (
        f"from {spelt(rules.first_day)}: 12 boards join the band {twelve}, 18 the band {eighteen}, and rounding is "
        f"{rules.get_rounding_display().lower()}"
    )


@change
def change_rules(
    actor: Actor,
    *,
    first_day: dt.date,
    twelve_joins_above: bool,
    eighteen_joins_above: bool,
    rounding: str,
    reason: str,
) -> RuleChange:
    """Posted awards stay as they are until a recalculation is asked for."""
    settings = {
        "twelve_joins_above": twelve_joins_above,
        "eighteen_joins_above": eighteen_joins_above,
        "rounding": rounding,
    }
    rules = RuleChange.objects.update_or_create(first_day=first_day, defaults=settings)[0]
    log(actor, "rules.changed", rules, f"Set the rules {_described(rules)}", reason)
    return rules


@change
def remove_rule_change(actor: Actor, rules: RuleChange, *, reason: str) -> None:
    log(actor, "rules.removed", rules, f"Removed the rules {_described(rules)}", reason)
    rules.delete()
