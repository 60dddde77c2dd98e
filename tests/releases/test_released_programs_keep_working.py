import ast
import json
import sys
from functools import reduce
from importlib import import_module
from itertools import takewhile
from pathlib import Path

import pytest

from registry.released import OldPaths
from tests.releases import interface

RELEASES = sorted(Path(__file__).parent.glob("*/interface.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.parent.name)
def released(request):
    return json.loads(request.param.read_text())


def takes_the_same_calls(old, new):
    """New parameters need defaults, and come after those that are given by position."""

    def by_position(written):
        return [name.rstrip("=") for name in takewhile(lambda name: name[0] != "*", written)]

    def required(written):
        return {name for name in written if name[0] != "*" and name[-1] != "="}

    def named(written):
        return {name.rstrip("=") for name in written} - {"*"}

    in_order = by_position(new)[: len(by_position(old))] == by_position(old)
    return in_order and named(old) <= named(new) and required(new) <= required(old)


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        ("a b= * c", True),
        ("a b= d= * c= e=", True),
        ("b= a * c", False),
        ("a b * c", False),
        ("a * b= c", False),
        ("a b= * c d", False),
        ("a b=", False),
    ],
)
def test_a_changed_signature_is_noticed(new, fits):
    assert takes_the_same_calls(["a", "b=", "*", "c"], new.split()) is fits


def test_every_name_is_at_its_path_and_takes_its_arguments(released):
    interface.routes()
    broken = []
    for module, names in released["names"].items():
        found = import_module(module)
        for name, old in names.items():
            try:
                new = interface.parameters(reduce(getattr, name.split("."), found))
            except AttributeError:
                broken.append(f"{module}.{name} is gone")
            else:
                if old is not None and (new is None or not takes_the_same_calls(old, new)):
                    broken.append(f"{module}.{name} took {old}, and takes {new}")
    assert broken == []


def test_every_command_takes_its_flags(released):
    today = interface.commands()
    for command, flags in released["commands"].items():
        for flag, (values, required, choices) in flags.items():
            assert today[command][flag][0] == values, (command, flag)
            assert today[command][flag][1] <= required, (command, flag)
            assert set(today[command][flag][2]) >= set(choices), (command, flag)
        assert [flag for flag, (_, required, _) in today[command].items() if required and flag not in flags] == []


def test_every_route_keeps_its_name_and_address(released):
    assert released["routes"].items() - interface.routes().items() == set()


def test_the_api_keeps_its_operations_and_fields(released):
    assert set(released["api"]) - set(interface.api()) == set()


def test_an_old_path_is_the_very_module_so_that_patching_it_works():
    assert import_module("titles.replay") is import_module("titles.rules.replay")


@pytest.mark.parametrize(
    "program",
    [
        "from registry.chasing import mail; mail.write_mail",
        "import registry.chasing.mail; registry.chasing.mail.write_mail",
        "from registry import bulk, clock; bulk.__name__, clock.now",
        "from titles import ledger; ledger.reverse",
        "from titles.ledger import *; reverse",
        "from titles.statement import statement",
    ],
)
def test_every_way_of_importing_an_old_path_works(program):
    exec(program, {})


def test_nothing_in_the_project_imports_an_old_path():
    finders = [finder for finder in sys.meta_path if isinstance(finder, OldPaths)]
    old = {path for finder in finders for path in (*finder.modules, *finder.names)}
    root, found = Path(__file__).parents[2], []
    for path in (path for folder in (*interface.PACKAGES, "tests") for path in (root / folder).rglob("*.py")):
        if not {"released", "releases"} & set(path.parts):
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.ImportFrom):
                    imported = {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
                    found += [f"{path.relative_to(root)}: {name}" for name in imported & old]
    assert len(old) > 50
    assert found == []
