from django.db import models


class Installation(models.Model):
    """The one row that describes this installation. A migration creates it."""

    demo = models.BooleanField(default=False)
    swept_at = models.DateTimeField(null=True)

    @classmethod
    def get(cls) -> "Installation":
        return cls.objects.get(pk=1)
