import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.installation import ROOT


def test_each_dependencys_floor_is_the_version_that_the_tests_run_on():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    pins = (line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines() if "==" in line)
    pinned = {canonicalize_name(name): version for name, version in pins}
    for needed in map(Requirement, [*project["dependencies"], *extras["postgres"], *extras["server"]]):
        floors = [limit.version for limit in needed.specifier if limit.operator == ">="]
        assert floors == [pinned[canonicalize_name(needed.name)]], needed.name
