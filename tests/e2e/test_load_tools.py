"""`whorl bench`, the files for ghz, and the alert rules."""

import json
import re
import signal
import subprocess
import time
import urllib.request
import uuid

import pytest
from google.protobuf import json_format
from google.protobuf.internal.decoder import _DecodeVarint
from harness import ERROR, ROOT, SERVICE, Cli, Rpc, message_type, needs, wait_until

GALLERY = ["--subjects", 200, "--sweeps", 1]
RULES = ROOT / "deploy" / "prometheus"


@pytest.fixture
def filled(start_daemon):
    daemon = start_daemon("--metrics-listen=127.0.0.1:0")
    assert daemon.whorl("bench", "fill", *GALLERY).stdout == "Enrolled 201 subjects.\n"
    return daemon


def test_bench_makes_every_call_and_cleans_up(filled, prints):
    whorl = filled.whorl
    whorl("enroll", "--id", "whorl-benchley", prints / "1_1.ist")
    mix = "identify=3,exhaustive,verify,sweep-verify,enroll=2,delete,stats"
    calls = whorl.json("bench", *GALLERY, "--mix", mix, "--callers", 3, "--seconds", 3)["calls"]

    assert len(calls) == 7
    for name, results in calls.items():
        assert results["ok"] > 0, name
        assert results["errors"] == {}, name
        assert 0 < results["latency_ms"]["p50"] <= results["latency_ms"]["max"]
    assert 0.25 <= calls["identify"]["matches"] / calls["identify"]["ok"] <= 0.6
    whorl("bench", "clean")
    assert whorl.subject_ids() == ["whorl-benchley"]


def test_an_open_loop_counts_a_stall_against_every_call_that_it_delays(filled):
    def calls_so_far():
        return sum(map(float, re.findall(r'calls_total{.*"Verify".*} (.*)', metrics(filled))))

    flags = ["--mix", "verify", "--rate", 100, "--callers", 1, "--seconds", 3, "--json"]
    process = filled.whorl.start("bench", *GALLERY, *flags)
    wait_until(calls_so_far, "the first call")
    filled.process.send_signal(signal.SIGSTOP)
    time.sleep(1)
    filled.process.send_signal(signal.SIGCONT)

    report = json.loads(process.communicate()[0])
    assert 240 < report["calls"]["verify"]["ok"] + report["unsent"] < 360
    assert report["calls"]["verify"]["latency_ms"]["p90"] > 300


def test_bench_says_what_is_wrong(start_daemon):
    whorl = start_daemon().whorl
    assert "identify=0" in whorl.error("bench", "--mix", "identify=0")
    assert "bench fill" in whorl("bench", "--mix=verify", "--seconds=0.1", status=ERROR).stderr


@pytest.fixture(scope="module")
def ghz_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ghz")
    counts = ["--enrolments", 2, "--probes", 6, "--sweep-probes", 2]
    Cli()("synth", "ghz", folder / "ghz-data", *GALLERY, *counts)
    return folder


def replay(name, folder, address, total):
    """Sends with grpcurl, through reflection, what ghz would send for a configuration."""
    config = json.loads((ROOT / "deploy" / "ghz" / f"{name}.json").read_text())
    data = (folder / config["data-file"]).read_text()
    assert data.startswith("[")
    requests = json.loads(data)
    for number in range(total):
        request = json.dumps(requests[number % len(requests)]).replace(
            "{{.UUID}}", str(uuid.uuid4())
        )
        assert "{{" not in request
        command = ["grpcurl", "-plaintext", "-d", "@", address, config["call"]]
        reply = subprocess.check_output(command, input=request, text=True)
        method = SERVICE.methods_by_name[config["call"].rpartition(".")[2]]
        yield json_format.Parse(reply, message_type(method.output_type)())


@needs("grpcurl")
def test_every_ghz_enrolment_is_a_new_subject_even_when_the_data_repeats(filled, ghz_folder):
    replies = list(replay("enroll", ghz_folder, filled.address, total=5))
    assert len({reply.subject.subject_id for reply in replies}) == 5
    assert Rpc(filled.address).GetStats().subject_count == 201 + 5


@needs("grpcurl")
def test_ghz_probes_mix_mates_with_strangers(filled, ghz_folder):
    searches = replay("identify", ghz_folder, filled.address, total=6)
    matches = [any(c.is_match for c in reply.candidates) for reply in searches]
    assert sum(matches[0::2]) >= 2
    assert not any(matches[1::2])
    sweeps = replay("sweep-verify", ghz_folder, filled.address, total=2)
    assert [reply.is_match for reply in sweeps] == [True, False]


@pytest.mark.parametrize(
    ("name", "method"), [("identify", "Identify"), ("sweep-verify", "SweepVerify")]
)
def test_the_binary_files_hold_the_same_requests(ghz_folder, name, method):
    request_type = message_type(SERVICE.methods_by_name[method].input_type)
    data = (ghz_folder / "ghz-data" / f"{name}.bin").read_bytes()
    for fields in json.loads((ghz_folder / "ghz-data" / f"{name}.json").read_text()):
        size, start = _DecodeVarint(data, 0)
        message, data = data[start : start + size], data[start + size :]
        assert request_type.FromString(message) == json_format.ParseDict(fields, request_type())
    assert data == b""


def metrics(daemon):
    url = "http://" + daemon.logged(r"metrics on ([\d.:]+)")[1] + "/metrics"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        return reply.read().decode()


def test_the_alerts_name_metrics_that_the_server_has(filled):
    named = set(re.findall(r"\bwhorl_\w+", (RULES / "alerts.yml").read_text()))
    assert len(named) > 5
    assert named - set(re.findall(r"^\w+", metrics(filled), re.M)) == {
        "whorl_log_position"
    }  # Only a cluster has it.


@needs("promtool")
def test_the_alerts_fire_when_they_should():
    subprocess.run(["promtool", "check", "config", "prometheus.yml"], cwd=RULES, check=True)
    subprocess.run(["promtool", "test", "rules", ROOT / "tests/e2e/alerts_test.yml"], check=True)
