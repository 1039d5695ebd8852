"""A router answers as a lone daemon does."""

import contextlib
import itertools
import os
import random
import subprocess
import sys

import grpc
import pytest
from google.protobuf.json_format import MessageToDict
from harness import LONG, ROOT, Daemon, Rpc
from PIL import Image

# These ask for daemons of their own. Here each of those is a router, with a cluster of its own.
from test_backups import (  # noqa: F401
    source,
    test_a_damaged_export_is_reported_and_the_rest_imported,
    test_export_and_import_lose_nothing,
)
from test_interruptions import (  # noqa: F401
    crowd,
    test_a_folder_rides_out_a_restart,
    test_a_second_run_finishes_an_interrupted_one,
    test_what_was_acknowledged_survives_kill_9,
)
from test_registry import (  # noqa: F401
    daemon,
    hand,
    test_a_duplicate_is_refused_overridden_and_cleared,
    test_a_refusal_comes_in_the_trailing_metadata,
    test_a_search_for_duplicates_resumes,
    test_an_export_has_every_gallery,
    test_the_small_registry_of_the_docs,
    test_tokens_are_for_their_galleries,
)


@pytest.fixture
def start_daemon(cluster, database_names, tmp_path):
    """One that wants backups is a lone daemon, so exports move from there to a cluster."""
    numbers = itertools.count()
    with contextlib.ExitStack() as daemons:

        def start(*flags):
            folder = tmp_path / f"daemon{next(numbers)}"
            if any(flag.startswith("--backup-dir") for flag in flags):
                return daemons.enter_context(Daemon(folder, *flags))
            cluster.use_database(next(database_names))
            router = cluster.start_router(cluster.start_shards(2, 1))
            router.stop()
            login = ["env", "PGUSER=whorl", f"PGPASSWORD={cluster.database.password}"]
            return daemons.enter_context(Daemon(folder, command=[*login, *router.command, *flags]))

        yield start


def test_the_end_to_end_suite_passes_against_a_router(cluster):
    router = cluster.start_router(cluster.start_shards(2, 2))
    # These two reach no server.
    files = sorted(
        set((ROOT / "tests/e2e").glob("test_*.py"))
        - {ROOT / f"tests/e2e/test_{n}.py" for n in ("packages", "quickstart")}
    )
    environment = {k: v for k, v in os.environ.items() if k != "WHORL_LONG"}
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", *files]
    subprocess.run(command, env=environment | {"WHORL_TEST_SERVER": router.address}, check=True)


def without_times(value):
    if isinstance(value, dict):
        return {k: without_times(v) for k, v in value.items() if not k.endswith("Time")}
    return [without_times(entry) for entry in value] if isinstance(value, list) else value


def outcome(rpc, method, fields):
    try:
        return without_times(MessageToDict(getattr(rpc, method)(**fields)))
    except grpc.RpcError as error:
        return error.code().name, error.details()


class RandomCalls:
    """Few ids, fingers and request ids, so that calls often meet what others have left."""

    def __init__(self, chance, prints, sweeps):
        self.chance, self.prints, self.sweeps = chance, prints, sweeps
        self.writes = []

    def maybe(self, share, **fields):
        return fields if self.chance.random() < share else {}

    def subject(self):
        gallery = self.chance.choice(["", "", "", "watch"])
        return {"subject_id": self.chance.choice("abcdefg"), "gallery": gallery}

    def samples(self):
        if self.chance.random() < 0.15:
            return [{"sweep": self.chance.choice(self.sweeps)}]
        chosen = self.chance.sample(self.prints, self.chance.randint(1, 2))
        return [{"file": file, "position": self.chance.randrange(3)} for file in chosen]

    def enrolment(self):
        return (
            self.subject()
            | {"samples": self.samples(), "mode": self.chance.randrange(4)}
            | self.maybe(0.3, check_duplicates=True)
            | self.maybe(0.1, override_reason="seen")
            | self.maybe(0.1, dry_run=True)
            | self.maybe(0.1, expected_revision=self.chance.randrange(3))
            | self.maybe(0.3, attributes={self.chance.choice("xy"): self.chance.choice("12")})
        )

    def write(self):
        """Now and then an earlier one again."""
        if self.writes and self.chance.random() < 0.15:
            return self.chance.choice(self.writes)
        other = {"other_subject_id": self.chance.choice("abcdefg")}
        method, fields = self.chance.choice(
            [
                *[("Enroll", self.enrolment())] * 4,
                ("DeleteSubject", self.subject()),
                (
                    "UpdateSubject",
                    self.subject()
                    | {"remove_attributes": ["x"]}
                    | self.maybe(0.5, remove_finger_index=0),
                ),
                ("MarkDifferent", self.subject() | other | self.maybe(0.3, withdraw=True)),
            ]
        )
        self.writes.append((method, fields | {"request_id": str(self.chance.randrange(2000))}))
        return self.writes[-1]

    def next(self):
        # So few subjects are all compared in full, wherever they are.
        search = {"galleries": self.chance.choice([[], ["default", "watch"]]), "exhaustive": True}
        search |= self.maybe(0.3, explain=True, include_attributes=True)
        gallery = {"gallery": "watch"}
        settings = {"settings": {"require_duplicate_check": self.chance.random() < 0.3}}
        return self.chance.choice(
            [
                *(self.write() for _ in range(8)),
                ("BatchEnroll", {"requests": [self.enrolment() for _ in range(4)]}),
                ("Identify", search | {"samples": self.samples()}),
                ("Identify", search | {"subject_id": self.chance.choice("abcdefg")}),
                ("Verify", self.subject() | {"samples": self.samples(), "explain": True}),
                (
                    "SweepVerify",
                    self.subject()
                    | {"sweep": self.chance.choice(self.sweeps), "include_path": True},
                ),
                ("GetSubject", self.subject() | {"include_samples": True}),
                ("ListSubjects", {"page_size": 2, "page_token": str(self.chance.randrange(20))}),
                ("FindDuplicates", {}),
                ("ListGalleries", {}),
                (self.chance.choice(["CreateGallery", "UpdateGallery"]), gallery | settings),
                ("DeleteGallery", gallery),
            ]
        )


@pytest.mark.parametrize("history", range(5 if LONG else 1))
def test_random_calls_get_the_same_replies(cluster, synth, tmp_path, history):
    prints = synth("prints", "prints", "--fingers", 30, "--impressions", 2)
    sweeps = synth("sweeps", "sweeps", "--fingers", 2, "--impressions", 2)
    calls = RandomCalls(
        random.Random(history),
        [path.read_bytes() for path in sorted(prints.iterdir())],
        [
            {"width": 256, "stripe_height": 8, "pixels": Image.open(path).tobytes()}
            for path in sorted(sweeps.iterdir())
        ],
    )
    router = Rpc(cluster.start_router(cluster.start_shards(3, 1)).address)
    succeeded = set()
    with Daemon(tmp_path / "lone") as lone:
        alone = Rpc(lone.address)
        for step in range(1500 if LONG else 500):
            method, fields = calls.next()
            expected = outcome(alone, method, fields)
            assert outcome(router, method, fields) == expected, (step, method)
            if isinstance(expected, dict):
                succeeded.add(method)
    assert len(succeeded) >= 13
