"""What a person or a script sees of each everyday command."""

import re
import shlex
import socket

import pytest
from harness import ERROR, NO_MATCH, Cli


@pytest.fixture
def alice(whorl, prefix, prints):
    assert whorl("enroll", "--id", prefix + "alice", prints / "1_1.ist").stdout == (
        f"Enrolled {prefix}alice.\n"
    )
    whorl("enroll", "--id", prefix + "bob", prints / "2_1.ist")
    return prefix + "alice"


def test_identify_finds_a_new_impression(whorl, alice, prints):
    table = whorl("identify", prints / "1_2.ist").stdout.splitlines()
    assert table[0].split() == ["RANK", "SUBJECT", "SCORE", "MATCH"]
    assert re.fullmatch(rf"1 +{alice} +\d+\.\d +yes", table[1])

    [best] = whorl.json("identify", prints / "1_2.ist", "-n", 1, "--exhaustive")["candidates"]
    assert (best["subject_id"], best["is_match"]) == (alice, True)


def test_identify_tells_no_match_from_an_error(whorl, alice, prints):
    assert whorl("identify", prints / "3_1.ist", status=NO_MATCH).stdout.endswith("No match.\n")
    assert "missing.ist: No such file" in whorl.error("identify", prints / "missing.ist")
    assert "false_alarm_rate" in whorl.error(
        "identify", prints / "1_2.ist", "--false-alarm-rate", 2
    )


def test_an_error_names_the_file_at_fault(whorl, prints):
    (prints / "cut.ist").write_bytes((prints / "1_1.ist").read_bytes()[:40])
    line = whorl.error("identify", prints / "1_2.ist", prints / "cut.ist")
    assert line.startswith(f"whorl: {prints}/cut.ist: ")


def test_verify(whorl, alice, prints):
    assert whorl("verify", alice, prints / "1_2.ist").stdout.startswith(
        f"Match with {alice}, score"
    )
    stranger = whorl.json("verify", alice, prints / "2_2.ist", status=NO_MATCH)
    assert stranger["is_match"] is False
    assert stranger["score"] < 40
    whorl.error("verify", alice + "-unknown", prints / "1_2.ist")


def test_positions_keep_fingers_apart(whorl, prefix, prints):
    id = prefix + "carol"
    whorl("enroll", "--id", id, "--position", "LEFT-THUMB", prints / "1_1.ist")
    whorl("enroll", "--id", id, "--position", "right-index", "--add", prints / "2_1.ist")

    assert re.search(r"Finger 1 +left-thumb, \d+ minutiae", whorl("subjects", "show", id).stdout)
    whorl("identify", "--position", "left-thumb", prints / "1_2.ist")
    whorl("identify", "--position", "right-index", prints / "1_2.ist", status=NO_MATCH)


def test_a_taken_id_needs_add_or_replace(whorl, alice, prints):
    assert "--replace" in whorl.error("enroll", "--id", alice, prints / "3_1.ist")
    whorl.error("enroll", "--id", alice, "--replace", "--if-revision", 7, prints / "3_1.ist")
    whorl("verify", alice, prints / "1_2.ist")

    whorl("enroll", "--id", alice, "--replace", prints / "3_1.ist")
    whorl("verify", alice, prints / "3_2.ist")
    whorl("verify", alice, prints / "1_2.ist", status=NO_MATCH)


def test_a_generated_id_is_reported(whorl, prints):
    id = whorl.json("enroll", "--generate-id", prints / "4_1.ist")["subject_id"]
    whorl("verify", id, prints / "4_2.ist")
    whorl("subjects", "delete", id)


def test_delete_goes_on_past_an_unknown_id(whorl, alice, prefix, prints):
    result = whorl("subjects", "delete", prefix + "nobody", alice, status=ERROR)
    assert result.stdout == f"Deleted {alice}.\n"
    assert prefix + "nobody" in result.stderr
    assert whorl.subject_ids(prefix) == ["bob"]
    whorl("identify", prints / "1_2.ist", status=NO_MATCH)


