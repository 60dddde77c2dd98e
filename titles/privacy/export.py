"""All that we hold on one person, as one file to send to them."""

import datetime as dt
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import F, QuerySet
from django.http import JsonResponse
from django.utils.translation import gettext as _

from registry.core import bulk, clock
from registry.core.changes import Actor, log, need_reason, one_at_a_time
from registry.core.refusal import Refusal
from registry.intake.decisions import subjects_of
from registry.models import (
    Account,
    Action,
    Ban,
    Claim,
    Decision,
    DetailSource,
    Original,
    PartSeat,
    Player,
    PlayerSignIn,
    Request,
    Seat,
    Sign,
    Spelling,
    Submission,
)
from registry.models.log import logged_about
from registry.scoring.names import same_name
from registry.scoring.points import two_decimals
from registry.scoring.ranking import Unsure
from registry.web.senders import MOST_A_DAY
from titles.claims.own_details import claims_on
from titles.models import EditionLine, Standing, TitleGrant
from titles.players.linking import current, family
from titles.privacy import likely
from titles.rules.replay import Title
from titles.standings.undated import is_undated
from titles.statement.lines import StatementLine, statement


def export_player(actor: Actor, player: Player, *, reason: str, spare: Collection[str] = ()) -> dict[str, Any]:
    """All that we hold on a player, and nothing on their partners.

    `spare` holds the keys of likely accounts and queries to leave out.
    """
    need_reason(reason)
    player = current(Player.objects.get(pk=player.pk))
    accounts = list(player.accounts.all())
    queries = likely.likely_queries(likely.names_and_ids(player), accounts)
    others = likely.not_spared(likely.likely_accounts(player), spare)
    held = _held(player, others, likely.their_requests(accounts, queries, spare), with_notes=True)
    holders = likely.holders_of(accounts)
    held["sign_ins"] = list(map(_sign_in, holders))
    held["signs_of_farming"] = [
        {"sign": one.get_kind_display(), "opened": one.opened_at, "open": one.open, "events": len(one.events)}
        for one in Sign.objects.filter(account__in=accounts).order_by("pk")
    ]
    held["other_claims"] = _claims(Claim.objects.filter(account__in=accounts).exclude(sign_in__in=holders))
    with one_at_a_time():
        log(actor, "player.exported", player, f"Exported all that we hold on player {player.pk}", reason)
    return held


def export_own(sign_in: PlayerSignIn, player: Player) -> dict[str, Any]:
    """The copy that a player takes for themselves.

    It has no staff's notes or signs of farming. Nobody looks it over, so it has nothing of namesakes or other senders.
    """
    with one_at_a_time():
        claims_on(sign_in, player)
        lately = logged_about(player).filter(verb="player.downloaded", at__gt=clock.now() - dt.timedelta(days=1))
        if lately.count() >= MOST_A_DAY:
            raise Refusal(_("You can download this %(most)s times a day. Please try tomorrow.") % {"most": MOST_A_DAY})
        log(
            Actor.of_player(sign_in, player),
            "player.downloaded",
            player,
            f"Downloaded what we hold on player {player.pk}",
        )
    held = _held(player, [], sign_in.requests.order_by("pk"), with_notes=False)
    return held | {"sign_ins": [_sign_in(sign_in)]}


def as_download(player: Player, held: dict[str, Any]) -> JsonResponse:
    headers = {"Content-Disposition": f'attachment; filename="player-{player.pk}.json"'}
    return JsonResponse(held, headers=headers, json_dumps_params={"ensure_ascii": False, "indent": 2})


