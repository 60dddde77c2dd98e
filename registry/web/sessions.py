"""Django's sessions, within the limit on writers."""

from django.contrib.sessions import middleware
from django.contrib.sessions.backends import db
from django.http import HttpRequest, HttpResponse

from registry.core.write_limit import Busy, writing_for_django
from registry.web import errors


class SessionStore(db.SessionStore):
    def save(self, must_create: bool = False) -> None:
        with writing_for_django():
            super().save(must_create)

    def delete(self, session_key: str | None = None) -> None:
        if session_key or self.session_key:  # Django also calls this for a visitor who has none
            with writing_for_django():
                super().delete(session_key)


class SessionMiddleware(middleware.SessionMiddleware):
    """Answers "busy" if the session cannot be saved. That is after the view, where no `process_exception` reaches."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        try:
            return super().process_response(request, response)
        except Busy:
            return errors.busy(request)
