"""The words of every warning and question that can be stored with a result. They are put together when shown.

A finding's values fill its wording. These few mean more:

- `wording` picks one of a code's wordings, as in "teams-unclear/pairs", and `then` picks an ending.
- `said` is a whole sentence, which stands in for a wording. Errors have one, as has what earlier releases stored.
- `text`, from the file, or `name` is what it is about. Those that are said as one have `count`, `each` and `wheres`.
- `parts` are the values of several findings that make one question.
"""

import datetime as dt
from collections.abc import Mapping
from string import Formatter
from typing import Any

from registry.scoring.dates import spelt

Values = Mapping[str, Any]
OUR_OWN = {"wording", "then", "day", "ends", "due"}  # the values that never hold a user's text, and must stay whole

_WAITS = "It earns nothing until the secretary accepts it with a reason."
_SEATED = "The page's {tables} tables seat {counted} {who}, but it ranks only {listed:,}"
_SHEETS = "We read only {read!L}, and left out {left!L}."
_MARKED = "“{text}” is marked “{note}”, and so earns nothing."
OTHER_DAY = "The id {id} belongs to another day's event, {other}."
_NEW_VERSION = "This is taken as a new version of {other}. If it is another event, it needs an id of its own."
_OTHER_KIND = "The file is for {kind}, but the event was notified as {notified}."
_OTHER_DATE = "The file is dated {day!d}, but the notified end date is {ends!d}."
_DURING = "The file is dated {day!d}, during the event, but the notified end date is {ends!d}."
_BELOW_TABLE = " of the {smallest:,} entrants that the table “{table}” needs, so it is paid by the standard table."
_DIED = "Our records say that {who} died before this event."
BAN = "The secretary has disqualified {who} from events of this date"
WISHES = {
    "disqualify": "Disqualified",
    "reinstate": "Not disqualified",
    "add": "Added {new}",
    "fill-in": "A fill-in, who earns nothing",
    "identify": "Is {new}",
    "distinct": "Is not the known player of that name",
}
_MOVES = {"move-up": "Moved above {new}", "tie": "Tied with {new}", "move-down": "Moved below {new}"}
WISHES |= _MOVES
_UNPLACED = "A change cannot be made, since we do not find {who} here. It was: "
_UNMOVED = "The place of {who} cannot be changed, since we do not find both entrants ranked in one field here. It was: "

