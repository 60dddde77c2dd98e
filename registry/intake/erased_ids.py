"""Keeps erased people erased: a later upload gets their stand-ins, found by a keyed hash of the id or the text."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import blake2b

from registry.models import Erased, Installation, Organiser
from registry.scoring.findings import Finding
from registry.scoring.members import account_key, caseless
from registry.scoring.ranking import Member, Ranking
from registry.scoring.scrubbing import Scrub, in_notes, in_values, with_stand_ins
from registry.scoring.wordings import Values


def keyed_hash(secret: str, organiser_id: int, key: str) -> str:
    return blake2b(f"{organiser_id}:{key}".encode(), key=secret.encode(), digest_size=16).hexdigest()


def text_key(text: str) -> str:
    """For a team, a note or a finding's value that names them."""
    return f"text:{caseless(text)}"


def name_beside_id(who: Member) -> str:
    """For their name where the id is someone else's."""
    return text_key(f"{account_key(who)}\t{who.name}")


def store_erased(stand_ins: Mapping[tuple[int, str], Member]) -> None:
    """Each by its organiser and the key that it stands in for."""
    secret = Installation.get().erasure_key
    rows = [
        Erased(organiser_id=at, keyed_hash=keyed_hash(secret, at, key), stand_in_id=who.id, stand_in_name=who.name)
        for (at, key), who in stand_ins.items()
    ]
    Erased.objects.bulk_create(rows, ignore_conflicts=True)


class ErasedIds:
    def __init__(self, organiser: Organiser) -> None:
        self._organiser, self._others = organiser, organiser.others_on_platform()
        erased = Erased.objects.filter(organiser__in=[organiser, *self._others])
        rows = erased.values_list("keyed_hash", "stand_in_id", "stand_in_name")
        self._stand_ins = {hashed: Member(player_ref, name) for hashed, player_ref, name in rows}
        self._secret = Installation.get().erasure_key if self._stand_ins else ""

    def _under(self, key: str) -> Member | None:
        """An id that is erased at another organiser on its platform counts too, unless it has an account here."""
        for organiser in (self._organiser, *(self._others if key.startswith("=") else ())):
            if found := self._stand_ins.get(keyed_hash(self._secret, organiser.pk, key)):
                spared = organiser != self._organiser and self._organiser.accounts.filter(key=key).exists()
                return None if spared else found
        return None

    def stand_in(self, who: Member) -> Member | None:
        if stand_in := self._under(account_key(who)):
            return stand_in
        return Member(who.id, "") if who.id and who.name and self._under(name_beside_id(who)) else None

    def _reworded(self, text: str) -> str:
        return stand_in.name if text and self._stand_ins and (stand_in := self._under(text_key(text))) else text

    def findings(self, findings: Iterable[Finding]) -> list[Finding]:
        return [replace(found, values=self._values(found)) if self._stand_ins else found for found in findings]

    def _values(self, found: Finding) -> Values:
        """A released result has a finding as one sentence, so that is what its erasure has listed."""
        said = self._reworded(found.message)
        return in_values(self._reworded, found.values) if said == found.message else {"said": said}

    def scrub_for(self, *rankings: Ranking | None) -> Scrub | None:
        """None unless they name someone who has been erased."""
        if not self._stand_ins:
            return None
        named = {who for ranking in rankings if ranking for entrant in ranking.entrants for who in entrant.members}
        found = [who for who in named if self.stand_in(who)]
        return Scrub(found) if found else None

    def masked(self, ranking: Ranking) -> tuple[Ranking, Scrub | None]:
        """With a scrub for the text around it, if it named anyone who has been erased."""
        if not self._stand_ins:
            return ranking, None
        texts: list[Member] = []

        def reworded(text: str) -> str:
            if (new := self._reworded(text)) != text:
                texts.append(Member("", text))
            return new

        entrants = (in_notes(reworded, e._replace(team=reworded(e.team)) if e.team else e) for e in ranking.entrants)
        ranking, found = with_stand_ins(replace(ranking, entrants=tuple(entrants)), self.stand_in)
        return ranking, Scrub([*found, *texts]) if found or texts else None
