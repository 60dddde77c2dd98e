import io

import pytest
from pypdf import PdfReader

from tests.support.world import day
from titles.certificate.codes import claims, read_code
from titles.loading.openings import take_over


@pytest.mark.parametrize(
    ("row", "letters", "words"),
    [
        ("1200,,", "wobm", "since 1 January 2025 or earlier"),
        ("1200,,", "wotp", "since 1 January 2025 or earlier"),
        ("40,WOBM,", "wobm", "since 1 January 2025 or earlier"),
        ("1200,WOBM,2009-03-21", "wobm", "with effect from 21 March 2009"),
    ],
)
def test_a_title_that_was_taken_over_was_not_won_on_the_cut_off_date(world, row, letters, words):
    data = f"id,balance,title,title_date\na,{row}\n".encode()
    take_over(world.secretary, data=data, cut_off=day("2025-01-01"), organiser=world.organiser, reason="Old")
    client, player = world.client(), world.player("a")
    pdf = client.get(f"/players/{player.pk}/{letters}.pdf").content
    text = " ".join(PdfReader(io.BytesIO(pdf)).pages[0].extract_text().split())
    assert (words in text, "reaching" in text) == (True, False)
    pages = (f"/check/{claims(player.standing)[0].code}/", player.get_absolute_url(), "/titles/")
    # The history of titles also has the lower ones.
    shown = [client.get(path, follow=True).text.partition("History of titles")[0] for path in pages]
    assert {"or earlier" in text for text in shown} == {"earlier" in words}
    assert f"{letters.upper()} was taken over from earlier records" in client.get(pages[1]).text


def test_a_code_is_read_as_people_type_it(world):
    world.give("a", 2500)
    for claim in claims(world.player("a").standing):
        code = claim.code
        typed = [f"http://127.0.0.1:8000/check/{code}/", code.replace("-", " ").lower(), code.replace("-", "")]
        typed += [code.replace("O", "0"), code.replace("0", "O"), code.replace("I", "1"), code.replace("-", "–")]
        assert [read_code(text) for text in typed] == [claim] * len(typed)
        assert read_code(f"2{code[1:]}") is None


def test_a_printed_list_names_the_title_that_narrows_it(world):
    assert "Only: WOBM" in world.client().get("/titles/?title=WOBM").text
