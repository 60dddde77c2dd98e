from django.core.files.uploadedfile import SimpleUploadedFile

from registry.models import Submission


class Preview:
    """An organiser at the preview of a file, or of pasted text."""

    def __init__(self, world, data, event=None, client=None):
        self.client = client or world.client(world.sender)
        form = {"pasted": data} if isinstance(data, str) else {"file": SimpleUploadedFile("r.csv", data)}
        path = f"/organiser/events/{event.pk}/upload/" if event else "/organiser/upload/"
        self.page = self.client.post(path, form, follow=True)
        self.url = self.page.request["PATH_INFO"]

    @property
    def upload(self):
        return self.page.context["upload"]

    def post(self, path="", **form):
        self.page = self.client.post(self.url + path, form, follow=True)

    def press(self, button, form, **changes):
        """Sends one of the page's forms as a browser would: with what it shows, but for `changes`."""
        shown = {field.name: field.value() or "" for field in getattr(self.page.context["preview"], form)}
        self.post(**shown | changes | {button: ""})

    def submit(self):
        self.post(submit="", seen=self.page.context["assessment"].awards_digest)
        return Submission.objects.latest("pk")
