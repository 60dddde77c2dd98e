"""What programs may rely on: the commands' flags, the addresses in the manuals, and the API's fields."""

import re
from importlib import import_module
from pathlib import Path

from django.core.management import get_commands, load_command_class
from django.urls import is_valid_path

DOCS = Path(__file__).parents[2] / "docs"


def commands():
    """For each, its arguments in order and its flags: how many values each takes, and whether it is required."""
    found = {}
    for name in sorted(name for name, app in get_commands().items() if app == "wbfpoints"):
        actions = load_command_class("wbfpoints", name).create_parser("wbfpoints", name)._actions
        positions = [action for action in actions if not action.option_strings]
        found[name] = {
            flag: [action.nargs, action.required, sorted(action.choices or ())]
            for action in actions
            for flag in action.option_strings or [str(positions.index(action) + 1)]
        }
    return found


def addresses(docs=DOCS):
    """Those that a manual shows, with 1 for any number."""
    shown = {found for page in docs.rglob("*.md") for found in re.findall(r"[`\s](/[\w./-]*)", page.read_text())}
    return sorted(filter(is_valid_path, {address.replace("NUMBER", "1") for address in shown}))


def api():
    """Each operation and its parameters, and each field that goes in or comes out."""
    schema = import_module("wbfpoints.api").api.get_openapi_schema()
    found = [
        f"{method} {path} {name}".strip()
        for path, methods in schema["paths"].items()
        for method, operation in methods.items()
        for name in ["", *(parameter["name"] for parameter in operation["parameters"])]
    ]
    shapes = schema["components"]["schemas"]
    return sorted([*found, *(f"{shape}.{name}" for shape in shapes for name in shapes[shape].get("properties", ()))])
