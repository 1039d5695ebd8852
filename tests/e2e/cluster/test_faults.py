"""Parts of a cluster fail under a load whose history is checked."""

import contextlib
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cable import Cable
from harness import ERROR, LONG, Cli, Rpc, long_only, wait_until
from history import FINGERS, STRICT, Load, matches_of, subject_of

# How long a fault lasts, in writes and in searches.
SPELL = 1000 if LONG else 100


@pytest.fixture
def fingers(synth):
    return synth("prints", "fingers", "--fingers", FINGERS)


@pytest.fixture
def shards(cluster):
    return cluster.start_shards(2, 2)


@pytest.fixture
def routers(cluster, shards):
    started = [cluster.start_router(shards) for _ in range(2)]
    Cli(started[0].address)("bench", "fill", "--subjects", 20_000 if LONG else 1000, "--sweeps", 0)
    return started


def restart(*processes):
    for process in processes:
        process.start()
    for process in processes:
        process.wait_until_ready()


def check_each_replica(cluster, shards, load):
    for replicas in zip(*shards, strict=True):
        load.check_final_state(Rpc(cluster.start_router([[node] for node in replicas]).address))


def test_a_lost_replica_fails_no_search(cluster, shards, routers, fingers):
    node = shards[0][0]
    with Load(routers, fingers) as load:
        for loses_its_disk in False, True:
            load.go_on()
            node.kill()
            load.go_on(SPELL, SPELL)
            if loses_its_disk:
                shutil.rmtree(node.log.with_suffix(""))
            restart(node)
        load.go_on()
        node.stop()
        load.go_on()
        restart(node)
    assert not any(load.failures.values())
    check_each_replica(cluster, shards, load)


def test_a_frozen_replica_fails_no_search(cluster, shards, routers, fingers):
    with Load(routers, fingers) as load:
        load.go_on()
        shards[1][1].child.send_signal(signal.SIGSTOP)
        load.go_on(SPELL, SPELL)
        shards[1][1].child.send_signal(signal.SIGCONT)
        load.go_on(SPELL, SPELL)
    print(f"the longest search took {load.longest_search():.1f} s")
    assert not any(load.failures.values())
    check_each_replica(cluster, shards, load)


def test_a_frozen_shard_is_given_up(cluster, fingers):
    [[node]] = shards = cluster.start_shards(1, 1)
    rpc = Rpc(cluster.start_router(shards, "--attempt-timeout=1s").address)
    samples = [{"file": (fingers / "1_1.ist").read_bytes()}]
    rpc.Identify(samples=samples)
    node.child.send_signal(signal.SIGSTOP)
    assert rpc.error("Identify", samples=samples)[0] == "UNAVAILABLE"


def test_a_replica_that_is_cut_off_from_the_database_fails_no_search(cluster, fingers):
    with contextlib.closing(Cable([server.port for server in cluster.database.servers])) as cable:
        far = f"--database={cluster.database.conninfo(cluster.name, cable.ports)}"
        shards = [[cluster.start_node(k, 2, 0), cluster.start_node(k, 2, 1, far)] for k in range(2)]
        for shard in shards:
            for node in shard:
                node.wait_until_ready()
        alone = Rpc(cluster.start_router([shard[1:] for shard in shards]).address)
        with Load([cluster.start_router(shards)], fingers) as load:
            load.go_on()
            cable.is_cut = True
            load.go_on(SPELL, SPELL)
            code, message = alone.error("Identify", samples=load.samples[0])
            assert (code, "behind the log" in message) == ("UNAVAILABLE", True)
            assert alone.Identify(samples=load.samples[0], allow_stale=True).is_stale
            cable.is_cut = False
            wait_until(
                lambda: not alone.Identify(samples=load.samples[0], allow_stale=True).is_stale,
                "the nodes",
            )
            load.go_on()
        print(f"the longest search took {load.longest_search():.1f} s")
        assert not any(load.failures.values())
        load.check_final_state(alone)


