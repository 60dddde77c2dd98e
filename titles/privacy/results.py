"""An erased name in the rest of a result: teams, notes, guests, findings, the file's facts and decisions.

An answer is found by the text that it answers. So one text is reworded alike wherever it is stored, and a later
file that has it gets the same wording.
"""

import json
from collections.abc import Callable, Collection
from functools import cache, partial
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from registry.accounts.accounts import spellings_of, written
from registry.accounts.details import index_names
from registry.core import bulk
from registry.formats.notes import BRACKETED
from registry.intake.decisions import MENDS, choices_in, edit_of
from registry.intake.erased_ids import store_erased, text_key
from registry.intake.seats import whole_sources
from registry.models import Account, Decision, Erased, Named, Player, Seat, Spelling, Submission
from registry.models.seats import WITH_TEXT
from registry.scoring import packing
from registry.scoring.doubts import UNPLACED, subject_of, values_in
from registry.scoring.lexicon import folded
from registry.scoring.members import account_key, label
from registry.scoring.mends import mend, pack_changes, unpack_changes
from registry.scoring.names import name_key
from registry.scoring.ranking import Member, Unsure
from registry.scoring.scrubbing import ERASED, Scrub, in_changes, in_findings, in_values
from titles.privacy.likely import having_words
from titles.privacy.mentions import Mentions, apart_from, is_ordinary


class InResults(NamedTuple):
    scrub: Scrub  # every name and id
    mentions: Mentions
    organisers: list[int]
    spellings: dict[Spelling, Member]  # theirs, and what each becomes
    events: set[int]  # whose results name them


def follow_rulings(spellings: Collection[Spelling], is_their_name: Callable[[str], bool], events: set[int]) -> None:
    """A mend made on an earlier file may find its people in the posted one only by the name that is about to go.

    It is given them as that file has them. Only inside a change, and before the spellings change.
    """
    theirs = {one.member for one in spellings}
    counting = Submission.objects.filter(status__in=(Submission.Status.POSTED, Submission.Status.REVERSED))
    mends = Decision.objects.in_force().filter(event__in=events, verb__in=list(MENDS)).with_people()
    latest = {one.event_id: one for one in counting.filter(event__in={one.event_id for one in mends}).order_by("pk")}
    for version in latest.values():
        rulings = [one for one in mends if one.event_id == version.event_id and one.by_secretary]
        earlier = [one for one in rulings if one.made_on_id != version.source_id]
        if not any(who in theirs or is_their_name(who.name) for one in earlier for who in one.lineup):
            continue
        source = whole_sources([version])[version.pk]
        own = choices_in((one for one in mends if one.made_on_id == source.pk and not one.by_secretary), source).edits
        outcomes = mend(source.ranking, (*own, *(edit_of(one, source) for one in rulings)))[1][len(own) :]
        for ruling, (placed, _) in zip(rulings, outcomes, strict=True):
            keys_then = set(map(account_key, ruling.lineup))
            if ruling in earlier and placed and keys_then - set(map(account_key, placed.people)):
                people = list(map(written, placed.people))
                keys = spellings_of(version.event.organiser, set(people))
                Named.objects.filter(decision=ruling).delete()
                Named.objects.bulk_create([Named(decision=ruling, spelling_id=keys[who]) for who in people])
                Decision.objects.filter(pk=ruling.pk).update(seat=placed.member)


def scrub_results(traces: InResults) -> set[int]:
    """Only inside a change. Returns the versions whose files name them in some such text."""
    scrubber = _Scrubber(traces)
    scrubber.own_entrants()
    scrubber.other_seats()
    scrubber.guests()
    scrubber.notes_in_names()
    scrubber.versions()
    scrubber.decisions()
    scrubber.store_erased()
    return scrubber.naming


