from django.urls import path

from registry.events import portal as events
from registry.organisers import portal as tokens
from titles.results import portal as results
from titles.results import portal_preview as previews
from titles.results import portal_upload as uploads

app_name = "organiser"
urlpatterns = [
    path("", events.home, name="home"),
    path("events/", events.event_list, name="events"),
    path("events/new/", events.notify, name="notify"),
    path("events/table/", events.table_of_points, name="table"),
    path("events/<number:pk>/", events.event, name="event"),
    path("events/<number:pk>/cancel/", events.cancel, name="cancel"),
    path("events/<number:pk>/upload/", uploads.upload, name="upload-for"),
    path("events/<number:pk>/move/", events.move, name="move"),
    path("events/<number:pk>/move/withdraw/", events.withdraw_move, name="withdraw-move"),
    path("series/new/", events.notify_series, name="notify-series"),
    path("series/<number:pk>/", events.series_page, name="series"),
    path("series/<number:pk>/cancel/", events.cancel_series, name="cancel-series"),
    path("tokens/", tokens.token_list, name="tokens"),
    path("tokens/walk-through/", tokens.guide, name="guide"),
    path("tokens/<number:pk>/revoke/", tokens.revoke, name="revoke"),
    path("upload/", uploads.upload, name="upload"),
    path("upload/<uuid:pk>/", previews.preview, name="preview"),
    path("upload/<uuid:pk>/entrants/<number:number>/", previews.entrant, name="entrant"),
    path("uploads/<uuid:pk>/", uploads.batch, name="batch"),
    path("results/blank.csv", results.blank, name="blank"),
    path("results/<number:pk>/", results.result, name="result"),
    path("results/<number:pk>/answer/", results.answer, name="answer"),
    path("results/<number:pk>/original/", results.original, name="original"),
    path("results/<number:pk>/take-back/", results.take_back, name="take-back"),
    path("results/<number:pk>/withdraw/", results.withdraw, name="withdraw"),
]
