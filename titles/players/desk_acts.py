"""What staff can do to a player."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from registry.desk.acts import Act, ActPage, ReasonForm
from registry.models import Organiser, Player
from registry.models.people import Power
from titles.loading import openings as take_over
from titles.models import PrivateWbfNumber
from titles.players import bans, grants, linking
from titles.players import desk_forms as forms
from titles.players import services as players
from titles.privacy import erasure, export
from titles.standings.previewed import PreviewedAct

UNDONE = "The balance and any title taken over with it count as never entered, and the right ones can then be."
NO_POINTS = "This changes nobody's points or title."


@dataclass(frozen=True, kw_only=True)
class ExportAct(Act):
    repeatable: bool = True

    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        headers = {"Content-Disposition": f'attachment; filename="player-{subject.pk}.json"'}
        return JsonResponse(result, headers=headers, json_dumps_params={"ensure_ascii": False, "indent": 2})


def _present(also: Callable[[Player], object] = lambda player: True) -> Callable[[Player], bool]:
    return lambda player: not (player.erased or player.linked_into_id) and bool(also(player))


def _publishes(player: Player) -> dict[str, Any]:
    notice = (
        f"{player} has not earned, and so is on no public page. This publishes their name, unless you hide them first."
    )
    return {} if player.hidden or hasattr(player, "standing") else {"notice": notice}


PLAYER_ACTS = [
    Act(
        slug="edit",
        label="Edit details",
        service=players.edit_player,
        form=forms.EditForm,
        about=f"Later uploads do not overwrite what you change. {NO_POINTS}",
        done="The details are saved.",
        offered=_present(),
        power=Power.MEND,
    ),
    PreviewedAct(
        slug="link",
        label="Link another player into this one",
        service=linking.link_players,
        form=forms.OtherPlayerForm,
        about="Their accounts join this player, who keeps their name and number. It can be undone.",
        done="They are now one player.",
        offered=_present(),
        power=Power.MEND,
    ),
    Act(
        slug="tell-apart",
        label="Mark as different people",
        service=linking.mark_different,
        form=forms.OtherPlayerForm,
        about=f"They will no longer be suggested as duplicates. {NO_POINTS}",
        done="They are marked as different people.",
        offered=lambda player: False,  # reached from the list of likely duplicates
        power=Power.MEND,
    ),
    PreviewedAct(
        slug="unlink",
        label="Undo a link",
        service=linking.unlink_player,
        form=forms.UnlinkForm,
        about="They get back their own number, their accounts and the points won on those.",
        done="The link is undone.",
        offered=_present(lambda player: player.linked_in.exists()),
        power=Power.MEND,
    ),
    PreviewedAct(
        slug="disqualify",
        label="Disqualify from events",
        service=bans.ban_player,
        form=forms.DisqualifyForm,
        about="Every pair or team that they played in between these dates is disqualified, and those below move up.",
        done="Events corrected: {result:,}.",
        offered=_present(),
        power=Power.MEND,
    ),
    PreviewedAct(
        slug="adjust",
        label="Adjust the points",
        service=players.adjust,
        form=forms.AdjustForm,
        about="Their statement shows the adjustment, but not your reason.",
        done="The adjustment is posted.",
        context=_publishes,
        offered=_present(),
    ),
    PreviewedAct(
        slug="grant",
        label="Grant a title",
        service=grants.grant_title,
        form=forms.GrantForm,
        done="The title is granted.",
        context=_publishes,
        offered=_present(),
    ),
    PreviewedAct(
        slug="cancel-grant",
        label="Cancel a grant",
        service=grants.cancel_grant,
        form=forms.CancelGrantForm,
        done="The grant is cancelled.",
        offered=_present(forms.grants_of),
    ),
    PreviewedAct(
        slug="undo-opening",
        label="Undo the opening balance",
        service=take_over.undo_for_player,
        form=ReasonForm,
        about=UNDONE,
        done="The opening balance is undone.",
        offered=_present(lambda player: player.accounts.exclude(cut_off=None).exists()),
    ),
    PreviewedAct(
        slug="died",
        label="Record a death",
        service=players.record_death,
        form=forms.DeathForm,
        about="They keep their statement and life titles, marked as deceased. From that day they are in no ranking and "
        "hold no WOTP, and a later result that names them is held.",
        done="The death is recorded.",
        offered=_present(),
        power=Power.MEND,
    ),
    PreviewedAct(
        slug="not-dead",
        label="Take back the death",
        service=partial(players.record_death, day=None),
        form=ReasonForm,
        done="They are no longer marked as deceased.",
        offered=_present(lambda player: player.died_on),
        power=Power.MEND,
    ),
    Act(
        slug="hide",
        label="Hide from the public",
        service=partial(players.set_hidden, hidden=True),
        form=ReasonForm,
        about="They are on no public page or export, whatever they earn later, and their certificates cannot be "
        f"checked. {NO_POINTS}",
        done="The player is hidden.",
        offered=_present(lambda player: not player.hidden),
        power=Power.MEND,
    ),
    Act(
        slug="show",
        label="Show to the public",
        service=partial(players.set_hidden, hidden=False),
        form=ReasonForm,
        about=NO_POINTS,
        done="The player is no longer hidden.",
        offered=_present(lambda player: player.hidden),
        power=Power.MEND,
    ),
    ExportAct(
        slug="export",
        label="Export all we hold",
        service=export.export_player,
        form=forms.ExportForm,
        about="One file to send to the player: their records, points, every ranking that names them, and the log.",
        offered=_present(),
        power=Power.MEND,
    ),
    PreviewedAct(
        slug="erase",
        label="Erase",
        service=erasure.erase_player,
        form=forms.EraseForm,
        done="The player is erased. Their files are deleted in the background.",
        offered=_present(),
        template="desk/erase.html",
        tone="danger",
    ),
]

LIST_ACTS = [
    PreviewedAct(
        slug="take-over",
        label="Take over opening balances",
        service=take_over.take_over,
        form=forms.TakeOverForm,
        about="A spreadsheet with the columns id, name and balance, and if you wish organiser, country, title and "
        "title_date. An account gets one opening balance, and results from before the cut-off date are then held.",
        done="Opening balances taken over: {result.accounts:,}.",
        template="desk/take_over.html",
    ),
    PreviewedAct(
        slug="undo-take-over",
        label="Undo a take-over",
        service=take_over.undo_take_over,
        form=forms.UndoTakeOverForm,
        about=UNDONE,
        done="Opening balances undone: {result:,}.",
        offered=lambda _: Organiser.objects.exclude(cut_off=None).exists(),
    ),
    Act(
        slug="publish-numbers",
        label="Publish the WBF numbers",
        service=players.publish_wbf_numbers,
        form=ReasonForm,
        about="Some WBF numbers were entered as “not published”, and are still private. Once you publish them, anyone "
        "who downloads the list of a player's country can read theirs, in past editions too. It cannot be undone. "
        "First remove the number of anyone who objects: under Players, show “A private WBF number”.",
        done="WBF numbers published: {result:,}.",
        offered=lambda _: PrivateWbfNumber.objects.exists(),
    ),
]
