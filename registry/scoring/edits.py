"""Changes that a person makes to a ranking, each described beside what was there before."""

from enum import StrEnum
from typing import NamedTuple

from registry.scoring.members import member
from registry.scoring.ranking import Entrant, Member, Role


class Verb(StrEnum):
    DISQUALIFY = "disqualify"
    REINSTATE = "reinstate"
    ADD = "add"
    FILL_IN = "fill-in"
    IDENTIFY = "identify"  # the member is the player with this id
    COUNTED = "counted"  # the award is already in their opening balance
    DISTINCT = "distinct"  # the member is none of the known players of that name


class Edit(NamedTuple):
    verb: str
    entrant: int  # positions in the ranking, from 0
    member: int = 0
    id: str = ""
    name: str = ""
    # Whom it was made for, so that it finds them when their positions change: the entrant's players, and its row.
    people: tuple[Member, ...] = ()
    where: str = ""

    @property
    def new(self) -> Member:
        """Whom it adds, or identifies."""
        return Member(self.id, self.name)


class Change(NamedTuple):
    code: str
    where: str
    before: str
    after: str


def label(who: Member) -> str:
    return f"{who.name} ({who.id})" if who.id and who.name and who.id != who.name else who.name or who.id


def lineup(entrant: Entrant) -> str:
    return ", ".join(map(label, entrant.members))


def edited(entrant: Entrant, edit: Edit) -> tuple[Entrant, str, str]:
    if edit.verb == Verb.DISQUALIFY:
        return (
            entrant._replace(disqualified=True),
            f"{lineup(entrant)}, place {entrant.place}",
            "Disqualified",
        )
    if edit.verb == Verb.REINSTATE:
        return (
            entrant._replace(disqualified=False),
            f"{lineup(entrant)}, disqualified",
            f"Place {entrant.place}",
        )
    if edit.verb == Verb.ADD:
        added = member(edit.id, edit.name)
        return entrant._replace(members=(*entrant.members, added)), lineup(entrant), f"Added {label(added)}"
    members = list(entrant.members)
    who = members[edit.member]
    if edit.verb == Verb.FILL_IN:
        members[edit.member], after = who._replace(role=Role.FILL_IN, doubts=()), "A fill-in, who earns nothing"
    elif edit.verb == Verb.COUNTED:
        members[edit.member], after = who._replace(role=Role.COUNTED), "Nothing is posted: it is in the opening balance"
    elif edit.verb == Verb.IDENTIFY:
        # A country in the file belongs to the name beside it.
        new = member(edit.id, edit.name or who.name, "" if edit.name not in ("", who.name) else who.country)
        members[edit.member], after = (
            new if who.role is Role.UNNAMED else new._replace(role=who.role, doubts=who.doubts),
            f"Is {label(new)}",
        )
    else:
        after = "Is not the known player of that name"
    return entrant._replace(members=tuple(members)), label(who), after
