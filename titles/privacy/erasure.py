"""Erasure replaces a person by a stand-in. Their places and points stay, so nobody else's award moves."""

import time
from collections.abc import Collection
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models import F, Q

from registry.accounts.details import index_names
from registry.core import bulk, clock, jobs, originals
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.desk import exports
from registry.desk.two_steps import forget_after_erasure
from registry.intake.erased_ids import name_beside_id, store_erased
from registry.mail import outbox
from registry.models import (
    Account,
    Action,
    FormerId,
    Mail,
    NameWord,
    Original,
    Player,
    Question,
    Request,
    Spelling,
)
from registry.models.log import logged_about
from registry.models.requests import UNANSWERED
from registry.scoring.members import account_key
from registry.scoring.names import name_key
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import ERASED
from titles.editions import pdfs
from titles.loading import steps
from titles.models import EditionLine, PrivateWbfNumber
from titles.privacy.erasure_list import save_list, save_list_at_commit
from titles.privacy.files import delete_drafts, mark_files
from titles.privacy.free_text import scrub_free_text
from titles.privacy.plan import NAME, Plan, stand_in
from titles.privacy.results import follow_rulings, scrub_results
from titles.privacy.sign_ins import erase_sign_ins
from titles.standings import feed

_JOURNAL_SECONDS = 60


@change
def erase_player(
    actor: Actor, player: Player, *, reason: str, spare: Collection[str] = (), erase_too: Collection[str] = ()
) -> int:
    """Replaces a player by a stand-in everywhere.

    Returns how many original files are deleted. `spare` and `erase_too` hold the keys ticked in the preview.
    """
    plan = Plan(player, spare, erase_too)
    for request in plan.requests:
        empty_request(request)
    erase_sign_ins(actor, plan)
    follow_rulings(plan)
    _remember_stand_ins(plan)
    for spelling, new in plan.spellings.items():
        Spelling.objects.filter(pk=spelling.pk).update(player_ref=new.id, name=new.name, country="")
    for account in plan.misnamed:
        _take_name_from(account, plan)
    _empty_records(plan)
    scrub_free_text(plan)
    deleted = mark_files(plan, plan.files | scrub_results(plan))
    delete_drafts(plan)
    _empty_edition_lines(plan)
    forget_after_erasure(plan.scrub)
    why = plan.mentions.tied(plan.scrub(reason))
    log(actor, "player.erased", player, f"Erased player {player.pk}", why, files_deleted=deleted)
    jobs.enqueue("erasure", f"{player.pk}:{clock.now()}", f"Finish the erasure of player {player.pk}")
    save_list_at_commit()
    return deleted


def _remember_stand_ins(plan: Plan) -> None:
    """Stores keyed hashes of their ids, former ones too, so that a later upload gets the same stand-ins."""
    store_erased({(account.organiser_id, account.key): stand_in(account) for account in plan.accounts})
    store_erased({(at, name_beside_id(one.member)): Member("", "") for one, at in plan.beside_other_ids.items()})
    others = Account.objects.exclude(home__in=plan.players)
    for former in FormerId.objects.filter(account__in=plan.accounts).select_related("account"):
        organiser, who = former.account.organiser_id, stand_in(former.account)
        if others.filter(organiser=organiser, key=former.key).exists():
            # It is no longer theirs, but still leads to them in the files of its time.
            store_erased({(organiser, account_key(who)): who})
        else:
            store_erased({(organiser, former.key): who})
            former.delete()


def empty_accounts(accounts: list[Account], players: list[int]) -> None:
    """Turns the accounts and their players into stand-ins. Only inside a change."""
    for account in accounts:
        who = stand_in(account)
        account.key, account.player_ref, account.name = account_key(who), who.id, who.name
        account.name_key = account.country = ""
        account.chosen_name = account.chosen_country = None
        account.save()
    Player.objects.filter(pk__in=players).update(name=NAME, country="", wbf_number="", hidden=True, erased=True)
    Player.objects.filter(pk__in=players).update(self_hidden_at=None)
    NameWord.objects.filter(player__in=players).delete()


