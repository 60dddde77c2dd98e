from ninja import NinjaAPI

from registry.api import events, results
from registry.api.problems import handle_problems
from titles.public import api as open_data
from titles.wizard import api as wizard

api = NinjaAPI(
    title="On-Line Bridge Points",
    version="1",
    urls_namespace="api",
    description="Open data needs no token. An organiser makes one on its own pages, and sends it as "
    "`Authorization: Bearer TOKEN`.",
)
handle_problems(api)
api.add_router("", open_data.router)
api.add_router("", events.router)
api.add_router("", results.router)
api.add_router("", wizard.router)
