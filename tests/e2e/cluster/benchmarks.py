"""The figures of docs/sizing.md. `tests/long.sh cluster` runs these; leave the machine idle."""

import contextlib
import itertools
import os
import statistics
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import SERVICE, Cli, Daemon, Rpc, message_type, wait_until

MILLION = 1_000_000
BATCH = message_type(SERVICE.methods_by_name["BatchEnroll"].input_type)


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """A million templates, in memory so that making them is no part of any figure."""
    with Daemon(tmp_path_factory.mktemp("crowd")) as daemon:
        daemon.whorl("bench", "fill", "--subjects", MILLION, "--sweeps", 0)
        rpc, files, token = Rpc(daemon.address), [], ""
        while len(files) < MILLION:
            page = rpc.ExportSubjects(page_token=token)
            files += (subject.samples[0].file for subject in page.subjects)
            token = page.next_page_token
    return files


@pytest.fixture(scope="module")
def strangers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strangers")
    Cli()("synth", "prints", folder, "--fingers", 1000, "--seed", 8)
    return [path.read_bytes() for path in sorted(folder.iterdir())]


def hands(files, fingers, turn=0):
    """The samples of each person. Another `turn` puts the same prints at other positions."""
    for first in range(0, len(files), fingers):
        own = enumerate(files[first : first + fingers], turn)
        yield [{"file": file, "position": 0 if fingers == 1 else k % 10 + 1} for k, file in own]


def batches(people, size, prefix=""):
    requests = [
        {"subject_id": f"{prefix}{n}", "samples": samples, "request_id": uuid.uuid4().hex}
        for n, samples in enumerate(people)
    ]
    return [
        BATCH(requests=requests[n : n + size]).SerializeToString()
        for n in range(0, len(requests), size)
    ]


def cpu_seconds(pids):
    total = 0
    for pid in pids:
        with contextlib.suppress(OSError):
            # Its children that have ended count too.
            reaped = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
            total += time.clock_gettime(~pid << 3 | 2) + sum(map(int, reaped)) / os.sysconf(
                "SC_CLK_TCK"
            )
    return total


class Target:
    """A lone daemon or a cluster, with the processes of each of its parts."""

    def __init__(self, address, **parts):
        self.rpc, self.parts = Rpc(address), parts

    @classmethod
    def of_cluster(cls, cluster, shards):
        nodes = cluster.start_shards(shards, 1)
        router = cluster.start_router(nodes)
        return cls(
            router.address,
            router=lambda: [router.child.pid],
            nodes=lambda: [node.child.pid for [node] in nodes],
            postgres=lambda: [
                pid for one in cluster.database.servers for pid in one.postgres_pids()
            ],
        )

    def clocks(self):
        return {name: cpu_seconds(pids()) for name, pids in self.parts.items()}

    def spent_since(self, clocks, count):
        """Milliseconds of each part, for each of `count` things."""
        return {
            name: round(1e3 * (now - clocks[name]) / count, 3)
            for name, now in self.clocks().items()
        }

    def enrol(self, serialised):
        """Returns the seconds until all is searchable."""
        call = self.rpc.channel.unary_unary(f"/{SERVICE.full_name}/BatchEnroll")
        probe = BATCH.FromString(serialised[0]).requests[0].samples
        began = time.monotonic()
        with ThreadPoolExecutor(2) as callers:
            list(callers.map(call, serialised))
        self.rpc.Identify(samples=probe)
        return time.monotonic() - began

    def settle(self):
        def is_quiet():
            before = sum(self.clocks().values())
            time.sleep(2)
            return sum(self.clocks().values()) - before < 0.25

        wait_until(is_quiet, "merges and checkpoints to end", seconds=900)

    def search(self, probes):
        """Returns the replies, the CPU of a search, and its median time."""
        clocks, replies, seconds = self.clocks(), [], []
        for samples in probes:
            began = time.monotonic()
            replies.append(self.rpc.Identify(samples=samples))
            seconds.append(time.monotonic() - began)
        return (
            replies,
            self.spent_since(clocks, len(probes)),
            round(1e3 * statistics.median(seconds), 1),
        )

    def resident_bytes(self, part):
        pages = (
            int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in self.parts[part]()
        )
        return 4096 * sum(pages)


