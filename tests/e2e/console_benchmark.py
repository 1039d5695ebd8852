"""Times the console on a large gallery. Usage: console_benchmark.py [SUBJECTS]"""

import base64
import contextlib
import json
import sys
import tempfile
import time
from pathlib import Path

from browser import Console, Page, start_chromium
from harness import Daemon, cpu_seconds

# From the click until the frame after the one that shows the answer.
CLICK = """return (async () => {
    const start = performance.now();
    arguments[0].click();
    const frame = () => new Promise(requestAnimationFrame);
    do await frame(); while (document.querySelector("[aria-busy=true]"));
    await frame();
    return performance.now() - start;
})()"""


def time_calls(console, daemon, card):
    key = console.redeem()

    def measure(name, method, requests):
        """`requests` turns the count so far and the last reply into the next request, or None."""
        processes = (console.process, daemon.process)
        before = [cpu_seconds(process) for process in processes]
        times, reply = [], None
        while (request := requests(len(times), reply)) is not None:
            body = json.dumps(request)
            start = time.perf_counter()
            response = console.post(f"/api/{method}", key, body)
            times.append(time.perf_counter() - start)
            assert response.status == 200, response.text
            reply = json.loads(response.text)
        cpu = [(cpu_seconds(p) - b) / len(times) for p, b in zip(processes, before, strict=True)]
        median = sorted(times)[len(times) // 2]
        print(
            f"{name}: {len(times)} calls, median {1e3 * median:.1f} ms, "
            f"CPU {1e3 * cpu[0]:.1f} ms in the console and {1e3 * cpu[1]:.1f} ms in the server"
        )

    def next_page(_, reply):
        token = reply["next_page_token"] if reply else None
        return None if token == "" else {"page_size": 50, "page_token": token}

    def repeated(request):
        return lambda done, _: request if done < 10 else None

    file = {"name": card[0].name, "content": base64.b64encode(card[0].read_bytes()).decode()}
    measure("a page of 50", "ListSubjects", next_page)
    measure("a dropped image", "ReadFile", repeated({"file": file}))
    measure("a record of ten images", "ViewSubject", repeated({"subject_id": "ann"}))


def time_page(console, probe):
    with start_chromium() as driver:
        page = Page(driver)
        page.visit(console.link)
        page.choose(probe)
        for tab, label in (("Identify", "Search"), ("Subjects", "Next")):
            page.go(tab)
            times = sorted(page.run(CLICK, page.buttons(label)[0]) for _ in range(11))
            print(f"{label} in Chromium: least {times[0]:.0f} ms, median {times[5]:.0f} ms")


def main(subjects="100000"):
    with tempfile.TemporaryDirectory() as name, Daemon(folder := Path(name)) as daemon:
        daemon.whorl("bench", "fill", "--subjects", subjects)
        daemon.whorl("synth", "images", folder / "ann", "--fingers", 10, "--impressions", 2)
        card = sorted(folder.glob("ann/*_1.png"))
        daemon.whorl("enroll", *card, "--id", "ann")
        with contextlib.closing(Console(daemon.whorl)) as console:
            time_calls(console, daemon, card)
            time_page(console, folder / "ann" / "1_2.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
