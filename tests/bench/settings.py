"""The real settings, with an empty view to compare pages with."""

import os

from wbfpoints.settings import *  # noqa: F403

ROOT_URLCONF = "tests.bench.urls"
ALLOWED_HOSTS = ["127.0.0.1", "testserver"]
if os.environ.get("BENCH_UNCACHED"):
    PAGE_CACHE_SECONDS = 0
