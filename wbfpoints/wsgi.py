"""The site, for gunicorn and for `wbfpoints serve`."""

import os
import sys

from django.core.wsgi import get_wsgi_application

from wbfpoints import logs

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wbfpoints.settings")
# A page gives up Python's lock some twenty times, and by default would wait 5 ms each time for a long download.
sys.setswitchinterval(0.0002)
application = get_wsgi_application()
logs.to_standard_output("WARNING")
