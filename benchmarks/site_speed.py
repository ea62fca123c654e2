"""Times a running `chartsift ui`: its pages, a correction's way to the warehouse, and its use of a core at rest."""

import argparse
import re
import time
from collections.abc import Callable
from html import unescape
from urllib.parse import urljoin

import httpx2
import psutil

_KINDS = r"index|-today|-handoff|-briefing|-falls|-psychotropics|-quality|-residents|-month-|/residents/|/notes/|\.xlsx"
_REST_SECONDS, _IDLE_SECONDS = 60, 300


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def pages(browser: httpx2.Client, base: str) -> dict[str, str]:
    """Follow links from the first page, and return the address of one page of each kind."""
    found = {name: f"{base}/{name}" for name in ("alerts", "corrections")}
    left = [f"{base}/reports/index.html"]
    while left:
        page = browser.get(left.pop())
        for link in re.findall(r'href="([^"#]+)', page.text):
            url = urljoin(str(page.url), unescape(link))
            if (kinds := re.findall(_KINDS, url)) and (kind := kinds[-1].strip("-.")) not in found:
                found[kind] = url
                left.append(url)
    return found


def correct(browser: httpx2.Client, base: str, note_page: str) -> None:
    """Say that a note's first fact is not so, and wait until the warehouse has that."""
    form = dict(re.findall(r'name="(note|entity_id)" value="([^"]+)"', browser.get(note_page).text)[:2])
    before = browser.get(f"{base}/status").json()
    browser.post(f"{base}/corrections/add", json=form | {"correction": "did_not_happen"}).raise_for_status()
    while browser.get(f"{base}/status").json()["version"] == before["version"]:
        time.sleep(0.2)


def share_of_a_core(pid: int) -> float:
    def used() -> float:
        own = psutil.Process(pid)
        return sum(sum(process.cpu_times()[:4]) for process in [own, *own.children(recursive=True)])

    time.sleep(_REST_SECONDS)
    before = used()
    time.sleep(_IDLE_SECONDS)
    return (used() - before) / _IDLE_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("link", help="a link to a copy of a project, since a correction is saved in it")
    parser.add_argument("--idle", type=int, metavar="PID", help="first watch this `ui` process for six minutes")
    options = parser.parse_args()
    if options.idle:
        print(f"| idle | {share_of_a_core(options.idle):.1%} of a core |", flush=True)
    with httpx2.Client(follow_redirects=True, timeout=60, trust_env=False) as browser:
        base = re.split("/reports/", str(browser.get(options.link).url))[0]
        browser.headers["Origin"] = urljoin(base, "/").rstrip("/")
        found = pages(browser, base)
        for words in ("fell", "the", "left knee pain", "r1"):
            found[f"search for {words}"] = urljoin(
                base, browser.post(f"{base}/search", json={"words": words}).json()["go"]
            )
        for name, url in found.items():
            slowest = max(seconds(lambda url=url: browser.get(url).raise_for_status()) for _ in range(3))
            print(f"| {name} | {slowest:.2f} s |", flush=True)
        print(f"| a correction, to the warehouse | {seconds(lambda: correct(browser, base, found['/notes/'])):.1f} s |")


if __name__ == "__main__":
    main()
