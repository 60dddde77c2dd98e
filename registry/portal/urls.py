from django.urls import path

from registry.portal import events, results, uploads

app_name = "organiser"
urlpatterns = [
    path("", events.home, name="home"),
    path("events/", events.event_list, name="events"),
    path("events/new/", events.notify, name="notify"),
    path("events/table/", events.table_of_points, name="table"),
    path("events/<number:pk>/", events.event, name="event"),
    path("events/<number:pk>/cancel/", events.cancel, name="cancel"),
    path("events/<number:pk>/upload/", uploads.upload, name="upload-for"),
    path("upload/", uploads.upload, name="upload"),
    path("upload/<uuid:pk>/", uploads.preview, name="preview"),
    path("results/blank.csv", results.blank, name="blank"),
    path("results/<number:pk>/", results.result, name="result"),
    path("results/<number:pk>/original/", results.original, name="original"),
    path("results/<number:pk>/withdraw/", results.withdraw, name="withdraw"),
]
