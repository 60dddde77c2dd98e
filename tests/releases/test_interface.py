"""What each release's manuals showed to programs is still there."""

import json
from pathlib import Path

import pytest
from django.urls import is_valid_path

from tests.releases import interface

RELEASES = sorted(Path(__file__).parent.glob("*/interface.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.parent.name)
def released(request):
    return json.loads(request.param.read_text())


def test_every_command_takes_its_flags(released):
    today = interface.commands()
    for command, flags in released["commands"].items():
        for flag, (values, required, choices) in flags.items():
            assert today[command][flag][0] in (values, values or "+"), (command, flag)  # one value may become several
            assert today[command][flag][1] <= required, (command, flag)
            assert set(today[command][flag][2]) >= set(choices), (command, flag)
        assert [flag for flag, (_, required, _) in today[command].items() if required and flag not in flags] == []


def test_every_documented_address_leads_somewhere(released):
    assert [address for address in released["addresses"] if not is_valid_path(address)] == []
    assert not any(map(is_valid_path, ("/no-such/", "/api/v1/no-such", "/admin/no-such/")))


def test_the_api_keeps_its_operations_and_fields(released):
    assert set(released["api"]) - set(interface.api()) == set()
