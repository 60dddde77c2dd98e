from collections.abc import Collection
from typing import Any

from django.db.models import Q

from registry.accounts.appearances import appearances
from registry.core.changes import Actor, log, need_reason, one_at_a_time
from registry.models import Account, Action, Ban, Decision, Original, Player, Seat, Spelling
from registry.scoring.mends import Verb
from registry.scoring.names import same_name
from registry.scoring.points import two_decimals
from registry.scoring.ranking import Member, Unsure
from titles.editions.privacy import in_editions
from titles.models import Standing, TitleGrant
from titles.players.linking import current, family
from titles.privacy import queries
from titles.privacy.likely import Likely, called, taken, traces_of
from titles.privacy.platforms import held_at_platforms
from titles.rules.replay import Title
from titles.statement.lines import StatementLine, statement


def export_player(actor: Actor, player: Player, *, reason: str, spare: Collection[str] = ()) -> dict[str, Any]:
    """All that we hold on one person, and nothing on their partners."""
    need_reason(reason)
    player = current(Player.objects.get(pk=player.pk))
    numbers, accounts = family(player), list(player.accounts.select_related("organiser"))
    standing = Standing.objects.filter(player=player).first()
    logged = Action.objects.filter(Q(subject_type="registry.player", subject_id__in=numbers)).order_by("pk")
    written = _spellings(accounts, taken(traces_of(player), spare))
    held = {
        "records": list(
            Player.objects.filter(pk__in=numbers).values("id", "name", "country", "wbf_number", "hidden", "died_on")
        ),
        "accounts": [{"organiser": a.organiser.name, "id": a.player_ref, "name": a.name} for a in accounts],
        "balance": two_decimals(standing.balance if standing else 0),
        "title": standing.held.letters if standing else "",
        "title_since": standing and standing.title_since,
        "grants": [
            {"title": Title(g.title).name, "from": g.counts_from, "reason": g.reason, "cancelled": g.cancelled_at}
            for g in TitleGrant.objects.filter(account__player=player)
        ],
        "ledger": [_line(line) for year in statement(player) for line in year.lines],
        "rankings": _rankings(written),
        "decisions": _decisions(written),
        "bans": list(Ban.objects.filter(account__in=accounts).values("first_day", "last_day", "lifted_at")),
        "editions": in_editions(numbers),
        "from_organisers": held_at_platforms(accounts),
        "queries": _queries(called(player), numbers, spare),
        "action_log": list(logged.values("at", "what", "why", "message", "details")),
    }
    with one_at_a_time():
        log(actor, "player.exported", player, f"Exported all that we hold on player {player.pk}", reason)
    return held


def likely_in_export(traces: list[Likely], written: list[Member], players: Collection[int]) -> dict[str, str]:
    """What an export takes in unless it is spared, by key."""
    found = {one.key: str(one) for one in taken(traces, ())}
    return found | {queries.key_of(one): queries.described(one) for one in queries.likely_queries(written, players)}


def _queries(written: list[Member], players: Collection[int], spare: Collection[str]) -> list[dict[str, Any]]:
    return queries.exported(queries.their_queries(players, queries.likely_queries(written, players), spare))


def _line(line: StatementLine) -> dict[str, Any]:
    """With the lines that are worked out and not stored, so that they add up to the balance."""
    entry = line.entry
    return {
        "kind": entry.kind if entry else "depreciation" if line.amount <= 0 else "floor",
        "points": two_decimals(line.amount),
        "counts_from": line.day,
        "recorded_at": entry and entry.recorded_at,
        "event": entry and entry.submission and entry.submission.event.name,
        "text": line.text,
    }


def _spellings(accounts: list[Account], likely: list[Likely]) -> list[Spelling]:
    """Of an account that is someone else's, only those with their name."""
    found = list(Spelling.objects.filter(account__in=accounts))
    for one in likely:
        theirs = one.account.spellings.all()
        found += [spelling for spelling in theirs if not one.misnamed or same_name(spelling.name, one.who.name)]
    return found


def _as_written(spelling: Spelling) -> dict[str, str]:
    return {"id": spelling.player_ref, "name": spelling.name, "country": spelling.country}


def _rankings(written: list[Spelling]) -> list[dict[str, Any]]:
    found = appearances(Seat.objects.filter(spelling__in=written).in_versions().order_by("result", "pk"))
    files = Original.objects.filter(deleted_at=None).in_bulk({one.result.original_id or 0 for one in found})
    return [
        {
            "organiser": result.event.organiser.name,
            "event": result.event.name,
            **{name: getattr(result, name) for name in ("end_date", "version", "status")},
            "original_file_kept": result.original_id in files,
            "as_written": _as_written(seat.spelling) | {"role": seat.role},
            **{name: getattr(seat, name) for name in ("place", "score", "team", "disqualified")},
        }
        for seat, result in found
    ]


def _decisions(written: list[Spelling]) -> list[dict[str, Any]]:
    """About them or their whole entrant, and not those about a partner alone."""
    theirs = {spelling.member: spelling for spelling in written}
    found = []
    for one in Decision.objects.naming(written).select_related("event__organiser").with_people():
        whole = one.verb in (Verb.DISQUALIFY, Verb.REINSTATE, Decision.Verb.ANSWER)
        people = one.lineup if whole else () if one.verb == Verb.ADD else one.lineup[one.seat : one.seat + 1]
        if about := [theirs[who] for who in (*people, one.new and one.new.member) if who in theirs]:
            found.append(
                {
                    "organiser": one.event.organiser.name,
                    "event": one.event.name,
                    "end_date": one.event.end_date,
                    "decision": one.verb,
                    "as_written": list(map(_as_written, about)),
                    "question": one.topic,
                    "note": one.detail if one.topic == Unsure.NOTE else "",
                    "answer": one.value,
                    "by": "the secretary" if one.by_secretary else "the organiser",
                    "made_at": one.made_at,
                    "lifted_at": one.lifted_at,
                }
            )
    return found
