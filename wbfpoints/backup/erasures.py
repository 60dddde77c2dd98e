"""Finds the lists of erasures for records that were restored or put back by hand, and applies them."""

from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from registry.core import jobs
from registry.core.changes import SYSTEM, Actor, log, one_at_a_time
from registry.core.liveness import when
from registry.core.refusal import Refusal
from registry.models import Job
from titles.privacy.erasing_again import erase_again
from titles.privacy.erasure import finish_erasure
from titles.privacy.erasure_list import installation_mark, lists_in, read_list, save_list

_NO_LIST = (
    "No list of erasures was found, so anyone who was erased after this backup was made is named again. Before you "
    "start the site, put the newest {name} in {folder}. Without it, erase them again at the desk."
)


def apply_lists(actor: Actor, folders: Sequence[Path], given: Path | None = None) -> tuple[str, list[str]]:
    """Returns what was done, in words, and warnings. Only inside a change."""
    found = lists_in([*folders, Path(settings.BACKUPS_FOLDER)])
    if given:
        found.append(read_list(given))
        if found[-1].installation != installation_mark():
            raise Refusal(f"{given} is the list of erasures of another installation. Nothing was restored.")
    if not found:
        return _NO_LIST.format(name=f"erasures-{installation_mark()}.json", folder=settings.BACKUPS_FOLDER), []
    listed = max(found, key=lambda one: one.written_at)
    for other in found:
        listed.add(other)
    count, warnings = erase_again(actor, listed)
    done = f"Applied the list of erasures of {when(listed.written_at)}. Records erased again: {count:,}."
    if count:
        log(actor, "backup.erased-again", None, done)
    save_list(listed)
    return f"{done} If anyone was erased later than that, erase them again.", warnings


def finish_erasures() -> None:
    """Does the work of all erasures' jobs at once. If that fails, they stay, and the site runs them when it starts."""
    if waiting := list(jobs.unfinished().filter(kind="erasure").values_list("pk", flat=True)):
        jobs.end(Job.objects.filter(pk__in=waiting), Job.Status.DONE, finish_erasure())


def catch_up_with_the_list() -> list[str]:
    """For the start of a site, whose database may be an old copy that was put back by hand. Returns warnings."""
    try:
        if not any(one.accounts or one.queries or one.sign_ins for one in lists_in([Path(settings.BACKUPS_FOLDER)])):
            return []
    except Refusal as refusal:  # the next backup writes it afresh, so it need not keep the site down
        return [str(refusal)]
    with one_at_a_time():
        return apply_lists(SYSTEM, [])[1]
