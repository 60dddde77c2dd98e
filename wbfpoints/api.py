"""The API under `/api/v1/`, put together from each subject's router."""

from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from registry.api.problems import handle_problems
from registry.api.requests import BoundedParser, ExactAPI
from registry.events import api as events
from registry.organisers.tokens import TokenThrottle
from titles.api_access import feed
from titles.claims import api as claims
from titles.inbox import api as inbox
from titles.public import api as open_data
from titles.results import api as results
from titles.results import api_parts as parts
from titles.rosters import api as players
from titles.wizard import api as wizard

api = ExactAPI(
    title="On-Line Bridge Points",
    version="1",
    urls_namespace="api",
    parser=BoundedParser(),
    throttle=TokenThrottle(),
    # These pages only read, so a POST is a wrong method rather than an expired form.
    docs_decorator=lambda view: csrf_exempt(require_safe(view)),
    description="Open data needs no token. An organiser makes one on its own pages, and sends it as "
    "`Authorization: Bearer TOKEN`. A POST with an unknown or repeated field or parameter is refused. "
    "A GET is answered, with `warnings` that name it.",
)
handle_problems(api)
api.add_router("", open_data.router)
api.add_router("", events.router)
api.add_router("", results.router)
api.add_router("", parts.router)
api.add_router("", feed.router)
api.add_router("", players.router)
api.add_router("", claims.router)
api.add_router("", inbox.router)
api.add_router("", wizard.router)
