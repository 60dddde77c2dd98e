"""Acts that show whose points and titles would change before they are carried out."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db import models
from django.http import HttpRequest, HttpResponse

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActForm, ActPage
from registry.models.people import Power
from registry.scoring.packing import digest
from registry.web.access import powers
from registry.web.once import once
from registry.web.submitting import add_refusal
from titles.services import previews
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
            "last_known": effects.last_known,
            "may_confirm": Power.GOVERN in powers(request) or not effects.at_stake,
            "remarks": [*effects.warnings[:SHOWN], *effects.remarks[:SHOWN]],
            "warnings_seen": digest(*effects.warnings),
            "absorbed": effects.absorbed,
            "what_if": lambda: what_if_tables(effects),  # called by the pages that show it
            "may_grant": Power.GOVERN in powers(request),
        }
    }


def what_if_tables(effects: Effects) -> dict[str, Any]:
    def named(found: Iterable[Effect]) -> list[Any]:
        def with_names(side: list[Effect]) -> list[tuple[Effect, str]]:
            return [(effect, effects.names[effect.player_id]) for effect in side]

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


@dataclass(frozen=True, kw_only=True)
class PreviewedAct(Act):
    template: str = "desk/previewed.html"
    # Work that a job would do afterwards. It is previewed too, and done at once if a life title is at stake.
    follows: Callable[[], object] | None = None

    def respond(self, request: HttpRequest, page: ActPage, subject: models.Model | None) -> HttpResponse:
        form = self.bound_form(request, subject)
        if not form.is_valid():
            return self.show(request, page, subject, form=form)

        def run(follow: bool = True) -> Any:
            # Copies, since a change that is rolled back still leaves its marks on the instances.
            values = {name: copy(value) for name, value in form.cleaned_data.items()}
            result = self.serve(Actor.of(request.user), *([copy(subject)] if subject else []), **values)
            if self.follows and follow:
                self.follows()
            return result

        if "confirm" in request.POST and request.POST.get("previewed") == _fingerprint(form):
            try:
                with once(request):
                    result = confirm(
                        request, lambda: run("warned" in request.POST), form.cleaned_data.get("reason", "")
                    )
            except Refusal as refusal:
                add_refusal(form, refusal)
            else:
                return self.finish(request, page, subject, result)
        return self._preview(request, page, subject, form, run)

    def show(self, request: HttpRequest, page: ActPage, subject: Any, **more: Any) -> HttpResponse:
        return super().show(request, page, subject, ticks=sorted(kept(request)), **more)

    def _preview(
        self, request: HttpRequest, page: ActPage, subject: Any, form: ActForm, run: Callable[[], Any]
    ) -> HttpResponse:
        try:
            effects, result = previews.preview(run, kept(request))
        except Refusal as refusal:
            if not form.errors:
                add_refusal(form, refusal)
            return self.show(request, page, subject, form=form)
        more = {"form": form, "previewed": _fingerprint(form), "result": result}
        return self.show(request, page, subject, **more, **effects_context(request, effects))


def _fingerprint(form: ActForm) -> str:
    """Changing the form after the preview means another preview. Rewording the reason does not."""
    return digest(
        *((name, form[name].data) for name in form.fields if name not in ("reason", "message", "note", "file"))
    )
