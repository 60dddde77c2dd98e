from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from registry.models import Installation


@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Installation.objects.exists()
    except Error:
        connection.close()
        return HttpResponse("The database does not answer.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
