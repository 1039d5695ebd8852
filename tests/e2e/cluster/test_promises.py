"""Duplicates across shards, deletion, reloading, and the guards against a wrong set-up."""

import json
import os
import re
import signal
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from harness import BUILD, LONG, ROOT, Cli, Rpc, long_only, wait_until
from history import STRICT, matches_of
from processes import StartError
from test_access import issue
from test_daemon import samples, whorld

SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


def search(rpc, prints, finger):
    return matches_of(rpc.Identify(samples=samples(prints, f"{finger}_1"), **STRICT))


@pytest.mark.parametrize("beside_a_bulk_load", [False, pytest.param(True, marks=long_only)])
def test_of_simultaneous_aliases_one_is_enrolled(cluster, synth, beside_a_bulk_load):
    """Beside a bulk load there is too much to compare with, and the check searches again."""
    people = 50 if LONG else 15
    prints = synth("prints", "people", "--fingers", people)
    shards = cluster.start_shards(3, 1)
    routers = [cluster.start_router(shards) for _ in range(2)]
    rpcs = [Rpc(router.address) for router in routers]
    rpcs[0].UpdateGallery(settings={"false_alarm_rate": 1e-7})
    bulk = Cli(routers[0].address).start(
        "bench", "fill", "--subjects", 10**6 if beside_a_bulk_load else 1
    )

    def enrol(person, alias):
        fields = {"samples": samples(prints, f"{person}_1"), "check_duplicates": True}
        try:
            return (
                rpcs[alias % 2].Enroll(subject_id=f"{person}-{alias}", **fields).subject.subject_id
            )
        except grpc.RpcError as error:
            return error.code()

    try:
        with ThreadPoolExecutor(6) as callers:
            for person in range(1, people + 1):
                outcomes = list(callers.map(enrol, [person] * 6, range(6)))
                assert outcomes.count(grpc.StatusCode.ALREADY_EXISTS) == 5
                assert search(rpcs[0], prints, person) == [
                    o for o in outcomes if isinstance(o, str)
                ]
    finally:
        bulk.kill()
        bulk.communicate()


def test_a_match_answers_for_the_whole_gallery(cluster, prints):
    router = cluster.start_router(cluster.start_shards(4, 1))
    Cli(router.address)("bench", "fill", "--subjects", 999, "--sweeps", 0)
    rpc = Rpc(router.address)
    ann = {"subject_id": "ann", "samples": samples(prints, "1_1")}
    rpc.Enroll(**ann)
    minutiae = rpc.Verify(**ann, explain=True).explanation.comparisons[0].probe.minutiae
    # So small a part of her print that a rate can be set to either side of its score.
    for count in range(7, len(minutiae)):
        probe = [{"minutiae": {"minutiae": minutiae[:count]}}]
        if (score := rpc.Identify(samples=probe).candidates[0].score) > 35:
            break
    for subjects, is_match in (1010, True), (990, False):
        reply = rpc.Identify(samples=probe, false_alarm_rate=subjects * 10 ** (-score / 10))
        assert reply.candidates[0].is_match == is_match


