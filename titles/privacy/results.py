"""Takes an erased name out of the rest of a result: teams, notes, guests, findings, the file's facts and decisions.

An answer is found by the text that it answers. So one text is reworded alike wherever it is stored, and a later
file that has it gets the same wording.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from django.db.models import F, Q

from registry.accounts.accounts import spellings_of, written
from registry.accounts.details import index_names
from registry.formats.notes import BRACKETED
from registry.intake.decisions import MENDS, choices_in, edit_of, store_people
from registry.intake.erased_ids import store_erased, text_key
from registry.intake.seats import whole_sources
from registry.models import Account, Decision, Erased, EventPart, Named, PartSeat, Player, Spelling, Submission
from registry.models.seats import WITH_TEXT
from registry.scoring import packing
from registry.scoring.doubts import UNPLACED, subject_of, values_in
from registry.scoring.lexicon import folded
from registry.scoring.members import account_key, label
from registry.scoring.mends import mend, pack_changes, unpack_changes
from registry.scoring.names import name_key
from registry.scoring.ranking import Member, Unsure
from registry.scoring.scrubbing import ERASED, in_changes, in_findings, in_values
from titles.privacy.likely import having_words
from titles.privacy.mentions import apart_from, is_ordinary
from titles.privacy.plan import SEATS, Plan

_WHOSE = ("source__original", "source__event__id", "source__event__organiser")  # of a seat


def follow_rulings(plan: Plan) -> None:
    """Points each of the secretary's mends at its people as the posted file has them. Call it before spellings change.

    A mend that was made on an earlier file may find them there only by the name that is about to go.
    """
    theirs = {one.member for one in plan.spellings}
    counting = Submission.objects.filter(status__in=(Submission.Status.POSTED, Submission.Status.REVERSED))
    mends = Decision.objects.in_force().filter(event__in=plan.events, verb__in=list(MENDS)).with_people()
    latest = {one.event_id: one for one in counting.filter(event__in={one.event_id for one in mends}).order_by("pk")}
    for version in latest.values():
        rulings = [one for one in mends if one.event_id == version.event_id and one.by_secretary]
        earlier = [one for one in rulings if one.made_on_id != version.source_id]
        named = (who for one in earlier for who in (*one.lineup, *one.others))
        if not any(who in theirs or plan.is_their_name(who.name) for who in named):
            continue
        source = whole_sources([version])[version.pk]
        own = choices_in((one for one in mends if one.made_on_id == source.pk and not one.by_secretary), source).edits
        outcomes = mend(source.ranking, (*own, *(edit_of(one, source) for one in rulings)))[1][len(own) :]
        for ruling, (placed, _) in zip(rulings, outcomes, strict=True):
            keys_then = set(map(account_key, (*ruling.lineup, *ruling.others)))
            people = (*placed.people, *placed.others) if placed else ()
            if ruling in earlier and placed and keys_then - set(map(account_key, people)):
                keys = spellings_of(version.event.organiser, set(map(written, people)))
                Named.objects.filter(decision=ruling).delete()
                store_people(ruling, keys, placed.people, placed.others)
                Decision.objects.filter(pk=ruling.pk).update(seat=placed.member)


def scrub_results(plan: Plan) -> set[int | None]:
    """Rewords those texts in all their organisers' results and parts. Returns the files that name them in one."""
    scrubber = _Scrubber(plan)
    for seats in SEATS:
        scrubber.own_entrants(seats)
        scrubber.other_seats(seats)
    scrubber.guests()
    scrubber.notes_in_names()
    scrubber.versions()
    scrubber.parts()
    scrubber.decisions()
    scrubber.store_erased()
    return scrubber.naming


