from uuid import uuid4

from registry.core import jobs
from registry.core.changes import Actor, change, log
from registry.models import Installation
from titles import standings


@change
def verify_soon(actor: Actor, installation: Installation) -> None:
    jobs.enqueue("verify", uuid4().hex, "Check the standings against the ledger, on request")
    log(actor, "installation.checked", installation, "Asked for the standings to be checked")


@change
def rebuild_standings(actor: Actor, installation: Installation, *, reason: str) -> None:
    count = standings.refresh_everyone()
    log(
        actor,
        "installation.rebuilt",
        installation,
        f"Rebuilt the standings from the ledger: {count:,} differed",
        reason,
    )
    verify_soon(actor, installation)


@change
def show_wizard(actor: Actor, installation: Installation, *, shown: bool, reason: str) -> None:
    Installation.objects.update(wizard_shown=shown)
    log(actor, "installation.wizard", installation, f"Switched the Wizard scheme {'on' if shown else 'off'}", reason)
