"""Turns each packed ranking into seats, and each mend, ruling and withdrawal into a decision. No award changes.

It has its own copy of the rules of its day. Those releases kept a mend only as a sentence, so this reads them once more.
"""

import datetime as dt
import json
import logging
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from importlib import import_module
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import migrations
from django.db.models import Max, Sum
from django.utils import timezone

_earlier = import_module("registry.migrations.0006_fill_appearances")
caseless, index_words, WORD = _earlier.caseless, _earlier.index_words, _earlier.WORD

progress = logging.getLogger("wbfpoints.upgrade").info

SEATS_AT_ONCE, SPELLINGS_KEPT = 40_000, 200_000
FROM_ROSTER = dt.date.max - dt.timedelta(days=1)
PEOPLE = ("player", "absent", "counted")
EVER_POSTED = ("corrected", "reversed", "posted")
FACTS = ("event", "event_id", "end_date", "start_time", "kind", "boards")
STATED = {"name of the event": "event", "end date": "end_date", "kind": "kind", "boards": "boards"}
ENCODINGS = {
    "Unicode (UTF-8)": "utf-8", "Unicode (UTF-16)": "utf-16", "Western European (Windows)": "windows-1252",
    "Central European (Windows)": "windows-1250", "Cyrillic (Windows)": "windows-1251",
    "Greek (Windows)": "windows-1253", "Turkish (Windows)": "windows-1254", "Hebrew (Windows)": "windows-1255",
    "Arabic (Windows)": "windows-1256", "Baltic (Windows)": "windows-1257", "Central European (ISO)": "iso-8859-2",
    "Western European (older Macs)": "mac-roman", "Western European (MS-DOS)": "cp850",
    "Chinese, simplified": "gb18030", "Chinese, traditional": "cp950", "Japanese": "cp932", "Korean": "cp949",
    "Thai": "cp874",
}  # fmt: skip
PLAIN = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "æ": "ae", "œ": "oe", "ħ": "h", "ŧ": "t"}
    | {"'": "", "’": ""}
)

Written = tuple[str, str, str, str]  # the account's key, or none for a robot or a guest; the id, name and country


def key_of(player_ref: str, name: str) -> str:
    if player_ref:
        return f"={player_ref.lower() if player_ref.isascii() else caseless(player_ref)}"
    return "~" + " ".join(caseless(name).split())


def name_key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold()).casefold().translate(PLAIN)
    if not letters.isascii():
        letters = "".join(c for c in letters if not unicodedata.category(c).startswith("M"))
    return " ".join(sorted(WORD.findall(letters)))[:400]


def digest(*parts: object) -> str:
    return blake2b("\n".join(map(str, parts)).encode(), digest_size=16).hexdigest()


class Member(NamedTuple):
    id: str
    name: str
    country: str = ""
    role: str = "player"

    @property
    def key(self) -> str:
        return key_of(self.id, self.name)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.id and self.name and self.id != self.name else self.name or self.id

    @property
    def written(self) -> Written:
        nobody = self.role == "robot" or (self.role == "unnamed" and not self.id)
        return "" if nobody else self.key, self.id, self.name, self.country


def unlabelled(label: str) -> Member:
    """A label that has only one of the two is taken for a name."""
    both = re.fullmatch(r"(.+) \(([^()]+)\)", label)
    return Member(both[2], both[1]) if both else Member("", label)


class Entrant(NamedTuple):
    place: int | None
    members: tuple[Member, ...]
    where: str
    field: str
    team: str
    score: str
    disqualified: bool

    @property
    def enters(self) -> bool:
        return any(who.role not in ("robot", "fill-in") for who in self.members)

    @property
    def ranked(self) -> bool:
        return not self.disqualified and self.enters

    @property
    def keys(self) -> set[str]:
        return {who.key for who in self.members}

    def with_member(self, seat: int, who: Member) -> "Entrant":
        return self._replace(members=(*self.members[:seat], who, *self.members[seat + 1 :]))

    def uncounted(self) -> "Entrant":
        """Whether an opening balance covers an award is worked out at each posting."""
        return self._replace(
            members=tuple(m._replace(role="player") if m.role == "counted" else m for m in self.members)
        )


