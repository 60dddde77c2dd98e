"""Keeps erased people erased: a later upload gets their stand-ins, found by a keyed hash of the id or the text."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from hashlib import blake2b

from registry.models import Erased, Installation, Organiser
from registry.scoring.findings import Finding
from registry.scoring.members import account_key, caseless
from registry.scoring.ranking import Doubt, Entrant, Member, Ranking
from registry.scoring.scrubbing import Scrub, in_values
from registry.scoring.wordings import Values


def keyed_hash(secret: str, organiser_id: int, key: str) -> str:
    return blake2b(f"{organiser_id}:{key}".encode(), key=secret.encode(), digest_size=16).hexdigest()


def text_key(text: str) -> str:
    """The key under which a team's name, a note or a finding's value is erased."""
    return f"text:{caseless(text)}"


def name_beside_id(who: Member) -> str:
    """The key under which an erased person's name is erased where it stands beside someone else's id."""
    return text_key(f"{account_key(who)}\t{who.name}")


def store_erased(stand_ins: Mapping[tuple[int, str], Member]) -> None:
    """Stores the stand-in for each erased key, given with its organiser. Of the key, only a hash is stored."""
    secret = Installation.get().erasure_key
    rows = [
        Erased(organiser_id=at, keyed_hash=keyed_hash(secret, at, key), stand_in_id=who.id, stand_in_name=who.name)
        for (at, key), who in stand_ins.items()
    ]
    Erased.objects.bulk_create(rows, ignore_conflicts=True)


class ErasedIds:
    """What has been erased at one organiser, for taking it out of each new file."""

    def __init__(self, organiser: Organiser) -> None:
        self._organiser, self._others = organiser, organiser.others_on_platform()
        erased = Erased.objects.filter(organiser__in=[organiser, *self._others])
        rows = erased.values_list("keyed_hash", "stand_in_id", "stand_in_name")
        self._stand_ins = {hashed: Member(player_ref, name) for hashed, player_ref, name in rows}
        self._secret = Installation.get().erasure_key if self._stand_ins else ""

    def _under(self, key: str) -> Member | None:
        """The stand-in for a key. An id erased elsewhere on the platform counts too, unless it has an account here."""
        for organiser in (self._organiser, *(self._others if key.startswith("=") else ())):
            if found := self._stand_ins.get(keyed_hash(self._secret, organiser.pk, key)):
                spared = organiser != self._organiser and self._organiser.accounts.filter(key=key).exists()
                return None if spared else found
        return None

    def stand_in(self, who: Member) -> Member | None:
        """Who stands in for a member who has been erased. None for anyone else."""
        if stand_in := self._under(account_key(who)):
            return stand_in
        return Member(who.id, "") if who.id and who.name and self._under(name_beside_id(who)) else None

    def _reworded(self, text: str) -> str:
        return stand_in.name if text and self._stand_ins and (stand_in := self._under(text_key(text))) else text

    def findings(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings, with stand-ins for any erased text in their values."""
        return [replace(found, values=self._values(found)) if self._stand_ins else found for found in findings]

    def _values(self, found: Finding) -> Values:
        """A finding's values, with stand-ins for erased text.

        An earlier release stored a finding as one sentence, so its erasure has listed that sentence.
        """
        said = self._reworded(found.message)
        return in_values(self._reworded, found.values) if said == found.message else {"said": said}

    def taken_out_of(self, ranking: Ranking) -> tuple[Ranking, Scrub | None]:
        """The ranking with stand-ins and, if it named anyone who has been erased, a scrub for the text around it."""
        if not self._stand_ins:
            return ranking, None
        texts: list[Member] = []

        def reworded(text: str) -> str:
            if (new := self._reworded(text)) != text:
                texts.append(Member("", text))
            return new

        entrants, people = [], []
        for read in ranking.entrants:
            entrant = _in_notes(reworded, read._replace(team=reworded(read.team)))
            if erased := list(filter(self.stand_in, entrant.members)):
                entrant = self._with_stand_ins(entrant, Scrub(erased))
                people += erased
            entrants.append(entrant)
        if people:
            scrub = Scrub(people)
            entrants = [_in_notes(scrub, entrant) for entrant in entrants]
        return replace(ranking, entrants=tuple(entrants)), Scrub([*people, *texts]) if people or texts else None

    def _with_stand_ins(self, entrant: Entrant, scrub: Scrub) -> Entrant:
        """The entrant with stand-ins for erased members. The team's name is scrubbed too: it is often the captain's."""
        members = [(self.stand_in(who) or who)._replace(role=who.role, doubts=who.doubts) for who in entrant.members]
        return entrant._replace(members=tuple(members), team=scrub.file_name(entrant.team), where=scrub(entrant.where))


def _in_notes(scrub: Callable[[str], str], entrant: Entrant) -> Entrant:
    """Scrubs the notes that are in doubt, such as “playing for Bo Ek”."""

    def scrubbed(doubts: tuple[Doubt, ...]) -> tuple[Doubt, ...]:
        return tuple(doubt._replace(text=scrub(doubt.text)) for doubt in doubts)

    if not (entrant.doubts or any(who.doubts for who in entrant.members)):
        return entrant
    members = tuple(who._replace(doubts=scrubbed(who.doubts)) for who in entrant.members)
    return entrant._replace(members=members, doubts=scrubbed(entrant.doubts))
