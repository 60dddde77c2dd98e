import datetime as dt
from io import BytesIO

import lxml.html
import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver
from django.utils import translation
from django.utils.formats import get_format
from pypdf import PdfReader

from registry.core.nations import nation, nations
from registry.models import Action, Installation, Player, Request
from registry.templatetags import words
from registry.web.languages import is_translated
from tests.certificate.made_up import fonts_of, needs_cjk, text_of
from titles.editions.services import draft, publish_edition
from wbfpoints.locale_formats.en_GB import formats

pytestmark = pytest.mark.sqlite_is_enough

HEADINGS = {"en-gb": "Rankings", "es": "Ranking", "fr": "Classement", "zh-hans": "排名"}


def reader(language):
    return Client(headers={"Accept-Language": language})


def page_of(response):
    return lxml.html.fromstring(response.text)


def switch(client, url, language):
    (link,) = page_of(client.get(url)).xpath(f"//a[@hreflang='{language}']/@href")
    return client.get(link, follow=True)


@pytest.mark.parametrize(
    ("asked", "given"),
    [
        *((asked, "es") for asked in ("es", "es-ES", "es-MX", "es-AR", "es-419", "es-US", "ca,es;q=0.8,en;q=0.5")),
        *((asked, "fr") for asked in ("fr", "fr-CA", "FR-be", "de,fr;q=0.8,en;q=0.5", "en;q=0.2,fr")),
        *((asked, "zh-hans") for asked in ("zh", "zh-CN", "zh-SG", "zh-Hans-CN", "zh-TW", "zh-HK", "zh-Hant")),
        *((asked, "en-gb") for asked in ("", "*", "de", "en-US,fr;q=0.9", "en", "fr;;;", "../fr")),
    ],
)
def test_the_browser_chooses(db, asked, given):
    response = reader(asked).get("/rankings/")
    page = page_of(response)
    assert (page.findtext(".//h1"), page.get("lang"), response["Content-Language"]) == (HEADINGS[given], given, given)
    assert response["Vary"] == "Accept-Language, Cookie"
    assert not response.cookies
    assert bool(page.xpath("//*[@class='languages']//p")) == (given != "en-gb")


def test_the_switch_beats_the_browser_and_keeps_the_page_and_its_filters(db, settings):
    settings.PAGE_CACHE_SECONDS = 10**9
    client, url = reader("fr"), "/rankings/?country=FRA&q=%C3%A9%26+x"
    for language in ("zh-hans", "en-gb", "es", "fr", "zh-hans"):
        response = switch(client, url, language)
        assert response.redirect_chain == [(url, 302)]
        assert page_of(response).findtext(".//h1") == HEADINGS[language]
    assert "页面不存在" in client.get("/nowhere/").text
    assert "n’existe pas" in switch(client, "/nowhere/", "fr").text


@pytest.mark.parametrize("back", ["", "https://example.org/", "//example.org/", "/\\example.org", "javascript:1", "x"])
def test_the_switch_leads_only_to_this_site(client, back):
    assert client.get("/language/fr/", {"next": back}).url == "/"


def test_an_unknown_language_is_neither_set_nor_followed(db):
    client = reader("fr")
    assert client.get("/language/de/").status_code == 404
    client.cookies["django_language"] = "de"
    assert client.get("/")["Content-Language"] == "fr"


def test_each_language_has_its_own_kept_page(world, settings):
    settings.PAGE_CACHE_SECONDS = 10**9
    world.post()
    fresh = {language: reader(language).get("/rankings/") for language in HEADINGS}
    for language, heading in HEADINGS.items():
        with CaptureQueriesContext(connection) as queries:
            kept = reader(language).get("/rankings/")
        assert (len(queries), page_of(kept).findtext(".//h1")) == (1, heading)
        assert (kept.text, dict(kept.headers)) == (fresh[language].text, dict(fresh[language].headers))


def test_a_list_that_is_made_once_keeps_no_language(db):
    for language, choose in (("fr", "Choisir…"), ("en", "Choose…"), ("es", "Elija…"), ("zh", "请选择…")):
        assert choose in reader(language).get("/apply/").text


def test_only_the_public_bridge_pages_are_translated():
    parts = {str(pattern.pattern) for pattern in get_resolver().url_patterns}
    assert {part for part in parts if is_translated(f"/{part}")} == {"", "apply/", "me/", "language/<slug:code>/"}


def test_the_desk_the_portal_sign_in_and_wizard_stay_in_english(world):
    Installation.objects.update(wizard_shown=True)
    for actor, urls in (
        (world.secretary, "/admin/ /admin/registry/player/ /admin/nowhere/"),
        (world.sender, "/organiser/ /organiser/events/ /admin/registry/player/"),
        (None, "/accounts/login/ /invitation/x/ /wizard/ /wizard/rules/ /wizard/nowhere/ /api/v1/rankings?page=x"),
    ):
        client = world.client(actor)
        client.get("/language/zh-hans/")
        assert "排名" in client.get("/rankings/").text
        for url in urls.split():
            text = client.get(url, headers={"Accept-Language": "fr"}, follow=True).text
            assert max(text) < "\u3000", url
            assert "/language/" not in text, url


