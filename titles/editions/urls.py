from django.urls import path

from titles.editions import views

urlpatterns = [
    path("", views.editions, name="editions"),
    path("<number:number>/", views.holders, name="edition"),
    path("<number:number>/changes/", views.changes, name="edition-changes"),
    path("<number:number>/live/", views.live, name="edition-live"),
    path("<number:number>.pdf", views.as_pdf, name="edition-pdf"),
    path("<number:number>.csv", views.as_csv, name="edition-csv"),
]
