from collections.abc import Iterator

from django.conf import settings
from django.template.defaultfilters import linebreaksbr

from registry.desk.pages import Page
from registry.desk.site import HomeItem, Notice
from registry.models import Mail


class MailPage(Page[Mail]):
    order = 3
    about = "Each mail is sent by a job, which goes on trying for about a day and a half if the mail server is down."
    list_display = ("subject", "to", "created_at", "sent_at")
    search_fields = ("subject",)
    ordering = ("-pk",)

    def to(self, mail: Mail) -> str:
        return ", ".join(mail.recipients)

    def facts(self, row: Mail) -> Iterator[tuple[str, object]]:
        yield from (("To", self.to(row)), ("Written", row.created_at), ("Sent", row.sent_at or "Not yet"))
        yield "Text", "Not shown: its link would sign someone in." if row.secret else linebreaksbr(row.body)

    def on_home(self) -> Iterator[HomeItem]:
        if settings.MAIL_FOLDER:
            text = "No mail server is set up, so nobody gets our e-mail. It is written to a folder instead."
            yield Notice(text, "Read it here", self.list_url(), in_digest=False)
