"""The way to a server, by the same rules as the `whorl` command's."""

import ipaddress
import os
import re
from pathlib import Path

import grpc

FilePath = str | os.PathLike[str]

_HOST_AND_PORT = re.compile(r"(?:\[([\w:.%]+)\]|([\w.-]+)):([0-9]{1,5})")


def _resolve(address: str) -> tuple[str, str | None]:
    """gRPC's name for `address` and, if it is this machine, one that no resolver has a say in."""
    if address.startswith("unix:"):
        return address, address
    parts = _HOST_AND_PORT.fullmatch(address)
    if not parts or not 0 < int(parts[3]) < 65536:
        raise ValueError(f"the server's address is {address!r}, where HOST:PORT is expected")
    host, port = parts[1] or parts[2], parts[3]
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return (
            f"dns:///{address}",
            f"ipv4:127.0.0.1:{port}" if host.lower() == "localhost" else None,
        )
    target = f"ipv{ip.version}:{address}"
    return target, target if ip.is_loopback else None


def _read(path: FilePath | None) -> bytes | None:
    if path is None:
        return None
    pem = Path(path).read_bytes()
    # gRPC would take an empty file for no file, and trust the system's authorities instead.
    if b"-----BEGIN " not in pem:
        raise ValueError(f"{path} is not a PEM file")
    return pem


def open_channel(
    address: str,
    *,
    tls: bool | None,
    ca_file: FilePath | None,
    cert_file: FilePath | None,
    key_file: FilePath | None,
    carries_token: bool,
) -> grpc.Channel:
    target, loopback_target = _resolve(address)
    has_certificates = ca_file is not None or cert_file is not None
    if tls is None:
        tls = has_certificates or not loopback_target
    if (cert_file is None) != (key_file is None):
        raise ValueError("cert_file and key_file go together")
    if not tls and has_certificates:
        raise ValueError("certificates are of no use without TLS")
    if not tls and carries_token and not loopback_target:
        raise ValueError(f"a token is never sent without TLS beyond loopback, as to {address}")

    options = [
        ("grpc.max_receive_message_length", 1 << 30),
        ("grpc.use_local_subchannel_pool", 1),
        # By default gRPC waits from 1 s to 2 minutes before it tries a restarted server.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        # A proxy from the environment would take loopback traffic off this machine.
        ("grpc.enable_http_proxy", 0 if loopback_target else 1),
    ]
    if not tls:
        return grpc.insecure_channel(loopback_target or target, options)
    credentials = grpc.ssl_channel_credentials(_read(ca_file), _read(key_file), _read(cert_file))
    return grpc.secure_channel(target, credentials, options)
