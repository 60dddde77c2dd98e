import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.support.installation import Installation, new_database, wait_for
from tests.support.services import Postgres

PARTS = ("ratios", "import", "wizard", "web", "pages", "commands")


class Bench:
    def __init__(self, stack, postgres, players):
        self.stack, self.postgres, self.players, self.built = stack, postgres, players, {}

    def installation(self):
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="wbfpoints-bench-")))
        environment = {"DJANGO_SETTINGS_MODULE": "tests.bench.settings", "WBFPOINTS_SWEEP_SECONDS": "3600"}
        if self.postgres:
            environment["DATABASE_URL"] = self.stack.enter_context(new_database(self.postgres.url))
        return self.stack.enter_context(closing(Installation(folder, **environment)))

    def site(self, players):
        if players not in self.built:
            self.built[players] = self.installation()
            work(self.built[players], "build", players)
        return self.built[players]

    def both(self, measure):
        return [measure(self.site(players), players) for players in (self.players // 10, self.players)]

    def ratios(self):
        site = self.site(self.players)
        beside("Year start", work(site, "year_start"), 1.5)
        beside("verify", work(site, "verifying"), 10)
        figures = work(site, "posting", self.players)
        beside(f"Posting 1,000 pairs, {figures['queries']} queries", figures, 0.1)
        beside("Reading USEBIO", work(site, "reading"), 2)

    def import_(self):
        found = []
        for events in (2_000, 20_000):
            baseline = work(site := self.installation(), "bare_import", events)["baseline"]
            loaded = run(site, "wbfpoints", "import_results", "--organiser", "NEW", "results.csv")
            found.append({"product": loaded["seconds"], "megabytes": loaded["megabytes"], "baseline": baseline})
        beside("import_results, 20,000 events", found[1], 10)
        growth("import_results", [figures["product"] for figures in found], 12, found[1]["megabytes"])

    def wizard(self):
        beside("Wizard month of 1,000,000 rows", work(self.installation(), "wizard_month", 1_000_000), 3)

    def web(self):
        if not shutil.which("wrk"):
            print("wrk is not on PATH, so requests a second are not measured.")
            return
        site = self.site(self.players)
        for kept, goal in (("cached", 0.5), ("uncached", 0.1)):
            site.environment["BENCH_UNCACHED"] = "" if kept == "cached" else "1"
            site.serve()
            # The day's jobs start with the server, and would take half its time.
            wait_for(
                lambda: site.sql("SELECT 1 FROM registry_job WHERE kind = 'verify' AND status = 'done'"), "jobs", 900
            )
            empty, paths = rate(site, "/empty/"), ("/rankings/", "/titles/", "/rankings/?page=99999999")
            rates = [rate(site, path) for path in paths]
            site.close()
            for path, found in zip(paths[:2], rates, strict=False):
                line(
                    f"{path} {kept}",
                    f"{found:,.0f} a second, against {empty:,.0f}",
                    found / empty,
                    f">= {goal}",
                    found / empty >= goal,
                )
        line("Last page of the rankings, uncached", "", rates[0] / rates[2], "<= 1.5", rates[0] / rates[2] <= 1.5)

    def pages(self):
        small, large = self.both(lambda site, players: work(site, "pages", players))
        for name in [name for name in small if name not in ("seconds", "megabytes")]:
            growth(name, [small[name], large[name]], 1.5)

    def commands(self):
        runs = {
            "verify": ("wbfpoints", "verify"),
            "standings": ("wbfpoints", "standings"),
            "standings --as-of": ("wbfpoints", "standings", "--as-of", "2024-01-01"),
            "rankings.csv": ("tests.bench.work", "export", "0"),
            "rankings.xlsx": ("tests.bench.work", "export", "1"),
            "backup": ("wbfpoints", "backup", "backup.zip"),
            "start_year, the latest": ("wbfpoints", "start_year", "2025-08-20"),
            "start_year, entered late": ("wbfpoints", "start_year", "2022-03-27"),
        }
        for name, command in runs.items():
            small, large = self.both(lambda site, _, command=command: run(site, *command))
            growth(name, [small["seconds"], large["seconds"]], 12, large["megabytes"])
        small, large = self.both(
            lambda site, _: run(self.installation(), "wbfpoints", "restore", site.folder / "backup.zip")
        )
        growth("restore", [small["seconds"], large["seconds"]], 12, large["megabytes"])


def run(site, module, *arguments):
    """In a process of its own, whose time and peak memory are the command's."""
    start = time.perf_counter()
    process = site.start(*arguments, module=module)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(process.log.read_text()[-4000:])
    return {"seconds": time.perf_counter() - start, "megabytes": usage.ru_maxrss / 1024, "log": process.log}


def work(site, name, argument=0):
    figures = run(site, "tests.bench.work", name, argument)
    printed = json.loads(figures.pop("log").read_text().splitlines()[-1])
    return figures | (printed or {})


def rate(site, path):
    def once(seconds):
        said = subprocess.run(
            ["wrk", "-t1", "-c2", f"-d{seconds}s", site.url + path], capture_output=True, text=True
        ).stdout
        assert "Non-2xx" not in said, said
        return float(re.search(r"Requests/sec:\s*(\S+)", said)[1])

    once(1)
    return max(once(2), once(2))


def line(name, figures, ratio, goal, met):
    print(f"{name:<46}{figures:<42}{ratio:>7.2f}  {goal:<8}{'met' if met else 'MISSED'}", flush=True)


def beside(name, figures, goal):
    ratio = figures["product"] / figures["baseline"]
    line(name, f"{figures['product']:.3f} s, against {figures['baseline']:.3f} s", ratio, f"<= {goal}", ratio <= goal)


def growth(name, taken, goal, megabytes=0):
    ratio, memory = taken[1] / taken[0], f", {megabytes:.0f} MB" if megabytes else ""
    line(
        f"{name}, ten times the data",
        f"{taken[0]:.3f} s to {taken[1]:.3f} s{memory}",
        ratio,
        f"<= {goal}",
        ratio <= goal and megabytes < 250,
    )


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=")
    parser.add_argument("--large", action="store_true", help="a million players instead of 100,000")
    parser.add_argument("--database", choices=("sqlite", "postgres"), nargs="+", default=("sqlite", "postgres"))
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    players = 1_000_000 if options.large else 100_000
    for database in options.database:
        print(f"\n{database}: {players:,} players and {10 * players:,} ledger entries", flush=True)
        with ExitStack() as stack:
            try:
                postgres = (
                    stack.enter_context(Postgres("-c shared_buffers=1GB -c max_wal_size=8GB"))
                    if database == "postgres"
                    else None
                )
            except pytest.skip.Exception as missing:
                print(missing)
                continue
            bench = Bench(stack, postgres, players)
            for part in options.only:
                getattr(bench, "import_" if part == "import" else part)()


if __name__ == "__main__":
    main()
