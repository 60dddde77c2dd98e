"""The addresses of the public site."""

from django.urls import path

from registry.web.languages import in_english
from titles.editions import views as editions
from titles.inbox import contact
from titles.me import your_data
from titles.public import calendar_feed, certificates, earning, events, open_data, players, rules, views
from titles.races import views as races
from titles.reports.review import review

urlpatterns = [
    path("", races.home, name="home"),
    path("titles/", views.titles, name="titles"),
    path("titles/new/", views.new_titles, name="new-titles"),
    path("titles/new.atom", in_english(open_data.NewTitlesFeed()), name="feed"),
    path("editions/", editions.editions, name="editions"),
    path("editions/<number:number>/", editions.holders, name="edition"),
    path("editions/<number:number>/changes/", editions.changes, name="edition-changes"),
    path("editions/<number:number>/live/", editions.live, name="edition-live"),
    path("editions/<number:number>.pdf", editions.as_pdf, name="edition-pdf"),
    path("editions/<number:number>.csv", editions.as_csv, name="edition-csv"),
    path("rankings/", views.rankings, name="rankings"),
    *(
        path(f"{name}.{form}", open_data.download, {"name": name, "form": form}, name=f"{name}-{form}")
        for name in open_data.LISTS
        for form in ("csv", "xlsx")
    ),
    path("races/", races.races, name="races"),
    path("races.csv", races.races_csv, name="races-csv"),
    path("countries/", races.countries, name="countries"),
    path("countries/<slug:code>/", races.country, name="country"),
    path("countries/<slug:code>/new.atom", in_english(open_data.NewTitlesFeed()), name="country-feed"),
    path("countries/<slug:code>/month.csv", races.country_month, name="country-month"),
    path("players/", players.find, name="players"),
    path("players/suggestions/", players.suggest, name="suggestions"),
    path("players/<number:number>/", players.player, name="statement"),
    path("players/<number:number>/card.png", players.card, name="card"),
    path("players/<number:number>/<slug:letters>.pdf", certificates.certificate, name="certificate"),
    path("players/<number:number>/write/", your_data.write, name="write-about"),
    path("contact/", contact.page, {"name": "contact"}, name="contact"),
    path("contact/write/", your_data.write, name="write"),
    path("contact/sent/", contact.page, {"name": "query_sent"}, name="query-sent"),
    path("privacy/", contact.page, {"name": "privacy"}, name="privacy"),
    path("check/", certificates.check_form, name="check-form"),
    path("check/<slug:code>/", certificates.check, name="check"),
    path("check/<slug:code>/card.png", certificates.card, name="title-card"),
    path("events/", events.events, name="events"),
    path("events/<number:pk>/", events.event, name="event"),
    path("events.ics", calendar_feed.coming, name="events-ics"),
    path("events/<number:pk>.ics", calendar_feed.one, name="event-ics"),
    path("earn/", earning.how_to_earn, name="how-to-earn"),
    path("organisers/", events.organisers, name="organisers"),
    path("review/", review, name="review"),
    path("rules/", rules.rules, name="rules"),
]
