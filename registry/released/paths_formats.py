"""Where released names are today."""

MODULES: dict[str, str | None] = {}

NAMES: dict[str, str] = {}
