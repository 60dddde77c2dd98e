import ast
import re
from gettext import GNUTranslations
from io import BytesIO

import lxml.html
import pytest
from babel.messages.catalog import Catalog
from django.urls import reverse

from registry.models import Event, Installation, Organiser, Player
from registry.web.languages import is_translated
from tests.support.owner import NAMES
from tests.support.routes import ROUTES
from tests.support.world import day, table
from tests.web.test_every_url_and_role import scene  # noqa: F401
from titles.editions.services import draft, publish_edition
from titles.rule_changes import services as rules
from tools.translations import catalogues, chinese_font, sources

pytestmark = pytest.mark.sqlite_is_enough

MEND = "Run `make translations`, and translate what it lists."
SAME_IN_CHINESE = {
    "API",
    "Atom",
    "CSV",
    "Cookie",
    "Email",
    "English",
    "Español",
    "Français",
    "PDF",
    "URL",
    "UTC",
    "Wizard",
    "XLSX",
}
SAME_IN_CHINESE |= {"WBF", "WCBP", "WOBIM", "WOBM", "WOBP", "WOTP"}
# Beside every public route as it first opens. A new branch of a view needs a line here.
STATES = """
    /nowhere/ /titles/?q=%00 /titles.csv?country=0 /titles/?country=0&q=zz /titles/?country=ENG&title=WOBM
    /rankings/?year=2026-05-31 /rankings/?organiser=ONE&page=2 /rankings/?q=zz /rankings/?year=0
    /players/?q=n /players/?q=name /players/?q=名 /players/1/?unpaid /check/?code=0 /check/0/
    /events/?month=2026-05&day=30 /events/?month=2026-04 /events/?month=x /events/?month=1066-10
    /events/?q=zz /events/?q=e
    /rules/?kind=pairs&boards=18&entrants=9 /rules/?kind=teams&boards=2&entrants=9 /rules/?boards=0&entrants=x
    /rules/?kind=pairs&boards=18&entrants=1 /rules/?on=2020-01-01 /rules/?on=x
    /review/?year=x /review/?year=2026-05-31
    /races/?month=2026-05&country=ENG /races/?month=2026-07 /races/?year=0 /races/?year=2026-05-31&month=2026-05
    /countries/ENG/ /countries/ENG/month.csv?month=2026-07
    /editions/2/ /editions/2/changes/ /editions/2/live/ /editions/2/?q=zz
"""
FORMS = ("/contact/write/", "/apply/")


@pytest.fixture(scope="module")
def wanted():
    return sources.public_text()


@pytest.mark.parametrize("language", catalogues.TRANSLATED)
def test_a_catalogue_has_all_the_public_text_and_is_compiled(wanted, language):
    catalogue = catalogues.read(language)
    assert list(catalogues.faults(catalogue, wanted)) == [], MEND
    kept, fresh = (
        vars(GNUTranslations(BytesIO(data)))["_catalog"] | {"": "The header names Babel's version"}
        for data in (catalogues.path_of(language, ".mo").read_bytes(), catalogues.compiled(catalogue))
    )
    assert kept == fresh, MEND


@pytest.mark.parametrize(
    ("english", "french", "flags", "fault"),
    [
        ("<b>%(n)s</b> left", "", (), "missing"),
        ("<b>%(n)s</b> left", "Reste <b>%(n)s</b>", ("fuzzy",), "fuzzy"),
        ("<b>%(n)s</b> left", "Reste <b>%(m)s</b>", (), "placeholders"),
        ("<b>%(n)s</b> left", "Reste <b>%(n)s</b> %", (), "placeholders"),
        ("<b>%(n)s</b> left", "Reste <b>%(n)s", (), "placeholders"),
        ("Reworded", "Reformulé", (), "missing stale"),
    ],
)
def test_each_fault_in_a_catalogue_is_noticed(english, french, flags, fault):
    wanted, catalogue = Catalog(), Catalog("fr")
    wanted.add("<b>%(n)s</b> left")
    catalogue.add(english, french, flags=flags)
    assert [re.match(r"\w+", found)[0] for found in catalogues.faults(catalogue, wanted)] == fault.split()


def test_french_keeps_its_typography():
    texts = [form for message in catalogues.read("fr") if message.id for form in catalogues.forms(message.string)]
    assert [
        text for text in texts if re.search(r"['\"“]|[^\xa0]([:;?!»]|%%)|«[^\xa0]", re.sub("<.+?>", "", text))
    ] == []


def test_spanish_opens_its_questions_and_keeps_its_quotation_marks():
    texts = [form for message in catalogues.read("es") if message.id for form in catalogues.forms(message.string)]
    assert [
        text for text in texts if any(text.count(one) != text.count(other) for one, other in ("¿?", "¡!", "«»"))
    ] == []
    assert [text for text in texts if re.search(r"['\"“]|[^\xa0]%%", re.sub("<.+?>", "", text))] == []