def _held(
    player: Player, others: list[likely.LikelyAccount], requests: Iterable[Request], *, with_notes: bool
) -> dict[str, Any]:
    numbers, accounts = family(player), list(player.accounts.select_related("organiser"))
    standing, written = Standing.objects.filter(player=player).first(), _spellings(accounts, others)
    logged = Action.objects.filter(subject_type="registry.player", subject_id__in=numbers).order_by("pk")
    return {
        "records": list(
            Player.objects.filter(pk__in=numbers).values("id", "name", "country", "wbf_number", "hidden", "died_on")
        ),
        "accounts": [{"organiser": a.organiser.name, "id": a.player_ref, "name": a.name} for a in accounts],
        "balance": two_decimals(standing.balance if standing else 0),
        "title": standing.held.letters if standing else "",
        "title_since": standing and standing.title_since,
        "title_undated": bool(standing and is_undated(player.pk, standing.title, standing.title_since)),
        "grants": [
            {"title": Title(g.title).name, "from": g.counts_from, "cancelled": g.cancelled_at}
            | ({"reason": g.reason} if with_notes else {})
            for g in TitleGrant.objects.filter(account__player=player)
        ],
        "ledger": [_line(line) for year in statement(player) for line in year.lines],
        "rankings": _rankings(written),
        "parts": _parts(written),
        "decisions": _decisions(written),
        "bans": list(Ban.objects.filter(account__in=accounts).values("first_day", "last_day", "lifted_at")),
        "editions": _in_editions(numbers),
        "from_organisers": [_from_organiser(account) for account in accounts],
        "requests": [_request(one) for one in requests],
        "action_log": list(
            logged.values("at", "what", "why", "message", "details")
            if with_notes
            else logged.exclude(verb="note").values("at", "what")
        ),
        "unused_claim_links": list(likely.links_to(accounts).values("expires_at", id_in_it=F("player_ref"))),
    }


def _sign_in(sign_in: PlayerSignIn) -> dict[str, Any]:
    """Without its keys, or the text of a mail that holds a code."""
    chosen = ("mail_titles", "mail_points", "mail_year_start", "mail_corrections")
    return {
        **{name: getattr(sign_in, name) for name in ("email", "language", "created_at", *chosen)},
        "claims": _claims(sign_in.claims.all()),
        "mail": [
            {
                "written": one.created_at,
                "sent": one.sent_at,
                "subject": one.subject,
                "text": "" if one.secret else one.body,
            }
            for one in likely.mails_to(sign_in).order_by("pk")
        ],
    }


def _claims(claims: QuerySet[Claim]) -> list[dict[str, Any]]:
    """Without the id, which one whose claim was taken back is not owed."""
    return [
        {"organiser": one.account.organiser.name, "proof": one.proof, "proved": one.proved_at, "ended": one.ended_at}
        for one in claims.select_related("account__organiser").order_by("pk")
    ]


def likely_in_export(player: Player) -> dict[str, str]:
    """What an export takes in unless it is spared, in words, by key."""
    queries = likely.likely_queries(likely.names_and_ids(player), list(player.accounts.all()))
    found = {one.key: str(one) for one in likely.not_spared(likely.likely_accounts(player))}
    return found | {key: likely.described(query) for key, query in queries.items()}


def _request(request: Request) -> dict[str, Any]:
    return {
        "number": request.number,
        "received": request.received_at.isoformat(),
        "kind": request.subject,
        "state": request.outcome if request.from_player else request.get_status_display(),
        "name_given": request.about,
        "other_record": request.other,
        "wanted": request.wanted,
        "from": request.organiser.name if request.organiser and not request.from_player else request.name,
        "proved": request.proved,
        "email": request.email,
        "text": request.text,
        "answer": request.answer,
        "replies": [{"sent": reply.at.isoformat(), "text": reply.why} for reply in request.replies],
    }


def _in_editions(players: Collection[int]) -> list[dict[str, Any]]:
    return [
        {
            "edition": line.edition_id,
            "as_of": line.edition.as_of,
            "player": line.player_id,
            **{name: getattr(line, name) for name in ("name", "country", "wbf_number", "title_since", "deceased")},
            "balance": None if line.balance is None else two_decimals(line.balance),
            "title": Title(line.title).letters,
            "title_undated": line.undated,
            "title_before": Title(line.title_before or 0).letters,
        }
        for line in EditionLine.objects.filter(player__in=players).select_related("edition")
    ]


