"""The list of erasures. It is a file beside the backups, since a backup cannot know of an erasure that came later.

It holds numbers and keyed hashes. Their key is in the database, and so in each backup, but not in the list.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.core.files import locks
from django.db import transaction
from pydantic import AwareDatetime, BaseModel

from registry.core import clock
from registry.core.originals import whole_file
from registry.core.refusal import Refusal
from registry.intake.erased_ids import keyed_hash
from registry.models import Account, DeletedSignIn, Erased, FormerId, Installation, PlayerSignIn, Request
from titles.privacy.plan import NAME

# Any other stand-in is the rest of a text, and may name someone else.
_NAMES_NOBODY = re.compile(rf"({NAME}( \d+)?)?")


class ErasureList(BaseModel):
    """All that one installation has erased."""

    installation: str
    written_at: AwareDatetime
    accounts: set[int] = set()
    # By the hash of an id or a name: its organiser's number and code, and its stand-in's id and name.
    stand_ins: dict[str, tuple[int, str, str, str]] = {}
    passed_on: set[str] = set()  # the hashes of their ids that someone else has had too, before or since
    queries: set[str] = set()
    sign_ins: set[str] = set()

    def add(self, other: "ErasureList") -> None:
        self.accounts |= other.accounts
        self.stand_ins = other.stand_ins | self.stand_ins
        self.passed_on |= other.passed_on
        self.queries |= other.queries
        self.sign_ins |= other.sign_ins

    @property
    def file_name(self) -> str:
        return f"erasures-{self.installation}.json"


def installation_mark() -> str:
    """Tells this installation, and any that is restored from it, from all others."""
    return keyed_hash(Installation.get().erasure_key, 0, "installation")[:12]


def query_hash(secret: str, query: Request) -> str:
    return keyed_hash(secret, 0, f"query:{query.pk}:{query.received_at.timestamp()}")


def sign_in_hash(secret: str, sign_in: PlayerSignIn) -> str:
    """It says nothing of the address, which may sign in afresh."""
    return keyed_hash(secret, 0, f"sign-in:{sign_in.pk}:{sign_in.created_at.timestamp()}")


def _from_the_database() -> ErasureList:
    secret = Installation.get().erasure_key
    rows = Erased.objects.values_list("keyed_hash", "organiser", "organiser__code", "stand_in_id", "stand_in_name")
    stand_ins = {row[0]: row[1:] for row in rows if _NAMES_NOBODY.fullmatch(row[-1])}
    # An erasure deletes a former id, unless it has passed to someone else.
    ids = FormerId.objects.values_list("account__organiser", "key", "account__player__erased")
    former = [(keyed_hash(secret, organiser, key), erased) for organiser, key, erased in ids]
    return ErasureList(
        installation=installation_mark(),
        written_at=clock.now(),
        accounts=set(Account.objects.filter(player__erased=True).values_list("pk", flat=True)),
        stand_ins=stand_ins,
        passed_on={hashed for hashed, erased in former if erased or hashed in stand_ins},
        queries={query_hash(secret, query) for query in Request.objects.filter(erased=True).only("received_at")},
        sign_ins=set(DeletedSignIn.objects.values_list("keyed_hash", flat=True)),
    )


def read_list(path: Path) -> ErasureList:
    try:
        return ErasureList.model_validate_json(path.read_bytes())
    except OSError as fault:
        raise Refusal(f"The list of erasures {path} cannot be opened: {fault.strerror}.") from fault
    except ValueError as fault:
        raise Refusal(f"{path} is not a list of erasures, or it is damaged. Put another copy in its place.") from fault


def lists_in(folders: Iterable[Path]) -> list[ErasureList]:
    """This installation's lists in these folders. A browser adds to the name of a second download."""
    pattern = f"erasures-{installation_mark()}*.json"
    return [read_list(path) for folder in folders for path in folder.glob(pattern)]


def save_list(*more: ErasureList) -> ErasureList:
    """Adds the database's erasures, and any `more`, to the file. Nothing ever leaves it."""
    folder = Path(settings.BACKUPS_FOLDER)
    folder.mkdir(exist_ok=True)
    with (folder / ".erasures.lock").open("a") as lock:
        locks.lock(lock, locks.LOCK_EX)
        listed = _from_the_database()
        if (path := folder / listed.file_name).exists():
            try:
                listed.add(read_list(path))
            except Refusal:
                path.replace(path.with_suffix(".damaged"))
        for other in more:
            listed.add(other)
        with whole_file(path) as file:
            file.write(listed.model_dump_json(indent=1).encode())
    return listed


def save_list_at_commit() -> None:
    """A failure is only logged: the erasure's job writes the list too, and so does each daily backup."""
    transaction.on_commit(save_list, robust=True)
