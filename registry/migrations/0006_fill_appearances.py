"""Indexes who appears in the stored results, with its own copy of the rules of its day for keys, words and places."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from anyascii import anyascii
from django.db import migrations

WORD = re.compile(r"[^\W_]+")


def chunks(keys: list[int], size: int) -> Iterator[list[int]]:
    return (keys[start : start + size] for start in range(0, len(keys), size))


def caseless(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def plain(name: str) -> str:
    if name.isascii():
        return name.lower()
    letters = unicodedata.normalize("NFKC", name)
    return "".join(c if unicodedata.east_asian_width(c) == "W" else anyascii(c) for c in letters).lower()


def fold(word: str) -> str:
    return re.sub(r"(?<=a)a+e*|(?<=[aou])e+", "", word)


def index_words(name: str, player_ref: str) -> set[str]:
    words = WORD.findall(plain(name))
    parts = WORD.findall(re.sub(r"[^\w\s,;./]+", "", plain(name)))
    letters = "".join(sorted("".join(map(fold, parts))))
    found = {*map(fold, [*words, *map("".join, pairwise(words)), *WORD.findall(plain(player_ref))])}
    return {word[:40] for word in (*found, letters and f"={letters}") if word}


def places_of(entrants: list[Any]) -> dict[int, tuple[int | None, int]]:
    """Each real entrant's place and the size of its field, by its position in the ranking."""
    fields = defaultdict(list)
    for number, (_, members, _, field, *_) in enumerate(entrants):
        if any(who[3] not in ("robot", "fill-in") for who in members):
            fields[field].append(number)
    found: dict[int, tuple[int | None, int]] = {}
    for numbers in fields.values():
        size = max([len(numbers), *entrants[numbers[0]][7:8]])  # the eighth value, if any, is the size as stated
        given = {number: entrants[number][0] or 0 for number in numbers if not entrants[number][6]}
        ranked = sorted(given.values())
        found |= {n: (bisect_left(ranked, given[n]) + 1 if n in given else None, size) for n in numbers}
    return found


def seats_of(packed_ranking: str) -> Iterator[tuple[tuple[str, str], str, dict[str, Any]]]:
    """Each named member's key and name, their id, and the columns of their appearance."""
    entrants = json.loads(packed_ranking)["entrants"]
    places = places_of(entrants)
    for number, (_, members, *_) in enumerate(entrants):
        place, size = places.get(number, (None, 0))
        for player_ref, name, _, role, *_ in members:
            if role not in ("robot", "unnamed"):
                key = f"={caseless(player_ref)}" if player_ref else "~" + " ".join(caseless(name).split())
                columns = {"place": place, "field_size": size, "role": "player" if role == "counted" else role}
                yield (key, name), player_ref, columns


def index_every_result(apps: Any, schema_editor: Any) -> None:
    participant, word, appearance = (
        apps.get_model("registry", name) for name in ("Participant", "ParticipantWord", "Appearance")
    )
    versions = apps.get_model("registry", "Submission").objects.order_by("pk")
    for organiser in apps.get_model("registry", "Organiser").objects.values_list("pk", flat=True):
        known: dict[tuple[str, str], int] = {}
        for some in chunks(list(versions.filter(event__organiser=organiser).values_list("pk", flat=True)), 200):
            rankings = versions.filter(pk__in=some).values_list("pk", "packed_ranking")
            seats = [(pk, *seat) for pk, packed in rankings for seat in seats_of(packed)]
            unknown = {who: player_ref for _, who, player_ref, _ in seats if who not in known}
            new = participant.objects.bulk_create(
                participant(organiser_id=organiser, key=key, name=name, player_ref=player_ref)
                for (key, name), player_ref in unknown.items()
            )
            known |= {(who.key, who.name): who.pk for who in new}
            word.objects.bulk_create(
                word(word=text, participant_id=who.pk) for who in new for text in index_words(who.name, who.player_ref)
            )
            # A name without an id can come twice in one result. Its first row counts.
            first = {(known[who], pk): columns for pk, who, _, columns in reversed(seats)}
            appearance.objects.bulk_create(
                appearance(participant_id=who, submission_id=pk, **first[who, pk]) for who, pk in sorted(first)
            )


def add_other_spellings(apps: Any, schema_editor: Any) -> None:
    word = apps.get_model("registry", "NameWord")
    accounts = apps.get_model("registry", "Account").objects.filter(player__erased=False)
    for some in chunks(list(accounts.values_list("pk", flat=True)), 5_000):
        rows = accounts.filter(pk__in=some).values_list("player", "player_ref", "player__name", "name")
        found = {(text, player) for player, ref, *names in rows for name in names for text in index_words(name, ref)}
        word.objects.bulk_create([word(word=text, player_id=player) for text, player in found], ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("registry", "0005_appearances")]
    operations = [
        migrations.RunPython(index_every_result, migrations.RunPython.noop),
        migrations.RunPython(add_other_spellings, migrations.RunPython.noop),
    ]
