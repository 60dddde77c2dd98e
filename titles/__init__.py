"""What it adds up to: the ledger, years, standings, titles and the public pages."""

from registry.released import OldPaths
from titles.released import paths, paths_web

OldPaths(paths.MODULES | paths_web.MODULES, paths.NAMES | paths_web.NAMES).install()
