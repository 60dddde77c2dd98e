"""The real settings, with a cheap hash for processes whose tests are not about passwords."""

from wbfpoints.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
