"""Galleries, duplicates, attributes and explanations, through `whorl` and a real daemon."""

import contextlib
import json
import re
import resource
import subprocess
import time

import grpc
import pytest
from harness import BIN, ERROR, LONG, NO_MATCH, ROOT, SERVICE, Cli, Rpc, message_type

HAND = "right-thumb,right-index,right-middle"


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()


@pytest.fixture
def hand(prints):
    """The arguments for three fingers of one person."""
    return lambda take: [
        *(prints / f"{finger}_{take}.ist" for finger in (3, 1, 2)),
        "--position",
        HAND,
    ]


def test_a_duplicate_is_refused_overridden_and_cleared(daemon, hand):
    whorl = Cli(daemon.address, WHORL_GALLERY="voters")
    assert 'no gallery "voters"' in whorl.error("enroll", "--id", "ann", *hand(1))
    whorl("galleries", "create", "voters", "--duplicate-check", "always")
    assert "Finger 3: right-middle" in whorl("enroll", "--id", "ann", *hand(1)).stderr
    assert 'another id: "ann" (see --override)' in whorl.error("enroll", "--id", "twin", *hand(2))
    report = whorl.json("enroll", "--id", "twin", *hand(2), status=ERROR)
    assert report["failures"][0]["duplicates"] == ["ann"]
    assert 'matches "ann"' in whorl("enroll", "--id", "twin", *hand(2), "--override", "seen").stderr

    assert re.search(r"^twin +ann +\d+", whorl("duplicates").stdout, re.M)
    assert whorl.json("identify", "--subject", "twin")["candidates"][0]["subject_id"] == "ann"
    whorl("subjects", "different", "ann", "twin", "--reason", "case 7")
    result = whorl("duplicates")
    assert (result.stdout, result.stderr) == ("", "Examined 2 subjects and found 0 likely pairs.\n")


def test_a_refusal_comes_in_the_trailing_metadata(daemon, prints):
    rpc = Rpc(daemon.address)
    samples = [{"file": (prints / "1_1.ist").read_bytes()}]
    rpc.Enroll(subject_id="ann", samples=samples)
    with pytest.raises(grpc.RpcError) as error:
        rpc.Enroll(subject_id="alias", samples=samples, check_duplicates=True)
    refusal = message_type(SERVICE.file.pool.FindMessageTypeByName("whorl.v1.Refusal"))
    trailers = dict(error.value.trailing_metadata())
    assert refusal.FromString(trailers["whorl-refusal-bin"]).duplicates[0].subject_id == "ann"


def test_a_search_for_duplicates_resumes(daemon, synth, tmp_path):
    whorl = daemon.whorl
    people = synth("prints", "people", "--fingers", 1001)
    whorl("enroll", "--id", "early", people / "1_1.ist")
    whorl("enroll", people)
    whorl("enroll", "--id", "late", people / "2_1.ist")
    flags = ["--csv", "--false-alarm-rate", 1e-6, "--checkpoint", tmp_path / "run"]

    # At this rate the second page is refused.
    daemon.stop()
    daemon.command.append("--rate-limit=0.001")
    daemon.start()
    assert "rate limit" in whorl("duplicates", *flags, "--retry", 0, status=ERROR).stderr
    daemon.stop()
    daemon.command.pop()
    daemon.start()
    with (tmp_path / "run").open("a") as checkpoint:
        checkpoint.write('{"pairs":[{"subj')
    assert "no checkpoint of" in whorl.error("duplicates", "--checkpoint", tmp_path / "run")
    result = whorl("duplicates", *flags)
    assert re.fullmatch(
        r"Resuming after \d+ subjects.\nExamined 1003 .* 2 likely pairs.\n", result.stderr
    )
    assert [line.split(",")[:2] for line in result.stdout.replace('"', "").splitlines()[1:]] == [
        ["1_1", "early"],
        ["late", "2_1"],
    ]
    assert not (tmp_path / "run").exists()


def test_attributes_and_single_fingers(whorl, prefix, hand, prints):
    ann = prefix + "ann"
    whorl("enroll", "--set", "name=Ann\x1b[2J", "--set", "sum=1+1=2, or so", *hand(1), "--id", ann)
    shown = whorl("subjects", "show", ann).stdout
    assert r"name=Ann\x1b[2J" in shown
    assert "sum=1+1=2, or so" in shown
    whorl("verify", ann, prints / "3_1.ist", "--position", "right-thumb")

    whorl(
        "enroll", "--id", ann, "--replace-fingers", prints / "4_1.ist", "--position", "right-thumb"
    )
    whorl("verify", ann, prints / "3_1.ist", "--position", "right-thumb", status=NO_MATCH)
    subject = whorl.json("subjects", "update", "--unset", "sum", ann, "--remove-finger", 1)
    assert list(subject["attributes"]) == ["name"]
    assert [f["position"][16:] for f in subject["fingers"]] == ["RIGHT_MIDDLE", "RIGHT_THUMB"]
    found = whorl("identify", prints / "4_1.ist", "--attributes", "--explain", "-n", 1).stdout
    assert r"name=Ann\x1b[2J" in found
    assert re.search(r"2 right-thumb .* 100% +\d+ of", found)
    assert "3 fingers for 1 file" in whorl.error("identify", prints / "4_1.ist", "--position", HAND)


def test_compare(whorl, prints):
    result = whorl("compare", prints / "1_1.ist", prints / "1_1.ist", "--explain")
    assert "0 degrees" in result.stdout
    assert "minutiae" in result.stderr
    whorl("compare", prints / "1_1.ist", prints / "2_1.ist", status=NO_MATCH)
    (prints / "cut.ist").write_bytes(b"FMR\0")
    assert "cut.ist: " in whorl.error("compare", prints / "1_1.ist", prints / "cut.ist")


