"""Addresses, TLS and tokens."""

import select
import socket
from unittest import mock

import grpc
import pytest
import whorl
from test_access import issue


@pytest.fixture
def channels(monkeypatch):
    """Stands in for gRPC's channels, so that no address is ever contacted."""
    channels = mock.Mock()
    monkeypatch.setattr(grpc, "insecure_channel", channels.clear)
    monkeypatch.setattr(grpc, "secure_channel", channels.tls)
    return channels


@pytest.mark.parametrize(
    ("address", "target"),
    [
        ("127.0.0.2:1", "ipv4:127.0.0.2:1"),
        ("LocalHost:1", "ipv4:127.0.0.1:1"),
        ("[::1]:1", "ipv6:[::1]:1"),
        ("unix:whorl.sock", "unix:whorl.sock"),
    ],
)
def test_loopback_is_in_clear_and_needs_no_resolver(channels, address, target):
    whorl.Client(address, token="secret")
    assert channels.clear.call_args.args[0] == target


@pytest.mark.parametrize("host", ["afis.test", "localhost.test", "127.0.0.1.test", "192.0.2.1"])
def test_a_token_never_leaves_loopback_in_clear(channels, host):
    with pytest.raises(ValueError, match="never sent without TLS"):
        whorl.Client(f"{host}:1", token="secret", tls=False)
    whorl.Client(f"{host}:1", token="secret")
    channels.tls.assert_called_once()
    channels.clear.assert_not_called()


@pytest.mark.parametrize(
    "address", ["", "afis.test", "afis.test:0", "https://afis.test:1", "127.0.0.1:1,afis.test:1"]
)
def test_a_wrong_address_is_named(channels, address):
    with pytest.raises(ValueError, match="HOST:PORT"):
        whorl.Client(address)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"token": "sec\nret"}, "^the token has a space or a character that is not ASCII$"),
        ({"cert_file": __file__}, "go together"),
        ({"ca_file": __file__, "tls": False}, "without TLS"),
        ({"ca_file": "/dev/null"}, "not a PEM file"),
        ({"timeout": 0}, "timeout"),
    ],
)
def test_wrong_options_are_named(channels, options, cause):
    with pytest.raises(ValueError, match=cause):
        whorl.Client("localhost:1", **options)


def test_loopback_passes_by_a_proxy(daemon, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("grpc_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_grpc_proxy", "afis.test")
        whorl.Client(daemon.address, token="secret").stats()
        assert select.select([proxy], [], [], 0)[0] == []


def test_tokens_and_certificates(secure_daemon, tmp_path, template, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WHORL_SERVER", secure_daemon.address)
    monkeypatch.setenv("WHORL_CA_FILE", "ca.pem")
    monkeypatch.setenv("WHORL_TOKEN_FILE", "olga.token")
    whorl.Client.from_env().enroll("ann", template(1))

    kiosk = whorl.Client.from_env(token="", cert_file="kiosk.pem", key_file="kiosk.key")
    assert kiosk.verify("ann", template(1, 2))
    with pytest.raises(whorl.PermissionDenied):
        kiosk.delete_subject("ann")
    with pytest.raises(whorl.Unauthenticated):
        whorl.Client.from_env(token="guess").stats()
    issue(tmp_path, "other-ca")
    with pytest.raises(whorl.Unavailable, match=r"(?i)handshake"):
        whorl.Client.from_env(ca_file="other-ca.pem", retry=0).stats()
