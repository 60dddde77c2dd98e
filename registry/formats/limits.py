"""How much we agree to read."""

FILE_BYTES = 50 * 1024 * 1024
UNPACKED_BYTES = 200 * 1024 * 1024
ENTRANTS = 50_000
XML_DEPTH = 50
MEMBERS = 40  # in one team
TEXT_LENGTH = 200  # of a name, an id or an event's name
BOARDS = 9_999
COLUMNS = 500  # of a table
CELLS = 5_000_000  # of one event in a table, empty ones too
FINDINGS = 200  # listed for one event, of errors and of warnings each
XML_NODES = 5_500_000  # each takes about 130 bytes while a file is read
