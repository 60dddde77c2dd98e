"""The addresses under `/me/`."""

from django.urls import path

from titles.me import changes, claiming, mail, record, signing_in, your_data

app_name = "me"
urlpatterns = [
    path("", record.home, name="home"),
    path("code/", signing_in.enter_code, name="code"),
    path("mail/", mail.choose, name="mail"),
    path("mail/stop/<slug:token>/", mail.stop, name="stop-mail"),
    path("sign-out/", signing_in.sign_out, name="sign-out"),
    path("results/", record.results, name="results"),
    path("players/<number:number>/", record.statement, name="statement"),
    path("claim/<slug:token>/", claiming.link, name="claim-link"),
    path("claims/new/", claiming.ask, name="claim"),
    path("claims/new/<number:number>/", claiming.ask, name="claim-player"),
    path("claims/<number:pk>/withdraw/", claiming.withdraw, name="withdraw-claim"),
    path("players/<number:number>/details/", changes.details, name="details"),
    path("players/<number:number>/hiding/", changes.hiding, name="hiding"),
    path("players/<number:number>/link/<number:other>/", changes.link, name="link"),
    path("players/<number:number>/download/", your_data.download, name="download"),
    path("players/<number:number>/erase/", your_data.erase, name="erase"),
    path("requests/<number:pk>/withdraw/", your_data.withdraw, name="withdraw"),
    path("delete/", your_data.delete, name="delete"),
]
