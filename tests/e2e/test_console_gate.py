"""Who can and cannot use a running `whorl console`."""

import base64
import contextlib
import json
import os
import socket
import subprocess
from pathlib import Path

import pytest
from browser import Console
from harness import Cli

NOBODY = 65534


@pytest.fixture
def console(whorl):
    with contextlib.closing(Console(whorl)) as console:
        yield console


def test_a_link_works_once_and_is_not_the_key(console):
    ticket = console.ticket
    assert console.post("/api/GetStats", ticket).status == 403
    key = console.redeem()
    assert console.post("/api/GetStats", key).status == 200
    assert "has been used" in console.post("/redeem", ticket).text
    assert console.ticket != ticket
    assert console.redeem() == key


def test_a_call_needs_the_key_of_this_console(console, whorl):
    key = console.redeem()
    with contextlib.closing(Console(whorl)) as other:
        for secret in (None, key[:-1], key + "A", other.redeem()):
            assert console.post("/api/GetStats", secret).status == 403
    assert console.request("GET", "/api/GetStats", **{"Whorl-Secret": key}).status == 404


def test_another_host_or_origin_is_refused_even_with_the_secrets(console):
    key = console.redeem()
    for path, secret in (("/api/GetStats", key), ("/redeem", console.ticket)):
        for origin in (None, "null", "http://site.test", f"http://127.0.0.1:{console.port + 1}"):
            assert console.post(path, secret, Origin=origin).status == 403
        assert console.post(path, secret, Host=f"site.test:{console.port}").status == 403
    assert console.request("GET", "/", Host=f"site.test:{console.port}").status == 403


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_another_user_cannot_use_a_link(console):
    request = f"POST /redeem HTTP/1.1\r\nHost: 127.0.0.1:{console.port}\r\n"
    request += f"Origin: {console.origin}\r\nWhorl-Secret: {console.ticket}\r\n\r\n"
    script = f"exec 3<>/dev/tcp/127.0.0.1/{console.port}; cat >&3; cat <&3"
    options = {"input": request, "text": True, "user": NOBODY, "cwd": "/"}
    assert "belongs to another user" in subprocess.check_output(["bash", "-c", script], **options)
    assert console.redeem()


def test_it_listens_on_loopback_only_and_keeps_its_port_to_itself(console, whorl):
    tables = (Path("/proc/net") / name for name in ("tcp", "tcp6"))
    rows = [line.split() for t in tables if t.exists() for line in t.read_text().splitlines()]
    listeners = [r[1] for r in rows if r[1].endswith(f":{console.port:04X}") and r[3] == "0A"]
    assert listeners == [f"0100007F:{console.port:04X}"]
    assert "choose another" in whorl.error("console", "--port", console.port)


def test_replies_set_no_cookie_and_allow_no_other_site(console):
    replies = [console.request("GET", "/"), console.post("/redeem", console.ticket)]
    for reply in [*replies, console.request("OPTIONS", "/api/GetStats")]:
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert reply.headers["Cache-Control"] == "no-store"
        assert not [h for h in reply.headers if h.startswith(("Set-Cookie", "Access-Control"))]


def test_a_range_past_the_end_gives_nothing_away(console):
    with socket.create_connection(("127.0.0.1", console.port)) as connection:
        request = (
            f"GET / HTTP/1.1\r\nHost: 127.0.0.1:{console.port}\r\nRange: bytes=0-99999\r\n\r\n"
        )
        connection.sendall(request.encode())
        body = connection.makefile("rb").read().partition(b"\r\n\r\n")[2]
    assert len(body) <= len(console.request("GET", "/").text)


def test_only_the_pages_calls_are_passed_on(console):
    key = console.redeem()

    def error(method, body):
        response = console.post(f"/api/{method}", key, body)
        assert response.status == 422
        return json.loads(response.text)["message"]

    assert "no such call" in error("ExportSubjects", "{}")
    assert "cannot be read" in error("Identify", "{")
    assert "cannot be read" in error("Identify", b'{"\xff": 1}')
    content = base64.b64encode(b"text").decode()
    for name in ("", "..", "../x.png", "a\0b"):
        file = {"name": name, "content": content}
        assert "not be a path" in error("ReadFile", json.dumps({"file": file}))
        frames = {"file": {"name": "frames"}, "frames": [file]}
        assert "not be a path" in error("ReadFile", json.dumps(frames))


def test_it_does_not_start_without_a_server_or_with_bad_credentials(start_daemon, tmp_path):
    assert "cannot reach the server" in Cli().error("console")
    Cli()("token", "create", "olga", "--roles", "all", "--access-file", tmp_path / "access")
    daemon = start_daemon(f"--access-file={tmp_path / 'access'}")
    assert "token" in Cli(daemon.address, WHORL_TOKEN="wrong").error("console")
