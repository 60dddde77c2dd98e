"""Acts that show whose points and titles would change before they are carried out."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from registry.core import progress
from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActForm, ActPage
from registry.models.people import Power
from registry.scoring.packing import digest
from registry.web.access import powers
from registry.web.submitting import messages_of, once
from titles.standings import long_acts, previews
from titles.standings.effects import SHOWN, Effect, Effects
from titles.standings.what_if import moves

R = TypeVar("R")


def effects_context(request: HttpRequest, effects: Effects) -> dict[str, Any]:
    changed, leading = effects.changed(), effects.leading()
    return {
        "effects": {
            "rows": [(effect, effects.names.get(effect.player_id, "")) for effect in leading],
            "players": len(changed),
            "titles": sum(effect.retitled for effect in changed),
            "more": len(changed) - len(leading),
            "lost": [(lost, effects.names.get(lost.player_id, "")) for lost in effects.at_stake],
            "kept": kept(request),
            "new": effects.new,
            "may_confirm": Power.GOVERN in powers(request) or not effects.at_stake,
            "remarks": [*effects.warnings[:SHOWN], *effects.remarks[:SHOWN]],
            "warnings_seen": effects.as_seen,
            "absorbed": effects.absorbed,
            "what_if": what_if_tables(effects),
            "may_grant": Power.GOVERN in powers(request),
        }
    }


def what_if_tables(effects: Effects) -> dict[str, Any]:
    def named(found: Iterable[Effect]) -> list[Any]:
        def with_names(side: list[Effect]) -> list[tuple[Effect, str]]:
            return [(effect, effects.names.get(effect.player_id, "")) for effect in side]

        return [(title, with_names(gain), with_names(lose)) for title, gain, lose in moves(found)]

    ahead = [(forecast.year_start, named(forecast.effects)) for forecast in effects.forecasts]
    return {"today": named(effects.by_player.values()), "ahead": ahead}


def kept(request: HttpRequest) -> set[str]:
    """The life titles that are ticked."""
    return set(request.POST.getlist("keep"))


def confirm(request: HttpRequest, run: Callable[[], R], reason: str) -> R:
    warned, seen = request.POST.get("warned", "").split(), request.POST.get("warnings_seen")
    return previews.confirm(
        Actor.of(request.user), run, warned=set(warned), keep=kept(request), reason=reason, warnings_seen=seen
    )


class Outcome(NamedTuple):
    """What came of sending an act's form. Plain data, since a job keeps it for the page."""

    done: bool = False
    result: Any = None
    errors: Sequence[str] = ()
    preview: dict[str, Any] | None = None  # its context


@dataclass(frozen=True, kw_only=True)
class PreviewedAct(Act):
    template: str = "desk/previewed.html"
    # Work that a job would do afterwards. It is previewed too, and done at once if the preview warned of anything.
    follows: Callable[[], object] | None = None

    def respond(self, request: HttpRequest, page: ActPage, subject: models.Model | None) -> HttpResponse:
        form = self.bound_form(request, subject)
        if not form.is_valid():
            return self.show(request, page, subject, form=form)
        if begun := long_acts.begun(request, form):
            return redirect(begun.url)
        try:
            with progress.briefly():
                outcome = self.work(request, subject, form)
        except progress.TooLong:
            confirmed = self.confirmed(request, form)
            return redirect(long_acts.hand_over(request, page, self, subject, form, confirmed).url)
        return self.answer(request, page, subject, form, outcome)

    def confirmed(self, request: HttpRequest, form: ActForm) -> bool:
        return "confirm" in request.POST and request.POST.get("previewed") == _fingerprint(form)

    def work(
        self,
        request: HttpRequest,
        subject: Any,
        form: ActForm,
        recording: Callable[[], AbstractContextManager[list[Any]]] = lambda: nullcontext([]),
    ) -> Outcome:
        """In a request or in a job. `recording` is entered in the change's transaction, and is given its result."""
        errors: list[str] = []
        if self.confirmed(request, form):
            try:
                with once(request), recording() as results:
                    results.append(self.carry_out(request, subject, form))
                return Outcome(done=True, result=results[0])
            except Refusal as refusal:
                errors = messages_of(refusal)
        try:
            return Outcome(errors=errors, preview=self.try_out(request, subject, form))
        except Refusal as refusal:
            return Outcome(errors=errors or messages_of(refusal))

    def carry_out(self, request: HttpRequest, subject: Any, form: ActForm) -> Any:
        shown_warnings = request.POST.get("warnings_seen") not in (None, Effects().as_seen)
        follow, reason = "warned" in request.POST or shown_warnings, form.cleaned_data.get("reason", "")
        return confirm(request, lambda: self._run(request, subject, form, follow), reason)

    def try_out(self, request: HttpRequest, subject: Any, form: ActForm) -> dict[str, Any]:
        effects, result = previews.preview(lambda: self._run(request, subject, form, True), kept(request))
        return {"previewed": _fingerprint(form), "result": result, "offered": effects.ticks} | effects_context(
            request, effects
        )

    def _run(self, request: HttpRequest, subject: Any, form: ActForm, follow: bool) -> Any:
        # Copies, since a change that is rolled back still leaves its marks on the instances.
        values = {name: copy(value) for name, value in form.cleaned_data.items()}
        result = self.serve(Actor.of(request.user), *([copy(subject)] if subject else []), **values)
        if self.follows and follow:
            self.follows()
        return result

    def answer(
        self, request: HttpRequest, page: ActPage, subject: Any, form: ActForm, outcome: Outcome, **more: Any
    ) -> HttpResponse:
        if outcome.done:
            return self.finish(request, page, subject, outcome.result)
        for error in outcome.errors:
            form.add_error(None, error)
        for name, ticks in (outcome.preview or {}).get("offered", {}).items():
            form.fields[name].offer(ticks)  # type: ignore[attr-defined]
        return self.show(request, page, subject, form=form, **(outcome.preview or {}), **more)

    def show(self, request: HttpRequest, page: ActPage, subject: Any, **more: Any) -> HttpResponse:
        return super().show(request, page, subject, ticks=sorted(kept(request)), **more)


def _fingerprint(form: ActForm) -> str:
    """Changing the form after the preview means another preview. Rewording the reason does not."""
    return digest(
        *((name, form[name].data) for name in form.fields if name not in ("reason", "message", "note", "file"))
    )
