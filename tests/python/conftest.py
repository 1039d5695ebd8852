"""Fixtures for the installed Python package. run.sh sets these tests up."""

import contextlib
import itertools
import os
from pathlib import Path

import numpy as np
import pytest
import whorl
from harness import Cli, Daemon
from PIL import Image
from test_access import issue


@pytest.fixture(autouse=True)
def _without_the_users_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("WHORL_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def start_daemon(tmp_path):
    numbers = itertools.count()
    with contextlib.ExitStack() as daemons:
        yield lambda *flags: daemons.enter_context(Daemon(tmp_path / str(next(numbers)), *flags))


@pytest.fixture
def daemon(start_daemon, tmp_path):
    return start_daemon(f"--backup-dir={tmp_path}/backups")


@pytest.fixture
def client(daemon):
    with whorl.Client(daemon.address) as client:
        yield client


@pytest.fixture
def secure_daemon(start_daemon, tmp_path):
    """Wants olga.token or kiosk.pem, and ca.pem vouches for it. All are in tmp_path."""
    issue(tmp_path, "ca")
    issue(tmp_path, "server", "ca", "IP:127.0.0.1")
    issue(tmp_path, "kiosk", "ca", "DNS:kiosk.test")
    access = tmp_path / "access"
    access.write_text("kiosk cert:kiosk.test search\n")
    token = Cli()("token", "create", "olga", "--roles=all", "--access-file", access).stdout
    (tmp_path / "olga.token").write_text(token)
    files = {"cert": "server.pem", "key": "server.key", "client-ca": "ca.pem"}
    flags = [f"--tls-{flag}={tmp_path / name}" for flag, name in files.items()]
    return start_daemon(*flags, f"--access-file={access}")


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """template(FINGER, IMPRESSION) is the path of an ISO template."""
    folder = tmp_path_factory.mktemp("templates")
    Cli()("synth", "prints", folder, "--fingers=5", "--impressions=3")
    return lambda finger, impression=1: Path(folder, f"{finger}_{impression}.ist")


@pytest.fixture(scope="session")
def png(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    Cli()("synth", "images", folder, "--fingers=1")
    return folder / "1_1.png"


@pytest.fixture(scope="session")
def pixels(png):
    return np.asarray(Image.open(png))
