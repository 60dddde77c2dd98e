"""What people and programs do to a running site, over HTTP."""

import random
import re
from dataclasses import dataclass

import requests

from tests.support.installation import wait_for
from tests.support.world import PASSWORD, table


@dataclass(frozen=True)
class Result:
    """Eight pairs from the same sixteen players, in an order of its own."""

    name: str
    day: str = "2020-06-01"

    @property
    def data(self):
        players = random.Random(self.name).sample(range(101, 117), 16)
        pairs = (f"{one} {other}" for one, other in zip(players[::2], players[1::2], strict=True))
        return table(*pairs, event=self.name, event_id=self.name, end_date=self.day, kind="pairs", boards=18)


def hidden(page, name):
    return re.search(rf'name="{name}" value="([^"]*)"', page.text)[1]


class Visitor:
    """Any answer but a success raises, as does no answer. Threads may share one."""

    def __init__(self, site):
        self.site, self.cookies = site, {}

    def request(self, method, path, headers=None, **more):
        with requests.Session() as session:
            session.trust_env = False
            session.cookies.update(self.cookies)
            session.headers.update({"Origin": self.site.url, **(headers or {})})
            url = path if "://" in path else self.site.url + path
            response = session.request(method, url, verify=self.site.certificate, timeout=90, **more)
        for step in (*response.history, response):
            self.cookies = self.cookies | {c.name: c.value for c in step.cookies if c.name != "messages"}
        response.raise_for_status()
        return response

    def get(self, path):
        return self.request("GET", path)

    def post(self, path, files=None, **fields):
        return self.request("POST", path, {"X-CSRFToken": self.cookies["csrftoken"]}, data=fields, files=files)

    def sign_in(self, email):
        self.get("/accounts/login/")
        assert "login" not in self.post("/accounts/login/", login=email, password=PASSWORD).url
        return self

    def submit(self, result):
        """Through the API. Returns the submission's id."""
        bearer = {"Authorization": f"Bearer {self.site.token}"}
        files = {"file": ("result.csv", result.data)}
        return self.request("POST", "/api/v1/results/file", bearer, files=files).json()["id"]

    def result_page(self, pk):
        """Reloaded for as long as it asks for that: it has no preview while the write lock is taken."""

        def with_preview():
            page = self.get(f"/admin/registry/submission/{pk}/")
            return "Reload the page in a moment" not in page.text and page

        return wait_for(with_preview, "the write lock")

    # These look at the preview, and return the click that confirms it: a test sets its trap in between.

    def upload(self, result):
        page = self.post("/organiser/upload/", files={"file": ("result.csv", result.data)})
        return lambda: int(self.post(page.url, submit="", seen=hidden(page, "seen")).url.split("/")[-2])

    def approval(self, pk):
        page = self.result_page(pk)
        return lambda: self.post(f"{page.url}approve/", seen=hidden(page, "seen"), reason="Checked")

    def year_start(self, day):
        page = self.post("/admin/titles/yearstart/enter/", day=day)
        return lambda: self.post(page.url, day=day, confirm="", previewed=hidden(page, "previewed"))