def test_list_and_stats(whorl, alice):
    assert re.search(rf"^{alice} +1 +\d+ +20\d\d-", whorl("subjects", "list").stdout, re.M)
    count = len(whorl.subject_ids())
    assert int(whorl.json("stats")["subject_count"]) == count
    assert re.search(rf"^Subjects +{count}$", whorl("stats").stdout, re.M)


def test_a_list_at_another_resolution_matches_the_record(whorl, alice, synth):
    header, *rows = (synth("prints", "lists", "--format", "csv") / "1_1.csv").read_text().split()
    doubled = [f"{2 * int(x)};{2 * int(y)};{a};{t}" for x, y, a, t in (r.split(",") for r in rows)]
    probe = synth("prints", "record") / "1000dpi.CSV"
    probe.write_text("\r\n".join([header.replace(",", ";"), *doubled]))

    same_record = whorl.json("verify", alice, probe.with_name("1_1.ist"))
    assert whorl.json("verify", alice, probe, "--dpi", 1000)["score"] == same_record["score"]


def test_rolled_prints_are_larger(whorl, prefix, synth):
    whorl("enroll", "--id", prefix + "rolled", synth("prints", "rolled", "--rolled") / "1_1.ist")
    [finger] = whorl.json("subjects", "show", prefix + "rolled")["fingers"]
    assert 90 <= finger["minutia_count"] <= 160


def test_a_trained_codebook_serves_the_disk_index(start_daemon, synth, tmp_path):
    people = synth("prints", "people", "--fingers", 20)
    codebook = tmp_path / "ours.codebook"
    assert "on 20 prints" in Cli()("train", people, "-o", codebook, "--clusters", 64).stdout

    whorl = start_daemon("--index=disk", f"--codebook={codebook}").whorl
    whorl("enroll", people)
    assert whorl.json("identify", people / "7_1.ist")["candidates"][0]["subject_id"] == "7_1"


def test_an_unreachable_server_is_one_plain_line():
    with socket.socket() as bound_but_not_listening:
        bound_but_not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{bound_but_not_listening.getsockname()[1]}"
        line = Cli(address).error("stats")
    assert line == f"whorl: cannot reach the server at {address}: Connection refused\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("identify", "name either a FILE"),
        ("identify a.ist -n 0", "outside 1 to 1000"),
        ("identify a.ist --effort nan", "not a number"),
        ("identify a.ist --position thumb", "thumb"),
        ("subjects delete a --if-revision=-1", "whole number"),
        ("bench --server=unix:/nonexistent fill", "flags go after"),
        ("stats --server=nowhere", "HOST:PORT"),
        ("frobnicate", "frobnicate"),
    ],
)
def test_a_mistaken_command_line_is_explained(arguments, cause):
    assert cause in Cli().error(*arguments.split())


def test_output_that_cannot_be_written_is_an_error(whorl):
    with open("/dev/full", "w") as full:
        assert "cannot write" in whorl("stats", stdout=full, status=ERROR).stderr


def commands(*words):
    text = Cli()(*words, "--help").stdout
    yield words, text
    for name in re.findall(r"^  (\w+)", text.partition("Commands:")[2].split("\n\n")[0], re.M):
        yield from commands(*words, name)


def test_every_command_has_examples_with_flags_that_exist():
    helps = dict(commands())
    assert ("subjects", "list") in helps
    for words, text in helps.items():
        examples = re.findall(r"^  whorl ([^|&>\n]*)", text.partition("Examples:")[2], re.M)
        is_group = "Commands:" in text or len(re.findall("^  -", text, re.M)) == 1
        assert examples or is_group, words
        for example in map(shlex.split, examples):
            named = helps.get(tuple(example[:2])) or helps[tuple(example[:1])]
            for flag in (word.split("=")[0] for word in example if word.startswith("--")):
                assert re.search(rf"^  (-\w,)?{flag}\b", named, re.M), example
