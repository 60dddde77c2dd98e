import os

from django.core.wsgi import get_wsgi_application

from wbfpoints import logs

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wbfpoints.settings")
application = get_wsgi_application()
logs.to_standard_output("WARNING")