class _Scrubber:
    def __init__(self, traces: InResults) -> None:
        self._traces = traces
        self._scrubs = {True: cache(traces.mentions.tied), False: cache(traces.mentions.unlisted)}
        self._versions = Submission.objects.filter(event__organiser__in=traces.organisers)
        self._stand_ins: dict[tuple[int, str], Member] = {}  # by organiser and key
        self._notes: dict[tuple[int, str], str] = {}  # by event, as the subjects of their questions have them
        self.naming: set[int] = set()

    def _scrub(self, event: int) -> Callable[[str], str]:
        return self._scrubs[event in self._traces.events]

    def _of_file(self, text: str, version: int, event: int, organiser: int) -> str:
        """For a text that a later file may have again."""
        if (new := self._scrub(event)(text)) != text:
            self._stand_ins[organiser, text_key(text)] = Member("", new)
            self.naming.add(version)
        return new

    def own_entrants(self) -> None:
        """As in a later upload: a team is often named after its captain, by any one word of the name."""
        condition, keys = bulk.among("own.spelling_id", [one.pk for one in self._traces.spellings])
        rows = bulk.fetch(
            "SELECT DISTINCT seat.id, seat.team, seat.location FROM registry_seat own JOIN registry_seat seat"
            f" ON seat.source_id = own.source_id AND seat.entrant = own.entrant WHERE {condition}",
            keys,
        )
        scrub = self._traces.scrub
        new = {(scrub.file_name(team), scrub(where), pk) for pk, team, where in rows}
        changed = new - {(team, where, pk) for pk, team, where in rows}
        bulk.execute_many("UPDATE registry_seat SET team = %s, location = %s WHERE id = %s", list(changed))

    def other_seats(self) -> None:
        """Anyone's team or note can name them, such as “playing for Bo Ek”."""
        seats = Seat.objects.filter(WITH_TEXT, source__in=self._versions.values("pk"))
        columns = ("pk", "team", "location", "doubts", "source", "source__event", "source__event__organiser")
        changed = []
        for pk, team, where, doubts, *result in seats.values_list(*columns).iterator():
            new = self._of_file(team, *result), self._scrub(result[1])(where), doubts and self._doubts(doubts, *result)
            if new != (team, where, doubts):
                changed.append((*new, pk))
        bulk.execute_many("UPDATE registry_seat SET team = %s, location = %s, doubts = %s WHERE id = %s", changed)

    def _doubts(self, packed: str, version: int, event: int, organiser: int) -> str:
        both = json.loads(packed)
        for doubt in (*both[0], *both[1]):
            subject, old = folded if doubt[0] == Unsure.PLACE else str.casefold, doubt[1]
            doubt[1] = self._of_file(old, version, event, organiser)
            if doubt[1] != old:
                self._notes[event, subject(old)] = subject(doubt[1])
        return json.dumps(both, ensure_ascii=False)

    def guests(self) -> None:
        """Robots and guests have no account, but may be called after someone."""
        theirs = {account_key(old.member): new for old, new in self._traces.spellings.items()}
        for guest in Spelling.objects.filter(account=None):
            if self._scrubs[True](label(guest.member)) == label(guest.member):
                continue
            seats, scrub = self._where(guest.seats.all())
            new = theirs.get(account_key(guest.member)) or Member(scrub(guest.player_ref)[:40], scrub(guest.name))
            if new[:2] != guest.member[:2]:
                self.naming |= {version for version, _, _ in seats}
                self._stand_ins |= {(organiser, account_key(guest.member)): new for _, _, organiser in seats}
                Spelling.objects.filter(pk=guest.pk).update(player_ref=new.id, name=new.name)

    def _where(self, seats: QuerySet[Seat]) -> tuple[list[tuple[int, int, int]], Callable[[str], str]]:
        """Their sources, each with its event and organiser, and what rewords a text that they all share."""
        found = list(seats.values_list("source", "source__event__id", "source__event__organiser").distinct())
        return found, self._scrubs[any(event in self._traces.events for _, event, _ in found)]

    def notes_in_names(self) -> None:
        """A name without an id keeps its note, as in “Al Bo (with Ann Lee)”, since it may tell two people apart."""
        each = [having_words(term) for term in self._traces.scrub.terms if not is_ordinary(term)]
        alike = Account.objects.filter(player__in=each[0].union(*each[1:]) if each else [])
        for account in (one for one in alike if not one.player_ref and BRACKETED.search(one.name)):
            seats, scrub = self._where(Seat.objects.filter(spelling__in=list(account.spellings.all())))
            reword = partial(BRACKETED.sub, lambda note, scrub=scrub: scrub(note[0]))
            if (name := reword(account.name)) == account.name:
                continue
            if account.organiser.accounts.filter(key=account_key(Member("", name))).exists():
                name = f"{name} {account.pk}"
            self.naming |= {version for version, _, _ in seats}
            new = self._stand_ins[account.organiser_id, account.key] = Member("", name)
            Account.objects.filter(pk=account.pk).update(key=account_key(new), name=name, name_key=name_key(name))
            account.spellings.update(name=name)
            for record in Player.objects.filter(pk__in=(account.home_id, account.player_id)):
                Player.objects.filter(pk=record.pk).update(name=reword(record.name))
            index_names([account.player_id])

    def versions(self) -> None:
        @cache  # most warnings are routine, and word for word the same
        def findings(scrub: Callable[[str], str], packed: str) -> str:
            return packing.pack_findings(in_findings(scrub, packing.unpack_findings(packed)))

        texts, changed = ("packed_findings", "packed_read_findings", "packed_changes", "file_name"), []
        rows = self._versions.values_list("pk", "event", "event__organiser", *texts)
        for pk, event, organiser, found, read, changes, name in rows.iterator():
            scrub, tied = self._scrub(event), event in self._traces.events
            new = (
                findings(scrub, found),
                findings(scrub, read),
                pack_changes(in_changes(self._traces.scrub if tied else scrub, unpack_changes(changes))),
                self._traces.scrub.file_name(name) if tied else scrub(name)[:200],
            )
            for finding in packing.unpack_findings(read) if new[1] != read else ():
                in_values(partial(self._of_file, version=pk, event=event, organiser=organiser), finding.values)
            if new != (found, read, changes, name):
                changed.append((*new, pk))
        columns = ", ".join(f"{name} = %s" for name in texts)
        bulk.execute_many(f"UPDATE registry_submission SET {columns} WHERE id = %s", changed)
        for column in ("file_facts", "stated"):
            rows = self._versions.values_list("pk", "event", "event__name", "event__event_id", column)
            facts = [(pk, self._facts(old, *event), old) for pk, *event, old in rows.iterator()]
            versions = [Submission(pk=pk, **{column: new}) for pk, new, old in facts if new != old]
            Submission.objects.bulk_update(versions, [column], batch_size=500)

    def _facts(self, facts: dict[str, Any], event: int, name: str, event_id: str) -> dict[str, Any]:
        """One that only repeats the event's own is emptied, so that the two do not come to disagree."""
        new = dict(facts)
        for fact, own in (("event", name), ("event_id", event_id)):
            if (text := facts.get(fact)) and (scrubbed := self._scrub(event)(text)) != text:
                new[fact] = "" if text == own else scrubbed
        return new

    def decisions(self) -> None:
        """The lifted ones too. An answer's `value` is a word of ours."""
        theirs = Decision.objects.filter(event__organiser__in=self._traces.organisers).select_related("event")
        answers = Q(verb=Decision.Verb.ANSWER) & ~Q(detail="")
        changed = []
        for one in theirs.filter(answers | Q(verb=Decision.Verb.STATE, topic="event")):
            old, scrub = (one.detail, one.value), self._scrub(one.event_id)
            if one.verb == Decision.Verb.STATE:
                one.value = self._facts({"event": one.value}, one.event_id, one.event.name, "")["event"]
            elif values := values_in(one.topic, one.detail, one.value):
                anew = one.topic == UNPLACED and one.by_secretary
                one.detail = subject_of(in_values(self._relabelled(scrub) if anew else scrub, values))
            else:
                one.detail = self._notes.get((one.event_id, one.detail)) or scrub(one.detail)
            if (one.detail, one.value) != old:
                changed.append(one)
        Decision.objects.bulk_update(changed, ["detail", "value"], batch_size=500)

    def _relabelled(self, scrub: Callable[[str], str]) -> Callable[[str], str]:
        """That question gets its values anew each time, from the spellings that its mend names."""
        labels = {label(old.member): label(new) for old, new in self._traces.spellings.items()}
        return apart_from(labels, scrub, lambda old: labels.get(old) or scrub(old))

    def store_erased(self) -> None:
        """What stands in for a text since an earlier erasure can name them too."""
        earlier = list(Erased.objects.filter(stand_in_name__contains=ERASED))
        for one in earlier:
            new = self._stand_ins.get((one.organiser_id, text_key(one.stand_in_name)))
            new = new or self._stand_ins.get((one.organiser_id, account_key(Member("", one.stand_in_name))))
            if (name := new.name if new else self._scrubs[False](one.stand_in_name)) != one.stand_in_name:
                Erased.objects.filter(pk=one.pk).update(stand_in_name=name)
        store_erased(self._stand_ins)
