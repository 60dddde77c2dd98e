"""Where released names are today."""

MODULES: dict[str, str | None] = {}

NAMES: dict[str, str] = {"titles.public.tables.HolderTable": "titles.released.web:HolderTable"}
