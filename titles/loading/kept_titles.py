"""Life titles that a load's corrections would take away, kept by grants."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from registry.core.changes import Actor, one_at_a_time
from titles.models import Standing, TitleGrant
from titles.rules.replay import Position
from titles.services.grants import cancel_grant
from titles.services.previews import keep_titles
from titles.standings.effects import LostTitle, unwatched, watching


class TitleKeeper:
    """Its outcome does not depend on where one batch ends and the next begins."""

    def __init__(self, actor: Actor, reason: str) -> None:
        self._actor, self._reason = actor, reason or "Kept when its result was corrected"
        self._before_load: dict[int, Position | None] = {}
        self._kept: list[LostTitle] = []

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Grants in the batch's own transaction: a load that is killed and repeated would not see the loss again."""
        with one_at_a_time():
            with watching() as effects:
                yield
            for player, effect in effects.by_player.items():
                effects.by_player[player] = effect._replace(before=self._before_load.setdefault(player, effect.before))
            lost = effects.lost_life_titles()
            keep_titles(self._actor, lost, self._reason)
        self._kept += lost

    def finish(self) -> list[LostTitle]:
        """Cancels the grants of titles that a later batch won back, and returns the rest."""
        return [title for title in self._kept if not _cancelled(self._actor, title)]


def _cancelled(actor: Actor, kept: LostTitle) -> bool:
    grants = TitleGrant.objects.filter(account__home=kept.player_id, title=kept.title, counts_from=kept.won_on)
    with one_at_a_time():
        if (grant := grants.filter(cancelled_at=None).last()) is None:
            return True
        player, reason = grant.account.player, "A later result of the same load earned it again"
        with transaction.atomic(), unwatched():
            cancel_grant(actor, player, grant=grant, reason=reason)
            earned = Standing.objects.filter(player=player, **{f"{kept.title.date_field}__isnull": False}).exists()
            transaction.set_rollback(True)
        if earned:
            cancel_grant(actor, player, grant=grant, reason=reason)
        return earned
