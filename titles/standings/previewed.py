"""The desk's acts that show whose points and titles would change before they are carried out."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse, QueryDict

from registry.core.changes import Actor, powers_of_user
from registry.desk.acts import ActForm, ActPage
from registry.desk.two_steps import TwoStepAct
from registry.models.people import Power
from titles.standings import previews
from titles.standings.effects import SHOWN, Effect, Effects
from titles.standings.what_if import moves

R = TypeVar("R")


@dataclass(frozen=True, kw_only=True)
class PreviewedAct(TwoStepAct):
    # Work that a job would do afterwards. It is previewed too, and done at once if the preview warned of anything.
    follows: Callable[[], object] | None = None

    def try_out(self, form: ActForm) -> dict[str, Any]:
        effects, result = previews.preview(lambda: self._run(form, follow=True), titles_to_keep(form.sent))
        return self.preview_of(form, effects, result=result)

    def preview_of(self, form: ActForm, effects: Effects, **more: Any) -> dict[str, Any]:
        context = effects_context(form.user, form.sent, effects)
        return {
            "html": self.preview_html(form, **context, **more),
            "may_confirm": context["effects"]["may_confirm"],
            # As pairs, since PostgreSQL reorders the keys of stored JSON.
            "offered": {name: list(ticks.items()) for name, ticks in effects.ticks.items()},
        }

    def carry_out(self, form: ActForm) -> Any:
        warned = "warned" in form.sent or form.sent.get("warnings_seen") not in (None, Effects().as_seen)
        reason = form.cleaned_data.get("reason", "")
        return confirm(form.user, form.sent, lambda: self._run(form, follow=warned), reason)

    def show(self, request: HttpRequest, page: ActPage, subject: Any, **more: Any) -> HttpResponse:
        return super().show(request, page, subject, ticks=sorted(titles_to_keep(more["form"].sent)), **more)

    def _run(self, form: ActForm, follow: bool) -> Any:
        # Copies, since a change that is rolled back still leaves its marks on the instances.
        values = {name: copy(value) for name, value in form.cleaned_data.items()}
        result = self.serve(Actor.of(form.user), *([copy(form.subject)] if form.subject else []), **values)
        if self.follows and follow:
            self.follows()
        return result


def titles_to_keep(sent: QueryDict) -> set[str]:
    """The keys of the life titles that are ticked."""
    return set(sent.getlist("keep"))


def confirm(user: Any, sent: QueryDict, run: Callable[[], R], reason: str) -> R:
    """Makes the change, unless it does what the preview in the `sent` form did not show."""
    return previews.confirm(
        Actor.of(user),
        run,
        warned=set(sent.get("warned", "").split()),
        keep=titles_to_keep(sent),
        reason=reason,
        warnings_seen=sent.get("warnings_seen"),
    )


def effects_context(user: Any, sent: QueryDict, effects: Effects) -> dict[str, Any]:
    """For desk/effects.html."""
    changed, leading = effects.changed(), effects.leading()
    may_grant = Power.GOVERN in powers_of_user(user)
    return {
        "effects": {
            "rows": _named(effects, leading),
            "players": len(changed),
            "titles": sum(effect.retitled for effect in changed),
            "more": len(changed) - len(leading),
            "lost": _named(effects, effects.at_stake),
            "kept": titles_to_keep(sent),
            "new": effects.new,
            "may_grant": may_grant,
            "may_confirm": may_grant or not effects.at_stake,
            "remarks": [*effects.warnings[:SHOWN], *effects.remarks[:SHOWN]],
            "warnings_seen": effects.as_seen,
            "absorbed": effects.absorbed,
            "what_if": {
                "today": _title_moves(effects, effects.by_player.values()),
                "ahead": [(ahead.year_start, _title_moves(effects, ahead.effects)) for ahead in effects.forecasts],
            },
        }
    }


def _named(effects: Effects, rows: Iterable[Any]) -> list[tuple[Any, str]]:
    return [(row, effects.names.get(row.player_id, "")) for row in rows]


def _title_moves(effects: Effects, found: Iterable[Effect]) -> list[Any]:
    return [(title, _named(effects, gain), _named(effects, lose)) for title, gain, lose in moves(found)]
