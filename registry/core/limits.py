"""How much we agree to read."""

FILE_BYTES = 50 * 1024 * 1024
UNPACKED_BYTES = 200 * 1024 * 1024
ENTRANTS = 50_000
XML_DEPTH = 50
MEMBERS = 40  # in one team
TEXT_LENGTH = 200  # of a name, an id or an event's name
BOARDS = 9_999
BANDS = 6  # of one kind of event
FIRST_PLACE = 10_000  # points, in a band
PERCENTAGES = 50  # paid places of the standard scale
COLUMNS = 500  # of a table
CELLS = 5_000_000  # of one event in a table, empty ones too
FINDINGS = 200  # listed for one event, of errors and of warnings each
XML_NODES = 5_500_000  # each takes about 130 bytes while a file is read
PLAYERS = 8 * ENTRANTS  # listed in one event
PBN_GAMES = 50_000
PBN_PIECES = 2_000_000  # tags, comments and the text between them
PBN_LINE = 50_000  # characters in a line of a table
SHEETS = 200  # of a workbook, or tables of a page
SHEET_ROWS = 1_048_576
SHEET_AREA = 10_000_000  # cells from A1 to a sheet's furthest value, over all sheets
SHEET_TEXT = 30_000_000  # characters: a repeated text is stored only once
WORKBOOK_MEMORY = 800 * 1024 * 1024  # of the process that opens one
WORKBOOK_SECONDS = 20  # of that process's own work
IMPORT_FACTOR = 6  # an import gets this many times a workbook's elements, text and seconds
