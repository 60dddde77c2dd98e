"""The real settings, on a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["WBFPOINTS_DATA"] = tempfile.mkdtemp(prefix="wbfpoints-tests-")
atexit.register(shutil.rmtree, os.environ["WBFPOINTS_DATA"], ignore_errors=True)
for name in ("WBFPOINTS_URL", "WBFPOINTS_UPLOADS", "EMAIL_URL"):
    os.environ.pop(name, None)

from wbfpoints.settings import *  # noqa: E402, F403

os.umask(0o022)  # the usual one, so that each process that a test starts must see to its own privacy

DAILY_BACKUPS = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test's client would list every static file
PAGE_CACHE_SECONDS = 0  # a cached page has no template context to look at
MIDDLEWARE = ["tests.support.page_text.middleware", *MIDDLEWARE]  # noqa: F405
