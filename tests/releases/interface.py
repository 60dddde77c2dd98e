"""What programs can use of the importable code: names with their parameters, commands' flags, and routes."""

import ast
import inspect
from importlib import import_module
from pathlib import Path

from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver

PACKAGES = ("registry", "titles", "wbfpoints")
# Importing these starts the program, or takes over the process's logging.
ENTRY_POINTS = ("wbfpoints.__main__", "wbfpoints.wsgi")


def parameters(value):
    """Such as ["actor", "*", "reason="], where "=" marks a default. None for what takes no arguments of ours."""
    value = inspect.unwrap(getattr(value, "__func__", value)) if callable(value) else None
    made_by_us = inspect.isclass(value) and value.__module__.startswith(PACKAGES)
    if not (inspect.isfunction(value) or made_by_us):
        return None
    try:
        found = inspect.signature(value).parameters.values()
    except ValueError:
        return None
    written = []
    for parameter in found:
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        if parameter.kind is parameter.KEYWORD_ONLY and not any(name.startswith("*") for name in written):
            written.append("*")
        written.append(stars + parameter.name + "=" * (parameter.default is not parameter.empty))
    return written


def _defined(body):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = getattr(node, "targets", None) or [node.target]
            named = [part for target in targets for part in getattr(target, "elts", [target])]
            yield from (part.id for part in named if isinstance(part, ast.Name))


def _members(cls):
    """Its own, and those that it inherits from our other classes."""
    for base in cls.__mro__:
        if base.__module__.startswith(PACKAGES):
            tree = ast.parse(inspect.getsource(inspect.getmodule(base)))
            for node in tree.body:
                if isinstance(node, ast.ClassDef) and node.name == base.__name__:
                    yield from (name for name in _defined(node.body) if name[0] != "_" and hasattr(cls, name))


def names():
    routes()  # the URLs register the converter that others need
    found = {}
    for package in PACKAGES:
        folder = Path(import_module(package).__file__).parent
        for path in sorted(folder.rglob("*.py")):
            parts = path.relative_to(folder.parent).with_suffix("").parts
            name = ".".join(parts).removesuffix(".__init__")
            if {"migrations", "released"} & set(parts) or name in ENTRY_POINTS:
                continue
            module, found[name] = import_module(name), {}
            for public in (public for public in _defined(ast.parse(path.read_text()).body) if public[0] != "_"):
                found[name][public] = parameters(value := getattr(module, public))
                for member in _members(value) if inspect.isclass(value) else ():
                    found[name][f"{public}.{member}"] = parameters(getattr(value, member))
    return found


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


def routes(patterns=None, path="", namespace=""):
    found = {}
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            inner = namespace + (f"{pattern.namespace}:" if pattern.namespace else "")
            found |= routes(pattern.url_patterns, f"{path}{pattern.pattern}", inner)
        else:
            found[namespace + pattern.name] = f"{path}{pattern.pattern}"
    return found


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
