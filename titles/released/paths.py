"""Where each released module and name is today."""

MODULES: dict[str, str | None] = {
    "titles.amendments": "titles.ledger.amendments",
    "titles.certificates": "titles.certificate.codes",
    "titles.counted": "titles.openings.overlap",
    "titles.effects": "titles.standings.effects",
    "titles.facts": "titles.standings.histories",
    "titles.jobs": "titles.services.jobs",
    "titles.ladder": "titles.standings.ranks",
    "titles.listing": "titles.standings.listing",
    "titles.openings_table": "titles.openings.reader",
    "titles.outlook": "titles.rules.outlook",
    "titles.public.chart": "titles.statement.chart",
    "titles.renaming": "titles.ledger.renaming",
    "titles.replay": "titles.rules.replay",
    "titles.services.openings": "titles.openings.take_over",
    "titles.verification": "titles.standings.verification",
    "titles.working": "titles.statement.calculation",
    "titles.year_report": "titles.standings.year_report",
}

NAMES: dict[str, str] = {
    "titles.ledger.Line": "titles.ledger.entries:Line",
    "titles.ledger.Posting": "titles.ledger.entries:Posting",
    "titles.ledger.lines_of": "titles.ledger.entries:lines_of",
    "titles.ledger.post": "titles.ledger.entries:post",
    "titles.ledger.reverse": "titles.ledger.entries:reverse",
    "titles.statement.Line": "titles.statement.lines:Line",
    "titles.statement.Year": "titles.statement.lines:Year",
    "titles.statement.statement": "titles.statement.lines:statement",
}
