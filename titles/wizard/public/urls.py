from django.urls import path

from registry.web.downloads import queued
from titles.wizard.public import views
from titles.wizard.public.sign_in import sign_in

app_name = "wizard"
urlpatterns = [
    path("", views.month_tables, name="home"),
    path("months/", views.past_months, name="months"),
    path("months/<slug:month>/", views.month_tables, name="month"),
    path("scores/", views.all_scores, name="scores"),
    path("scores.csv", queued(views.all_scores), {"as_csv": True}, name="scores-csv"),
    path("tournaments/", views.tournaments, name="tournaments"),
    path("tournaments.csv", queued(views.tournaments), {"as_csv": True}, name="tournaments-csv"),
    path("levels/", views.levels, name="levels"),
    path("levels.csv", queued(views.levels_csv), name="levels-csv"),
    path("players/<number:pk>/", views.player, name="player"),
    path("rules/", views.rules_page, name="rules"),
    path("sign-in/", sign_in, name="sign-in"),
]
