"""Choosing mail, and stopping it by the link that each mail has."""

from django.conf import settings
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext_lazy

from registry.core.changes import Actor, change, log
from registry.models import PlayerSignIn
from titles.player_mail import news

LABELS = {
    "titles": gettext_lazy("A title that you win"),
    "points": gettext_lazy("New points"),
    "year_start": gettext_lazy("A warning before you lose WOTP"),
    "corrections": gettext_lazy("A correction that changes your title"),
}


@change
def choose_mail(sign_in: PlayerSignIn, **chosen: bool | str) -> None:
    """Sets `language` and the `mail_` columns that are given. What happened before a mail was chosen is no news."""
    changed = {column: value for column, value in chosen.items() if getattr(sign_in, column) != value}
    if not changed:
        return
    claims, followed = sign_in.claims.held(), sign_in.mail_titles or sign_in.mail_corrections
    if changed.get("mail_points") and not sign_in.mail_points:
        claims.update(told_entry=news.last_entry())
    for claim in claims.select_related("account"):
        now = news.title_now(claim)
        # A change that the other of these two mails is about to tell stays news.
        if not followed or changed.get("mail_titles" if now["told_title"] > claim.told_title else "mail_corrections"):
            claims.filter(pk=claim.pk).update(**now)
    PlayerSignIn.objects.filter(pk=sign_in.pk).update(**changed)
    sign_in.refresh_from_db()
    actor = Actor.of_player(sign_in)
    wanted = [topic.replace("_", " ") for topic in LABELS if getattr(sign_in, f"mail_{topic}")]
    log(actor, "player.mail-chosen", actor.player, f"Chose their mail: {', '.join(wanted) or 'none'}")


def stop_mail(sign_in: PlayerSignIn, topic: str) -> None:
    choose_mail(sign_in, **{f"mail_{topic}": PlayerSignIn.Often.NEVER if topic == "points" else False})


def _token(sign_in: PlayerSignIn, topic: str) -> str:
    signature = salted_hmac("stop mail", topic, sign_in.stop_key, algorithm="sha256").hexdigest()[:24]
    return f"{sign_in.pk}-{topic}-{signature}"


def stop_link(sign_in: PlayerSignIn, topic: str) -> str:
    """It can only stop this one mail, and does not expire."""
    return settings.SITE_URL + reverse("me:stop-mail", args=[_token(sign_in, topic)])


def read_token(token: str) -> tuple[PlayerSignIn, str] | None:
    number, topic, *_ = *token.split("-"), ""
    if topic not in LABELS or not (number.isdecimal() and len(number) < 16):
        return None
    sign_in = PlayerSignIn.objects.filter(pk=int(number)).first()
    return (sign_in, topic) if sign_in and constant_time_compare(token, _token(sign_in, topic)) else None
