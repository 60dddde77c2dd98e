"""A load at the desk. Its files wait on disk, and one job checks them after each answer, and at last posts them.

The job's private part has the files' names, the answers and the preview. The files go when that does.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from registry.core import clock, jobs
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.models import Job, Load, Organiser
from registry.models.people import Power
from registry.organisers.services import clean_code
from registry.scoring.packing import digest
from registry.scoring.ranking import Hints, Stated
from registry.scoring.text import clean
from titles.loading.checking import Checker, FileAnswers, LoadRequest
from titles.loading.services import checked, effects_of, lost_titles, mistakes, post_checked
from titles.standings import life_titles, what_if
from titles.standings.effects import SHOWN
from titles.standings.life_titles import TitleChoice

KIND = "load"


def _all_folders() -> Path:
    """It is among the uploads, since the site and its workers may share nothing else. No backup holds it."""
    return Path(settings.UPLOADS_FOLDER) / "loads"


def kept(load: Load) -> dict[str, Any]:
    """The private part of its job. Empty once that has lapsed, and for a load by the command."""
    return (load.job and load.job.private) or {}


def is_open(load: Load) -> bool:
    """Whether its preview waits for the secretary."""
    return bool(load.job and not load.job.unfinished and "preview" in kept(load))


@change
def start_load(actor: Actor, *, organiser: Organiser | None, code: str, uploads: Sequence[UploadedFile]) -> Load:
    code, names = organiser.code if organiser else clean_code(code), [clean(file.name or "")[-200:] for file in uploads]
    job = jobs.enqueue(KIND, uuid4().hex, f"Past results of {code}", private={"names": names, "answers": []})
    folder = _all_folders() / job.key
    folder.mkdir(parents=True)
    for number, file in enumerate(uploads):
        with (folder / str(number)).open("wb") as copy:
            copy.writelines(file.chunks())
    load = Load.objects.create(code=code, created_at=clock.now(), job=job)
    log(actor, "results.load-begun", load, f"Gave files of past results of {code}: {len(uploads):,}")
    return load


def _next_step(load: Load, **changed: Any) -> None:
    if not (load.job and kept(load)):
        raise Refusal("Its files are no longer kept. Begin another load.")
    if load.job.unfinished:
        raise Refusal("The files are being checked or posted. Please wait until that has ended.")
    private = {name: kept(load)[name] for name in ("names", "answers")} | changed
    Job.objects.filter(pk=load.job.pk).update(private=private, outcome="")
    Load.objects.filter(pk=load.pk).update(whole=False)
    jobs.restart(load.job)


@change
def check_again(actor: Actor, load: Load) -> None:
    _next_step(load)
    log(actor, "results.load-checked", load, f"Had the files of load {load.pk} checked again")


@change
def answer(actor: Actor, load: Load, *, said: str, files: dict[str, dict[str, Any]]) -> None:
    """Adds one answer. `files` has what it sets of each file's `FileAnswers`, by the file's position."""
    _next_step(load, answers=[*kept(load).get("answers", ()), {"key": uuid4().hex, "said": said, "files": files}])
    log(actor, "results.load-answered", load, f"Answered for files of load {load.pk}: {len(files):,}")


@change
def take_back(actor: Actor, load: Load, *, key: str) -> None:
    _next_step(load, answers=[one for one in kept(load).get("answers", ()) if one["key"] != key])
    log(actor, "results.load-answered", load, f"Took back an answer in load {load.pk}")


@change
def confirm(actor: Actor, load: Load, *, previewed: str, titles: str = "", **consents: bool) -> None:
    assert actor.user
    if not is_open(load) or previewed != kept(load)["preview"]["seen"]:
        raise Refusal("The preview has changed since this page was shown. Go back, and look at it again.")
    lost = kept(load)["preview"]["lost"]
    _next_step(load, confirmed={"user": actor.user.pk, "titles": titles, "lost": lost, "consents": consents})
    log(actor, "results.load-confirmed", load, f"Confirmed load {load.pk} of past results of {load.code}")


@change
def discard(actor: Actor, load: Load) -> None:
    """Stops the load after the batch that it is at, and lets its files go."""
    if not kept(load):
        raise Refusal("Its files are no longer kept.")
    jobs.forget(Job.objects.filter(load=load), "It was called off.", Job.Status.CANCELLED)
    log(actor, "results.load-discarded", load, f"Stopped load {load.pk}, and discarded its files")


@jobs.job(KIND, locked=False, bind=True)
def do_step(job: Job) -> str:
    """Checks the files, and posts them if that is confirmed. Run again, it skips what it has posted."""
    if job.private is None:
        return "Its files were no longer kept."
    found: dict[str, Any] = {}
    if confirmed := job.private.get("confirmed"):
        try:
            found["outcome"] = _load(job, confirmed)
        except Refusal as refusal:
            found["stopped"] = str(refusal)
    try:
        if "outcome" not in found:
            with checked(_request(job)) as checker:
                found["preview"] = _preview(checker)
    except Refusal as refusal:
        found["stopped"] = str(refusal)
    with one_at_a_time():
        jobs.attempt_of(job).update(private={name: job.private[name] for name in ("names", "answers")} | found)
        whole = "outcome" in found or ("preview" in found and not found["preview"]["to_post"])
        Load.objects.filter(job__in=jobs.attempt_of(job)).update(whole=whole)
        checked_only = "The files were checked." + " Nothing is left to load." * whole
        outcome = "The results are loaded." if "outcome" in found else checked_only
        jobs.end(jobs.attempt_of(job), Job.Status.DONE, outcome)
    return outcome


def _request(job: Job, **consents: Any) -> LoadRequest:
    def go_on() -> None:
        if not jobs.attempt_of(job).exists():
            raise Refusal("The load was stopped.")

    said: dict[int, dict[str, Any]] = {}
    for one in job.private["answers"]:
        for file, values in one["files"].items():
            before = said.get(int(file), {})
            said[int(file)] = before | values | {"doubts": before.get("doubts", {}) | values.get("doubts", {})}
    folder, names = _all_folders() / job.key, job.private["names"]
    return LoadRequest(
        job.load.code,
        [folder / str(number) for number in range(len(names))],
        Stated(),
        Hints(),
        load=job.load,
        names=names,
        scratch=folder,
        answers={file: FileAnswers(**values) for file, values in said.items()},
        leave_refused=True,
        go_on=go_on,
        **consents,
    )


def _load(job: Job, confirmed: dict[str, Any]) -> dict[str, Any]:
    actor = Actor.of(User.objects.get(pk=confirmed["user"]))
    if not actor.may(Power.GOVERN):
        raise Refusal("The person who confirmed it may no longer do so.")
    titles = TitleChoice[confirmed["titles"] or "NOT_MADE"]
    with checked(_request(job, titles=titles, **confirmed["consents"])) as checker:
        unforeseen = set(life_titles.in_words(lost_titles(checker))).difference(confirmed["lost"])
        if unforeseen or (checker.span and any(mistakes(checker))):
            raise Refusal("The records have changed since the preview. Please look at it again.")
        post_checked(actor, checker)
        return _tallied(checker)


def _tallied(checker: Checker) -> dict[str, Any]:
    names = [file.name for file in checker.files]
    return {"counts": checker.tally.counts, "causes": list(checker.tally.causes.values()), "files": names}


def _preview(checker: Checker) -> dict[str, Any]:
    effects, titles = effects_of(checker), []
    for title, *moved in what_if.moves(effects.by_player.values()):
        for verb, players in zip(("gain", "lose"), moved, strict=True):
            listed = [
                (effects.names[one.player_id], one.player_id not in effects.new and one.player_id, one.balances[1])
                for one in players[:SHOWN]
            ]
            titles += [{"title": title.name, "verb": verb, "count": len(players), "players": listed}] * bool(players)
    preview = _tallied(checker) | {
        "to_post": checker.to_post,
        "span": checker.span and [day.isoformat() for day in checker.span],
        "players": len(effects.changed()),
        "titles": titles,
        "lost": life_titles.in_words(effects.lost_life_titles()),
        "mistakes": {one.consent: one.what for one in mistakes(checker)} if checker.span else {},
        "new_organiser": not checker.organiser,
    }
    return preview | {"seen": digest(preview)}


@jobs.planner
def delete_lapsed() -> None:
    """Deletes the files of each load whose private part has gone: after a day, by an erasure, or at the desk."""
    for folder in list(_all_folders().glob("*")):
        waiting = jobs.with_private().filter(kind=KIND, key=folder.name)
        if not waiting.exists():
            with one_at_a_time():  # a load that is just beginning holds the lock until its job is stored
                if not waiting.exists():
                    shutil.rmtree(folder, ignore_errors=True)
