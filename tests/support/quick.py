"""The real settings, for processes whose tests are not about passwords or start-up. Both are made cheap."""

import gc

gc.set_threshold(50_000, 10, 10)

from wbfpoints.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