def _empty_records(plan: Plan) -> None:
    empty_accounts(plan.accounts, plan.players)
    about_them = Q(account__in=plan.accounts) | Q(other__in=plan.accounts)
    Question.objects.filter(about_them, answer=Question.Answer.OPEN).delete()
    PrivateWbfNumber.objects.filter(player__in=plan.players).delete()
    Action.objects.filter(verb="player.edited", subject_id__in=plan.players).update(details={})
    feed.note_players(plan.players)


def _take_name_from(account: Account, plan: Plan) -> None:
    """Gives another name to someone else's account, if it is called by the erased name that stood beside its id."""
    other = account.spellings.exclude(name="").order_by("pk").values_list("name", flat=True).first() or ""
    if plan.is_their_name(account.name):
        Account.objects.filter(pk=account.pk).update(name=other, name_key=name_key(other))
        Question.objects.filter(other=account, answer=Question.Answer.OPEN).delete()
    for record in Player.objects.filter(pk__in=(account.home_id, account.player_id)):
        if plan.is_their_name(record.name):
            Player.objects.filter(pk=record.pk).update(name=other or account.player_ref)
    index_names([account.player_id])


def _empty_edition_lines(plan: Plan) -> None:
    """Blanks the players' lines, and their name where another player was published under it and renamed since."""
    lines = EditionLine.objects.all()
    lines.filter(player__in=plan.players).update(name="", country="", wbf_number="")
    former = lines.exclude(name=F("player__name")).exclude(name="").values_list("name", flat=True).order_by()
    theirs = [name for name in former.distinct() if plan.mentions.anywhere(name) == ERASED]
    lines.filter(name__in=theirs).exclude(name=F("player__name")).update(name="")


def empty_request(request: Request) -> None:
    """Leaves only its number, kind, state and date. An organiser's still waits for its answer. Only inside a change."""
    request.about = request.other = request.name = request.email = request.sender = ""
    request.text = request.wanted = request.answer = ""
    request.player_ref, request.erased = request.player_ref and ERASED, True
    if request.is_query or request.from_player:
        request.status = Request.Status.CLOSED if request.status in UNANSWERED else request.status
        request.sign_in = None
        logged_about(request).update(why="", message="")
        outbox.empty(Mail.objects.filter(key__startswith=request.mail_key))
    request.save()
    save_list_at_commit()


@jobs.planner
def empty_last_mails() -> None:
    """Empties each mail that told a player of their erasure, once it has gone or has been given up."""
    told = Request.objects.filter(erased=True, kind=Request.Kind.ERASE, proved=True).values("reply")
    mails = Mail.objects.filter(pk__in=told).exclude(body="")
    if over := [mail.pk for mail in mails if outbox.progress_of(mail).state != "waiting"]:
        with one_at_a_time():
            outbox.empty(Mail.objects.filter(pk__in=over))


@jobs.job("erasure", locked=False)
def finish_erasure() -> str:
    """Deletes the marked files and other copies on disk, and clears the database's free space.

    It is a job, so that a crash cannot leave one behind. It needs no name to do its work.
    """
    with one_at_a_time():
        for sha256 in Original.objects.exclude(deleted_at=None).values_list("sha256", flat=True):
            originals.path_of(sha256).unlink(missing_ok=True)
    empty_last_mails()
    exports.delete_lapsed()
    steps.delete_lapsed()
    pdfs.delete_outdated()
    for copy in Path(settings.DATA_FOLDER).glob("before-upgrade-*.sqlite3*"):
        copy.unlink()
    for pk in Mail.objects.filter(body__contains=ERASED).values_list("pk", flat=True):
        outbox.delete_file(pk)
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        bulk.execute("VACUUM")
        _empty_journal()
    save_list()
    return "The files are deleted, and the name is gone from the database."


def _empty_journal() -> None:
    """Empties SQLite's journal, which still holds the name.

    The first write after a VACUUM, such as this job's new lease, starts a checkpoint, and SQLite will not wait for one.
    """
    give_up = time.monotonic() + _JOURNAL_SECONDS
    while bulk.fetch("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
        if time.monotonic() > give_up:
            raise Refusal("The database was too busy to clear its journal.")
        time.sleep(0.1)
