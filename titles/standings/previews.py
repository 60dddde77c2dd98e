"""Showing whose points and titles a change would alter, and then making it without surprises."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict

from registry.core.changes import SYSTEM, Actor, dry_run, one_at_a_time, powers_of_user
from registry.core.refusal import Refusal
from registry.desk.acts import NO_REASON, ActForm, ActPage
from registry.desk.two_steps import TwoStepAct
from registry.models.people import Power
from titles.models import earning_accounts
from titles.standings.effects import SHOWN, Effect, Effects, watching
from titles.standings.life_titles import keep_titles
from titles.standings.undated import brought_titles
from titles.standings.what_if import moves

R = TypeVar("R")


def preview(run: Callable[[], R], keep: Collection[str] = (), wait: float | None = None) -> tuple[Effects, R]:
    """A dry run of the change: whose standings it would alter, and what it would return."""
    with dry_run(wait), watching() as effects:
        result = run()
        effects.at_stake = effects.lost_life_titles()
        keep_titles(SYSTEM, [title for title in effects.at_stake if title.key in keep], "")
        effects.look_up_names()
    _note_newcomers(effects)
    return effects, result


def _note_newcomers(effects: Effects) -> None:
    """Notes who would earn for the first time. Only after the rollback."""
    if first := {effect.player_id for effect in effects.leading() if not effect.before}:
        earned = earning_accounts().filter(Q(player__in=first) | Q(home__in=first))
        effects.new = first.difference(*earned.values_list("player", "home"))


def confirm(
    actor: Actor,
    run: Callable[[], R],
    *,
    warned: Collection[str] = (),
    keep: Collection[str] = (),
    reason: str = "",
    warnings_seen: str | None = None,
) -> R:
    """No life title is lost unless it is among `warned`. Those in `keep` are granted from their old dates."""
    with one_at_a_time():
        with watching() as effects:
            result = run()
        if warnings_seen not in (None, effects.as_seen):
            what = "The results that it corrects, or their warnings," if effects.corrected else "The warnings"
            raise Refusal(f"{what} have changed since this page was shown. Please look at them again.")
        lost = effects.lost_life_titles()
        if lost and not actor.may(Power.GOVERN):
            raise Refusal("A life title would be lost, and only the secretary can decide that.")
        if any(title.key not in warned for title in lost):
            raise Refusal("A life title would be lost that you were not warned of. Please look at it first.")
        keep_titles(actor, [title for title in lost if title.key in keep], reason)
        return result


@dataclass(frozen=True, kw_only=True)
class PreviewedAct(TwoStepAct):
    """The desk act for whatever can change points or titles. Its template gets the `effects` and the `result`."""

    # Work that a job would do afterwards. It is previewed too, and done at once if the preview warned of anything.
    follows: Callable[[], object] | None = None

    def try_out(self, form: ActForm) -> dict[str, Any]:
        effects, result = preview(lambda: self._run(form, follow=True), titles_to_keep(form.sent))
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
        reason = form.cleaned_data.get("reason", "").replace(NO_REASON, "")  # a title that is kept then gets its own
        return confirm_form(form.user, form.sent, lambda: self._run(form, follow=warned), reason)

    def show(self, request: HttpRequest, page: ActPage, subject: Any, **more: Any) -> HttpResponse:
        return super().show(request, page, subject, ticks=sorted(titles_to_keep(more["form"].sent)), **more)

    def _run(self, form: ActForm, follow: bool) -> Any:
        result = super().carry_out(form)
        if self.follows and follow:
            self.follows()
        return result


def titles_to_keep(sent: QueryDict) -> set[str]:
    """The keys of the life titles that are ticked."""
    return set(sent.getlist("keep"))


def confirm_form(user: Any, sent: QueryDict, run: Callable[[], R], reason: str) -> R:
    """Makes the change, unless it does what the preview in the `sent` form did not show."""
    return confirm(
        Actor.of(user),
        run,
        warned=set(sent.get("warned", "").split()),
        keep=titles_to_keep(sent),
        reason=reason,
        warnings_seen=sent.get("warnings_seen"),
    )


def effects_context(user: Any, sent: QueryDict, effects: Effects) -> dict[str, Any]:
    """The context of `desk/effects.html`."""
    changed, leading = effects.changed(), effects.leading()
    may_grant = Power.GOVERN in powers_of_user(user)
    return {
        "effects": {
            "rows": _named(effects, leading),
            "players": len(changed),
            "titles": sum(effect.retitled for effect in changed),
            "more": len(changed) - len(leading),
            "lost": _named(effects, effects.at_stake),
            "undated": _undated(effects),
            "to_keep": titles_to_keep(sent),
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


def _undated(effects: Effects) -> set[str]:
    """The keys of the titles at stake that have no date. Only after the rollback, since a change can lift a cut-off."""
    holders = {title.player_id for title in effects.at_stake}
    joining = {player for player, into in effects.absorbed.items() if into in holders}
    undated = {
        (effects.absorbed.get(player, player), day, title)
        for (player, day), highest in brought_titles(holders | joining).items()
        for title in range(highest + 1)
    }
    return {one.key for one in effects.at_stake if (one.player_id, one.won_on, one.title) in undated}


def _named(effects: Effects, rows: Iterable[Any]) -> list[tuple[Any, str]]:
    return [(row, effects.names.get(row.player_id, "")) for row in rows]


def _title_moves(effects: Effects, found: Iterable[Effect]) -> list[Any]:
    return [(title, _named(effects, gain), _named(effects, lose)) for title, gain, lose in moves(found)]
