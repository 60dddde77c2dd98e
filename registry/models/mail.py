from django.db import models


class Mail(models.Model):
    key = models.CharField(max_length=200, unique=True)  # its cause, so that it is written once
    recipients = models.JSONField()
    subject = models.CharField(max_length=300)
    body = models.TextField()
    # It carries a link that signs someone in: the desk never shows it, and it is wiped once sent.
    secret = models.BooleanField(default=False)
    created_at = models.DateTimeField("written")
    sent_at = models.DateTimeField("sent", null=True)

    class Meta:
        verbose_name_plural = "mail"

    def __str__(self) -> str:
        return self.subject
