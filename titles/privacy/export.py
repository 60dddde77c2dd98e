from collections.abc import Collection
from typing import Any

from django.db.models import Q

from registry.core import bulk
from registry.core.changes import Actor, log, need_reason, one_at_a_time
from registry.models import Action, Organiser, Player, Submission
from registry.players.appearances import participants, versions_of
from registry.scoring.members import account_key
from registry.scoring.packing import seats_in
from registry.scoring.points import two_decimals
from registry.scoring.ranking import Member
from registry.scoring.spelling import same_name
from titles.editions.privacy import in_editions
from titles.models import Standing, TitleGrant
from titles.privacy import queries
from titles.privacy.likely import Likely, called, entrant, taken, traces_of, traces_of_entrant
from titles.privacy.platforms import held_at_platforms
from titles.rules.replay import Title
from titles.services.linking import current, family
from titles.statement.lines import Line, statement


def export_player(actor: Actor, player: Player, *, reason: str, spare: Collection[str] = ()) -> dict[str, Any]:
    """All that we hold on one person, and nothing on their partners."""
    need_reason(reason)
    player = current(Player.objects.get(pk=player.pk))
    numbers, accounts = family(player), list(player.accounts.select_related("organiser"))
    standing = Standing.objects.filter(player=player).first()
    logged = Action.objects.filter(Q(subject_type="registry.player", subject_id__in=numbers)).order_by("pk")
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
        "rankings": _rankings([(a.organiser, a.key) for a in accounts], taken(traces_of(player), spare)),
        "editions": in_editions(numbers),
        "from_organisers": held_at_platforms(accounts),
        "queries": _queries(called(player), numbers, spare),
        "action_log": list(logged.values("at", "what", "why", "message", "details")),
    }
    with one_at_a_time():
        log(actor, "player.exported", player, f"Exported all that we hold on player {player.pk}", reason)
    return held


def export_entrant(
    actor: Actor, *, organiser: Organiser, player_ref: str, name: str, reason: str, spare: Collection[str] = ()
) -> dict[str, Any]:
    """For someone who never earned."""
    need_reason(reason)
    who = entrant(organiser, player_ref, name)
    held = {
        "rankings": _rankings([(organiser, account_key(who))], taken(traces_of_entrant(organiser, who), spare)),
        "queries": _queries([who], (), spare),
    }
    with one_at_a_time():
        log(actor, "player.exported", None, f"Exported all that we hold on an entrant at {organiser}", reason)
    return held


def likely_in_export(traces: list[Likely], written: list[Member], players: Collection[int]) -> dict[str, str]:
    """What an export takes in unless it is spared, by key."""
    found = {one.key: str(one) for one in taken(traces, ())}
    return found | {queries.key_of(one): queries.described(one) for one in queries.likely_queries(written, players)}


def _queries(written: list[Member], players: Collection[int], spare: Collection[str]) -> list[dict[str, Any]]:
    return queries.exported(queries.their_queries(players, queries.likely_queries(written, players), spare))


def _line(line: Line) -> dict[str, Any]:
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


def _rankings(own: list[tuple[Organiser, str]], likely: list[Likely]) -> list[dict[str, Any]]:
    found = [row for organiser, key in own for row in _appearances(organiser, key)]
    for one in likely:
        rows = _appearances(one.organiser, account_key(one.who))
        found += [row for row in rows if not one.misnamed or same_name(row["as_written"]["name"], one.who.name)]
    return found


def _appearances(organiser: Organiser, key: str) -> list[dict[str, Any]]:
    columns = ("event__name", "end_date", "version", "status", "original", "original__deleted_at", "packed_ranking")
    versions = Submission.objects.order_by("pk").values_list(*columns)
    return [
        {
            "organiser": organiser.name,
            "event": event,
            "end_date": end_date,
            "version": version,
            "status": status,
            "original_file_kept": bool(original and not deleted_at),
            "as_written": who._asdict(),
            **{name: getattr(listed, name) for name in ("place", "score", "team", "disqualified")},
        }
        for keys in bulk.chunks(versions_of(participants([(organiser.pk, key)])), 200)
        for event, end_date, version, status, original, deleted_at, packed in versions.filter(pk__in=keys)
        for listed, who in seats_in(packed, key)
    ]
