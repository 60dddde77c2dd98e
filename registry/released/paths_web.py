"""Where released names are today."""

MODULES: dict[str, str | None] = {
    "registry.web.applying": "registry.portal.applying",
    "registry.web.health": "wbfpoints.health",
    "registry.web.urls": None,
}

NAMES: dict[str, str] = {
    "registry.liveness.background_facts": "registry.desk.system:background_facts",
    "registry.web.urls.urlpatterns": "wbfpoints.urls:lone_pages",
}
