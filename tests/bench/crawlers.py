"""A visitor's pages, alone and among crawlers of the exports."""

import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle
from urllib.parse import urlsplit

CRAWLERS = 8
EXPORTS = ("/rankings.csv", "/titles.xlsx", "/rankings.csv?country=POL", "/rankings.xlsx?country=USA", "/titles.csv")
PAGES = {"A kept page": "/rankings/", "A statement": "/players/5000/"}


def _get(url, path):
    start, link = time.perf_counter(), HTTPConnection(urlsplit(url).netloc, timeout=300)
    link.request("GET", path)
    response = link.getresponse()
    response.read()
    link.close()
    return response.status, time.perf_counter() - start


def _visit(url):
    """The median time of each page, over some six seconds."""
    taken = {name: [] for name in PAGES}
    for _ in range(50):
        for name, path in PAGES.items():
            status, seconds = _get(url, path)
            assert status == 200
            taken[name].append(seconds)
            time.sleep(0.05)
    return {name: statistics.median(times) for name, times in taken.items()}


def among_crawlers(url):
    """The crawlers never pause, and heed neither robots.txt nor Retry-After. Also returns how they were answered."""
    over, answers = threading.Event(), []

    def crawl(number):
        for path in cycle(EXPORTS[number % len(EXPORTS) :] + EXPORTS):
            if over.is_set():
                return
            answers.append(_get(url, path)[0])

    idle = _visit(url)
    with ThreadPoolExecutor(CRAWLERS) as threads:
        crawling = [threads.submit(crawl, number) for number in range(CRAWLERS)]
        try:
            crowded = _visit(url)
        finally:
            over.set()
    for crawler in crawling:
        crawler.result()
    return {name: {"product": crowded[name], "baseline": idle[name]} for name in PAGES}, Counter(answers)
