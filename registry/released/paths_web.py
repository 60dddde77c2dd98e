"""Where released names are today."""

MODULES: dict[str, str | None] = {
    "registry.tuning": None,
    "registry.web.applying": "registry.portal.applying",
    "registry.web.health": "wbfpoints.health",
    "registry.web.shared_answer": None,
    "registry.web.urls": None,
}

NAMES: dict[str, str] = {
    "registry.liveness.background_facts": "registry.desk.system:background_facts",
    "registry.templatetags.words.path_of": "django.urls:reverse",
    "registry.tuning.read_each_date_once": "registry.released.web:read_each_date_once",
    "registry.web.shared_answer.SharedAnswer": "registry.released.web:SharedAnswer",
    "registry.web.urls.urlpatterns": "wbfpoints.urls:lone_pages",
}
