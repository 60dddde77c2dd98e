from ninja import NinjaAPI

from registry.api import events, results
from registry.api.problems import handle_problems

api = NinjaAPI(
    title="On-Line Bridge Points",
    version="1",
    urls_namespace="api",
    description="An organiser makes a token on its own pages, and sends it as `Authorization: Bearer TOKEN`.",
)
handle_problems(api)
api.add_router("", events.router)
api.add_router("", results.router)
