from typing import Any

from django.db.models import Q

from registry.core.changes import Actor, log, need_reason, one_at_a_time
from registry.models import Account, Action, Player, Submission
from registry.players.appearances import naming
from registry.scoring.members import account_key
from registry.scoring.points import two_decimals
from titles.models import Entry, Standing, TitleGrant
from titles.rules.replay import Title
from titles.services.linking import current, family


def export_player(actor: Actor, player: Player, *, reason: str) -> dict[str, Any]:
    """All that we hold on one person, and nothing on their partners."""
    need_reason(reason)
    player = current(Player.objects.get(pk=player.pk))
    numbers, accounts = family(player), list(player.accounts.select_related("organiser"))
    standing = Standing.objects.filter(player=player).first()
    logged = Action.objects.filter(Q(subject_type="registry.player", subject_id__in=numbers)).order_by("pk")
    held = {
        "records": list(Player.objects.filter(pk__in=numbers).values("id", "name", "country", "wbf_number", "hidden")),
        "accounts": [{"organiser": a.organiser.name, "id": a.player_ref, "name": a.name} for a in accounts],
        "balance": two_decimals(standing.balance if standing else 0),
        "title": standing.held.letters if standing else "",
        "title_since": standing and standing.title_since,
        "grants": [
            {"title": Title(g.title).name, "from": g.counts_from, "reason": g.reason, "cancelled": g.cancelled_at}
            for g in TitleGrant.objects.filter(account__player=player)
        ],
        "ledger": [
            _entry(entry) for entry in Entry.objects.filter(account__player=player).with_results().order_by("pk")
        ],
        "rankings": [appearance for account in accounts for appearance in _appearances(account)],
        "action_log": list(logged.values("at", "what", "why", "message", "details")),
    }
    with one_at_a_time():
        log(actor, "player.exported", player, f"Exported all that we hold on player {player.pk}", reason)
    return held


def _entry(entry: Entry) -> dict[str, Any]:
    return {
        "kind": entry.kind,
        "points": two_decimals(entry.amount),
        "counts_from": entry.counts_from,
        "recorded_at": entry.recorded_at,
        "event": entry.submission and entry.submission.event.name,
    }


def _appearances(account: Account) -> list[dict[str, Any]]:
    return [
        {
            "organiser": account.organiser.name,
            "event": version.event.name,
            "end_date": version.end_date,
            "version": version.version,
            "status": version.status,
            "original_file_kept": bool(version.original and not version.original.deleted_at),
            "as_written": who._asdict(),
            **{name: getattr(entrant, name) for name in ("place", "score", "team", "disqualified")},
        }
        for version in naming(Submission.objects.filter(event__organiser=account.organiser), {account.key})
        for entrant in version.ranking.entrants
        for who in entrant.members
        if account_key(who) == account.key
    ]