def unpack(packed: str) -> tuple[list[Entrant], dict[str, Any]]:
    """The entrants and the facts. The eighth value of an entrant, if any, is the size of its field as stated."""
    stored = json.loads(packed)
    rows = stored["entrants"]
    facts = {name: stored[name] for name in FACTS} | {"field_size": rows and rows[0][7:] and rows[0][7]}
    entrants = [Entrant(row[0], tuple(map(Member._make, row[1])), *row[2:7]) for row in rows]
    return entrants, {name: value for name, value in facts.items() if value}


def ranks_of(entrants: Sequence[Entrant]) -> list[int | None]:
    places: dict[str, list[int]] = defaultdict(list)
    for entrant in entrants:
        if entrant.ranked:
            places[entrant.field].append(entrant.place or 0)
    for some in places.values():
        some.sort()
    return [entrant.place and bisect_left(places[entrant.field], entrant.place) + 1 for entrant in entrants]


def listed(entrants: Iterable[Entrant]) -> Counter[str]:
    return Counter(entrant.field for entrant in entrants if entrant.enters)


@dataclass
class Decision:
    verb: str
    people: tuple[Member, ...] = ()
    entrant: int = 0
    seat: int = 0
    new: Member | None = None
    topic: str = ""
    detail: str = ""
    value: str = ""
    span_id: int | None = None
    by_secretary: bool = False
    made_on_id: int = 0
    made_at: dt.datetime | None = None
    made_by: str = ""
    lifted_at: dt.datetime | None = None
    version: Any = None  # the one that first shows it
    with_a_ban: bool = False


class Source(NamedTuple):
    pk: int
    entrants: list[Entrant]
    ranks: list[int | None]
    facts: dict[str, Any]
    listed: Counter[str]
    places_digest: str


@dataclass
class Stored:
    """A version, as it differs from its file."""

    row: Any
    source: Source
    changed: dict[int, Entrant]
    lineage: set[int] = field(default_factory=set)  # its own key, and those of the versions that it was made from

    @property
    def entrants(self) -> list[Entrant]:
        return [self.changed.get(number, read) for number, read in enumerate(self.source.entrants)]


class Tables:
    """Plain SQL, since a model instance for each of a million seats would take minutes."""

    def __init__(self, apps: Any, connection: Any) -> None:
        self._apps, self.connection, self.on_postgresql = apps, connection, connection.vendor == "postgresql"

    def __getitem__(self, model: str) -> Any:
        return self._apps.get_model("registry", model).objects

    def fetch(self, sql: str, *parameters: Any) -> list[Any]:
        with self.connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())

    def run(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        with self.connection.cursor() as cursor:
            cursor.executemany(sql, rows)

    def insert(self, table: str, columns: str, rows: Sequence[Sequence[Any]]) -> None:
        target = f"registry_{table} ({', '.join(map(self.connection.ops.quote_name, columns.split()))})"
        if not self.on_postgresql:
            self.run(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns.split()))})", rows)
        elif rows:
            sql = f"COPY {target} FROM STDIN"
            with self.connection.wrap_database_errors, self.connection.cursor() as cursor, cursor.copy(sql) as copy:
                for row in rows:
                    copy.write_row(row)

    def next_ids(self, table: str, count: int) -> range:
        first = self.fetch(f"SELECT COALESCE(MAX(id), 0) + 1 FROM registry_{table}")[0][0]
        if count and self.on_postgresql:
            self.fetch("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", f"registry_{table}", first + count - 1)
        return range(first, first + count)