def _from_organiser(account: Account) -> dict[str, Any]:
    name = account.name if account.name_source == DetailSource.ROSTER else ""
    country = account.country if account.country_source == DetailSource.ROSTER else ""
    return {
        "organiser": account.organiser.name,
        "roster": [{"player_ref": account.player_ref, "name": name, "country": country}] if name or country else [],
        "chosen_by_the_player": {"name": account.chosen_name, "country": account.chosen_country},
        "former_ids": [{"id": one.key[1:], "until": one.until} for one in account.former_ids.all()],
    }


def _line(line: StatementLine) -> dict[str, Any]:
    """A line of their statement. Some are worked out and not stored, and all add up to the balance."""
    entry = line.entry
    return {
        "kind": entry.kind if entry else "depreciation" if line.amount <= 0 else "floor",
        "points": two_decimals(line.amount),
        "counts_from": line.day,
        "recorded_at": entry and entry.recorded_at,
        "event": entry and entry.submission and entry.submission.event.name,
        "text": line.text,
    }


def _spellings(accounts: list[Account], others: list[likely.LikelyAccount]) -> list[Spelling]:
    """The ways in which results write them. Of an account that is someone else's, only those with their name."""
    found = list(Spelling.objects.filter(account__in=accounts))
    for one in others:
        theirs = one.account.spellings.all()
        found += [spelling for spelling in theirs if not one.misnamed or same_name(spelling.name, one.name)]
    return found


def _as_written(spelling: Spelling) -> dict[str, str]:
    return {"id": spelling.player_ref, "name": spelling.name, "country": spelling.country}


def _rankings(written: list[Spelling]) -> list[dict[str, Any]]:
    # As plain values, since a regular has thousands, and making a record of each result took most of an export's time.
    seated = ("place", "score", "team", "disqualified")
    in_versions = Seat.objects.filter(spelling__in=written).in_versions().order_by("result", "pk")
    seats = list(in_versions.values("result", "spelling", "role", *seated))
    results: dict[int, Any] = {}
    columns = ("pk", "event__organiser__name", "event__name", "end_date", "version", "status", "original")
    for keys in bulk.chunks({seat["result"] for seat in seats}):
        results |= {one["pk"]: one for one in Submission.objects.filter(pk__in=keys).values(*columns)}
    files = Original.objects.filter(deleted_at=None).in_bulk({one["original"] or 0 for one in results.values()})
    spelt = {spelling.pk: _as_written(spelling) for spelling in written}
    return [
        {
            "organiser": (result := results[seat["result"]])["event__organiser__name"],
            "event": result["event__name"],
            **{name: result[name] for name in ("end_date", "version", "status")},
            "original_file_kept": result["original"] in files,
            "as_written": spelt[seat["spelling"]] | {"role": seat["role"]},
            **{name: seat[name] for name in seated},
        }
        for seat in seats
    ]


def _parts(written: list[Spelling]) -> list[dict[str, Any]]:
    """Their rows in the files of events in parts, even if those have been replaced or are not submitted yet."""
    seats = PartSeat.objects.filter(spelling__in=written).order_by("source", "pk")
    return [
        {
            "organiser": seat.source.event.organiser.name,
            "event": seat.source.event.name,
            "end_date": seat.source.event.end_date,
            "part": seat.source.key,
            "added_at": seat.source.added_at,
            "removed_at": seat.source.removed_at,
            "original_file_kept": bool(seat.source.original and not seat.source.original.deleted_at),
            "as_written": _as_written(seat.spelling) | {"role": seat.role},
            **{name: getattr(seat, name) for name in ("place", "score", "team", "disqualified")},
        }
        for seat in seats.select_related("spelling", "source__event__organiser", "source__original")
    ]


def _decisions(written: list[Spelling]) -> list[dict[str, Any]]:
    """The decisions about them or their whole entrant, and not those about a partner alone."""
    theirs = {spelling.member: spelling for spelling in written}
    found = []
    for one in Decision.objects.naming(written).select_related("event__organiser").with_people():
        people = subjects_of(one)
        if about := [theirs[who] for who in (*people, one.new and one.new.member) if who in theirs]:
            found.append(
                {
                    "organiser": one.event.organiser.name,
                    "event": one.event.name,
                    "end_date": one.event.end_date,
                    "decision": "another entrant was moved beside theirs" if theirs.keys() & one.others else one.verb,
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
