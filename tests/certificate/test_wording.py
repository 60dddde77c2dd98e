from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.certificate.made_up import MASTER, drawn, name_on, text_of
from titles.rules.replay import Title


def test_a_life_title_says_how_and_when_it_was_won():
    text = text_of(drawn())
    assert "WBF Online Bridge Master\nby reaching 1,000 points in on-line bridge on 9 March 2024." in text
    assert "held for life" in text
    assert "France · Player number 10482" in text
    assert "Issued by On-Line Bridge Points\nPrinted on 30 September 2025" in text
    assert "demo" not in text


def test_the_first_title_is_held_only_while_the_balance_lasts():
    text = text_of(drawn(title=Title.WOTP, threshold=50_000))
    assert "held while the balance is 500 points or more" in text
    assert "for life" not in text


def test_a_granted_title_claims_no_points():
    text = text_of(drawn(title=Title.WOBIM, threshold=250_000, granted=True))
    assert "with effect from 9 March 2024" in text
    assert "2,500" not in text
    assert "earned" not in text


def test_a_demo_says_that_it_is_made_up():
    document = drawn(demo=True)
    assert text_of(document).startswith("Made-up demo")
    assert "made-up demo" in document.metadata.title


def test_the_code_and_the_link_lead_to_the_check_page():
    document = drawn()
    (link,) = document.pages[0]["/Annots"]
    assert link.get_object()["/A"]["/URI"] == MASTER.check_url
    assert f"Certificate code\n{MASTER.code}" in text_of(document)
    assert f"whether the title stands today:\n{MASTER.check_url}" in text_of(document)


def test_it_is_an_a4_landscape_page_of_vectors_with_a_title_and_a_language():
    document = drawn()
    (page,) = document.pages
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((841.89, 595.28))
    assert not page.images
    assert document.metadata.title == "WBF Online Bridge Master: Odile Varnhagen"
    assert document.root_object["/Lang"] == "en-GB"


def test_threads_do_not_mix_their_certificates():
    names = ["Odile Varnhagen", "Żaneta Łęcka", "Йорданка Щёткина", "Ευθύμιος Ψαρόπουλος"]
    with ThreadPoolExecutor(len(names)) as pool:
        assert list(pool.map(lambda name: name_on(drawn(name=name))[0], names)) == names
