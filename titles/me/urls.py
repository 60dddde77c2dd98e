"""The addresses under `/me/`."""

from django.urls import path

from titles.me import record

app_name = "me"
urlpatterns = [
    path("", record.home, name="home"),
]