def chunks(items: Iterable[Any], size: int = 5_000) -> Iterator[list[Any]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


class People:
    """One organiser's accounts and spellings."""

    def __init__(self, tables: Tables, organiser: int) -> None:
        self.tables, self.organiser, self.spellings = tables, organiser, dict[Written, int]()
        self.accounts = tables["Account"].filter(organiser=organiser)
        erased = tables["Erased"].filter(organiser=organiser).values_list("keyed_hash", "stand_in_id", "stand_in_name")
        self._stand_ins = {hashed: Member(player_ref, name) for hashed, player_ref, name in erased}
        self._erased = {who.key for who in self._stand_ins.values()}
        self._secret = tables["Installation"].get().erasure_key if self._stand_ins else ""
        self.bans: dict[str, list[tuple[dt.date, dt.date, int]]] = defaultdict(list)
        theirs = ("account__player__accounts__organiser", "account__player__accounts__key")
        for at, key, *ban in tables["Ban"].values_list(*theirs, "first_day", "last_day", "account__player"):
            if at == organiser:
                self.bans[key].append(tuple(ban))

    def banned(self, people: Iterable[Member], day: dt.date) -> set[int]:
        """Their players' numbers."""
        bans = (ban for who in people for ban in self.bans.get(who.key, ()))
        return {player for first, last, player in bans if first <= day <= last}

    def as_known(self, who: Member, day: dt.date) -> Member:
        """A new id or an erasure changed the stored rankings, but not the sentences beside them."""
        former = self.tables["FormerId"].filter(account__organiser=self.organiser, key=who.key, until__gte=day)
        if today := former.order_by("until", "pk").values_list("account__player_ref", flat=True).first():
            who = who._replace(id=today, name=today if who.name == who.id else who.name)
        hashed = blake2b(f"{self.organiser}:{who.key}".encode(), key=self._secret.encode(), digest_size=16)
        return self._stand_ins.get(hashed.hexdigest(), who)._replace(role=who.role)

    def spell(self, people: Iterable[Written]) -> dict[Written, int]:
        """The keys of their spellings, among others. Any that are new are made, with their accounts."""
        if len(self.spellings) > SPELLINGS_KEPT:
            self.spellings.clear()
        for some in chunks(dict.fromkeys(who for who in people if who not in self.spellings)):
            self._spell(some)
        return self.spellings

    def _spell(self, people: list[Written]) -> None:
        tables, accounts = self.tables, dict[str, tuple[int, int]]()
        columns = ("key", "pk", "player", *(f"spellings__{name}" for name in ("pk", "player_ref", "name", "country")))
        for key, account, player, pk, *as_written in self.accounts.filter(
            key__in={who[0] for who in people}
        ).values_list(*columns):
            accounts[key] = account, player
            if pk:
                self.spellings[key, *as_written] = pk
        nobody = tables["Spelling"].filter(account=None, name__in={who[2] for who in people if not who[0]})
        self.spellings |= {("", one.player_ref, one.name, one.country): one.pk for one in nobody}
        unknown = [who for who in people if who not in self.spellings]
        words = self._open([who for who in unknown if who[0] and who[0] not in accounts], accounts)
        new = dict(zip(unknown, tables.next_ids("spelling", len(unknown)), strict=True))
        rows = [(pk, accounts[who[0]][0] if who[0] else None, *who[1:]) for who, pk in new.items()]
        tables.insert("spelling", "id account_id player_ref name country", rows)
        self.spellings |= new
        for key, player_ref, name, _ in unknown:
            if key and key not in self._erased:
                words |= {(word, accounts[key][1]) for word in index_words(name, player_ref)}
        tables.run(
            "INSERT INTO registry_nameword (word, player_id) VALUES (%s, %s) ON CONFLICT DO NOTHING", sorted(words)
        )

    def _open(self, people: list[Written], accounts: dict[str, tuple[int, int]]) -> set[tuple[str, int]]:
        """Adds to `accounts`. Returns the words of the names that a roster gives."""
        tables, new, words = self.tables, dict[str, tuple[str, str]](), set[tuple[str, int]]()
        for key, player_ref, name, _ in people:
            first = new.get(key, (player_ref, name))
            new[key] = first[0], first[1] or name
        lines = tables["RosterLine"].filter(organiser=self.organiser, key__in=new).values_list("key", "name", "country")
        roster, players, rows = {key: rest for key, *rest in lines}, list[tuple[Any, ...]](), []
        keys = zip(tables.next_ids("account", len(new)), tables.next_ids("player", len(new)), strict=True)
        for (key, (player_ref, written)), (pk, number) in zip(new.items(), keys, strict=True):
            accounts[key], (name, country) = (pk, number), roster.get(key, ("", ""))
            if erased := key in self._erased:
                players.append((number, "Erased player", dt.date.max, "", dt.date.max, True, True, ""))
            else:
                words |= {(word, number) for word in (index_words(name, player_ref) if name else ())}
                named = (name or written or player_ref, FROM_ROSTER if name else None)
                players.append((number, *named, country, FROM_ROSTER if country else None, False, False, ""))
            name = name or written
            rows.append((pk, self.organiser, key, player_ref, name, "" if erased else name_key(name), number, number))
        tables.insert("player", "id name name_from country country_from hidden erased wbf_number", players)
        tables.insert("account", "id organiser_id key player_ref name name_key player_id home_id", rows)
        return words


def take_back(change: Sequence[str], entrants: list[Entrant], people: People, day: dt.date) -> Decision | None:
    """Undoes one of the organiser's mends in `entrants`, unless it is unclear whom it was about or what they were."""
    verb, where, before, after = change
    rows = [number for number, entrant in enumerate(entrants) if entrant.where == where]
    if verb in ("disqualify", "reinstate"):
        seats = [(n, 0) for n in rows if entrants[n].disqualified == (verb == "disqualify")]
    elif verb == "add":
        seats = [(n, len(entrants[n].members) - 1) for n in rows if len(entrants[n].members) > 1]
    else:
        seats = [(n, seat) for n in rows for seat in range(len(entrants[n].members))]
        seats = [(n, seat) for n, seat in seats if verb != "fill-in" or entrants[n].members[seat].role == "fill-in"]
    if len(seats) > 1:
        label = {"add": after.removeprefix("Added "), "identify": after.removeprefix("Is ")}.get(verb, before)
        seats = _named(label, verb in ("disqualify", "reinstate"), seats, entrants, people, day)
    if len(seats) != 1:
        return None
    number, seat = seats[0]
    entrant, new = entrants[number], None
    who = entrant.members[seat]
    if verb in ("disqualify", "reinstate"):
        entrant = entrant._replace(disqualified=not entrant.disqualified)
    elif verb == "add":
        entrant, seat, new = entrant._replace(members=entrant.members[:-1]), 0, who
    elif verb == "fill-in":
        entrant = entrant.with_member(seat, who._replace(role="player"))
    elif verb == "identify":
        # A new id kept the name beside it. A user name is both.
        old = unlabelled(before) if before != who.name else Member("", before)
        if not old.id and before != who.name and who.name in ("", who.id):
            old = Member(before, who.name and before)
        old = people.as_known(who._replace(id=old.id, name=old.name), day)
        if "[erased]" in before or old.key == who.key:
            return None
        entrant, new = entrant.with_member(seat, old), who
    entrants[number] = entrant
    return Decision(verb, entrant.members, number, seat, new and Member(new.id, new.name))


def _named(
    label: str, whole: bool, seats: list[tuple[int, int]], entrants: list[Entrant], people: People, day: dt.date
) -> list[tuple[int, int]]:
    """Those of the seats that a label means: as written, by today's id, or else by the name."""
    if whole:
        return [(n, 0) for n, _ in seats if label.startswith(", ".join(m.label for m in entrants[n].members) + ", ")]
    members = {seat: entrants[seat[0]].members[seat[1]] for seat in seats}
    keys = {people.as_known(who, day).key for who in (unlabelled(label), Member(label, label))}
    exact = [seat for seat, who in members.items() if who.label == label]
    by_name = [seat for seat, who in members.items() if who.name == unlabelled(label).name]
    return exact or [seat for seat, who in members.items() if who.key in keys] or by_name


def as_read(row: Any, entrants: list[Entrant], facts: dict[str, Any], people: People) -> tuple[Source, list[Decision]]:
    """The file that a version came from, and what the organiser decided about it."""
    changes, read, facts = json.loads(row.packed_changes), list(entrants), dict(facts)
    if any(change[0] == "counted" for change in changes):
        read = [entrant.uncounted() for entrant in read]
    mends = [c for c in changes if c[0] in ("disqualify", "reinstate", "add", "fill-in", "identify", "distinct")]
    made = [one for change in reversed(mends) if (one := take_back(change, read, people, row.end_date))][::-1]
    if size := facts.pop("field_size", None):
        made.append(Decision("state", topic="field_size", value=str(size)))
    for code, where, before, after in changes:
        if code == "encoding":
            made.append(Decision("encoding", value=ENCODINGS.get(after, after)))
        elif code == "stated" and (name := STATED.get(where)) in facts:
            made.append(Decision("state", topic=name, value=str(facts.pop(name))))
            if before != "Not given":
                facts[name] = int(before) if name == "boards" else before
    ranks, places = ranks_of(read), row.places_digest
    if mends:
        seats = ((e, rank, who) for e, rank in zip(read, ranks, strict=True) for who in e.members if who.role in PEOPLE)
        lines = (f"{e.field}\t{None if e.disqualified else rank}\t{who.key}" for e, rank, who in seats)
        places = digest("\n".join(sorted(lines)))
    return Source(row.pk, read, ranks, facts, listed(read), places), made


def rulings_in(version: Stored, parent: Stored) -> Iterator[Decision]:
    """What the secretary changed between the two."""
    for number in sorted({*version.changed, *parent.changed}):
        old, now = (one.changed.get(number, one.source.entrants[number]).uncounted() for one in (parent, version))
        if old.disqualified != now.disqualified:
            yield Decision("disqualify" if now.disqualified else "reinstate", old.members, number)
        for seat, (was, who) in enumerate(zip(old.members, now.members, strict=True)):
            if was.key != who.key:
                yield Decision("identify", old.members, number, seat, Member(who.id, who.name))
    for name in ("end_date", "boards"):
        if (before := getattr(parent.row, name)) != (value := getattr(version.row, name)):
            yield Decision("state", topic=name, detail=str(before), value=str(value))


def holds(ruling: Decision, last: Stored) -> bool:
    """In a version that was not made from the one that it was made on."""
    if ruling.verb == "state":
        return str(getattr(last.row, ruling.topic)) == ruling.value
    if ruling.new:
        keys = {key for entrant in last.entrants for key in entrant.keys}
        return ruling.new.key in keys and ruling.people[ruling.seat].key not in keys
    theirs = [entrant for entrant in last.entrants if entrant.keys == {who.key for who in ruling.people}]
    return len(theirs) == 1 and theirs[0].disqualified == (ruling.verb == "disqualify")


def settle(mends: list[Decision], rulings: list[Decision], last: Stored, people: People) -> list[Decision]:
    """Those that are kept. Only what still holds in the `last` version to be posted stays in force."""
    kept = mends
    for ruling in sorted(rulings, key=lambda one: posting_order(one.version)):
        at, own = ruling.version.decided_at, ruling.version.pk in last.lineage
        if not (own or holds(ruling, last)):
            ruling.lifted_at = last.row.decided_at
        if ruling.with_a_ban and (not own or people.banned(last.entrants[ruling.entrant].members, last.row.end_date)):
            continue
        for one in kept if own else ():
            same_fact = ruling.verb == "state" and one.by_secretary and one.topic == ruling.topic
            same_entrant = (one.made_on_id, one.entrant) == (ruling.made_on_id, ruling.entrant)
            if same_fact or (same_entrant and (ruling.verb, one.verb) == ("reinstate", "disqualify")):
                one.lifted_at = one.lifted_at or at
        if ruling.verb != "reinstate" or (own and last.source.entrants[ruling.entrant].disqualified):
            kept.append(ruling)
    return kept


def posting_order(row: Any) -> tuple[Any, ...]:
    return row.status == "posted", row.decided_at, row.version


class Upgrade:
    def __init__(self, tables: Tables) -> None:
        self.tables, actions = tables, tables["Action"].order_by("pk")
        self.seats: list[tuple[Any, ...]] = []
        self.columns: list[tuple[Any, ...]] = []
        self.decisions: list[tuple[int, Decision]] = []
        self.despite_a_ban: dict[int, list[str]] = defaultdict(list)
        self.mend_keys: dict[str, str] = {}
        self.reopened = dict(actions.filter(verb="result.reopened").values_list("subject_id", "pk"))
        # A ban's corrections were logged before it, with its reason.
        bans = dict(actions.filter(verb="player.disqualified").values_list("why", "pk"))
        amended = actions.filter(verb="result.amended").values_list("subject_id", "pk", "why")
        self.with_a_ban = {version for version, pk, why in amended.iterator() if pk < bans.get(why, 0)}
        columns = ("subject_id", "pk", "at", "who")
        alone = actions.filter(verb="result.reversed", subject_type="registry.submission").values_list(*columns)
        self.withdrawn = {version: (None, *logged) for version, *logged in alone}
        spans = {span: logged for span, *logged in actions.filter(verb="results.withdrawn").values_list(*columns)}
        for span, results, done in tables["Withdrawal"].values_list("pk", "results", "done"):
            self.withdrawn |= dict.fromkeys(results[:done], (span, *spans[span]))

    def every_result(self) -> None:
        versions, done = self.tables["Submission"].order_by("event", "version"), 0
        total = versions.aggregate(entrants=Sum("entrants"))["entrants"]
        columns = ["pk", "event_id", "version", "status", "sent_at", "sent_by", "decided_at", "by_staff", "end_date"]
        columns += ["boards", "entrants", "original_id", "places_digest", "packed_changes", "event__name"]
        for organiser in self.tables["Organiser"].order_by("pk").values_list("pk", flat=True):
            people = People(self.tables, organiser)
            events = self.tables["Event"].filter(organiser=organiser).order_by("pk").values_list("pk", flat=True)
            for some in chunks(list(events), 500):
                rows = versions.filter(event__in=some).values_list(*columns, named=True)
                for _, of_event in groupby(rows, attrgetter("event_id")):
                    self._event(theirs := list(of_event), people)
                    done += sum(row.entrants for row in theirs)
                    progress(f"Upgrading the stored results: {100 * done // max(total, 1)}%.")
            self._write(people)

    def _event(self, rows: list[Any], people: People) -> None:
        posted = sorted((row for row in rows if row.status in EVER_POSTED), key=posting_order)
        mends, rulings, last = list[Decision](), list[Decision](), None
        # A version that was made from another has its file, so only one file's versions need be in memory.
        for original in dict.fromkeys(row.original_id for row in rows):
            earlier: list[Stored] = []
            for row in (row for row in rows if row.original_id == original):
                earlier.append(self._version(row, earlier, mends, rulings, people))
                last = earlier[-1] if row in posted[-1:] else last
        decisions = [*(settle(mends, rulings, last, people) if last else mends), *self._withdrawals(rows, posted)]
        self.decisions += [(rows[0].event_id, decision) for decision in decisions]
        if last and last.row.status == "posted" and people.bans:
            playing = (who for entrant in last.entrants if entrant.ranked for who in entrant.members)
            for player in people.banned(playing, last.row.end_date):
                self.despite_a_ban[player].append(f"“{last.row.event__name}” of {last.row.end_date}")

    def _version(
        self, row: Any, earlier: list[Stored], mends: list[Decision], rulings: list[Decision], people: People
    ) -> Stored:
        entrants, facts = unpack(
            self.tables.fetch("SELECT packed_ranking FROM registry_submission WHERE id = %s", row.pk)[0][0]
        )
        if parent := self._parent(row, entrants, earlier):
            source, made = parent.source, list[Decision]()
        else:
            source, made = as_read(row, entrants, facts, people)
            self._seat(source, None, enumerate(source.entrants))
            self._note_keys(made)
        changed = {n: now for n, (read, now) in enumerate(zip(source.entrants, entrants, strict=True)) if read != now}
        version = Stored(row, source, changed, {row.pk, *(parent.lineage if parent else ())})
        if parent and row.by_staff:
            made = list(rulings_in(version, parent))
        for one in made:
            one.made_on_id, one.made_at, one.made_by, one.version = source.pk, row.sent_at, row.sent_by, row
            one.by_secretary, one.with_a_ban = bool(parent), one.verb == "disqualify" and row.pk in self.with_a_ban
        (rulings if parent else mends).extend(made)

        self._seat(source, row.pk, changed.items())
        sizes = listed(entrants) if changed else source.listed
        moves = [(now.field, now.place or 0, now.ranked - source.entrants[n].ranked) for n, now in changed.items()]
        documents = (
            source.facts | {"listed": source.listed, "doubts": False},
            {name: value for name, value in facts.items() if value != source.facts.get(name)},
            {name: max(count, facts.get("field_size", 0)) for name, count in sizes.items()},
            [move for move in moves if move[2]],
        )
        self.columns.append((source.pk, source.places_digest, *map(json.dumps, documents), row.pk))
        if len(self.seats) >= SEATS_AT_ONCE:
            self._write(people)
        return version

    def _parent(self, row: Any, entrants: list[Entrant], earlier: list[Stored]) -> Stored | None:
        """The version that it was made from, at the desk or by reopening."""
        if row.by_staff:
            could = sorted(
                (one for one in earlier if one.row.status in EVER_POSTED), key=lambda one: posting_order(one.row)
            )
            could = [one for one in could if one.row.decided_at <= row.decided_at] or could
        else:
            mine = [entrant.uncounted() for entrant in entrants] if row.pk in self.reopened else None
            could = [one for one in earlier if mine and mine == [entrant.uncounted() for entrant in one.entrants]]

        def shape(some: list[Entrant]) -> list[Any]:
            return [(entrant.place, entrant.field, len(entrant.members)) for entrant in some]

        return next((one for one in reversed(could) if shape(one.entrants) == shape(entrants)), None)

    def _withdrawals(self, rows: list[Any], posted: list[Any]) -> Iterator[Decision]:
        """Each was lifted by the next posting, or by a reopening."""
        for number, row in enumerate(posted):
            if row.status == "reversed":
                span, logged, at, who = self.withdrawn.get(row.pk, (None, 0, row.decided_at, ""))
                later = [one.decided_at for one in posted[number + 1 :]]
                later += [one.sent_at for one in rows if self.reopened.get(one.pk, 0) > logged]
                made = {"made_on_id": row.pk, "made_at": at, "made_by": who, "lifted_at": min(later, default=None)}
                yield Decision("withdraw", span_id=span, by_secretary=True, **made)

    def _note_keys(self, mends: list[Decision]) -> None:
        """A preview names the earlier mends that it takes back by a key, which is made in a new way."""
        for one in (one for one in mends if one.people):
            edit, labels = (one.verb, 0, one.seat, *(one.new or ("", ""))[:2]), [who.label for who in one.people]
            self.mend_keys[digest(*edit, tuple(labels), "")] = digest(*edit, (), "", *labels)

    def _seat(self, source: Source, version: int | None, entrants: Iterable[tuple[int, Entrant]]) -> None:
        self.seats += [
            (who.written, who.role, "", source.pk, version, n, source.ranks[n], e.ranked, e.place, *e[2:])
            for n, e in entrants
            for who in e.members
        ]

    def _write(self, people: People) -> None:
        named = [who.written for _, one in self.decisions for who in (*one.people, one.new) if who]
        spelling = people.spell([*(seat[0] for seat in self.seats), *named])
        columns = "spelling_id role doubts source_id version_id entrant rank ranked place location field team score"
        self.tables.insert("seat", f"{columns} disqualified", [(spelling[row[0]], *row[1:]) for row in self.seats])
        self.tables.run(
            "UPDATE registry_submission SET source_id = %s, places_digest = %s, file_facts = %s, stated = %s,"
            " field_sizes = %s, shifts = %s WHERE id = %s",
            self.columns,
        )
        for event, one in self.decisions:
            own = {
                name: value
                for name, value in vars(one).items()
                if name not in ("people", "new", "version", "with_a_ban")
            }
            decision = self.tables["Decision"].create(
                event_id=event, new_id=one.new and spelling[one.new.written], **own
            )
            self.tables.insert(
                "named", "decision_id spelling_id", [(decision.pk, spelling[m.written]) for m in one.people]
            )
        self.seats, self.columns, self.decisions = [], [], []


def ask_about_namesakes(tables: Tables, last_account: int) -> None:
    """Where one of the two accounts is new."""
    pairs = tables.fetch(
        "SELECT a.id, b.id FROM registry_account a JOIN registry_account b ON b.name_key = a.name_key"
        " WHERE a.player_ref = '' AND a.name_key <> '' AND b.player_ref <> '' AND a.player_id <> b.player_id"
        " AND a.organiser_id + 0 = b.organiser_id + 0 AND (a.id + 0 > %s OR b.id + 0 > %s) ORDER BY 1, 2",
        last_account,
        last_account,
    )
    tables.insert("question", "account_id other_id answer", [(*pair, "open") for pair in pairs])


def point_signs_at_accounts(tables: Tables) -> None:
    """Two spellings of one account could each have a sign of one kind."""
    kept: dict[tuple[int, str], Any] = {}
    for sign in tables["Sign"].select_related("participant").order_by("pk"):
        account = tables["Account"].get(organiser=sign.participant.organiser_id, key=sign.participant.key)
        first = kept.setdefault((account.pk, sign.kind), sign)
        if first is not sign:
            first.events = sorted({*first.events, *sign.events})
            first.dismissed_events = sorted({*first.dismissed_events, *sign.dismissed_events})
            first.open = bool(set(first.events) - set(first.dismissed_events))
            sign.delete()
        first.account = account
        first.save()


def upgrade_drafts(tables: Tables, mend_keys: dict[str, str]) -> None:
    for pk, choices in list(tables["Draft"].values_list("pk", "choices")):
        for edit in choices.get("edits", ()):
            with suppress(IndexError):  # the first release's had no people
                edit[5] = [unlabelled(label) for label in edit[5]]
        if "taken_back" in choices:
            choices["taken_back"] = [mend_keys.get(key, key) for key in choices["taken_back"]]
        tables["Draft"].filter(pk=pk).update(choices=choices)


def tell_of_bans(tables: Tables, results: dict[int, list[str]]) -> None:
    """A ban used to hold a result for a reason, and could be overruled. Only the secretary knows which is to stand."""
    for player, events in results.items():
        text = (
            f"This player is banned, but is not disqualified in: {'; '.join(events)}. The upgrade has changed no award, "
            "but the next correction of such a result will apply the ban. To apply it now, disqualify the entrant on "
            "the result's page. To let the result stand, lift the ban, and ban the player for the other days."
        )
        tables["Query"].create(
            kind="other", player_id=player, name="The upgrade", text=text, received_at=timezone.now()
        )


def fill(apps: Any, schema_editor: Any) -> None:
    tables = Tables(apps, schema_editor.connection)
    last_account = tables["Account"].aggregate(last=Max("pk", default=0))["last"]
    upgrade = Upgrade(tables)
    upgrade.every_result()
    if tables.on_postgresql:
        schema_editor.execute("ANALYZE registry_account, registry_player, registry_spelling, registry_seat")
    ask_about_namesakes(tables, last_account)
    point_signs_at_accounts(tables)
    upgrade_drafts(tables, upgrade.mend_keys)
    tell_of_bans(tables, upgrade.despite_a_ban)


class Migration(migrations.Migration):
    dependencies = [("registry", "0016_seats_and_decisions")]
    operations = [migrations.RunPython(fill)]
