"""Where released names are today."""

MODULES: dict[str, str | None] = {"registry.formats.offered_date": "registry.formats.dates"}

NAMES: dict[str, str] = {
    "registry.formats.cells.records": "registry.released.formats:records",
    "registry.formats.table_members.are_plain": "registry.released.formats:are_plain",
    "registry.formats.table_rows.too_many_entrants": "registry.scoring.findings:too_many_entrants",
    "registry.formats.table_rows.too_many_players": "registry.scoring.findings:too_many_players",
    "registry.formats.text.evident_codec": "registry.released.formats:evident_codec",
    "registry.formats.usebio_players.PHANTOM": "registry.released.formats:PHANTOM",
    "registry.formats.cells.DISQUALIFIED": "registry.released.formats:DISQUALIFIED",
    "registry.formats.members.SPECIAL_WORDS": "registry.released.formats:SPECIAL_WORDS",
}