def test_a_lost_shard_is_never_no_match(shards, routers, fingers):
    rpc, whorl = Rpc(routers[0].address), Cli(routers[0].address)
    with Load(routers, fingers) as load:
        load.go_on()
        for node in shards[1]:
            node.kill()
        assert "shard 1 of 2 cannot be" in whorl.error(
            "identify", fingers / "1_1.ist", "--retry", 0
        )
        load.go_on(SPELL // 4, 0)
        code, message = rpc.error("Identify", samples=load.samples[0])
        assert (code, message[:31]) == ("UNAVAILABLE", "shard 1 of 2 cannot be searched")
        checked = {"subject_id": "new", "samples": load.samples[0], "check_duplicates": True}
        assert rpc.error("Enroll", **checked)[0] == "UNAVAILABLE"
        assert rpc.error("BatchEnroll", requests=[checked])[0] == "UNAVAILABLE"
        restart(*shards[1])
        load.go_on()
    assert load.failures["search"]
    assert not load.failures["write"]

    for node in shards[0]:
        node.kill()
    held = {writes[-1].finger for writes in load.writes.values()} - {None}
    found = set()
    for finger in held:
        reply = rpc.Identify(samples=load.samples[finger], allow_partial=True, **STRICT)
        assert (reply.missing_shards, reply.is_stale) == ([0], False)
        assert matches_of(reply) in ([], [subject_of(finger)])
        found.update(matches_of(reply))
    assert len(found) < len(held)
    absent = fingers / f"{min(set(range(FINGERS)) - held) + 1}_1.ist"
    printed = whorl("identify", absent, "--allow-partial", "--false-alarm-rate", 1e-7, status=ERROR)
    assert "50% of the subjects were not searched, for want of shard 0" in printed.stderr
    assert "No match" not in printed.stdout
    for node in shards[1]:
        node.kill()
    assert rpc.error("Identify", samples=load.samples[0], allow_partial=True)[0] == "UNAVAILABLE"


def test_a_lost_router_loses_nothing(routers, fingers):
    with Load(routers, fingers) as load:
        for router in routers * (5 if LONG else 1):
            load.go_on()
            router.kill()
            load.go_on(20, 20)
            restart(router)
    assert load.failures["write"]


@long_only
def test_a_router_that_freezes_in_a_commit_holds_the_others_up_only_briefly(
    cluster, routers, fingers
):
    holding = "SELECT count(*) FROM pg_stat_activity WHERE backend_xid IS NOT NULL"
    holding += " AND state LIKE 'idle in%' AND state_change < now() - interval '0.2 s'"
    sample = [{"file": (fingers / "1_1.ist").read_bytes()}]
    with Load(routers[:1], fingers) as load:

        def is_frozen_with_the_lock():
            routers[0].child.send_signal(signal.SIGCONT)
            load.go_on(2, 0)
            routers[0].child.send_signal(signal.SIGSTOP)
            time.sleep(0.2)
            return cluster.database.ask(holding) == "1"

        try:
            wait_until(is_frozen_with_the_lock, "the router to freeze in a commit")
            Rpc(routers[1].address).Enroll(subject_id="other", samples=sample, dry_run=True)
        finally:
            routers[0].child.send_signal(signal.SIGCONT)
        load.go_on()
    print(f"writes paused for {load.longest_pause_of_writes():.1f} s")
    assert load.failures["write"]


def test_the_loss_of_the_primary_loses_nothing(cluster, shards, routers, fingers):
    rpc = Rpc(routers[0].address)
    with Load(routers, fingers) as load:
        for turn in range(3 if LONG else 1):
            load.go_on(SPELL, SPELL)
            primary = cluster.database.primary()
            before = rpc.GetStats().subject_count
            bulk = Cli(routers[1].address).start(
                "bench",
                "fill",
                "--first",
                10**6 * (turn + 1),
                "--subjects",
                10_000,
                "--sweeps",
                0,
                "--retry",
                120,
            )
            wait_until(lambda before=before: rpc.GetStats().subject_count > before + 500, "a batch")
            primary.kill()
            assert rpc.error("Identify", samples=load.samples[0])[0] == "UNAVAILABLE"
            reply = rpc.Identify(samples=load.samples[0], allow_stale=True)
            assert (reply.is_stale, len(reply.candidates)) == (True, 10)
            load.go_on(SPELL, SPELL)
            assert bulk.communicate() == ("Enrolled 10000 subjects.\n", "")
            assert cluster.database.primary() is not primary
            primary.start()
            cluster.database.wait_until_replicated()
    print(f"writes paused for {load.longest_pause_of_writes():.1f} s")
    check_each_replica(cluster, shards, load)
    if LONG:
        assert load.longest_pause_of_writes() < 30


@long_only
def test_a_primary_that_outlives_its_failover_is_not_believed(cluster, shards, routers, fingers):
    """Only Patroni dies. One router knows of the old primary alone, and so cannot leave it."""
    old = cluster.database.primary()
    others = [server.port for server in cluster.database.servers if server is not old]
    loyal = Rpc(
        cluster.start_router(
            shards, f"--database={cluster.database.conninfo(cluster.name, [old.port])}"
        ).address
    )
    with Load(routers, fingers) as load:
        load.go_on()
        loyal.ListSubjects()
        old.child.kill()
        wait_until(
            lambda: (
                cluster.database.ask("SELECT count(*) FROM pg_stat_replication", ports=others)
                == "1"
            ),
            "the failover",
        )
        assert cluster.database.ask("SELECT 1", ports=[old.port]) == "1"
        code, message = loyal.error("ListSubjects")
        assert (code, "may be deposed" in message) == ("UNAVAILABLE", True)
        load.go_on(SPELL, SPELL)
        old.kill()
        old.start()
        cluster.database.wait_until_replicated()
    print(f"writes paused for {load.longest_pause_of_writes():.1f} s")
    check_each_replica(cluster, shards, load)


def test_the_number_of_shards_changes_while_it_serves(cluster, shards, routers, fingers):
    with Load(routers, fingers) as load:
        for count in (3, 1) if LONG else (3,):
            load.go_on()
            new_shards = cluster.start_shards(count, 1)
            new_router = cluster.start_router(new_shards)
            load.routers = [*load.routers, Rpc(new_router.address)]
            load.go_on(SPELL, SPELL)
            load.routers = load.routers[-1:]
            load.go_on()
            with ThreadPoolExecutor(8) as operators:
                for process in [*routers, *(node for shard in shards for node in shard)]:
                    operators.submit(process.stop)
            routers, shards = [new_router], new_shards
        load.go_on()
    assert not any(load.failures.values())


def test_the_check_of_a_history_finds_what_is_wrong(routers, fingers):
    with Load(routers, fingers) as load:
        load.go_on()
    hit = next(search for search in reversed(load.searches) if search.matches)
    for write in load.writes[subject_of(hit.finger)]:
        write.finger = None
    with pytest.raises(AssertionError):
        load.check_history()
