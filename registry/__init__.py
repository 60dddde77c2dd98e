"""What happened: organisers, events, results, players, the action log and jobs."""

from registry.released import OldPaths, paths, paths_formats, paths_web

OldPaths(
    paths.MODULES | paths_formats.MODULES | paths_web.MODULES, paths.NAMES | paths_formats.NAMES | paths_web.NAMES
).install()
