from django.urls import path

from registry.web import applying, health

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("apply/", applying.apply, name="apply"),
]
