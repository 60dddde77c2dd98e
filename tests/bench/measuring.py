"""Timing work in processes of its own, and printing each figure beside its goal."""

import json
import os
import re
import subprocess
import sys
import time


def run(site, module, *arguments):
    """In a process of its own, whose time and peak memory are the command's."""
    start = time.perf_counter()
    process = site.start(*arguments, module=module)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(process.log.read_text()[-4000:])
    taken = {"seconds": time.perf_counter() - start, "processor": usage.ru_utime + usage.ru_stime}
    return taken | {"megabytes": usage.ru_maxrss / 1024, "log": process.log}


def site_size(site):
    """Of its database, in megabytes."""
    if "DATABASE_URL" in site.environment:
        return site.sql("SELECT pg_database_size(current_database())")[0][0] / 1e6
    return site.sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0] / 1e6


def work(site, name, argument=0, module="work"):
    figures = run(site, f"tests.bench.{module}", name, argument)
    printed = json.loads(figures.pop("log").read_text().splitlines()[-1])
    return figures | (printed or {})


def rates(site, paths, connections):
    """The best of four runs of each, taken in turn so that a slow moment falls on all alike."""

    def once(path):
        command = ["wrk", "-t2", f"-c{connections}", "-d1s", site.url + path]
        said = subprocess.run(command, capture_output=True, text=True).stdout
        assert "Non-2xx" not in said, said
        return float(re.search(r"Requests/sec:\s*(\S+)", said)[1])

    return list(map(max, *([once(path) for path in paths] for _ in range(4))))


def line(name, figures, ratio, goal=None, met=None):
    verdict = f"{goal:<8}{'met' if met else 'MISSED'}" if goal else "no goal"
    print(f"{name:<64}{figures:<42}{ratio:>7.2f}  {verdict}", flush=True)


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
