"""What must hold for any bytes at all."""

import unicodedata

from registry.formats.reading import read
from registry.scoring.awards import score
from registry.scoring.findings import errors
from registry.scoring.ranking import Stated
from registry.scoring.scale import Rules


def assert_answered(data):
    result = read(data)
    assert not {"reader-failed", "file-unreadable"} & {finding.code for finding in result.findings}
    assert result.ranking or errors(result.findings)
    texts = [str(finding) for finding in result.findings]
    texts += [text for heading, _, samples in result.headings for text in (heading, *samples)]
    if ranking := result.ranking:
        scored = score(Stated(boards=ranking.boards or 18).over(ranking), Rules(), found=result.findings)
        texts += [ranking.event, ranking.event_id, *map(str, scored.findings)]
        for entrant in ranking.entrants:
            texts += [entrant.where, entrant.team, entrant.score, *(t for who in entrant.members for t in who[:4])]
            texts += [doubt.text for marked in (entrant, *entrant.members) for doubt in marked.doubts]
    assert not {"Cc", "Cs"} & set(map(unicodedata.category, "".join(texts)))