class _Scrubber:
    """One method for each kind of text. They share what each text became, which later uploads must repeat."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._scrubs = {True: cache(plan.mentions.tied), False: cache(plan.mentions.unlisted)}
        self._versions = Submission.objects.filter(event__organiser__in=list(plan.keys))
        self._parts = EventPart.objects.filter(event__organiser__in=list(plan.keys))
        self._stand_ins: dict[tuple[int, str], Member] = {}  # by organiser and key
        self._notes: dict[tuple[int, str], str] = {}  # by event, as the subjects of their questions have them
        self.naming: set[int | None] = set()

    def _scrub(self, event: int) -> Callable[[str], str]:
        return self._scrubs[event in self._plan.events]

    def _of_file(self, text: str, file: int | None, event: int, organiser: int) -> str:
        """Rewords a text that a later file may have again, and remembers how."""
        if (new := self._scrub(event)(text)) != text:
            self._stand_ins[organiser, text_key(text)] = Member("", new)
            self.naming.add(file)
        return new

    def own_entrants(self, model: type[Any]) -> None:
        """Scrubs the person's own entrants, as a later upload would: a team is often named after its captain."""
        scrub, spellings = self._plan.scrub, list(self._plan.spellings)
        seats = model.objects.filter(source__seats__spelling__in=spellings, source__seats__entrant=F("entrant"))
        changed = []
        for pk, team, where in set(seats.values_list("pk", "team", "location")):
            if (new := (scrub.file_name(team), scrub(where))) != (team, where):
                changed.append(model(pk=pk, team=new[0], location=new[1]))
        model.objects.bulk_update(changed, ["team", "location"], batch_size=500)

    def other_seats(self, model: type[Any]) -> None:
        """Scrubs everyone's team names and notes, since any can name the person, as in “playing for Bo Ek”."""
        seats = model.objects.filter(
            WITH_TEXT, source__in=(self._parts if model is PartSeat else self._versions).values("pk")
        )
        columns = ("pk", "team", "location", "doubts", *_WHOSE)
        changed = []
        for pk, team, where, doubts, *result in seats.values_list(*columns).iterator():
            new = self._of_file(team, *result), self._scrub(result[1])(where), doubts and self._doubts(doubts, *result)
            if new != (team, where, doubts):
                changed.append(model(pk=pk, team=new[0], location=new[1], doubts=new[2]))
        model.objects.bulk_update(changed, ["team", "location", "doubts"], batch_size=500)

    def _doubts(self, packed: str, file: int | None, event: int, organiser: int) -> str:
        both = json.loads(packed)
        for doubt in (*both[0], *both[1]):
            subject, old = folded if doubt[0] == Unsure.PLACE else str.casefold, doubt[1]
            doubt[1] = self._of_file(old, file, event, organiser)
            if doubt[1] != old:
                self._notes[event, subject(old)] = subject(doubt[1])
        return json.dumps(both, ensure_ascii=False)

    def guests(self) -> None:
        """Scrubs robots and guests, which have no account but may be called after the person."""
        theirs = {account_key(old.member): new for old, new in self._plan.spellings.items()}
        for guest in Spelling.objects.filter(account=None):
            if self._scrubs[True](label(guest.member)) == label(guest.member):
                continue
            seats, scrub = self._where([guest])
            new = theirs.get(account_key(guest.member)) or Member(scrub(guest.player_ref)[:40], scrub(guest.name))
            if new[:2] != guest.member[:2]:
                self.naming |= {file for file, _, _ in seats}
                self._stand_ins |= {(organiser, account_key(guest.member)): new for _, _, organiser in seats}
                Spelling.objects.filter(pk=guest.pk).update(player_ref=new.id, name=new.name)

    def _where(self, spellings: Sequence[Spelling]) -> tuple[set[tuple[int | None, int, int]], Callable[[str], str]]:
        """The files that have them, each with its event and organiser, and the scrub for a text that they all share."""
        theirs = (model.objects.filter(spelling__in=spellings) for model in SEATS)
        found = {row for seats in theirs for row in seats.values_list(*_WHOSE).distinct()}
        return found, self._scrubs[any(event in self._plan.events for _, event, _ in found)]

    def notes_in_names(self) -> None:
        """Scrubs the notes that names without an id keep to tell two people apart, as in “Al Bo (with Ann Lee)”."""
        each = [having_words(term) for term in self._plan.scrub.terms if not is_ordinary(term)]
        alike = Account.objects.filter(player__in=each[0].union(*each[1:]) if each else [])
        for account in (one for one in alike if not one.player_ref and BRACKETED.search(one.name)):
            seats, scrub = self._where(list(account.spellings.all()))
            reword = partial(BRACKETED.sub, lambda note, scrub=scrub: scrub(note[0]))
            if (name := reword(account.name)) == account.name:
                continue
            if account.organiser.accounts.filter(key=account_key(Member("", name))).exists():
                name = f"{name} {account.pk}"
            self.naming |= {file for file, _, _ in seats}
            new = self._stand_ins[account.organiser_id, account.key] = Member("", name)
            Account.objects.filter(pk=account.pk).update(key=account_key(new), name=name, name_key=name_key(name))
            account.spellings.update(name=name)
            for record in Player.objects.filter(pk__in=(account.home_id, account.player_id)):
                Player.objects.filter(pk=record.pk).update(name=reword(record.name))
            index_names([account.player_id])

    def versions(self) -> None:
        """Each version's findings, changes, file name and facts."""

        @cache  # most warnings are routine, and word for word the same
        def findings(scrub: Callable[[str], str], packed: str) -> str:
            return packing.pack_findings(in_findings(scrub, packing.unpack_findings(packed)))

        columns = ("packed_findings", "packed_read_findings", "packed_changes", "file_name", "file_facts", "stated")
        whose = ("pk", "original", "event", "event__organiser", "event__name", "event__event_id")
        rows = self._versions.values_list(*whose, *columns)
        changed = []
        for pk, file, event, organiser, event_name, event_id, *old in rows.iterator():
            found, read, changes, name, facts, stated = old
            scrub, tied = self._scrub(event), event in self._plan.events
            new = [
                findings(scrub, found),
                findings(scrub, read),
                pack_changes(in_changes(self._plan.scrub if tied else scrub, unpack_changes(changes))),
                self._plan.scrub.file_name(name) if tied else scrub(name)[:200],
                self._facts(facts, event, event_name, event_id),
                self._facts(stated, event, event_name, event_id),
            ]
            for finding in packing.unpack_findings(read) if new[1] != read else ():
                in_values(partial(self._of_file, file=file, event=event, organiser=organiser), finding.values)
            if new != old:
                changed.append(Submission(pk=pk, **dict(zip(columns, new, strict=True))))
        Submission.objects.bulk_update(changed, columns, batch_size=100)

    def parts(self) -> None:
        """Each part's label, file name, facts and findings."""
        columns, changed = ("label", "file_name", "file_facts", "stated", "packed_findings"), []
        for part in self._parts.select_related("event").iterator():
            event, scrub = part.event, self._scrub(part.event_id)
            old, found = [getattr(part, name) for name in columns], part.findings
            name = self._plan.scrub.file_name if event.pk in self._plan.events else scrub
            part.label, part.file_name = name(part.label)[:200], name(part.file_name)[:200]
            part.file_facts, part.stated = (self._facts(facts, event.pk, "", "") for facts in old[2:4])
            part.packed_findings = packing.pack_findings(in_findings(scrub, found))
            of_file = partial(self._of_file, file=part.original_id, event=event.pk, organiser=event.organiser_id)
            for finding in found if part.packed_findings != old[4] else ():
                in_values(of_file, finding.values)
            if old != [getattr(part, name) for name in columns]:
                changed.append(part)
        EventPart.objects.bulk_update(changed, columns, batch_size=100)

    def _facts(self, facts: dict[str, Any], event: int, name: str, event_id: str) -> dict[str, Any]:
        """Rewords the event's name and id. One that repeats the event's own is emptied, to agree with it."""
        new = dict(facts)
        for fact, own in (("event", name), ("event_id", event_id)):
            if (text := facts.get(fact)) and (scrubbed := self._scrub(event)(text)) != text:
                new[fact] = "" if text == own else scrubbed
        return new

    def decisions(self) -> None:
        """Stated names of events and the subjects of answers, even if lifted. An answer's `value` is our word."""
        theirs = Decision.objects.filter(event__organiser__in=list(self._plan.keys)).select_related("event")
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
        """A scrub that turns the person's labels into their stand-ins', for a question rebuilt from spellings."""
        labels = {label(old.member): label(new) for old, new in self._plan.spellings.items()}
        return apart_from(labels, scrub, lambda old: labels.get(old) or scrub(old))

    def store_erased(self) -> None:
        """Stores each rewording for later uploads. What an earlier erasure stored can name them too."""
        earlier = list(Erased.objects.filter(stand_in_name__contains=ERASED))
        for one in earlier:
            new = self._stand_ins.get((one.organiser_id, text_key(one.stand_in_name)))
            new = new or self._stand_ins.get((one.organiser_id, account_key(Member("", one.stand_in_name))))
            if (name := new.name if new else self._scrubs[False](one.stand_in_name)) != one.stand_in_name:
                Erased.objects.filter(pk=one.pk).update(stand_in_name=name)
        store_erased(self._stand_ins)
