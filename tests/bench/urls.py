from django.http import HttpResponse
from django.urls import path

from wbfpoints import urls

urlpatterns = [path("empty/", lambda request: HttpResponse()), *urls.urlpatterns]
