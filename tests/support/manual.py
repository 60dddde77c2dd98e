import re

from django.urls import resolve

from registry.web.manual import OPEN_PAGES, STAFF_PAGES
from tests.support.installation import ROOT


def manual_code(holding):
    """The block of Python in the API's manual that has these words."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    [source] = (block for block in blocks if holding in block)
    return source


def manual_client():
    """The class `Client`, from the API's manual."""
    exec(manual_code("class Client"), names := {})
    return names["Client"]


def is_topic(topic, manual):
    """Whether a manual has the page, and the heading if one is named, as in "secretary/staff#roles"."""
    name, _, heading = topic.partition("#")
    return name in manual.names and (not heading or f' id="{heading}"' in manual.context(name)["page"].html)


def lacks_help(response):
    """Whether it is a page of the desk or the portal, other than the manual's, with no Help that leads somewhere."""
    shown = {template.name for template in response.templates}
    if not shown & {"admin/base_site.html", "organiser/base.html"} or "parts/manual.html" in shown:
        return False
    if not (link := re.search(r'class="help-link" href="([^"#]+)(#[^"]+)?"', response.text)):
        return True
    found = resolve(link[1])
    return not is_topic(
        found.kwargs["page"] + (link[2] or ""), STAFF_PAGES if found.namespace == "admin" else OPEN_PAGES
    )
