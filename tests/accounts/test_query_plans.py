from django.db import connection

from tests.players.scenes import ban, post, take
from tests.support.plans import long_walks, on_sqlite
from titles.farming.signs import look_for_signs
from titles.results.corrections import disqualify_entrant


@on_sqlite
def test_results_rosters_and_rulings_find_their_people_by_an_index(world):
    desk = world.client(world.secretary)
    post(world, "a,Ann Lund", "b,Bo Ek", "c,Cy Moe", "d,Di Ask", on="2026-05-20")
    player, other, queries = world.player("a"), world.player("b"), []

    def note(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        queries.append("" if many else connection.ops.last_executed_query(context["cursor"], sql, parameters))
        return result

    with connection.execute_wrapper(note):  # a request would empty Django's own list
        take(world, "a2,Ann Lund,SWE,a")
        posted = post(world, "a,Ann Lund", ",Bo Ek", "c,Cy Moen", "e,Ed Ny", "f,Flo Ro", "g,Gus Os")
        disqualify_entrant(world.secretary, posted, entrant=2, reason="Ruled")
        ban(world, player)
        look_for_signs()
        for url in (f"/admin/registry/submission/{posted.pk}/", f"/admin/registry/player/{player.pk}/", "/admin/"):
            assert desk.get(url).status_code == 200
        assert desk.get(other.get_absolute_url()).status_code == 200
    assert long_walks(queries) == []
