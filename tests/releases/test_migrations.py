import ast

from tests.support.installation import ROOT

OURS = ("registry", "titles", "wbfpoints")


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield f"{path.relative_to(ROOT).parts[0]}." * node.level + (node.module or "")


def test_no_migration_imports_code_that_may_change():
    """`append_only` is only for migrations, and is as fixed as they are."""
    paths = [ROOT / "registry/append_only.py", *(p for app in OURS for p in (ROOT / app).glob("**/migrations/*.py"))]
    ours = {name for path in paths for name in imported(path) if name.split(".")[0] in OURS}
    assert ours == {"registry.append_only"}