def test_four_shards_against_one_daemon(cluster, crowd, real_data, tmp_path):
    def finger(path):
        return f"{path.parent.name}/{path.stem.split('_')[0]}"

    sets = sorted((real_data / "templates").iterdir())
    references = [path for folder in sets for path in sorted(folder.glob("*_1.*"))]
    requests = [
        {"subject_id": finger(path), "samples": [{"file": path.read_bytes()}]}
        for path in references
    ]
    # First, so that they end up in full segments. Those in a small one are easier to find.
    serialised = [
        BATCH(requests=requests).SerializeToString(),
        *batches(hands(crowd[len(requests) :], 1), 1000),
    ]
    with Daemon(tmp_path / "lone", f"--key-file={cluster.folder}/gallery.key") as lone:
        targets = [
            Target(lone.address, whorld=lambda: [lone.process.pid]),
            Target.of_cluster(cluster, 4),
        ]
        rates = []
        for target in targets:
            clocks = target.clocks()
            rates.append(MILLION / target.enrol(serialised))
            print(f"{rates[-1]:.0f} enrolled a second; CPU {target.spent_since(clocks, MILLION)}")
            assert target.rpc.GetStats().subject_count == MILLION
            target.settle()

        gaps, costs = [], [0, 0]
        for folder in sets:
            paths = sorted(set(folder.iterdir()) - set(references))
            misses = []
            for k, target in enumerate(targets):
                replies, cpu, median = target.search(
                    [[{"file": path.read_bytes()}] for path in paths]
                )
                best = [
                    (reply.candidates[0], finger(path))
                    for reply, path in zip(replies, paths, strict=True)
                ]
                rank1 = 100 * statistics.mean(one.subject_id != mate for one, mate in best)
                default = 100 * statistics.mean(
                    one.subject_id != mate or not one.is_match for one, mate in best
                )
                print(
                    f"{folder.name}: misses {rank1:.2f}% at rank 1, {default:.2f}% by default; "
                    f"{median} ms; CPU {cpu}"
                )
                misses.append((rank1, default))
                costs[k] += sum(cpu.values())
            gaps += (sharded - alone for alone, sharded in zip(*misses, strict=True))

    print(
        f"CPU {costs[1] / costs[0]:.2f} times, enrolment {rates[1] / rates[0]:.2f} times, "
        f"at worst {max(gaps):.2f} points"
    )
    assert max(gaps) <= 0.5
    assert costs[1] <= 1.5 * costs[0]
    assert rates[1] >= rates[0] / 3


def test_each_call_through_a_router(cluster, strangers, tmp_path):
    router = cluster.start_router(cluster.start_shards(2, 1))
    with Daemon(tmp_path / "lone", f"--key-file={cluster.folder}/gallery.key") as lone:
        for name, address in ("lone", lone.address), ("router", router.address):
            whorl, rpc = Cli(address), Rpc(address)
            whorl("bench", "fill", "--subjects", 10_000)
            for call, callers in itertools.product(
                ["identify", "verify", "sweep-verify", "enroll", "stats"], [1, 16]
            ):
                report = whorl.json(
                    "bench",
                    "--subjects",
                    10_000,
                    "--mix",
                    call,
                    "--callers",
                    callers,
                    "--seconds",
                    3,
                )
                figures = report["calls"][call]
                assert not figures["errors"]
                print(
                    f"{name}, {call}, {callers} callers: "
                    f"{figures['ok_per_second']:.0f}/s, {figures['latency_ms']['p50']:.1f} ms"
                )
            began = time.monotonic()
            for n, samples in enumerate(hands(strangers[:300], 1)):
                rpc.Enroll(subject_id=str(n), samples=samples, override_reason="a benchmark")
            print(f"{name}: a checked enrolment takes {(time.monotonic() - began) / 0.3:.1f} ms")


@pytest.mark.parametrize("shards", [1, 4, 8, 16, 32])
def test_fan_out(cluster, crowd, strangers, shards):
    target = Target.of_cluster(cluster, shards)
    target.enrol(batches(hands(crowd[: 10_000 * shards], 10), 1000))
    target.settle()
    for fingers in 1, 10:
        probes = [hand[:fingers] for hand in hands(strangers, 10)]
        replies, cpu, median = target.search(3 * probes)
        assert all(len(reply.candidates) == 10 for reply in replies)
        print(f"{shards} shards of 1,000, {fingers} fingers: {median} ms; CPU {cpu}")


def test_a_growing_shard(cluster, crowd, strangers):
    """All ten prints search one of unknown position, so it costs what a whole subject does."""
    target = Target.of_cluster(cluster, 1)
    for first, last in itertools.pairwise([0, MILLION // 4, MILLION // 2, MILLION]):
        target.enrol(batches(hands(crowd[first:last], 1), 1000, f"{first}-"))
        target.settle()
        assert target.rpc.GetStats().subject_count == last
        for fingers in 1, 10:
            _, cpu, median = target.search([hand[:fingers] for hand in hands(strangers, 10)])
            print(f"a shard of {last}, {fingers} fingers: {median} ms; CPU {cpu}")


def test_ten_print_subjects(cluster, crowd, strangers):
    target = Target.of_cluster(cluster, 4)
    empty = target.resident_bytes("nodes")
    for turn in range(4):
        clocks = target.clocks()
        seconds = target.enrol(batches(hands(crowd, 10, turn), 200, f"{turn}-"))
        enrolling = target.spent_since(clocks, MILLION // 10)
        target.settle()
        subjects = target.rpc.GetStats().subject_count
        assert subjects == (turn + 1) * MILLION // 10
        database = int(cluster.database.ask(f"SELECT pg_database_size('{cluster.name}')"))
        disk = sum(
            path.stat().st_size
            for path in cluster.folder.glob(f"{cluster.name}-shard-*/**/*")
            if path.is_file()
        )
        memory = target.resident_bytes("nodes") - empty
        print(
            f"{subjects} subjects: {MILLION // 10 / seconds:.0f} enrolled a second; CPU {enrolling}"
        )
        print(
            f"  bytes each: database {database // subjects}, "
            f"nodes' memory {memory // subjects} and disk {disk // subjects}"
        )
        for fingers in 1, 10:
            _, cpu, median = target.search([hand[:fingers] for hand in hands(strangers, 10)])
            print(f"  {fingers} fingers: {median} ms; CPU {cpu}")
