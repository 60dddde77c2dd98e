"""The description of an event or a series, and its link to enter. An event without its own shows its series'."""

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.utils.translation import gettext as _

from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Event, Series
from registry.scoring.text import clean, clean_lines

LONGEST_DESCRIPTION, LONGEST_URL = 1_000, 500


def checked_description(description: str, entry_url: str) -> dict[str, str]:
    """The two columns, cleaned. The description keeps its lines."""
    if entry_url := clean(entry_url):
        try:
            URLValidator(schemes=("http", "https"))(entry_url)
        except ValidationError:
            message = _("The link to enter must be a web address that begins with https:// or http://.")
            raise Refusal(message, code="link-invalid") from None
    return {"description": clean_lines(description), "entry_url": entry_url}


def _named(notified: Event | Series) -> str:
    return notified.described if isinstance(notified, Event) else f"the series “{notified}”"


def _text(notified: Event | Series) -> str:
    return f"{notified.description}\n{notified.entry_url}".strip()


@change
def describe(actor: Actor, notified: Event | Series, *, description: str, entry_url: str) -> None:
    """Changes both, with no new approval. The log has the new text as its reason, where an erasure reaches it."""
    columns = checked_description(description, entry_url)
    if columns != {name: getattr(notified, name) for name in columns}:
        notified.description, notified.entry_url = columns["description"], columns["entry_url"]
        notified.save(update_fields=list(columns))
        what = f"Changed the description or the link of {_named(notified)}"
        log(actor, f"{notified._meta.model_name}.described", notified, what, _text(notified))


@change
def remove_description(actor: Actor, notified: Event | Series, *, reason: str) -> None:
    if not notified.has_description:
        raise Refusal("This has no description or link of its own.")
    why = f"{reason}\nIt said: {_text(notified)}"
    notified.description = notified.entry_url = ""
    notified.save(update_fields=["description", "entry_url"])
    what = f"Removed the description and the link of {_named(notified)}"
    log(actor, f"{notified._meta.model_name}.description-removed", notified, what, why, reason)
