"""What a player who is signed in sends to the secretary, and how they are told the answer."""

from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.mail import outbox
from registry.models import Mail, PlayerSignIn, Request


@change
def withdraw(sign_in: PlayerSignIn, request: Request) -> None:
    if not (request.sign_in == sign_in and request.can_withdraw):
        raise Refusal(_("This is no longer waiting."))
    request.status = Request.Status.CLOSED
    request.save()
    log(Actor.of_player(sign_in), "request.closed", request, f"Withdrew request {request.pk}")


def tell_answer(request: Request) -> None:
    """Mails a player that their request is granted or declined. Only inside a change."""
    if not (sign_in := request.sign_in):
        return
    key, subject, context = f"me:request:{request.pk}", gettext_lazy("the answer to your request"), {"asked": request}
    if request.kind == Request.Kind.ERASE and request.status == Request.Status.GRANTED:
        # It must outlive the sign-in. As the request's `reply`, it is emptied once it has gone.
        with translation.override(sign_in.language):
            outbox.write_mail(key, [sign_in.email], subject, "me/erased", context)
        Request.objects.filter(pk=request.pk).update(reply=Mail.objects.get(key=key))
    else:
        outbox.write_to_player(sign_in, key, subject, "request_answered", context)
