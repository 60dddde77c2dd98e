"""What happened: organisers, events, results, players, the action log and jobs."""

from registry.released import OldPaths, paths, paths_formats

OldPaths(paths.MODULES | paths_formats.MODULES, paths.NAMES | paths_formats.NAMES).install()
