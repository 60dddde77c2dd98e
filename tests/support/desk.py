from lxml import html


class DeskForm:
    """A page of the desk, whose form is sent as a browser would send it."""

    def __init__(self, client, url, page=None):
        self.client, self.url, self.page = client, url, page or client.get(url)
        assert self.page.status_code == 200, url

    @property
    def form(self):
        return self.page.context["form"]

    @property
    def errors(self):
        return [note.text_content() for note in self.tree.xpath("//*[contains(@class, '-error')]")]

    @property
    def tree(self):
        return html.fromstring(self.page.text)

    @property
    def buttons(self):
        return [button.text_content() for button in self.tree.xpath("//*[@id='content']//*[contains(@class, 'act')]")]

    def values(self):
        found = {}
        for name, value in self.tree.xpath("//*[@id='content']//form[@method='post']")[0].form_values():
            found.setdefault(name, []).append(value.removeprefix("\n"))  # as in a textarea
        return found

    def send(self, path="", **typed):
        self.sent = self.values() | typed
        self.page = self.client.post(self.url + path, self.sent, follow=True)
        return self

    def again(self):
        """A reload, or the second of two clicks."""
        self.page = self.client.post(self.url, self.sent, follow=True)
        return self

    def carry_out(self, **typed):
        self.send(**typed)
        return self.send(confirm="") if 'name="confirm"' in self.page.text else self
