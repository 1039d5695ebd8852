"""Overload, a soak and bulk enrolment.

The quick forms check what must hold on any machine. The long forms also print their figures and
hold them against the targets, so they want a machine that is otherwise idle.
"""

import json
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from harness import LONG, SERVICE, Cli, Rpc, long_only, message_type

SERVING = b"\x08\x01"


def fill(daemon, subjects):
    """Returns the flags that describe the gallery to `whorl bench`."""
    gallery = ["--subjects", subjects, "--sweeps", 2]
    daemon.whorl("bench", "fill", *gallery)
    return gallery


def bare_call(rpc, path):
    call = rpc.channel.unary_unary(path)
    return lambda: call(b"", timeout=60)


def health_check(rpc):
    return bare_call(rpc, "/grpc.health.v1.Health/Check")


def test_overload(start_daemon):
    daemon = start_daemon() if LONG else start_daemon(f"--max-queue={2 * os.cpu_count()}")
    # Calls must cost far more than sending them, or the load takes the server's cores.
    subjects, call, seconds = (200_000, "identify", 10) if LONG else (2000, "exhaustive", 1)
    bench = ["bench", *fill(daemon, subjects), "--mix", call, "--seconds", seconds]
    closed_loop = daemon.whorl.json(*bench, "--callers", 2 * os.cpu_count())
    peak = closed_loop["calls"][call]["ok_per_second"]
    threads, memory = daemon.status("Threads"), daemon.status("VmRSS")

    check = health_check(Rpc(daemon.address))
    flood = daemon.whorl.start(*bench, "--rate", 10 * peak, "--callers", 1000, "--json")
    health_ms, most_threads, most_memory = [], 0, 0
    while flood.poll() is None:
        start = time.monotonic()
        assert check() == SERVING
        health_ms.append(1000 * (time.monotonic() - start))
        most_threads = max(most_threads, daemon.status("Threads"))
        most_memory = max(most_memory, daemon.status("VmRSS"))
        time.sleep(0.05)
    report = json.loads(flood.communicate()[0])
    results = report["calls"][call]

    assert results["ok"] > 0
    assert list(results["errors"]) == ["RESOURCE_EXHAUSTED"]
    assert most_threads <= threads + 16
    if LONG:
        print(f"peak {peak:.0f}/s; at 10 times that: {results}; {report['unsent']} unsent")
        print(f"health: median {statistics.median(health_ms):.1f}, worst {max(health_ms):.1f} ms")
        print(f"threads {threads} to {most_threads}; MiB {memory >> 10} to {most_memory >> 10}")
        assert report["unsent"] < peak * seconds / 10
        assert results["ok_per_second"] > 0.8 * peak


@long_only
def test_stats_cost(start_daemon):
    daemon = start_daemon()
    fill(daemon, 100_000)
    rpc = Rpc(daemon.address)

    def server_microseconds(call):
        before = daemon.cpu_seconds()
        for _ in range(2000):
            call()
        return (daemon.cpu_seconds() - before) / 2000 * 1e6

    calls = [health_check(rpc), bare_call(rpc, "/whorl.v1.WhorlService/GetStats")]
    rounds = [[server_microseconds(call) for call in calls] for _ in range(9)]
    health, stats = map(statistics.median, zip(*rounds, strict=True))
    print(f"server CPU for a call: health {health:.0f} us, GetStats {stats:.0f} us")
    assert stats <= 2 * health