@pytest.mark.parametrize("style", ["Regular", "Bold"])
def test_the_bundled_font_has_every_character_of_a_chinese_certificate(style):
    assert chinese_font.characters(style)
    assert chinese_font.lacking(style) == set(), MEND


def english_in(html, names=()):
    """Words in Latin letters, and dates in the English order, whose Chinese months are spelt out."""
    shown = "//text()[not(ancestor::select[@name='time_zone'])] | //@title | //@aria-label | //@placeholder | //@alt"
    text = " ".join(lxml.html.fromstring(f"<div></div>{html}" if "<html" not in html else html).xpath(shown))
    text = re.sub(r"https?://[!-~]+", " ", text)  # an address to copy
    for name in sorted(names, key=len, reverse=True):
        text = text.replace(name, " ")
    return set(re.findall(r"[A-Za-zçñ]{2,}|[一二三四五六七八九十]月", text)) - SAME_IN_CHINESE


def test_no_branch_of_a_public_template_has_unmarked_words():
    marked = r"(?s){% blocktranslate\b.*?{% endblocktranslate %}|{%.*?%}|{{.*?}}|{#.*?#}"
    found = {path.name: english_in(re.sub(marked, " ", path.read_text())) for path in sources.templates()}
    assert len(found) > 30
    assert {name: words for name, words in found.items() if words} == {}


@pytest.mark.slow
def test_no_public_page_shows_english_to_a_chinese_reader(world, scene, client):  # noqa: F811
    crowd = [f"p{number}" for number in range(120)]
    world.post(entrants=(*crowd, "a"), kind="individual", table=[9] * 60)
    tied = world.notify(kind="teams", boards=24)
    world.approve(world.send(tied, table("a b c d", "e f g h", "i j k l", "m n o p").replace(b"\n2,", b"\n1,")))
    world.notify("2026-04-01")
    world.start_year("2026-09-01")
    bands = {"pairs_bands": [(8, 5), (9, 6), (20, 9)], "teams_bands": [(8, 5)], "percentages": [100, 50]}
    rules.change_scale(world.secretary, first_day=day("2026-07-01"), reason="Ruled", **bands)
    for first_day in (day("2026-08-01"), day("2027-01-01")):
        figures = {"thresholds": [100_00, 200_00, 300_00], "lost_percent": first_day.month}
        rules.change_scheme(world.secretary, first_day=first_day, reason="Ruled", **figures)
    world.sanction("OLD").sanctions.update(last_day="2020-01-01")
    Player.objects.update(country="ENG")
    world.give("b", 600, on="2026-06-01")
    publish_edition(world.secretary, year_start=None, seen=draft(None).fingerprint)
    Installation.objects.update(demo=True, wizard_shown=True)
    names = {name for model in (Player, Event, Organiser) for name in model.objects.values_list("name", flat=True)}
    names |= {scene["code"], "ENG", "zz", "player@example.org", *NAMES.values()}

    scene["language"] = "zh-hans"
    routes = [
        reverse(name, args=[getattr(scene[key], "pk", scene[key]) for key in (arguments or "").split()])
        for name, (_, arguments) in ROUTES.items()
    ]
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "zh-CN"
    urls = [*filter(is_translated, routes), *STATES.split(), reverse("event", args=[tied.pk])]
    answers = {url: client.get(url) for url in urls}
    answers |= {f"{url} sent": client.post(url, {"email": "?", "website": "?", "kind": "death"}) for url in FORMS}
    pages = {url: page.text for url, page in answers.items() if "text/html" in page["Content-Type"]}
    assert len(pages) > 40
    assert {url: words for url, text in pages.items() if (words := english_in(text, names))} == {}
    for url, text in pages.items():
        assert ("机器翻译" in text and 'href="/language/fr/?next=' in text) or "<html" not in text, url
    assert "Rankings" in english_in(client.get("/language/en-gb/", follow=True).text, names)


def called_at_import(node):
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        yield node.func.id
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.Lambda):
            yield from called_at_import(child)


def test_no_text_is_translated_at_import_when_the_language_is_the_first_visitors():
    early = []
    for path in (path for app in ("registry", "titles", "wbfpoints") for path in (sources.ROOT / app).rglob("*.py")):
        module = ast.parse(path.read_text())
        imported = [name for line in module.body if isinstance(line, ast.ImportFrom) for name in line.names]
        eager = {name.asname or name.name for name in imported if name.name.endswith("gettext")}
        if eager.intersection(called_at_import(module)):
            early.append(path)
    assert early == []
