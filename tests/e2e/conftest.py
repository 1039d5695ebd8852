"""Fixtures of the end-to-end tests.

WHORL_TEST_SERVER=HOST:PORT runs the suite against a disposable server that is already up. So tests
that use `whorl` or `rpc` share a gallery with strangers: their ids start with `prefix`, and their
fingers come from `seed`. Tests that use `start_daemon` need their own process, and are skipped.
"""

import contextlib
import itertools
import os
import uuid
import zlib
from pathlib import Path

import pytest
from harness import Cli, Daemon, Rpc

OTHER_SERVER = os.environ.get("WHORL_TEST_SERVER")


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    if OTHER_SERVER:
        yield OTHER_SERVER
        return
    with Daemon(tmp_path_factory.mktemp("shared")) as daemon:
        yield daemon.address


@pytest.fixture
def whorl(address):
    return Cli(address)


@pytest.fixture
def rpc(address):
    return Rpc(address)


@pytest.fixture
def prefix(whorl):
    text = uuid.uuid4().hex[:8] + "-"
    yield text
    if ids := whorl.subject_ids(text):
        whorl("subjects", "delete", *(text + id for id in ids))


@pytest.fixture
def seed(request):
    return zlib.crc32(request.node.name.encode())


@pytest.fixture
def start_daemon(tmp_path):
    if OTHER_SERVER:
        pytest.skip("needs a daemon of its own")
    numbers = itertools.count()
    with contextlib.ExitStack() as daemons:
        yield lambda *flags, **options: daemons.enter_context(
            Daemon(tmp_path / f"daemon{next(numbers)}", *flags, **options)
        )


@pytest.fixture
def synth(tmp_path, seed):
    """Runs `whorl synth KIND` into a folder of this test, and returns the folder."""

    def run(kind, folder, *flags):
        Cli()("synth", kind, tmp_path / folder, "--seed", seed, *flags)
        return tmp_path / folder

    return run


@pytest.fixture
def prints(synth):
    """A folder with three impressions of five fingers."""
    return synth("prints", "prints", "--fingers", 5, "--impressions", 3)


@pytest.fixture
def real_data():
    if "WHORL_TEST_DATA" not in os.environ:
        pytest.skip("needs WHORL_TEST_DATA")
    return Path(os.environ["WHORL_TEST_DATA"])