def test_a_deletion_reaches_every_node_and_the_database(cluster, prints):
    shards = cluster.start_shards(1, 3)
    rpc = Rpc(cluster.start_router(shards).address)
    here, frozen, away = shards[0]

    def count(sql):
        return int(cluster.database.ask(f"SELECT {sql}", cluster.name))

    def awaits_a_purge(node):
        return gauges(node)["whorl_oldest_unpurged_timestamp_seconds"] > 0

    rpc.Enroll(
        subject_id="to-be-forgotten",
        samples=samples(prints, "1_1"),
        attributes={"name": "Ann Ngata"},
    )
    rows = cluster.database.ask(
        "SELECT * FROM whorl.subjects, whorl.samples, whorl.head", cluster.name
    )
    for secret in (
        b"to-be-forgotten",
        b"Ann Ngata",
        b"default",
        samples(prints, "1_1")[0]["file"][:40],
    ):
        assert secret.hex() not in rows
    for node in shards[0]:
        wait_until(lambda node=node: gauges(node)["whorl_subjects"] == 1, "the copy")

    away.stop()
    frozen.child.send_signal(signal.SIGSTOP)
    rpc.DeleteSubject(subject_id="to-be-forgotten")
    assert count("count(*) FROM whorl.subjects") == count("count(*) FROM whorl.samples") == 0
    with ThreadPoolExecutor() as caller:
        purge = caller.submit(rpc.Purge)
        unpurged = "count(*) FROM pg_stat_activity WHERE application_name LIKE '% purged 0'"
        try:
            wait_until(lambda: count(unpurged) == 1, "the first node's purge")
            assert not purge.done()
        finally:
            frozen.child.send_signal(signal.SIGCONT)
        assert purge.result().purged_count == 1
    for node in here, frozen:
        assert (gauges(node)["whorl_subjects"], awaits_a_purge(node)) == (0, False)
    vacuumed = "count(*) FROM pg_stat_user_tables WHERE vacuum_count > 0"
    assert count(f"{vacuumed} AND relname ~ '^(subjects|samples)_'") == 32
    assert rpc.Purge().purged_count == 0

    away.start()
    away.wait_until_ready()
    wait_until(lambda: not awaits_a_purge(away), "the purge of the node that was away")
    assert gauges(away)["whorl_subjects"] == 0


def test_a_node_that_falls_behind_the_pruned_log_reloads(cluster, prints):
    [[node]] = shards = cluster.start_shards(1, 1)
    router = cluster.start_router(shards, "--log-kept=1s")
    rpc = Rpc(router.address)
    Cli(router.address)("bench", "fill", "--subjects", 20_000, "--sweeps", 1)
    for finger in 1, 2, 3:
        rpc.Enroll(subject_id=str(finger), samples=samples(prints, f"{finger}_1"))
    assert search(rpc, prints, 3) == ["3"]

    node.child.send_signal(signal.SIGSTOP)
    try:
        rpc.DeleteSubject(subject_id="1")
        rpc.Enroll(subject_id="1", samples=samples(prints, "4_1"))
        rpc.Enroll(subject_id="2", samples=samples(prints, "5_1"), mode="ENROLL_MODE_REPLACE")
        log = "SELECT (SELECT count(*) FROM whorl.commits), count(*) FROM whorl.changes"
        wait_until(lambda: cluster.database.ask(log, cluster.name) == "1|0", "the pruning")
    finally:
        node.child.send_signal(signal.SIGCONT)
    node.wait_until(lambda: re.search("reloading.*ready: 20004 ", node.log.read_text(), re.S))
    Cli(router.address)("identify", prints / "3_1.ist")
    assert [search(rpc, prints, finger) for finger in range(1, 6)] == [[], [], ["3"], ["1"], ["2"]]


def test_nodes_go_back_with_a_restored_database(cluster, prints):
    """The restored one comes to the same position by other commits."""
    [[node]] = shards = cluster.start_shards(1, 1)
    router = cluster.start_router(shards)
    rpc, whorl = Rpc(router.address), Cli(router.address)
    rpc.Enroll(subject_id="kept", samples=samples(prints, "1_1"))
    backup = cluster.database.run("pg_dump", cluster.name).stdout
    rpc.Enroll(subject_id="lost", samples=samples(prints, "2_1"))
    assert search(rpc, prints, 2) == ["lost"]

    node.stop()
    assert cluster.database.ask(f"DROP SCHEMA whorl CASCADE;\n{backup}", cluster.name) is not None
    rpc.Enroll(subject_id="new", samples=samples(prints, "3_1"))
    node.start()
    whorl("identify", prints / "1_1.ist", "--retry", 60)
    assert [search(rpc, prints, finger) for finger in (1, 2, 3)] == [["kept"], [], ["new"]]