def test_soak(start_daemon, tmp_path):
    """As the package runs: encrypted and audited, with a backup each minute, and purges."""
    subjects, windows, seconds = (1_000_000, 20, 60) if LONG else (5000, 2, 1)
    (tmp_path / "key").write_text(os.urandom(32).hex())
    flags = [f"--key-file={tmp_path}/key", f"--audit-log={tmp_path}/audit"]
    flags += [f"--backup-dir={tmp_path}/backups", f"--purge-within={10 * seconds}s"]
    daemon = start_daemon(*flags)
    bench = ["bench", *fill(daemon, subjects), "--rate", 50, "--callers", 16, "--seconds", seconds]
    bench += ["--mix", "identify=2,verify=4,sweep-verify=0.5,enroll=6,delete=6,stats"]

    figures, total = [], 0
    for window in range(windows):
        start, cpu_at_start = time.monotonic(), daemon.cpu_seconds()
        daemon.whorl("backup", "--timeout", 600)
        backup_seconds = time.monotonic() - start
        calls = daemon.whorl.json(*bench, "--seed", window)["calls"]
        assert {name: c["errors"] for name, c in calls.items() if c["errors"]} == {}
        total += sum(c["ok"] for c in calls.values())
        latency = calls["identify"]["latency_ms"]
        figures.append(
            {
                "MiB": daemon.status("VmRSS") >> 10,
                "Identify p50 ms": round(latency["p50"], 1),
                "p99 ms": round(latency["p99"], 1),
                "CPU s": round(daemon.cpu_seconds() - cpu_at_start, 1),
                "backup s": round(backup_seconds, 2),
            }
        )
        print(figures[-1], flush=True)

    if LONG:
        early, late = (
            {name: statistics.median(minute[name] for minute in quarter) for name in figures[0]}
            for quarter in (figures[:5], figures[-5:])
        )
        print(f"{total} calls; medians of the first five minutes {early}, and of the last {late}")
        assert late["MiB"] <= 1.05 * early["MiB"]
        assert late["Identify p50 ms"] <= 1.25 * early["Identify p50 ms"]


@long_only
def test_folder_rate(start_daemon, tmp_path):
    count = 100_000
    Cli()("synth", "prints", tmp_path / "people", "--fingers", count)
    os.sync()
    requests = [
        {"subject_id": file.stem, "samples": [{"file": file.read_bytes()}]}
        for file in (tmp_path / "people").iterdir()
    ]
    batch_type = message_type(SERVICE.methods_by_name["BatchEnroll"].input_type)
    batches = [
        batch_type(requests=requests[first : first + 1000]).SerializeToString()
        for first in range(0, count, 1000)
    ]

    def by_rpc(daemon):
        """At its best: the requests are ready, three are in flight, and no reply is parsed."""
        call = Rpc(daemon.address).channel.unary_unary(f"/{SERVICE.full_name}/BatchEnroll")
        with ThreadPoolExecutor(3) as senders:
            list(senders.map(call, batches))

    def rate(enrol):
        daemon = start_daemon()
        start = time.monotonic()
        enrol(daemon)
        seconds = time.monotonic() - start
        assert Rpc(daemon.address).GetStats().subject_count == count
        daemon.stop()
        return count / seconds

    ways = [by_rpc, lambda daemon: daemon.whorl("enroll", tmp_path / "people")]
    rpc, command = map(max, zip(*([rate(way) for way in ways] for _ in range(3)), strict=True))
    print(f"fingers a second: BatchEnroll {rpc:.0f}, whorl enroll {command:.0f}")
    assert command >= rpc / 2


@long_only
def test_scale(start_daemon):
    """A million fingers: more callers, searches beside a bulk enrolment, and after deletions."""
    half = 500_000
    daemon = start_daemon()
    fill_half = ["bench", "fill", "--subjects", half, "--sweeps", 0, "--first"]
    daemon.whorl(*fill_half, 1)
    daemon.whorl(*fill_half, 1 + half)

    def search(state, *flags):
        bench = ["bench", "--subjects", 2 * half, "--seconds", 10, *flags]
        calls = daemon.whorl.json(*bench)["calls"]["identify"]
        assert calls["errors"] == {}
        print(f"{state}: {calls}; {daemon.status('VmRSS') >> 10} MiB", flush=True)
        return calls

    def settle():
        spent = -1
        while spent < (spent := daemon.cpu_seconds()) - 0.1:
            time.sleep(1)

    settle()
    quiet, *_ = [search(f"{callers} callers", "--callers", callers) for callers in (1, 2, 64)]

    def delete(person):
        rpc.DeleteSubject(subject_id=f"whorl-bench/{person}")

    rpc = Rpc(daemon.address)
    with ThreadPoolExecutor(32) as deleters:
        for first in range(1, 2 * half, 10_000):
            list(deleters.map(delete, range(first, first + 10_000, 2)))
    settle()
    search("every second one deleted")
    daemon.whorl(*fill_half, 1)
    daemon.whorl(*fill_half, 1 + half)
    settle()
    again = search("enrolled again")

    bulk = daemon.whorl.start(*fill_half, 1 + 2 * half)
    busy = search("beside a bulk enrolment")
    assert bulk.poll() is None
    bulk.kill()
    assert busy["latency_ms"]["p99"] <= 2 * quiet["latency_ms"]["p99"]
    assert again["ok_per_second"] >= 0.8 * quiet["ok_per_second"]