# "/several" follows the count of those that are said as one. A code without it repeats the first one's words.
WORDINGS = {
    "more-findings": "There are more {level}s. Only the first {most} are listed.",
    # An event's parts
    "part-early": "The part “{name}” is dated {day!d}, before the event began.",
    "part-withdrawn": "The part “{name}” is left out, since its posted result has been withdrawn.",
    "part-corrected": "This version was prepared for the secretary, since the posted result of “{name}” has changed.",
    "parts-relinked": "This version was prepared for the secretary, since two of its ids were linked or unlinked.",
    # The file
    "encoding-guessed": "The file does not say reliably how its letters are stored, so we read it as Western European "
    "(windows-1252). If names with accents look wrong, it needs another encoding.",
    "cell-error": "The workbook has errors such as #N/A, in {cells!l}. "
    "We read those cells as empty. Check that no player, id or disqualification is lost.",
    "sheet-ignored": _SHEETS,
    "sheet-unclear": _SHEETS,
    "passed-over": "Passed over {files}: {what}.",
    "column-ignored": "The column “{text}” is not used.",
    "column-ignored/several": "columns are not used",
    "column-unknown": "The column “{text}” is left out.",
    "column-unknown/several": "columns are left out",
    "column-left-out": "The column “{text}” is left out, as was chosen. It may change who earns points.",
    "row-skipped": "The row that says “{text}” names no players, so it is left out.",
    "row-skipped/several": "rows name no players, so they are left out",
    "row-unclear": "We have not acted on the note “{text}”.",
    "date-month-first": "The date “{text}” has its month first. We read it as {day!d}.",
    "date-offered": "The file says only that the event started on {day!d}, so we offer that as its end date. "
    "Check that it is right.",
    "date-offered/zone": "The file says only that the event started on {day!d} ({zone}), so we offer that as its end "
    "date. Check that it is right.",
    # Whether it is the whole event
    "interim-ranking/after": "This is an interim ranking, after session {session} of {sessions}.",
    "interim-ranking/held": "The file counts {sessions} sessions, but holds only {held}, so this may be an interim "
    "ranking.",
    "interim-ranking/no-points": "The file says that it awards no master points, as one does that is only part of its "
    "event.",
    "titled-as-part": "The file says “{text}”, so this may be an interim ranking, or only part of an event.",
    "last-session": "The file has places for each session, and none for the whole event. We took the last session's.",
    "second-ranking/first": "The file has another, different ranking here. We took its first.",
    "second-ranking/last": "The file has another ranking here, mostly of other players. We took only its last.",
    # The boards
    "boards-unclear/shown": "The file counts {numbers[0]} boards, but the most that it shows for any entrant is "
    "{numbers[1]}.",
    "boards-unclear/byes": "The file counts {numbers[0]} boards, but has only {held} of them, so we cannot count all "
    "the byes.",
    "boards-unclear/shared": "No row has over {numbers[0]} boards. If each is a player's own count, the teams played "
    "{numbers[1]}.",
    "boards-unclear/one-row": "One row gives {numbers[0]} boards, and no other more than {numbers[1]}.",
    "boards-unclear/sessions": "The file counts {numbers[0]} boards for the event, but {numbers[1]} in its sessions.",
    "boards-unclear/notified": "The result has {numbers[0]} boards, and {numbers[1]} were notified.",
    "boards-dealt": "The file counts {counted} boards, but no entrant played more than {played}. We took {played}.",
    "boards-differ/rows": "The rows give different numbers of boards. The most that anyone played counts: {boards}.",
    "boards-differ/notified": "The result has {boards} boards, but {notified} were notified. "
    "The points are worked out for {boards}.",
    "too-short": "Nobody earns points: this kind of event needs {fewest} boards, and it had {boards}.",
    # The field's size
    "entrants-fewer": "The file counts {counted:,} entrants, but it ranks only {listed:,}.",
    "entrants-fewer/tables": _SEATED + ".",
    "entrants-fewer/survivor": _SEATED + ", as when a survivor event cuts its field. "
    "If the field was larger, state its size.",
    "entrants-fewer/earlier": "Version {version} was paid as a field of {numbers[0]:,}, though it listed fewer.",
    "entrants-unchecked/title": "The title says “{text}”, but we took the entrants listed for the whole field. "
    "If there were more, state the field's size.",
    "entrants-unchecked/no-boards": "The file ends with its ranking, without the boards, so some of the ranking may "
    "be cut off.",
    "tables-missing": "The page does not say how many tables played, so it may not list everyone.",
    "field-too-small": "This is the only entrant in its field. Only the top half is paid, so it earns nothing.",
    # The places
    "overall-missing": "The page has no list of overall leaders, so the places come from the scores alone.",
    "ranked-by-score": "The file has no places, so we ranked by score, highest first. "
    "Check that this gives the right order.",
    "places-renumbered": "Places after a tie are skipped, so place {place} counts as place {counts_as}, "
    "and those below follow.",
    "places-shared": "Every place is shared, and we took each for a tie. "
    "The file may instead hold several rankings, or a row for each part of an entrant.",
    "place-was-date": "A spreadsheet has turned this place into the date {date}. We read it as the tie {tie}.",
    "place-missing/several": "entrants have no place",
    "place-unclear": "Two columns could be the place, and they disagree. The other is “{text}”.",
    "places-against-scores": "The places do not follow the scores: place {places[0]} ({rows[0]}) has “{scores[0]}”, "
    "and place {places[1]} ({rows[1]}) has “{scores[1]}”.",
    "one-field": "We ranked both directions as one field. If each has its own winner, head that column “field”.",
    # The entrants
    "teams-unclear/no-rank": "We took this pair without a rank for one more of the team above.",
    "teams-unclear/pairs": "{pairs} pairs share this place. We took every two of them for a team.",
    "members-unclear": "This pair has three names. We took each for a player's, but one may be the partnership's.",
    "substitute": "This pair lists three players. We take one for a substitute, who earns like the others.",
    "substitute/several": "pairs list a substitute, who earns like the others. They are",
    "substitutions": "The file lists substitutions. The points go to the players who are named in the ranking.",
    "note-out": "This entrant is marked “{text}”, so it earns nothing and those below move up.",
    "note-out/several": "entrants are marked as disqualified or withdrawn. They earn nothing, and those below move up",
    "note-unknown/entrant": "The entry of {who} is marked “{text}”, which we do not know.",
    "entrant-unclear/entrant": "The entry of {who} may not have been in the whole event: {text}.",
    # The players
    "note-unknown/member": "{who} has the note “{text}”, which we do not know.",
    "person-unclear/member": "{who} may or may not be a real player, because of “{text}”.",
    "captain/member": "{who} is marked “{text}”, and may not have played.",
    "non-playing": _MARKED,
    "non-playing/several": "people are marked as not playing, and so earn nothing",
    "note-role": _MARKED,
    "note-id": "We take the “{text}” beside “{beside}” for their id.",
    "played-no-board": "{name} played no board, and so earns nothing.",
    "played-no-board/several": "players played no board, and so earn nothing",
    "unnamed": "“{text}” is no named player, and so earns nothing. The entrant keeps its place.",
    "unnamed/several": "players are not named, and so earn nothing. Their entrants keep their places",
    "surname-shared": "We take “{text}” for the name of a player who is listed without a surname.",
    "surname-shared/several": "players have only a first name, so we gave each their partner's surname",
    "no-id": "{name} has no id, so any points are kept under the name alone.",
    "no-id/several": "players have no id, so any points are kept under their names alone",
    "country-unknown": "We do not know the country “{text}”: it is left out.",
    "country-unknown/several": "players have a country that we do not know, which is left out",
    "letters-lost": "“{text}” has a question mark, so letters may have been lost. "
    "If so, save the file again as XLSX or in UTF-8.",
    "letters-lost/several": "players have a question mark, so letters may have been lost. "
    "If so, save the file again as XLSX or in UTF-8. They are",
    "id-dotted": "We keep the id “{text}” as it is written, so it is another player than the same digits without "
    "points. If a spreadsheet added those, format the column as plain numbers, and save it again.",
    "ids-unclear": "We took “{text}” for the players' ids, but it only counts from 1 to {rows}. "
    "If these are start numbers, leave the column out.",
    "name-twice/here": "The name {who} appears twice here, without an id.",
    "name-twice/apart": "The name {who} appears here and at {row}, without an id.",
    # An event in several parts
    "parts-entrant/likely": "The entry of {who} is probably that of {other}, but its players do not prove it.",
    "parts-entrant/named": "One part gives only the name of the team {who}. It is probably the same team in each.",
    "parts-entrant/partly": "The entry of {who} is partly that of {other}. By the rules they are two entrants, "
    "unless someone played as a substitute.",
    "parts-entrant/new": "We do not find the entry of {who} in the earlier parts, so it seems to be another entrant.",
    "parts-no-ids": "This part gives no id for players whose names have one in another part: {people!l}. "
    "They are probably the same players.",
    "parts-linked": "{who} played here under another id. Our records have the two as one player, so their results "
    "count together.",
    "moved-before-parts": "A place was mended while the result was one file. That mend now moves the entrant in the "
    "ranking of the whole event.",
    "parts-player-twice": "{name} played for two entrants, and is listed only with the better one.",
    "parts-player-twice/several": "players played for two entrants, and are listed only with the better one",
    "parts-withdrawn": "The entry of {name} missed a session, and so has withdrawn. It earns nothing, but counts in "
    "the field's size.",
    "parts-withdrawn/several": "entrants missed a session, and so have withdrawn. They earn nothing, but count in the "
    "field's size",
    "parts-totals/likely": "Part {part} seems to hold running totals, to which the earlier parts must not be added.",
    "parts-totals/maybe": "Part {part} is probably one session alone, but it may hold running totals.",
    "parts-unit/percent": "The files do not say whether the scores are percentages, and the order depends on it. "
    "They probably are.",
    "parts-unit/other": "The files do not say whether the scores are percentages, and the order depends on it. "
    "They probably are not.",
    "parts-unit/taken": "Another part has percentages, so we took the scores of part {part} for percentages too. "
    "Their mean is far from 50.",
    "parts-thousands": "The scores of part {part}, such as “{text}”, are probably thousands, but may have decimals.",
    "parts-lowest": "In every part the lower scores have the better places, so the lowest total probably wins.",
    "parts-no-score": "The entry of {who} has no score that we can read, so we took it that it did not play this part.",
    "parts-places": "The places in part {part} do not follow its scores. We used only the scores.",
    "parts-against-scores": "The places do not follow the scores: place {places[0]} has “{scores[0]}”, and place "
    "{places[1]} has “{scores[1]}”. The places are probably right.",
    "parts-repeated": "Part {part} has much the same results as part {other}, and we counted both. "
    "If it is a copy or a correction, take one of them out.",
    "parts-stage/all": "Everyone in the stage before is also in part {part}. We took it for a new stage, so the "
    "earlier places do not count. If it is a further session, put both in one stage.",
    "parts-stage/back": "We took part {part} for a later stage, though it is larger than the stage before, and has "
    "entrants who seemed to be out. Check the order of the parts.",
    "parts-stage/no-winner": "We took part {part} for a later stage, though no winner of the stage before is in it. "
    "Check the order. A match for third place belongs in the final's stage, and a consolation is an event of its own.",
    "parts-knockout/losers": "Part {part} has no places, and half of its teams go no further. They probably lost a "
    "match each, and so are tied.",
    "parts-knockout/bronze": "Part {part} has the four teams of the stage before, but not its two winners on top. "
    "It probably holds the final and the match for third place.",
    "parts-groups/final": "The last stage has several groups or matches. Part {part} is probably the final.",
    "parts-groups/level": "The last stage has several groups or matches. They are probably level, with a winner each.",
    "parts-one-field": "Some parts rank North-South and East-West apart, but not everyone keeps one direction "
    "throughout. The event is ranked as one field.",
    "parts-doubt": "{text} The likelier reading is “{taken}”.",
    # Our records
    "name-differs": "We know the id {id} as {known}, but here it is {who}. Is the id right?",
    "one-player-twice": "{who} and {other} both earn here, but our records have them as one player.",
    "namesake": "{who} has no id here, but we know that name under the id {ids!a}. "
    "Someone must say whether they are the same person; until then the points are kept apart.",
    "player-deceased": _DIED + " Is the id right?",
    "deceased-earns": _DIED,
    "player-banned": BAN + ", so this entrant earns nothing.",
    "same-ranking": "The very same ranking has already been sent for {other}.",
    "before-cut-off": "This event ended before the cut-off date of balances that were taken over from earlier records. "
    "The secretary sees to it that nothing counts twice. Players here with such a balance: {players}.",
    # The event and its earlier versions
    "id-reused": OTHER_DAY + " This result is kept without it.",
    "id-reused/dated": OTHER_DAY + " This is another event, {dated}.",
    "id-reused/in-load": "The id {id} is also that of an event of {other}. This is another event, {dated}.",
    "event-differs": _NEW_VERSION,
    "event-differs/other-day": f"{OTHER_DAY} {_NEW_VERSION}",
    "other-event/kind": _OTHER_KIND,
    "other-event/date": _OTHER_DATE,
    "kind-differs": _OTHER_KIND + " The points are worked out for {kind}.",
    "date-differs": _OTHER_DATE + " The notified date counts.",
    "date-differs/during": _DURING + " The notified date counts.",
    "time-differs": "The file's start time is not the notified one, {time}.",
    "id-differs": "The file's event id is {id}, but {notified} was notified.",
    "before-start": "The result was sent before the notified start of the event.",
    "move-waiting": "A move of this event waits for the secretary, so its dates may change.",
    "below-table": "The field has {size:,}" + _BELOW_TABLE,
    "below-table/NS": "The North-South field has {size:,}" + _BELOW_TABLE,
    "below-table/EW": "The East-West field has {size:,}" + _BELOW_TABLE,
    "table-unapproved": "These points use the special table, which is not approved yet.",
    "late": "This result is late: it was due by the end of {due!d}, {zone} time. " + _WAITS,
    "unnotified": "This event was not notified before it started. " + _WAITS,
    "late-change": "This version came after the deadline and replaces most of the paid entrants of version {version}: "
    "{still} of those {paid} still earn, and {new} are new.",
    "event-was-closed": "{other} was {status}, so this counts as the result of an event that was not notified.",
    "refused-before": "The secretary has rejected or withdrawn an earlier result of this event.",
    "undoes-withdrawal": "The secretary withdrew version {version} of this result.",
    "undoes-withdrawal/rejected": "The secretary rejected version {version} of this result.",
    **{
        f"{code}/{verb}": f"{_UNMOVED if verb in _MOVES else _UNPLACED}{wish}."
        for code in ("mend-unplaced", "undoes-unplaced")
        for verb, wish in WISHES.items()
    },
}