def test_a_node_is_given_other_buckets(cluster):
    [[node]] = shards = cluster.start_shards(1, 1)
    Cli(cluster.start_router(shards).address)("bench", "fill", "--subjects", 40_000, "--sweeps", 0)
    wait_until(lambda: gauges(node)["whorl_subjects"] == 40_000, "the copy")
    node.stop()
    node.command.append("--shard=7/8")
    node.start()
    node.wait_until_ready()
    held = cluster.database.ask(
        "SELECT count(*) FROM whorl.subjects WHERE bucket >= 896", cluster.name
    )
    assert gauges(node)["whorl_subjects"] == int(held)
    assert 4500 < int(held) < 5500


def test_the_rows_of_format_1_are_read(cluster, prints, tmp_path):
    (tmp_path / "key").write_text(64 * "1")
    key = f"--key-file={tmp_path}/key"
    cluster.start_shards(1, 1)[0][0].kill()  # It has made the tables.
    rows = (ROOT / "tests/e2e/cluster/format-1.sql").read_text()
    assert cluster.database.ask(rows, cluster.name) is not None
    rpc = Rpc(cluster.start_router(cluster.start_shards(2, 1, key), key).address)

    ann = rpc.GetSubject(gallery="watch", subject_id="ann", include_samples=True).subject
    assert (dict(ann.attributes), ann.different_from) == ({"name": "Ann"}, ["bob"])
    assert matches_of(rpc.Identify(galleries=["watch"], samples=ann.samples)) == ["ann"]
    assert rpc.GetStats().subject_count == 2
    other = {"gallery": "watch", "subject_id": "eve", "samples": samples(prints, "1_1")}
    assert "used for another write" in rpc.error("Enroll", **other, request_id="first")[1]
    rpc.Enroll(**other)
    assert [one.subject_id for one in rpc.ListSubjects(gallery="watch").subjects] == [
        "ann",
        "bob",
        "eve",
    ]


def test_shards_in_the_wrong_order_or_number_are_never_searched(cluster, prints):
    shards = cluster.start_shards(2, 1)
    for wrong in shards[::-1], shards[:1]:
        code, message = Rpc(cluster.start_router(wrong).address).error(
            "Identify", samples=samples(prints, "1_1")
        )
        assert (code, "--route-to and --shard disagree" in message) == ("UNAVAILABLE", True)


def test_a_part_of_another_cluster_is_refused(cluster, database_names, prints, tmp_path):
    [[node]] = shards = cluster.start_shards(1, 1)
    (tmp_path / "key").write_text(os.urandom(32).hex())
    with pytest.raises(StartError, match="wrong key"):
        cluster.start_router(shards, f"--key-file={tmp_path}/key")

    cluster.use_database(next(database_names))
    rpc = Rpc(cluster.start_router(shards).address)
    assert "another database" in rpc.error("Identify", samples=samples(prints, "1_1"))[1]
    node.stop()
    node.command.append(f"--database={cluster.database.conninfo(cluster.name)}")
    node.start()
    with pytest.raises(StartError, match="from another cluster"):
        node.wait_until_ready()

    cluster.database.ask("UPDATE whorl.cluster SET format_version = 2", cluster.name)
    with pytest.raises(StartError, match="use a newer release"):
        cluster.start_router(shards)


def test_routers_and_nodes_check_each_other(cluster, prints, tmp_path):
    shards = cluster.start_shards(1, 1)
    issue(tmp_path, "stranger")
    impostor = [f"--route-cert={tmp_path}/stranger.pem", f"--route-key={tmp_path}/stranger.key"]
    without_tls = ["--route-ca=", "--route-cert=", "--route-key="]
    for flags in impostor, [f"--route-ca={tmp_path}/stranger.pem"], without_tls:
        rpc = Rpc(cluster.start_router(shards, *flags).address)
        assert rpc.error("Identify", samples=samples(prints, "1_1"))[0] == "UNAVAILABLE"
    assert search(Rpc(cluster.start_router(shards).address), prints, 1) == []


