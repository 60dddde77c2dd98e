"""Pages read by `wrk`, while a platform posts a result every second through the same server's API."""

import json
import random
import re
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

EVENTS, CONNECTIONS, TURNS, SECONDS = 100, 10, 3, 4
PAGES = ("/", "/rankings/", "/titles/")
READINGS = {"empty": ("/empty/",), **{path: (path,) for path in PAGES}, "All three together": PAGES}
_IN_ROTATION = """
local paths, n = {%s}, 0
request = function() n = n + 1; return wrk.format(nil, paths[n %% #paths + 1]) end
"""
_MILLISECONDS = {"us": 0.001, "ms": 1, "s": 1000}


def _read(site, paths):
    """Requests a second, and their 99th centile in milliseconds."""
    script = site.folder / "paths.lua"
    script.write_text(_IN_ROTATION % ", ".join(map(json.dumps, paths)))
    options = ["-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--latency", "--timeout", "30s", "-s", script]
    said = subprocess.run(["wrk", *options, site.url], capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in said, said
    assert "Socket errors" not in said, said
    number, unit = re.search(r"99%\s+([\d.]+)(\w+)", said).groups()
    return float(re.search(r"Requests/sec:\s*(\S+)", said)[1]), float(number) * _MILLISECONDS[unit]


def _post(site, authorization, players, over):
    """Posts 14 pairs each second until it is `over`, and returns the postings a second."""
    chance, start = random.Random(5), time.monotonic()
    headers = {"Authorization": authorization, "Content-Type": "application/json"}
    for number in range(EVENTS):
        seats = [{"id": f"u{n}"} for n in chance.sample(range(players // 50, players), 28)]
        entrants = [{"place": n + 1, "players": seats[2 * n : 2 * n + 2]} for n in range(14)]
        result = json.dumps({"event_id": f"E{number}", "entrants": entrants}).encode()
        with urlopen(Request(f"{site.url}/api/v1/results", result, headers), timeout=60) as response:
            answer = json.load(response)
        assert answer["status"] == "posted", answer
        if over.wait(start + number + 1 - time.monotonic()):
            return (number + 1) / (time.monotonic() - start)
    raise AssertionError("The events ran out before the readers had finished.")


def among_postings(site, authorization, players):
    """Each reading's mean rate and worst 99th centile, and the postings a second. The readings take turns."""
    over = threading.Event()
    for path in PAGES:
        urlopen(site.url + path).close()  # the first request loads the templates
    with ThreadPoolExecutor(1) as thread:
        posting = thread.submit(_post, site, authorization, players, over)
        try:
            turns = [[_read(site, paths) for paths in READINGS.values()] for _ in range(TURNS)]
        finally:
            over.set()
    figures = {
        name: (sum(rate for rate, _ in runs) / TURNS, max(centile for _, centile in runs))
        for name, runs in zip(READINGS, zip(*turns, strict=True), strict=True)
    }
    return figures, posting.result()