ENDINGS = {
    "member": "Which are they?",
    "entrant": "What became of it?",
    "ranking": "Which gives the final ranking?",
    "who": "Who played?",
    "boards": "What is the most that any entrant played?",
    "size": "How large was the field?",
    "final": "Is this the final ranking of the whole event?",
    "separate": "Is this a separate event?",
    "event": "Is this the result of this event?",
    "unchanged": "Is it right without that change?",
    "whole": "Is it meant for the whole event?",
    "again": "Is it to count again?",
    "which-entrant": "Which entrant is it?",
    "same-players": "Are they?",
    "what-held": "What does it hold?",
    "what-scores": "What are they?",
    "which-score": "Which score is the best?",
    "part-ranking": "Which gives this part's ranking?",
    "how-ranked": "How are they ranked?",
    "as-read": "Have we read it rightly?",
    "no-matter": "No award depends on it.",
    "unpaid": "It is below the paid places, and counts in the field's size.",
}


class _Filler(Formatter):
    """Fills a wording. `!d` spells a date. `!l` lists a few, `!L` quotes them too, and `!a` joins them all by “and”."""

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        if conversion in ("l", "L"):
            more = " and more" if value[5:] else ""
            return ", ".join(f"“{one}”" if conversion == "L" else one for one in value[:5]) + more
        if conversion == "d":
            return spelt(dt.date.fromisoformat(value))
        return " and ".join(value) if conversion == "a" else value


def words(code: str, values: Values) -> str:
    if "parts" in values:
        said = " ".join(words(code, part) for part in values["parts"])
    elif "said" in values:
        said = values["said"]
    else:
        wording = values.get("wording")
        said = _Filler().vformat(WORDINGS[f"{code}/{wording}" if wording else code], (), values)
    if "count" in values:
        said = _of_several(code, values, said)
    return f"{said} {ENDINGS[values['then']]}" if "then" in values else said


def _of_several(code: str, values: Values, first: str) -> str:
    count, each = values["count"], [f"“{one}”" if one and "text" in values else one for one in values["each"]]
    named = [f"{one} ({at})" if one and at else one or at for one, at in zip(each, values["wheres"], strict=True)]
    listed = ", ".join(dict.fromkeys(filter(None, named)))
    listed += f", and {count - len(named):,} more" if count > len(named) else ""
    if several := WORDINGS.get(f"{code}/several"):
        return f"{count:,} {several}: {listed}."
    return f"{first} There are {count:,} like this: {listed}." if listed else first
