"""Killed daemons, killed clients and lost replies."""

import collections
import contextlib
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from harness import ERROR, NO_MATCH, Cli, Rpc, wait_until

PEOPLE = 12_000


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowd")
    Cli()("synth", "prints", folder, "--fingers", PEOPLE)
    return folder


def start_enrolling(daemon, crowd, *flags):
    rpc = Rpc(daemon.address)
    process = daemon.whorl.start("enroll", crowd, *flags)
    wait_until(lambda: rpc.GetStats().subject_count > 0, "the first batch")
    return process


def test_what_was_acknowledged_survives_kill_9(start_daemon, prints):
    daemon = start_daemon()
    whorl = daemon.whorl
    whorl("enroll", "--id-from", "stem", *prints.glob("[1-3]_1.ist"))
    whorl("subjects", "delete", "2")
    whorl("enroll", "--id", "3", "--replace", prints / "4_1.ist")
    daemon.kill()
    daemon.start()

    assert whorl.subject_ids() == ["1", "3"]
    for finger, id in [(1, "1"), (4, "3")]:
        assert (
            whorl.json("identify", prints / f"{finger}_2.ist")["candidates"][0]["subject_id"] == id
        )
    for finger in [2, 3]:
        whorl("identify", prints / f"{finger}_2.ist", status=NO_MATCH)


def test_a_folder_rides_out_a_restart(start_daemon, crowd):
    daemon = start_daemon()
    # A batch that took effect twice would find revision 1 and fail.
    process = start_enrolling(daemon, crowd, "--retry", 120, "--if-revision", 0)
    daemon.kill()
    daemon.start()
    assert process.communicate() == (f"Enrolled {PEOPLE} subjects.\n", "")
    assert len(daemon.whorl.subject_ids()) == PEOPLE


def test_a_second_run_finishes_an_interrupted_one(start_daemon, crowd):
    daemon = start_daemon()
    process = start_enrolling(daemon, crowd, "--retry", 0)
    daemon.kill()
    assert "cannot reach the server" in process.communicate()[1]
    assert process.returncode == ERROR

    daemon.start()
    assert daemon.whorl("enroll", crowd).stdout == f"Enrolled {PEOPLE} subjects.\n"
    assert daemon.whorl.subject_ids() == sorted(file.stem for file in crowd.iterdir())


def test_wait_outlasts_a_stopped_server(start_daemon):
    daemon = start_daemon()
    daemon.stop()
    process = daemon.whorl.start("stats", "--wait")
    daemon.start()
    assert "Subjects" in process.communicate()[0]


@contextlib.contextmanager
def unreliable_proxy(address, code, losses):
    """Passes calls on, but answers the first `losses` of each method with `code` instead."""
    calls = collections.Counter()

    class Handler(grpc.GenericRpcHandler):
        def service(self, details):
            def forward(request, context):
                reply = Rpc(address).channel.unary_unary(details.method)(request)
                calls[details.method] += 1
                if calls[details.method] <= losses:
                    context.abort(code, "the reply was lost")
                return reply

            return grpc.unary_unary_rpc_method_handler(forward)

    server = grpc.server(ThreadPoolExecutor(2), [Handler()])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield Cli(f"127.0.0.1:{port}"), calls
    finally:
        server.stop(None)


@pytest.mark.parametrize("code", [grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED])
def test_a_write_whose_reply_is_lost_takes_effect_once(address, whorl, prefix, prints, code):
    with unreliable_proxy(address, code, losses=2) as (through_proxy, calls):
        through_proxy("enroll", "--id", prefix + "a", "--if-revision", 0, prints / "1_1.ist")
        assert whorl.subject_ids(prefix) == ["a"]
        through_proxy("subjects", "delete", prefix + "a")
    assert [
        calls[f"/whorl.v1.WhorlService/{name}"] for name in ("BatchEnroll", "DeleteSubject")
    ] == [3, 3]
    assert whorl.subject_ids(prefix) == []


@pytest.mark.parametrize(
    ("code", "retry"), [(grpc.StatusCode.INTERNAL, 10), (grpc.StatusCode.UNAVAILABLE, 0)]
)
def test_some_calls_are_tried_once(address, code, retry):
    with unreliable_proxy(address, code, losses=9) as (through_proxy, calls):
        assert "the reply was lost" in through_proxy.error("stats", "--retry", retry)
    assert calls.total() == 1
