"""What happened: organisers, events, results, players, the action log and jobs."""

from registry.released import OldPaths, paths

OldPaths(paths.MODULES, paths.NAMES).install()
