"""Keeps released import paths working. Nothing in the project imports them, so nothing here need be read.

Each app lists its old paths in `released/paths.py`. The stand-ins for retired names lie beside it.
"""

import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType


class OldPaths(MetaPathFinder, Loader):
    """`modules` says what each old module is now, or None if only its names are left. `names` says where those went."""

    def __init__(self, modules: Mapping[str, str | None], names: Mapping[str, str]) -> None:
        self.modules, self.names = modules, names
        self.changed = {*modules, *(name.rpartition(".")[0] for name in names)}

    def install(self) -> None:
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in self.modules:
            return ModuleSpec(name, self, is_package=True)
        spec = PathFinder.find_spec(name, path) if name in self.changed else None
        if spec:
            spec.loader = _WithOldNames(name, str(spec.origin), self)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__
        if new := self.modules[old]:
            sys.modules[old] = import_module(new)
        self.add_old_names(sys.modules[old], old)

    def add_old_names(self, module: ModuleType, old: str) -> None:
        gone = {path.rpartition(".")[2]: new for path, new in self.names.items() if path.rpartition(".")[0] == old}

        def find(name: str) -> object:
            if name in gone:
                return resolve_name(gone[name])
            if name == "__all__":
                return [*gone, *(name for name in vars(module) if name[0] != "_")]
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        if gone:
            vars(module)["__getattr__"] = find


class _WithOldNames(SourceFileLoader):
    def __init__(self, name: str, path: str, old_paths: OldPaths) -> None:
        super().__init__(name, path)
        self.old_paths = old_paths

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self.old_paths.add_old_names(module, self.name)
