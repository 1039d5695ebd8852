"""What the tests of the console's page share. They leave pictures in browser.SCREENSHOTS."""

import contextlib

import pytest
from browser import Console, Page, start_chromium
from harness import Cli, Rpc


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Two impressions of 14 fingers as N_I.png, and sweeps of the first two as N_I-256x8.png."""
    folder = tmp_path_factory.mktemp("fingers")
    Cli()("synth", "images", folder, "--fingers", 14, "--impressions", 2)
    Cli()("synth", "sweeps", folder, "--fingers", 2, "--impressions", 2)
    return folder


@pytest.fixture(scope="module")
def chromium():
    with start_chromium() as driver:
        yield driver


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()


@pytest.fixture
def api(daemon):
    return Rpc(daemon.address)


@pytest.fixture
def enrol(api, files):
    def run(subject_id, *fingers, **fields):
        """Finger N is at position N, or at none if N is over 10."""
        samples = [
            {"file": (files / f"{n}_1.png").read_bytes(), "position": n if n <= 10 else 0}
            for n in fingers
        ]
        api.Enroll(subject_id=subject_id, samples=samples, **fields)

    return run


@pytest.fixture
def open_page(chromium):
    page = Page(chromium)
    with contextlib.ExitStack() as consoles:

        def run(whorl, *flags):
            page.console = consoles.enter_context(contextlib.closing(Console(whorl, *flags)))
            page.visit(page.console.link)
            return page

        yield run
    assert page.faults() == []


@pytest.fixture
def page(open_page, daemon):
    return open_page(daemon.whorl)
