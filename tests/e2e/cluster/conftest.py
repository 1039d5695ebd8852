"""Fixtures of the cluster's tests, which tests/run.sh cluster runs.

One etcd and three PostgreSQL servers serve all tests. Each test gets an empty database in them,
and starts the nodes and routers that it needs.
"""

import itertools
import random
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("history")
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "deploy" / "cluster"))
from cluster import Cluster  # noqa: E402
from harness import BIN  # noqa: E402


def free_ports():
    """Below those that the kernel gives out, so that a restarted server finds its own free."""
    for port in itertools.count(random.randrange(10_000, 30_000)):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        yield port


@pytest.fixture(scope="session")
def machines():
    # Otherwise a run that is ended from outside would leave its servers behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # PostgreSQL's user cannot enter pytest's own folders.
    folder = Path(tempfile.mkdtemp(prefix="whorl-cluster-"))
    try:
        with Cluster(folder, BIN / "whorld", free_ports()) as cluster:
            yield cluster
    finally:
        shutil.rmtree(folder)


@pytest.fixture(scope="session")
def database_names():
    return (f"test{number}" for number in itertools.count())


@pytest.fixture
def cluster(machines, database_names, request):
    kept = len(machines.started)
    machines.use_database(next(database_names))
    yield machines
    logs = []
    while len(machines.started) > kept:
        process = machines.started.pop()
        process.kill()
        logs.append(f"{process.log.name}\n{process.log.read_text()[-1500:]}")
    request.node.add_report_section("call", "logs", "\n".join(logs))
    machines.database.ask(f"DROP DATABASE {machines.name} WITH (FORCE)")
