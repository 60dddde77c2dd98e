"""A new version that would undo what a person did to an earlier one asks first."""

from collections.abc import Iterator, Sequence

from registry.intake.choices import LABELS
from registry.models import Event, Submission
from registry.scoring.dates import spelt
from registry.scoring.doubts import Choice, Option, Rewrite, as_read
from registry.scoring.edits import Change, Edit, Verb
from registry.scoring.findings import Finding, question
from registry.scoring.mends import mend, mends_in, wish
from registry.scoring.ranking import Ranking
from registry.scoring.result import Stated

# A load does not carry the organiser's mends over. A finding with the first code names the versions that have them.
MENDS, RULING, UNPLACED = "undoes-mend", "undoes-ruling", "undoes-unplaced"
DATE, WITHDRAWAL = "undoes-date", "undoes-withdrawal"
FOR_THE_SECRETARY = (MENDS, RULING, UNPLACED, DATE, WITHDRAWAL)
KEEP = "keep"
_OUT_OR_IN = (Verb.DISQUALIFY, Verb.REINSTATE)
_REFUSED = {"reversed": "withdrawn", "rejected": "rejected"}


def undone_by_a_load(event: Event | None) -> Iterator[Finding]:
    """These are kept with the result, since only a load raises them."""
    if event is None or event.first_submitted_at is None:
        return
    mended: list[int] = []
    refused = ""
    versions = event.submissions.order_by("version").values_list("version", "status", "by_staff", "packed_changes")
    for number, status, by_staff, changes in versions:
        if status in ("posted", "corrected", "reversed") and not by_staff:
            mended = []  # it has all those that still hold
        if changes != "[]" and not by_staff and status not in ("withdrawn", "rejected"):
            mended.append(number)
        if status in _REFUSED and event.result != Event.Result.POSTED:
            refused = f"Version {number} of this event's result was {_REFUSED[status]} by the secretary."
    if mended:
        yield question(MENDS, "", values=mended)
    if refused:
        yield question(WITHDRAWAL, refused)


class Undoing:
    """The hand-made changes of the earlier `versions`, each as a choice for a new `ranking`."""

    def __init__(self, ranking: Ranking, versions: Sequence[Submission]) -> None:
        self.choices: list[Choice] = []
        self.findings: list[Finding] = []
        self._changes: dict[str, list[Change]] = {}
        # Of a disqualification and a reinstatement, or of two numbers of boards, only the later stands.
        latest: dict[object, tuple[Submission, Edit | Change]] = {}
        for version in versions:
            for edit in mends_in(version.ranking, version.changes):
                about = frozenset(edit.people) if edit.verb in _OUT_OR_IN else edit
                if version.by_staff or latest.get(about, (None, None))[1] != edit:  # else it only kept a ruling
                    latest[about] = version, edit
            latest |= {change.where: (version, change) for change in version.changes if change.code == "stated"}
        for version, made in latest.values():
            if isinstance(made, Edit):
                self._add_edit(ranking, version, made)
            else:
                self._add_fact(ranking, version, made)

    def kept(self, key: str) -> list[Change]:
        """What the answer to keep that change records."""
        return self._changes.get(key, [])

    def _add_edit(self, ranking: Ranking, version: Submission, edit: Edit) -> None:
        mended, (_, _, who, what) = mend(ranking, [edit]), wish(edit)
        if made := [change for _, change in mended.made]:
            self._add(version, f"{who}: {what}", lambda ranking: mend(ranking, [edit]).ranking, made)
        elif mended.unplaced:  # they have gone, or they have another id by now
            message = f"Version {version.version} was changed by hand ({who}: {what}), but we do not find them here."
            self.findings.append(question(UNPLACED, message))

    def _add_fact(self, ranking: Ranking, version: Submission, change: Change) -> None:
        name = next(name for name, label in LABELS.items() if label == change.where)
        value, in_file = getattr(version.ranking, name), getattr(ranking, name)
        if name == "event" or value in (None, in_file):
            return
        if name != "end_date":
            made = change._replace(before=str(in_file or "Not given"))
            self._add(version, f"{change.where}: {value}", Stated(**{name: value}).over, [made])
        elif in_file:
            message = f"The end date was corrected to {spelt(value)} in version {version.version}"
            self.findings.append(question(DATE, f"{message}, but this version has {spelt(in_file)}."))

    def _add(self, version: Submission, what: str, again: Rewrite, changes: list[Change]) -> None:
        options = [Option("undo", "No, undo it: the new file is right", as_read), Option(KEEP, "Yes, it stays", again)]
        if version.by_staff:
            code, subject, by = RULING, f"{version.version} {what}", "at the secretary's desk"
        else:  # a version that keeps the mend has it too, so its number would not last
            code, subject, by = MENDS, what, "by the organiser"
        doubt = f"Version {version.version} was changed {by} ({what}), and this file lacks that change."
        self.choices.append(choice := Choice(code, subject, doubt, "Is it to stay?", options))
        self._changes[choice.key] = changes