def test_files_and_the_api_are_the_same_for_every_reader(world):
    world.give("a", 1234)
    Player.objects.update(country="GER")
    publish_edition(world.secretary, year_start=None, seen=draft(None).fingerprint)
    text = "".join(
        page.extract_text() for page in PdfReader(BytesIO(reader("fr").get("/editions/1.pdf").content)).pages
    )
    assert "Germany" in text
    for url in (
        "/titles.csv",
        "/editions/1.csv?country=GER",
        "/titles/new.atom",
        "/api/v1/titles",
        "/api/v1/players/1",
    ):
        (same,) = {reader(language).get(url).getvalue() for language in HEADINGS}
        assert b"Name a" in same


def test_a_query_is_answered_in_french_and_stored_in_english(db):
    client, sent = reader("fr"), {"kind": "hide", "about": "Anne", "name": "Anne", "email": "anne@example.org"}
    assert "Ce champ est obligatoire" in client.post("/contact/write/", sent).text
    for number in range(5):
        assert "bien reçu" in client.post("/contact/write/", sent | {"text": number}, follow=True).text
    assert "5 messages par jour" in client.post("/contact/write/", sent | {"text": "Encore"}).text
    action, query = Action.objects.last(), Request.objects.last()
    assert (action.who, action.what) == ("A visitor", f"Sent query {query.pk}")
    assert query.subject == "Hide me from the public pages"


@pytest.mark.parametrize(
    ("language", "written"),
    [
        ("en-gb", "1,234.50|2,500|1st|21st|1 August 2026|12 August 2026|Germany|Wales|Korea|Afghanistan"),
        (
            "es",
            "1\xa0234,50|2\xa0500|1.º|21.º|1 de agosto de 2026|12 de agosto de 2026|Alemania|Gales|Corea|Afganistán",
        ),
        (
            "fr",
            "1\xa0234,50|2\xa0500|1er|21e|1er août 2026|12 août 2026|Allemagne|Pays de Galles|Corée|Afghanistan",
        ),
        ("zh-hans", "1,234.50|2,500|第1名|第21名|2026年8月1日|2026年8月12日|德国|威尔士|韩国|阿尔巴尼亚"),
    ],
)
def test_numbers_dates_and_nations_follow_the_language(language, written):
    with translation.override(language):
        assert written.split("|") == [
            words.balance(123450),
            words.points(250000),
            *map(words.ordinal, (1, 21)),
            *(words.long_date(dt.date(2026, 8, day)) for day in (1, 12)),
            *map(nation, ("GER", "WAL", "KOR")),
            next(iter(nations().values())),
        ]


@pytest.mark.parametrize("language", HEADINGS)
def test_a_language_has_every_named_format(language):
    """Django would take a missing format's name for a pattern, and print nonsense."""
    names = [name for name in vars(formats) if name.endswith("_FORMAT")]
    assert "LONG_DATE_FORMAT" in names
    assert [name for name in names if get_format(name, language) == name] == []


def test_no_spanish_figure_has_three_digits_after_a_comma_or_a_point():
    with translation.override("es"):
        written = [words.localised(number) for number in ("3.375", "3.3333…", "3.75", "3,375")]
    assert written == ["3,3750", "3,3333…", "3,75", "3\xa0375"]


def test_plurals_follow_the_language(world):
    world.give("a", 1000)
    assert "0 holders" in reader("en").get("/").text
    assert "0\xa0titulaire<" in reader("fr").get("/").text


def certificate(world, language, **player):
    world.give("a", 1000, on="2026-05-01")
    Player.objects.update(**player)
    return PdfReader(BytesIO(reader(language).get(f"/players/{world.player('a').pk}/wobm.pdf").content))


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        ("es", ["Maestro de Bridge en Línea", "1 000 puntos", "el 1 de mayo de 2026", "Escocia", "son vinculantes"]),
        ("fr", ["Maître de bridge en ligne", "1 000 points", "le 1er mai 2026", "Écosse", "en anglais font foi"]),
        ("zh-hans", ["世界桥联在线桥牌大师", "于2026年5月1日达到1,000分", "苏格兰", "规则以英文版为准"]),
    ],
)
def test_a_certificate_is_translated_with_the_bundled_fonts_alone(world, settings, language, lines):
    settings.FONT_FOLDERS = settings.FONT_FOLDERS[:1]
    document = certificate(world, language, country="SCO")
    text = text_of(document)
    assert [line for line in [*lines, "WBF Online Bridge Master", "Name a"] if line not in text] == []
    assert document.root_object["/Lang"] == language


@needs_cjk
def test_a_japanese_name_keeps_its_forms_on_a_chinese_certificate(world):
    fonts = " ".join(fonts_of(certificate(world, "zh", country="JPN", name="中本"))).upper()
    assert ("CJKJP" in fonts, "CJKSC" in fonts) == (True, True)
