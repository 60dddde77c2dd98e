"""What can be stored with a result is a code and its values, and the table of wordings fits what is raised."""

import ast
import json
from importlib import import_module
from pathlib import Path
from string import Formatter

import pytest

from registry.scoring import doubts, packing
from registry.scoring.findings import MORE, question, said_once, warning
from registry.scoring.scrubbing import in_findings
from registry.scoring.wordings import ENDINGS, WISHES, WORDINGS

ROOT = Path(__file__).parents[2]
SOURCES = (
    "registry/formats/**/*.py",
    "registry/scoring/*.py",
    "registry/intake/*.py",
    "registry/events/arrivals.py",
    "titles/loading/checking.py",
    "titles/results/festivals.py",
)
# What a variable can hold, where it is a finding's code or wording.
VARIABLES = {
    "field": ["", "NS", "EW"],
    ("doubt.code", "member"): ["note-unknown", "person-unclear", "captain"],
    ("doubt.code", "entrant"): ["note-unknown", "entrant-unclear"],
    "edit.verb": list(WISHES),
    "wording": ["dated", "in-load"],
}


def possible(node, module, wording=None):
    if isinstance(node, ast.IfExp):
        return possible(node.body, module) + possible(node.orelse, module)
    text = ast.unparse(node)
    return VARIABLES.get((text, wording)) or VARIABLES.get(text) or [eval(text, vars(module))]


def raised():
    """Each place's wordings, and the names of the values that it gives."""
    for path in (path for pattern in SOURCES for path in ROOT.glob(pattern) if path.name != "findings.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and ast.unparse(call.func).split(".")[-1] in ("warning", "question"):
                module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"))
                given = {one.arg: one.value for one in call.keywords}
                assert len(call.args) == 1, f"{path}:{call.lineno} brings its own words"
                wordings = possible(given["wording"], module) if "wording" in given else [""]
                keys = [
                    f"{code}/{wording}".removesuffix("/")
                    for wording in wordings
                    for code in possible(call.args[0], module, wording)
                ]
                yield keys, set(given) - {"where", "wording"}


def needed(key):
    return {name.partition("[")[0] for _, name, _, _ in Formatter().parse(WORDINGS[key]) if name}


def test_each_finding_gives_the_values_that_its_wordings_need_and_no_others():
    for keys, given in raised():
        assert set().union(*map(needed, keys)) | ({"numbers"} & given) == given, keys


def test_each_wording_is_raised():
    keys = {key for keys, _ in raised() for key in keys}
    keys |= {MORE, *(f"{doubts.UNPLACED}/{verb}" for verb in WISHES)}  # that one is "mend-unplaced", as a question
    several = {key for key in WORDINGS if key.endswith("/several")}
    assert set(WORDINGS) - several == keys
    assert {key.removesuffix("/several") for key in several} - keys == {"place-missing"}  # an error


def test_what_is_stored_holds_no_sentence():
    found = said_once(warning("no-id", where=f"row {n}", name=name) for n, name in enumerate(["Al {0}", "Bo"], 2))
    packed = packing.pack_findings(found)
    values = {"name": "Al {0}", "count": 2, "each": ["Al {0}", "Bo"], "wheres": ["row 2", "row 3"]}
    assert json.loads(packed) == [["no-id", "warning", values, ""]]
    assert packing.unpack_findings(packed)[0].message.endswith("names alone: Al {0} (row 2), Bo (row 3).")


def test_a_released_finding_shows_as_it_was_said():
    (found,) = packing.unpack_findings('[["boards-fewer","question","Bo {x} played 12 boards.","row 2"]]')
    assert str(found) == "row 2: Bo {x} played 12 boards."
    assert doubts.yes_or_no(found).asked.message == "Bo {x} played 12 boards. Have we read it rightly?"
    assert in_findings(lambda text: text.replace("Bo", "X"), [found])[0].message == "X {x} played 12 boards."


@pytest.mark.parametrize("choice", [doubts.yes_or_no, doubts.of_field_size])
def test_a_question_is_known_by_its_values_and_not_by_its_words(choice, monkeypatch):
    def asked(listed):
        one = choice(question(doubts.FIELD_SIZE, counted=40, listed=listed, numbers=[40]))
        return one.key, one.asked.message

    key, message = asked(10)
    monkeypatch.setitem(WORDINGS, doubts.FIELD_SIZE, "Only {listed} of {counted} are here.")
    for ending in ENDINGS:
        monkeypatch.setitem(ENDINGS, ending, "Well?")
    assert asked(10) == (key, "Only 10 of 40 are here. Well?") != (key, message)
    assert asked(11)[0] != key


def test_erasure_leaves_what_picks_and_dates_a_wording():
    found = warning("date-offered", wording="zone", day="2026-05-30", zone="Zone")
    (scrubbed,) = in_findings(lambda text: "X", [found])
    assert scrubbed.message == found.message.replace("Zone", "X")
