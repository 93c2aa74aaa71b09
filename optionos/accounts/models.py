from django.conf import settings
from django.db import models


class SignInLink(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    single_use = models.BooleanField()

    def __str__(self) -> str:
        return f"Sign-in link of {self.user}"
