"""Deadlines and retries, with a relay in front of the server that loses its replies."""

import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import whorl
from harness import Rpc


class Relay(grpc.GenericRpcHandler):
    """Passes each call on. While there are `faults`, it then gives one in place of the reply."""

    def __init__(self, address):
        self.upstream = Rpc(address).channel
        self.faults = []
        self.attempts = 0

    def service(self, call):
        def relay(request, context):
            self.attempts += 1
            reply = self.upstream.unary_unary(call.method)(request)
            if self.faults:
                self.faults.pop()(context)
            return reply

        return grpc.unary_unary_rpc_method_handler(relay)


def failure(code):
    return lambda context: context.abort(grpc.StatusCode[code], "from the relay")


def silence(context):
    ended = threading.Event()
    if context.add_callback(ended.set):
        ended.wait()


@pytest.fixture
def relay(daemon):
    relay = Relay(daemon.address)
    server = grpc.server(ThreadPoolExecutor(2), [relay])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    with whorl.Client(f"127.0.0.1:{port}", retry=60) as relay.client:
        yield relay
    server.stop(None)


def test_a_write_whose_reply_is_lost_takes_effect_once(relay, template):
    def despite_losses(method, *arguments, **options):
        relay.faults = [failure("UNAVAILABLE"), failure("RESOURCE_EXHAUSTED")]
        reply = method(*arguments, **options)
        assert not relay.faults
        return reply

    client = relay.client
    name = despite_losses(client.enroll, "", template(1)).subject.subject_id
    despite_losses(client.enroll_many, [("", template(2))])
    assert client.stats().subject_count == 2
    despite_losses(client.enroll, name, template(3), mode="add", expected_revision=1)
    despite_losses(client.enroll, name, template(4), mode="add")
    assert len(despite_losses(client.update_subject, name, remove_finger_index=0).fingers) == 2
    despite_losses(client.delete_subject, name)
    assert client.stats().subject_count == 1


@pytest.mark.parametrize("code", ["INVALID_ARGUMENT", "ABORTED", "DATA_LOSS", "INTERNAL"])
def test_what_will_not_pass_is_tried_once(relay, code):
    relay.faults = [failure(code)]
    with pytest.raises(whorl.Error, match="from the relay") as caught:
        relay.client.stats()
    assert caught.value.code.name == code


@pytest.mark.parametrize("limit", [{"retry": 0}, {"retry": 0.1}, {"timeout": 0.3}])
def test_retries_end(relay, limit):
    relay.faults = [failure("UNAVAILABLE")] * 100
    with pytest.raises((whorl.Unavailable, whorl.DeadlineExceeded)):
        relay.client.using(**limit).stats()
    assert relay.attempts <= (1 if limit == {"retry": 0} else 6)


def test_a_silent_server_meets_the_deadline(relay):
    relay.client.using(timeout=float("inf")).stats()
    relay.faults = [silence]
    with pytest.raises(whorl.DeadlineExceeded):
        relay.client.using(timeout=0.2).stats()


def test_an_oversized_request_is_not_sent_again(client, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("it paused to try again"))
    with pytest.raises(whorl.ResourceExhausted, match="larger than max"):
        client.identify(bytes(65 << 20))
    monkeypatch.undo()


def test_a_call_outlasts_a_restart(daemon, client, template):
    client.enroll("ann", template(1))
    daemon.kill()
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(client.using(retry=60).verify, "ann", template(1, 2))
        daemon.start()
        assert pending.result().is_match
