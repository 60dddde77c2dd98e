from django.http import HttpRequest

from titles.rules.scheme import Scheme, in_force


def scheme(request: HttpRequest) -> dict[str, Scheme]:
    return {"scheme": in_force()}
