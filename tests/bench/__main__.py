import argparse
import json
import shutil
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.bench.crawlers import among_crawlers
from tests.bench.measuring import beside, growth, line, rates, run, site_size, work
from tests.bench.postings import EVENTS, among_postings
from tests.support.installation import Installation, new_database, wait_for
from tests.support.parts import session
from tests.support.services import Postgres

PARTS = (
    "ratios",
    "regulars",
    "narrowed",
    "races",
    "added",
    "ledger-export",
    "crawlers",
    "import",
    "input",
    "parts",
    "platform",
    "long-acts",
    "month",
    "chosen-mail",
    "events",
    "report",
    "edition",
    "wizard",
    "web",
    "fresh",
    "pages",
    "jobs",
    "exports",
    "desk-exports",
    "commands",
)
MONTH = ("first_signs", "pages", "new_id", "erasure", "ban", "disqualify", "posting", "signs", "queue")


class Bench:
    def __init__(self, stack, postgres, players):
        self.stack, self.postgres, self.players, self.built = stack, postgres, players, {}

    def installation(self, copy_of=None):
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="wbfpoints-bench-")))
        environment = {"DJANGO_SETTINGS_MODULE": "tests.bench.settings", "WBFPOINTS_SWEEP_SECONDS": "3600"}
        if self.postgres:
            template = copy_of.environment["DATABASE_URL"].rpartition("/")[2] if copy_of else "template1"
            environment["DATABASE_URL"] = self.stack.enter_context(new_database(self.postgres.url, template))
        site = self.stack.enter_context(closing(Installation(folder, **environment)))
        if copy_of:
            shutil.copytree(copy_of.data, site.data)
        return site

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

    def regulars(self):
        site = self.site(self.players)
        figures = work(site, "statement", self.players, "regulars")
        beside("A regular's statement, against a rare player's", figures, 10)
        line("  its size, in kilobytes", "", figures["kilobytes"], "< 200", figures["kilobytes"] < 200)
        beside("Correcting an event, against posting it", work(site, "correction", self.players, "regulars"), 4)

    def narrowed(self):
        small, large = self.both(lambda site, players: work(site, "narrowed", players, "readers"))
        for name in [name for name in small if name not in ("seconds", "processor", "megabytes")]:
            line(
                f"{name}, ten times the data", f"{small[name]:.3f} s to {large[name]:.3f} s", large[name] / small[name]
            )

    def races(self):
        small, large = self.both(lambda site, players: work(site, "races", players, "races"))
        for name in [name for name in small if name not in ("seconds", "processor", "megabytes")]:
            line(
                f"{name}, ten times the data", f"{small[name]:.3f} s to {large[name]:.3f} s", large[name] / small[name]
            )

    def added(self):
        small, large = self.both(lambda site, _: work(self.installation(copy_of=site), "each", module="added")["timed"])
        timed = [name for name in large if large[name] and small.get(name)]
        for name in sorted(timed, key=large.get, reverse=True):
            (few, few_queries), (many, many_queries) = small[name], large[name]
            line(name, f"{few:.0f} to {many:.0f} ms, {few_queries} to {many_queries} queries", many / few)
        print("Refused, so not timed:", "; ".join(name for name in large if name not in timed), flush=True)
        self.combining()

    def combining(self):
        site, taken = self.installation(), []
        for pairs in (500, 5_000):
            for name in ("1.csv", "2.csv"):
                lines = [f"a{n} b{n} {70 - 40 * n / pairs:.3f}" for n in range(pairs)]
                lines = lines if name == "1.csv" else [line + "1" for line in lines]
                (site.folder / name).write_bytes(session(*lines, kind="pairs"))
            taken.append(run(site, "wbfpoints", "score", "1.csv", "2.csv", "--combine", "sessions")["processor"])
        growth("score --combine, of 5,000 pairs", taken, 12)

    def ledger_export(self):
        beside("The ledger's export", work(self.site(self.players), "ledger_export", 0, "readers"), 10)

    def serve(self, site):
        site.serve()
        # The day's jobs start with the server, and would take half its time.
        wait_for(lambda: site.sql("SELECT 1 FROM registry_job WHERE kind = 'verify' AND status = 'done'"), "jobs", 900)

    def crawlers(self):
        self.serve(site := self.site(self.players))
        pages, answers = among_crawlers(site.url)
        site.close()
        for name, figures in pages.items():
            beside(f"{name} among eight crawlers, against idle", figures, 20)
        print(f"  the crawlers' answers, by status: {dict(answers)}", flush=True)

    def import_(self):
        small = work(self.installation(), "load", 600, "loading")
        large = work(site := self.installation(), "load", 6_000, "loading")
        work(site, "keep_rows", site.folder / "rows", "loading")
        bare = work(self.installation(), "bare", site.folder / "rows", "loading")
        beside(f"import_results, 6,000 events in {bare['rows']:,} rows", large | bare, 2.5)
        growth("import_results", [small["product"], large["product"]], 11, large["megabytes"])

    def input(self):
        for name, (taken, peak, outcome) in work(self.installation(), "each", 0, "large_input")["inputs"].items():
            line(name, f"{outcome}, {peak:.0f} MB; seconds:", taken, "<= 10", taken <= 10 and peak <= 1000)

    def parts(self):
        for name, figures in work(self.installation(), "ways", 5_000, "parts")["ways"].items():
            beside(f"Ten parts of 5,000 as {name}, against reading them", figures, 2)

    def platform(self):
        day = work(self.site(self.players), "platform_day", self.players)
        figures = f"{day['results_a_second']:.1f} results a second, {day['queries']:.0f} queries a result"
        print(f"A day of 500 events by the API: {figures}, and {day['changes']:,} changes in its feed", flush=True)

    def long_acts(self):
        log = run(self.installation(copy_of=self.site(self.players)), "tests.bench.long_acts")["log"]
        found = json.loads(log.read_text().splitlines()[-1])
        for name, act in found["acts"].items():
            goal = None if name.endswith("preview") else "<= 2"
            line(name, f"{act['seconds']:.2f} s, with the lock held for", act["lock"], goal, act["lock"] <= 2)
        for large, small in (("A ban of two months", "A ban of six days"), ("300 approvals", "30 approvals")):
            taken = [found["acts"][f"{name}: preview"]["seconds"] for name in (large, small)]
            beside(f"{large}, against a tenth as much", dict(zip(("product", "baseline"), taken, strict=True)), 12)
        beside("Export all we hold, against listing those rows", found["export"], 1)

    def month(self):
        site = self.installation()
        work(site, "files", module="month")
        load = run(site, "wbfpoints", "import_results", "--organiser", "BBO", *sorted(site.folder.glob("event*.csv")))
        figures = f"{load['seconds']:.1f} s, {load['processor']:.1f} s of processor, {load['megabytes']:.0f} MB"
        print(f"Loading a platform's month: {figures}. The database has {site_size(site):.0f} MB", flush=True)
        earners = work(site, "people", module="month")["earners"]
        print(f"  {earners} people have earned", flush=True)
        for step in MONTH:
            before, done = site_size(site), work(site, step, module="month")
            for name, one in done["timed"].items():
                page = f", {one['kilobytes']:.0f} KB" if "kilobytes" in one else ""
                taken = f"{one['seconds']:.2f} s, {one['processor']:.2f} s of processor"
                print(f"{name:<64}{taken}, {one['queries']} queries{page}", flush=True)
            print(f"  {done['megabytes']:.0f} MB at most; the database grew by {site_size(site) - before:.1f} MB")
        for command in ("verify", "standings", "start_year 2026-09-15 --take-titles"):
            print(f"{command:<64}{run(site, 'wbfpoints', *command.split())['seconds']:.2f} s", flush=True)

    def chosen_mail(self):
        for players in (self.players // 100, self.players):
            site = self.installation(copy_of=self.site(players))
            taken = work(site, "comparing", players, "chosen_mail")["product"]
            print(f"{f'Looking for news among {players:,} sign-ins':<64}{taken:.3f} s", flush=True)
        print(f"With {self.players:,} mails due, and as many sent:")
        for name, taken in work(site, "flood", self.players, "chosen_mail")["timed"].items():
            print(f"  {name:<62}{taken:.3f} s", flush=True)

    def events(self):
        small, large = (work(self.installation(), "pages", count, "events")["timed"] for count in (6_000, 60_000))
        for path in small:
            growth(path, [small[path], large[path]], 12)

    def report(self):
        small, large = self.both(lambda site, _: work(site, "report"))
        taken = large["product"]
        line("The report's page for a year and the year before", "seconds:", taken, "<= 3", taken <= 3)
        growth("The report's page", [small["product"], taken], 11, large["megabytes"])

    def edition(self):
        for name, taken in work(self.site(self.players), "pdf", self.players // 10, "editions")["timed"].items():
            goal = "<= 0.25" if "reader" in name else None
            line(f"The PDF of {self.players // 10:,} holders: {name}", "seconds:", taken, goal, taken <= 0.25)

    def wizard(self):
        beside("Wizard month of 1,000,000 rows", work(self.installation(), "wizard_month", 1_000_000), 3)
        sites = [self.installation(), self.installation()]
        for site, rows in zip(sites, (100_000, 1_000_000), strict=True):
            work(site, "wizard_games", rows)
        for command in (
            "wizard_score games.csv",
            "wizard_import games.csv",
            "wizard_close 2025-03",
            "wizard_standings",
        ):
            self.grows(command.split()[0], ("wbfpoints", *command.split()), sites)

    def web(self):
        if not shutil.which("wrk"):
            print("wrk is not on PATH, so requests a second are not measured.")
            return
        site = self.site(self.players)
        for kept, goal in (("cached", 0.5), ("uncached", None)):
            site.environment["BENCH_UNCACHED"] = "" if kept == "cached" else "1"
            self.serve(site)
            paths = ("/empty/", "/rankings/", "/titles/", "/rankings/?page=99999999")
            for connections in (2, 10) if goal else (2,):
                empty, *found = rates(site, paths, connections)
                for path, rate in zip(paths[1:3], found, strict=False):
                    name, figures = (
                        f"{path} {kept}, {connections} connections",
                        f"{rate:,.0f} a second, against {empty:,.0f}",
                    )
                    line(name, figures, rate / empty, goal and f">= {goal}", goal and rate / empty >= goal)
            site.close()
        line("Last page of the rankings, uncached", "", found[0] / found[2])
        self.while_posting()

    def while_posting(self):
        site = self.installation(copy_of=self.site(self.players))
        authorization = work(site, "ended_events", EVENTS, "public_pages")["authorization"]
        self.serve(site)
        figures, postings = among_postings(site, authorization, self.players)
        site.close()
        empty, empty_centile = figures.pop("empty")
        line("Results posted a second, meanwhile", "", postings, ">= 0.95", postings >= 0.95)
        for name, (rate, centile) in figures.items():
            against = f"{rate:,.0f} a second, against {empty:,.0f}"
            line(f"{name}, with a posting every second", against, rate / empty, ">= 0.5", rate / empty >= 0.5)
            line(
                "  its 99th centile, in ms",
                f"an empty view's is {empty_centile:.0f}",
                centile,
                "<= 250",
                centile <= 250,
            )

    def fresh(self):
        pages = work(self.site(self.players), "fresh", self.players, "public_pages")["pages"]
        for name, (goal, first, later) in pages.items():
            figures = f"{later:.1f} ms; just after a change:"
            line(f"{name}, drawn afresh", figures, first, goal and f"<= {goal}", goal and first <= goal)

    def pages(self):
        small, large = self.both(lambda site, players: work(site, "pages", players))
        for name in [name for name in small if name not in ("seconds", "processor", "megabytes")]:
            growth(name, [small[name], large[name]], 1.5)

    def grows(self, name, command, sites=None):
        small, large = (run(site, *command) for site in sites or self.both(lambda site, _: site))
        growth(name, [small["seconds"], large["seconds"]], 12, large["megabytes"])

    def jobs(self):
        self.grows("The day's jobs, with verify", ("tests.bench.work", "daily_jobs", 0))
        self.grows("Rebuilding the standings", ("tests.bench.work", "rebuild", 0))

    def exports(self):
        for path in ("/titles.csv", "/rankings.csv", "/rankings.xlsx"):
            self.grows(path, ("tests.bench.work", "download", path))

    def desk_exports(self):
        lists = ("registry/player", "registry/event", "registry/submission")
        for path in (*(f"{name}/export.xlsx" for name in lists), "titles/entry/export.csv"):
            self.grows(f"Desk: {path.partition('/')[2]}", ("tests.bench.work", "download", f"/admin/{path}"))

    def commands(self):
        for command in ("verify", "standings", "standings --as-of 2024-01-01", "backup backup.zip"):
            self.grows(command, ("wbfpoints", *command.split()))
        self.grows("start_year, the latest", ("wbfpoints", "start_year", "2025-08-20", "--take-titles"))
        self.grows("start_year, entered late", ("wbfpoints", "start_year", "2022-03-27", "--take-titles"))
        small, large = self.both(
            lambda site, _: run(self.installation(), "wbfpoints", "restore", site.folder / "backup.zip")
        )
        growth("restore", [small["seconds"], large["seconds"]], 12, large["megabytes"])


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=")
    parser.add_argument("--players", type=int, default=100_000, help="each has ten ledger entries")
    parser.add_argument("--database", choices=("sqlite", "postgres"), nargs="+", default=("sqlite", "postgres"))
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    players = options.players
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
                getattr(bench, "import_" if part == "import" else part.replace("-", "_"))()


if __name__ == "__main__":
    main()
