"""Keeps erased people erased: a later upload gets their stand-ins, found by a keyed hash of the id."""

from hashlib import blake2b

from registry.models import Erased, Installation, Organiser
from registry.scoring.members import account_key
from registry.scoring.ranking import Member, Ranking
from registry.scoring.scrubbing import Scrub, with_stand_ins


def keyed_hash(secret: str, organiser_id: int, key: str) -> str:
    return blake2b(f"{organiser_id}:{key}".encode(), key=secret.encode(), digest_size=16).hexdigest()


def keep_erased(secret: str, organiser: Organiser, key: str, stand_in: Member) -> None:
    named = {"organiser": organiser, "stand_in_id": stand_in.id, "stand_in_name": stand_in.name}
    Erased.objects.get_or_create(keyed_hash=keyed_hash(secret, organiser.pk, key), defaults=named)


class Masks:
    def __init__(self, organiser: Organiser) -> None:
        self._organiser_id = organiser.pk
        rows = organiser.erased.values_list("keyed_hash", "stand_in_id", "stand_in_name")
        self._stand_ins = {hashed: Member(player_ref, name) for hashed, player_ref, name in rows}
        self._secret = Installation.get().erasure_key if self._stand_ins else ""

    def _stand_in(self, who: Member) -> Member | None:
        return self._stand_ins.get(keyed_hash(self._secret, self._organiser_id, account_key(who)))

    def scrub_for(self, *rankings: Ranking | None) -> Scrub | None:
        """None unless they name someone who has been erased."""
        if not self._stand_ins:
            return None
        named = {who for ranking in rankings if ranking for entrant in ranking.entrants for who in entrant.members}
        found = [who for who in named if self._stand_in(who)]
        return Scrub(found) if found else None

    def masked(self, ranking: Ranking) -> tuple[Ranking, Scrub | None]:
        """With a scrub for the text around it, if it named anyone who has been erased."""
        if not self._stand_ins:
            return ranking, None
        ranking, found = with_stand_ins(ranking, self._stand_in)
        return ranking, Scrub(found) if found else None