def test_an_export_has_every_gallery(daemon, start_daemon, hand):
    whorl, copy = daemon.whorl, start_daemon().whorl
    whorl("galleries", "create", "empty", "--false-alarm-rate", 1e-7)
    whorl("galleries", "create", "watch")
    for gallery, id, take in [("default", "ann", 1), ("watch", "ann", 2), ("watch", "twin", 3)]:
        whorl("enroll", "-g", gallery, "--id", id, *hand(take), "--set", f"settings={take}")
    whorl("subjects", "different", "-g", "watch", "ann", "twin")
    for gallery in "default", "watch":
        whorl("galleries", "update", gallery, "--duplicate-check", "always")
    exported = whorl("export", "-").stdout
    for _ in range(2):
        copy("import", "-", stdin=exported)
        assert copy("export", "-").stdout == exported
    assert copy("galleries", "list").stdout == whorl("galleries", "list").stdout

    copy("import", "-", "--into", "empty", stdin=whorl("export", "-", "-g", "watch").stdout)
    assert copy.json("subjects", "show", "-g", "empty", "ann")["different_from"] == ["twin"]


def test_tokens_are_for_their_galleries(start_daemon, tmp_path, hand):
    def token(name, *flags):
        return Cli()("token", "create", name, "--access-file", tmp_path / "access", *flags).stdout

    tokens = [
        token("root", "--roles", "all", "-g", "*"),
        token("kiosk", "--roles", "search", "-g", "staff"),
        token("old", "--roles", "all"),
    ]
    address = start_daemon(f"--access-file={tmp_path}/access").address
    root, kiosk, old = (Cli(address, WHORL_TOKEN=text) for text in tokens)
    for gallery in "staff", "watch":
        root("galleries", "create", gallery)
        root("enroll", "-g", gallery, "--id", "ann", *hand(1))
    assert re.search(r"2 +watch +ann", root("identify", "-g", "staff,watch", *hand(2)).stdout)
    kiosk("identify", "-g", "staff", *hand(2))
    assert 'search in gallery "watch"' in kiosk.error("identify", "-g", "staff,watch", *hand(2))
    assert kiosk.json("galleries", "list")["roles"] == ["search"]
    assert "no role in some galleries" in old.error("export", "-")


def test_the_small_registry_of_the_docs(daemon, tmp_path):
    page = (ROOT / "docs/registry.md").read_text()
    steps, refused, message = re.search(
        r"```sh\n(.*?)```.*?\n\$ (.*?)\n(.*?)```", page, re.S
    ).groups()
    environment = daemon.whorl.environment | {"PATH": f"{BIN}:/usr/bin:/bin"}
    result = subprocess.run(
        ["bash", "-ec", steps + refused],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.stderr.endswith(message)
    assert re.search(r"^1004 +1001 ", result.stdout, re.M)
    assert re.search(r"^1 +1001 .* yes +name=Ann Ngata$", result.stdout, re.M)


def test_ten_print_subjects_are_loaded_and_deduplicated(daemon, synth, tmp_path):
    """One subject in a hundred is someone's alias. The long form is the benchmark of the docs."""
    subjects, newcomers = (100_000, 200) if LONG else (200, 10)
    aliases = subjects // 100
    people = subjects - aliases
    synth("prints", "prints", "--fingers", 10 * (people + newcomers))
    synth("prints", "prints", "--fingers", 10 * aliases, "--first-impression", 2)

    def manifest(name, *groups):
        with (tmp_path / name).open("w") as file:
            file.write("subject,position,file\n")
            for persons, take in groups:
                file.writelines(
                    f"{person}-{take},{k},prints/{10 * person + k}_{take}.ist\n"
                    for person in persons
                    for k in range(1, 11)
                )
        return tmp_path / name

    @contextlib.contextmanager
    def timed(step):
        def clocks():
            own = resource.getrusage(resource.RUSAGE_CHILDREN)
            return time.monotonic(), daemon.cpu_seconds(), own.ru_utime + own.ru_stime

        before = clocks()
        yield
        wall, server, client = (b - a for a, b in zip(before, clocks(), strict=True))
        print(f"{step}: {wall:.1f} s, with {server:.1f} s of whorld and {client:.1f} s of whorl")

    whorl = daemon.whorl
    everyone = manifest("everyone.csv", (range(people), 1), (range(aliases), 2))
    with timed(f"Loading {subjects} subjects"):
        whorl("enroll", "--manifest", everyone)
    with timed("Deduplicating"):
        listed = whorl("duplicates", "--json", "--checkpoint", tmp_path / "run").stdout
    true, false = [], []
    for pair in map(json.loads, listed.splitlines()):
        is_true = pair["subject_id"][:-1] == pair["earlier_subject_id"][:-1]
        (true if is_true else false).append(pair["score"])
    print(f"{len(true)} of {aliases} aliases, from a score of {min(true):.0f}")
    print(f"{len(false)} false pairs, up to {max(false, default=0):.0f}")
    print(f"{daemon.status('VmRSS') >> 10} MiB resident")
    with timed(f"Enrolling {newcomers} more with the check"):
        more = manifest("more.csv", (range(people, people + newcomers), 1))
        whorl(
            "galleries",
            "update",
            "default",
            "--duplicate-check",
            "always",
            "--false-alarm-rate",
            1e-7,
        )
        whorl("enroll", "--manifest", more)
    assert len(true) == aliases
    assert len(false) <= 2 + subjects // 1000
