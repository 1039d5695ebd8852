"""A request just past each limit is refused, by a daemon that may have 1 GB of memory."""

import resource
import struct
import time
import zlib

import grpc
import pytest
from harness import LONG, SANITIZED, SERVICE, Daemon, Rpc, message_type

MIB = 1 << 20


def minutiae(count, dpi=500, x=0):
    grid = [{"x": x + i % 16 * 20, "y": i // 16 * 20, "angle_degrees": i} for i in range(count)]
    return {"minutiae": {"minutiae": grid, "dpi": dpi}}


def sweep(width=256, height=8, stripes=100, dpi=500):
    pixels = bytes(width * height * stripes)
    return {"sweep": {"width": width, "stripe_height": height, "dpi": dpi, "pixels": pixels}}


def white_png(width, height):
    """Tiny, until it is decoded."""
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    data = b"IDAT" + zlib.compress((b"\0" + b"\xff" * width) * height)
    chunks = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (header, data, b"IEND")
    )
    return {"file": b"\x89PNG\r\n\x1a\n" + b"".join(chunks)}


def bare_pixels(width, height):
    return {"image": {"width": width, "height": height, "pixels": bytes(width * height)}}


def enroll(*samples, **fields):
    return "Enroll", {"subject_id": "a", "samples": samples or [minutiae(20)]} | fields


def identify(*samples, **fields):
    return "Identify", {"samples": samples or [minutiae(20)]} | fields


def fingers(count):
    return [minutiae(255, x=x) for x in range(count)]


# What makes the request, and a word of the refusal.
CASES = {
    "request bytes": (lambda: enroll({"file": bytes(64 * MIB)}), "larger"),
    "subject bytes": (lambda: enroll({"file": bytes(56 * MIB + 1)}), ""),
    "batch": (lambda: ("BatchEnroll", {"requests": [enroll()[1]] * 10_001}), "10000"),
    "import": (lambda: ("ImportSubjects", {"subjects": [{}] * 10_001}), "10000"),
    "entries": (lambda: enroll(*[{"minutiae": {"minutiae": [{}] * 10_000}}] * 200), "2000000"),
    "subject id": (lambda: enroll(subject_id="x" * 257), "256"),
    "request id": (lambda: enroll(request_id="x" * 129), "128"),
    "subject fingers": (lambda: enroll(*fingers(101)), "100"),
    "probe fingers": (lambda: identify(*fingers(21)), "20"),
    "minutiae": (lambda: enroll(minutiae(256)), "255"),
    "resolution": (lambda: enroll(minutiae(20, dpi=5001)), "5000"),
    "coordinate": (lambda: enroll(minutiae(7, x=16_384 - 120)), "16383"),
    "candidates": (lambda: identify(max_candidates=1001), "1000"),
    "effort": (lambda: identify(effort=100.1), "100"),
    "page": (lambda: ("ListSubjects", {"page_size": 1001}), "1000"),
    "image pixels": (lambda: enroll(white_png(8192, 4097)), "pixels"),
    "bare pixels": (lambda: enroll(bare_pixels(8192, 4097)), "pixels"),
    "sweep bytes": (lambda: enroll(sweep(stripes=2049)), "4"),
    "stripes": (lambda: enroll(sweep(64, 1, stripes=16_385)), "16384"),
    "stripe width": (lambda: enroll(sweep(width=513)), "512"),
    "stripe height": (lambda: enroll(sweep(height=161, stripes=20)), "160"),
    "sweep resolution": (lambda: enroll(sweep(dpi=1201)), "1200"),
}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    # RLIMIT_DATA counts all that a process could write, even stacks that it never touches.
    cap = [] if SANITIZED else ["prlimit", f"--data={10**9}"]
    with Daemon(tmp_path_factory.mktemp("capped"), launcher=cap) as daemon:
        assert SANITIZED or resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA)[0] == 10**9
        yield daemon


@pytest.mark.parametrize("limit", CASES)
def test_just_past_the_limit(capped, limit):
    make, word = CASES[limit]
    method, fields = make()
    request = message_type(SERVICE.methods_by_name[method].input_type)(**fields).SerializeToString()
    rpc = Rpc(capped.address)
    rpc.GetStats()

    start, cpu_before = time.monotonic(), capped.cpu_seconds()
    with pytest.raises(grpc.RpcError) as refusal:
        rpc.channel.unary_unary(f"/{SERVICE.full_name}/{method}")(request, timeout=120)
    ms, cpu_ms = 1000 * (time.monotonic() - start), 1000 * (capped.cpu_seconds() - cpu_before)

    # gRPC itself refuses an oversized message.
    code = "RESOURCE_EXHAUSTED" if limit == "request bytes" else "INVALID_ARGUMENT"
    assert refusal.value.code().name == code
    assert word in refusal.value.details()
    assert rpc.GetStats().subject_count == 0
    if LONG:
        peak = capped.status("VmHWM") >> 10
        print(f"{limit}: {ms:.1f} ms with the upload, {cpu_ms:.1f} ms of CPU, peak {peak} MiB")
        print(f"  {refusal.value.details()}")
        assert ms < 100
