import re

from tests.support.installation import ROOT


def manual_client():
    """The class `Client`, from the API's manual."""
    [source] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    exec(source, names := {})
    return names["Client"]
