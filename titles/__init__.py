"""What it adds up to: the ledger, years, standings, titles and the public pages."""

from registry.released import OldPaths
from titles.released import paths

OldPaths(paths.MODULES, paths.NAMES).install()
