"""Each e-mail that we write, and how it went for each address."""

from django.db import models


class Mail(models.Model):
    """An e-mail that we have written, sent or not."""

    key = models.CharField(max_length=200, unique=True)  # its cause, so that it is written once
    recipients = models.JSONField()
    subject = models.CharField(max_length=300)
    body = models.TextField()
    # It carries a link that signs someone in: the desk never shows it, and it is wiped once sent.
    secret = models.BooleanField(default=False)
    sign_in = models.ForeignKey("PlayerSignIn", models.SET_NULL, null=True, related_name="mails")  # if to a player
    chosen = models.BooleanField(default=False)  # a player chose to get it. It has no job, and is not kept for long
    created_at = models.DateTimeField("written")
    sent_at = models.DateTimeField("sent", null=True)  # once every address has had it

    class Meta:
        verbose_name_plural = "mail"
        indexes = [models.Index(fields=["created_at"], condition=models.Q(chosen=True), name="mail_chosen")]

    def __str__(self) -> str:
        return self.subject


class Delivery(models.Model):
    """How the latest attempt to send a mail to one of its addresses went."""

    class State(models.TextChoices):
        SENT = "sent", "Sent"
        WAITING = "waiting", "Not sent yet"
        REFUSED = "refused", "Refused"

    mail = models.ForeignKey(Mail, models.CASCADE, related_name="deliveries", db_index=False)
    address = models.TextField()
    state = models.CharField(max_length=10, choices=State)
    detail = models.TextField(blank=True)  # the mail server's words, which can quote the address or the text
    at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [models.UniqueConstraint(fields=["mail", "address"], name="delivery_once")]
        indexes = [models.Index(fields=["at"], condition=models.Q(state="refused"), name="delivery_refused")]

    def __str__(self) -> str:
        return self.address
