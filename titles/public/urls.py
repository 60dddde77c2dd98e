from django.urls import path

from titles.public import rules, views

urlpatterns = [
    path("", views.home, name="home"),
    path("titles/", views.titles, name="titles"),
    path("rankings/", views.rankings, name="rankings"),
    path("players/<number:number>/", views.player, name="statement"),
    path("rules/", rules.rules, name="rules"),
]
