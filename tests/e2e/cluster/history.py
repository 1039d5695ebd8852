"""A continuous load of writes and searches, and the check of its history.

Each subject has one writer, which gives it the next of its own fingers or deletes it, and repeats a
write until it is acknowledged. So a subject goes through one known sequence of states, and a search
must show one of those that it may have had while the search ran.
"""

import collections
import itertools
import random
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import grpc
from harness import Rpc, wait_until

WRITERS, SEARCHERS, SUBJECTS, FINGERS_EACH = 3, 2, 24, 3
FINGERS = SUBJECTS * FINGERS_EACH
# Only the very print that was enrolled does this well.
STRICT = {"false_alarm_rate": 1e-7}


@dataclass
class Write:
    finger: int | None  # What the subject has afterwards.
    began: float
    acknowledged: float = float("inf")


@dataclass
class Search:
    finger: int
    began: float
    ended: float
    matches: list[str]


def subject_of(finger):
    return f"subject-{finger // FINGERS_EACH}"


def matches_of(reply):
    return [candidate.subject_id for candidate in reply.candidates if candidate.is_match]


class Load:
    """A context manager, which checks the history as it ends. `routers` may change meanwhile."""

    def __init__(self, routers, folder):
        self.routers = [Rpc(router.address) for router in routers]
        self.samples = [
            [{"file": (folder / f"{n + 1}_1.ist").read_bytes()}] for n in range(FINGERS)
        ]
        self.writes = {subject_of(n): [Write(None, 0, 0)] for n in range(FINGERS)}
        self.searches = []
        self.failures = {"write": collections.Counter(), "search": collections.Counter()}
        self._stopping = threading.Event()
        self._abandoned = False

    def __enter__(self):
        self._pool = ThreadPoolExecutor(WRITERS + SEARCHERS)
        self._tasks = [self._pool.submit(self._write_on, k) for k in range(WRITERS)]
        self._tasks += [self._pool.submit(self._search_on, k) for k in range(SEARCHERS)]
        return self

    def __exit__(self, failure, *_):
        self._abandoned = failure is not None
        self._stopping.set()
        self._pool.shutdown()
        if failure is None:
            for task in self._tasks:
                task.result()
            self.check_history()
            self.check_final_state(self.routers[0])
            print(
                f"{len(self.acknowledgements())} writes, {len(self.searches)} searches; "
                f"failed: {self.failures}"
            )

    def acknowledgements(self):
        times = (write.acknowledged for writes in self.writes.values() for write in writes[1:])
        return sorted(moment for moment in times if moment < float("inf"))

    def longest_pause_of_writes(self):
        return max(
            later - earlier for earlier, later in itertools.pairwise(self.acknowledgements())
        )

    def longest_search(self):
        return max(search.ended - search.began for search in self.searches)

    def go_on(self, writes=50, searches=50):
        """Returns once so many more have succeeded."""
        goal = len(self.acknowledgements()) + writes, len(self.searches) + searches

        def is_there():
            for task in self._tasks:
                assert not task.done(), task.exception()
            return len(self.acknowledgements()) >= goal[0] and len(self.searches) >= goal[1]

        wait_until(is_there, "the load to go on")

    def check_history(self):
        for search in self.searches:
            subject = subject_of(search.finger)
            writes = self.writes[subject]
            first = max(k for k, write in enumerate(writes) if write.acknowledged <= search.began)
            possible = [write.finger for write in writes[first:] if write.began <= search.ended]
            answers = [[subject] if finger == search.finger else [] for finger in possible]
            assert search.matches in answers, (search, writes[first : first + len(possible)])

    def check_final_state(self, rpc):
        held = {writes[-1].finger for writes in self.writes.values()} - {None}
        for subject, writes in self.writes.items():
            if writes[-1].finger is None:
                assert rpc.error("GetSubject", subject_id=subject)[0] == "NOT_FOUND"
            else:
                [sample] = rpc.GetSubject(subject_id=subject, include_samples=True).subject.samples
                assert sample.file == self.samples[writes[-1].finger][0]["file"]
        for finger, samples in enumerate(self.samples):
            expected = [subject_of(finger)] if finger in held else []
            assert matches_of(rpc.Identify(samples=samples, **STRICT)) == expected

    def _try(self, kind, chance, method, **fields):
        """None if the call is UNAVAILABLE, which is the only failure allowed."""
        try:
            return getattr(chance.choice(self.routers), method)(**fields)
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.UNAVAILABLE:
                raise
            self.failures[kind][error.details()[:40]] += 1
            time.sleep(0.05)
            return None

    def _search(self, chance, finger):
        began = time.monotonic()
        if reply := self._try("search", chance, "Identify", samples=self.samples[finger], **STRICT):
            self.searches.append(Search(finger, began, time.monotonic(), matches_of(reply)))

    def _search_on(self, number):
        chance = random.Random(-1 - number)
        while not self._stopping.is_set():
            self._search(chance, chance.randrange(FINGERS))

    def _write_on(self, number):
        chance = random.Random(number)
        revisions = collections.Counter()
        while not self._stopping.is_set():
            first = FINGERS_EACH * chance.randrange(number, SUBJECTS, WRITERS)
            subject = subject_of(first)
            old = self.writes[subject][-1].finger
            new = chance.choice(
                [n for n in [None, *range(first, first + FINGERS_EACH)] if n != old]
            )
            # A write that took effect twice, or after one that was lost, would be ABORTED.
            fields = {
                "subject_id": subject,
                "request_id": uuid.uuid4().hex,
                "expected_revision": revisions[subject],
            }
            if new is not None:
                fields |= {"samples": self.samples[new], "mode": "ENROLL_MODE_REPLACE"}
            self.writes[subject].append(write := Write(new, time.monotonic()))
            while not self._try(
                "write", chance, "DeleteSubject" if new is None else "Enroll", **fields
            ):
                if self._abandoned:
                    return
            write.acknowledged = time.monotonic()
            revisions[subject] = 0 if new is None else revisions[subject] + 1
            self._search(chance, chance.choice([n for n in (old, new) if n is not None]))
