import pytest
from pypdf.generic import ContentStream

from tests.certificate.made_up import drawn, name_on

MM = 72 / 25.4
WORDY = ("Maria Wolfeschlegel de la Fuente-Østergård " * 5)[:200]


def placed_lines(document):
    """The left end, the baseline and the size of each line, in points, from the top left."""
    page = document.pages[0]
    size = None
    for operands, operator in ContentStream(page.get_contents(), document).operations:
        if operator == b"Tf":
            size = operands[1]
        elif operator == b"Td":
            yield operands[0], page.mediabox.height - operands[1], size


@pytest.mark.parametrize("name", [WORDY[:45], WORDY[:90], WORDY, "W" * 200, "Al " + "Щ" * 197], ids=len)
def test_every_letter_is_legible_and_clear_of_the_frame_and_the_other_lines(name):
    document = drawn(name=name)
    lines = name_on(document)
    assert "".join(lines).replace(" ", "") == name.replace(" ", "")
    placed = list(placed_lines(document))
    before, *rows, after = placed[2 : 4 + len(lines)]
    # Lines are centred, so the left margin is also the right one.
    assert all(left >= 34 * MM and size >= 9 for left, _, size in rows)
    assert rows[0][1] - rows[0][2] > before[1] + 2 * MM
    assert rows[-1][1] < after[1] - 9 * MM


def test_lines_break_between_words():
    lines = name_on(drawn(name=WORDY))
    assert len(lines) > 1
    assert " ".join(lines).replace("- ", "-") == WORDY
