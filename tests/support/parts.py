"""Made-up events in parts."""


def session(*lines, boards=9, **facts):
    """A session of pairs, best first. Each line is two ids and a percentage: "a b 60"."""
    rows = [["boards", *facts, "place", "id1", "name1", "id2", "name2", "score"]]
    for place, (one, other, score) in enumerate(map(str.split, lines), 1):
        rows.append([boards, *facts.values(), place, one, f"Name {one}", other, f"Name {other}", f"{score}%"])
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


FIRST = session("a b 60", "c d 55", "e f 45", "g h 40")
SECOND = session("c d 65", "a b 50", "e f 44", "g h 41")


def two_sessions(world):
    event = world.notify()
    return event, [world.add_part(event, FIRST, "first.csv"), world.add_part(event, SECOND, "second.csv")]


def posted_in_parts(world):
    return world.approve(world.send_parts(two_sessions(world)[0], "sessions"))


def places(version):
    """The first id of each ranked entrant, best first."""
    version.refresh_from_db()
    return [at.entrant.members[0].id for at in version.placings if at.place]