def test_a_part_is_live_but_not_ready_without_its_database(cluster):
    address = f"127.0.0.1:{next(cluster.ports)}"
    nowhere = f"--database={cluster.database.conninfo('later')}"
    node = cluster.start_node(0, 1, 0, f"--health-listen={address}", nowhere)
    node.wait_until(lambda: 'database "later" does not exist' in node.log.read_text())
    check = Rpc(address).channel.unary_unary("/grpc.health.v1.Health/Check")
    assert (check(b""), check(b"\x0a\x04live")) == (NOT_SERVING, SERVING)
    cluster.database.create("later")
    node.wait_until_ready()
    assert check(b"") == SERVING


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--shard=2/2"], 2, "expected K/N"),
        (["--shard=0/1025"], 2, "at most 1024"),
        ([], 2, "--database needs"),
        (["--shard=0/1", "--route-to=127.0.0.1:1"], 2, "--shard or --route-to"),
        (["--shard=0/1", "--key-file="], 2, "needs --database and --key-file"),
        (["--shard=0/1", "--access-file=a"], 2, "for the routers"),
        (["--shard=0/1", "--database=password=s3cret nonsense"], 2, "postgresql:// URI"),
        (["--shard=0/1", "--listen=0.0.0.0:0", "--key-file=missing"], 1, "beyond loopback"),
        (["--route-to= "], 2, "names no shard"),
        (["--route-to=127.0.0.1:1", "--backup-dir=b"], 2, "PostgreSQL's own tools"),
        (["--route-to=127.0.0.1:1", "--route-ca=a"], 1, "needs --route-ca, --route-cert and"),
        (["--route-to=127.0.0.1:1,node.invalid:1", "--key-file=missing"], 1, "need TLS"),
        (["--route-to=127.0.0.1:1, 127.0.0.1:2"], 1, "without blanks"),
        (["--route-to=127.0.0.1"], 1, "a shard is NAME:PORT"),
    ],
)
def test_a_mistaken_setting_is_refused(tmp_path, flags, status, cause):
    (tmp_path / "key").write_text(os.urandom(32).hex())
    usual = [f"--database=host={tmp_path}", f"--key-file={tmp_path}/key", "--listen=127.0.0.1:0"]
    printed = whorld(*usual, *flags, status=status)
    assert cause in printed
    assert "s3cret" not in printed


def gauges(process):
    url = "http://" + re.search(r"metrics on ([\d.:]+)", process.log.read_text())[1] + "/metrics"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        return {
            name: float(value)
            for name, value in re.findall(r"^(\w+)\S* (\S+)$", reply.read().decode(), re.M)
        }


def test_the_alerts_name_metrics_that_a_node_has(cluster):
    shards = cluster.start_shards(1, 1)
    named = set(
        re.findall(r"\bwhorl_\w+", (ROOT / "deploy/prometheus/cluster-alerts.yml").read_text())
    )
    assert len(named) > 1
    assert named <= set(gauges(shards[0][0]))
    assert gauges(cluster.start_router(shards))["whorl_database_reachable"] == 1


def test_the_audit_log_says_what_was_not_searched(cluster, prints, tmp_path):
    shards = cluster.start_shards(2, 1)
    rpc = Rpc(cluster.start_router(shards, f"--audit-log={tmp_path}/audit").address)
    shards[1][0].kill()
    rpc.Identify(samples=samples(prints, "1_1"), allow_partial=True)
    assert json.loads((tmp_path / "audit").read_text())["missing_shards"] == [1]


@pytest.mark.parametrize("name", ["Images*", "ACommitAfter*"])
def test_the_ledger_from_within(cluster, name):
    login = (
        f"{cluster.database.conninfo(cluster.name)} user=whorl password={cluster.database.password}"
    )
    command = [BUILD / "test-bin/server_test", f"--gtest_filter=OnADatabase.{name}"]
    result = subprocess.run(
        command, env={"WHORL_TEST_DATABASE": login}, capture_output=True, text=True
    )
    assert "[  PASSED  ] 1 test" in result.stdout, result.stdout
