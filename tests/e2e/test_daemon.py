"""`whorld` as an administrator meets it: settings, exposure, signals, limits and faults."""

import json
import os
import resource
import shutil
import socket
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from harness import BIN, Cli, Rpc, clean_environment, wait_until
from test_access import issue

SERVING = b"\x08\x01"


def whorld(*arguments, status, **variables):
    """Runs a `whorld` that ends by itself, and returns all that it printed."""
    environment = clean_environment() | {"XDG_DATA_HOME": "/dev/null"} | variables
    result = subprocess.run(
        [BIN / "whorld", *map(str, arguments)],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
    )
    assert result.returncode == status, result.stdout
    return result.stdout


def samples(prints, name):
    return [{"file": (prints / f"{name}.ist").read_bytes()}]


def health(rpc):
    return rpc.channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=120)


def test_flags_beat_the_environment_which_beats_the_file(tmp_path):
    config = tmp_path / "whorld.conf"
    config.write_bytes(f"\ufeffData_Dir = {tmp_path}/the file\r\n\r\n# Notes\r\n".encode())
    variables = {"WHORLD_CONFIG": str(config)}
    assert f"{tmp_path}/the file:" in whorld("check", status=1, **variables)
    variables["WHORLD_DATA_DIR"] = f"{tmp_path}/environment"
    assert "/environment:" in whorld("check", status=1, **variables)
    assert "/flag:" in whorld("check", f"--data-dir={tmp_path}/flag", status=1, **variables)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("~/east,west", "east,west"),
        ("\u00a0~/pasted\rlog-level = info", "pasted"),
        ("~/gallery#2  # The second", "gallery#2"),
        ("~/Ann's  prints ; Hers", "Ann's  prints"),
        ('"~/a #b" # Quoted', "a #b"),
    ],
)
def test_a_path_in_the_file_is_taken_as_written(tmp_path, written, meant):
    (tmp_path / "conf").write_text(f"listen = [::1]:50051\ndata-dir = {written}\n")
    printed = whorld("check", "--config", tmp_path / "conf", status=1, HOME=str(tmp_path))
    assert f"cannot open {tmp_path}/{meant}:" in printed


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("key-fiel = key", "unknown setting key-fiel"),
        ("purge-within = 5", "such as 90s"),
        ("index = quadruplet", "triplet"),
        ("data-dir = a\ndata_dir = b", "line 2: data-dir is set twice"),
        ("\r\ndata-dir", "line 2: expected NAME = VALUE"),
        ("key-file =", "value is missing"),
        ("rate-limit = 0", "rate-limit"),
    ],
)
def test_a_mistaken_setting_is_refused(tmp_path, line, cause):
    (tmp_path / "conf").write_text(line)
    assert cause in whorld("check", "--config", tmp_path / "conf", status=2)


def test_it_is_not_exposed_by_mistake(tmp_path):
    issue(tmp_path, "server")
    issue(tmp_path, "other")
    (tmp_path / "access").write_text("ann cert:ann all\n")
    cert, key = f"--tls-cert={tmp_path}/server.pem", f"--tls-key={tmp_path}/server.key"

    def refusal(*flags, listen="127.0.0.1:0"):
        # Without its key file no daemon gets as far as listening, even if a check were missing.
        stop = f"--key-file={tmp_path}/missing"
        return whorld(f"--data-dir={tmp_path}/data", stop, f"--listen={listen}", *flags, status=1)

    for address in ["0.0.0.0:0", "[::]:0", "127.0.0.1.invalid:0"]:
        for flags in [[], [cert, key], [f"--access-file={tmp_path}/access"]]:
            assert "beyond loopback" in refusal(*flags, listen=address)
    assert "/missing" in refusal("--insecure", listen="0.0.0.0:0")
    assert "/missing" in refusal(cert, key, f"--access-file={tmp_path}/access", listen="[::]:0")
    assert "HOST:PORT" in refusal(listen="localhost")
    assert "both" in refusal(cert)
    assert "not the certificate's key" in refusal(cert, f"--tls-key={tmp_path}/other.key")
    assert "no PEM" in refusal(cert, key, f"--tls-client-ca={tmp_path}/access")
    assert "line 1" in refusal(f"--access-file={tmp_path}/server.pem")
    for flag in ["--audit-log", "--backup-dir"]:
        assert "outside the data" in refusal(f"{flag}={tmp_path}/./data/x")
    assert "/missing" in refusal(f"--backup-dir={tmp_path}/data-backups")
    assert not (tmp_path / "data").exists()


def test_its_directory_and_port_are_its_own(start_daemon, prints, tmp_path):
    daemon = start_daemon()
    daemon.whorl("enroll", prints / "1_1.ist")
    assert all(
        p.stat().st_mode & 0o077 == 0 for p in [daemon.data_dir, *daemon.data_dir.rglob("*")]
    )
    for command in ["--listen=127.0.0.1:0", "check"]:
        assert "in use" in whorld(command, f"--data-dir={daemon.data_dir}", status=1)
    other = f"--data-dir={tmp_path}/other"
    assert "cannot listen" in whorld(other, f"--listen={daemon.address}", status=1)


def test_a_certificate_is_replaced_without_a_restart(start_daemon, tmp_path):
    issue(tmp_path, "ca")
    for name in ["old", "new", "caller"]:
        issue(tmp_path, name, "ca", "IP:127.0.0.1")

    def install(name):
        for suffix in ["key", "pem"]:
            shutil.copy(tmp_path / f"{name}.{suffix}", tmp_path / "next")
            os.replace(tmp_path / "next", tmp_path / f"server.{suffix}")

    def serves(name):
        host, port = daemon.address.split(":")
        context = ssl.create_default_context(cafile=tmp_path / "ca.pem")
        context.set_alpn_protocols(["h2"])
        try:
            plain = socket.create_connection((host, int(port)))
            with plain, context.wrap_socket(plain, server_hostname=host) as tls:
                return tls.getpeercert()["subject"] == ((("commonName", name),),)
        except OSError:
            return False

    install("old")
    flags = [f"--tls-cert={tmp_path}/server.pem", f"--tls-key={tmp_path}/server.key"]
    daemon = start_daemon(*flags, f"--tls-client-ca={tmp_path}/ca.pem")
    assert serves("old")
    install("new")
    wait_until(lambda: serves("new"), "the new certificate")

    whorl = Cli(daemon.address, WHORL_CA_FILE=tmp_path / "ca.pem")
    whorl("stats", "--cert-file", tmp_path / "caller.pem", "--key-file", tmp_path / "caller.key")
    whorl.error("stats")
    issue(tmp_path, "stranger")
    own = ["--cert-file", tmp_path / "stranger.pem", "--key-file", tmp_path / "stranger.key"]
    whorl.error("stats", *own)


def test_logs_are_json_on_request_and_name_nobody(start_daemon, prints, tmp_path):
    flags = ["--log-format=json", "--log-level=debug", f"--audit-log={tmp_path}/audit"]
    daemon = start_daemon(*flags)
    daemon.whorl("enroll", "--id", "secret-ann", prints / "1_1.ist")
    daemon.stop()
    messages = [json.loads(line)["message"] for line in daemon.log.read_text().splitlines()]
    assert any("Enroll OK" in message for message in messages)
    assert "secret-ann" not in "".join(messages)
    line = json.loads((tmp_path / "audit").read_text())
    assert (line["subject_id"], line["caller"]) == ("secret-ann", "anonymous")
    assert line["peer"].startswith("ipv4:127.0.0.1:")


def test_a_disk_that_takes_no_more_stops_writes_only(start_daemon, prints):
    daemon = start_daemon()
    rpc = Rpc(daemon.address)
    rpc.Enroll(subject_id="ann", samples=samples(prints, "1_1"))
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1000, limits[1]))
    code, message = rpc.error("Enroll", subject_id="bob", samples=samples(prints, "2_1"))
    assert (code, message[:14]) == ("UNAVAILABLE", "storage failed")
    assert rpc.Identify(samples=samples(prints, "1_2")).candidates[0].subject_id == "ann"

    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
    rpc.Enroll(subject_id="eve", samples=samples(prints, "3_1"))
    daemon.kill()
    daemon.start()
    assert daemon.whorl.subject_ids() == ["ann", "eve"]


def test_overload_is_refused_while_health_answers_and_a_stop_is_clean(start_daemon, prints):
    daemon = start_daemon("--max-queue=2")
    daemon.whorl("bench", "fill", "--subjects", 1000, "--sweeps", 0)
    rpc = Rpc(daemon.address)
    codes = set()

    def search_until_stopped():
        while grpc.StatusCode.UNAVAILABLE not in codes:
            try:
                rpc.Identify(samples=samples(prints, "1_1"), exhaustive=True)
                codes.add(grpc.StatusCode.OK)
            except grpc.RpcError as error:
                codes.add(error.code())
                time.sleep(0.01)

    with ThreadPoolExecutor(8) as callers:
        for _ in range(8):
            callers.submit(search_until_stopped)
        try:
            expected = {grpc.StatusCode.OK, grpc.StatusCode.RESOURCE_EXHAUSTED}
            wait_until(lambda: codes == expected, "both a result and a refusal")
            assert health(rpc) == SERVING
            assert rpc.Identify(samples=samples(prints, "1_1")).candidates
        finally:
            daemon.stop()


def test_a_key_is_changed_by_a_copy_and_check_finds_damage(start_daemon, prints, tmp_path):
    keys = [tmp_path / "old.key", tmp_path / "new.key"]
    for key in keys:
        key.write_text(os.urandom(32).hex() + "\n")
    daemon = start_daemon(f"--key-file={keys[0]}", f"--backup-dir={tmp_path}/backups")
    daemon.whorl("enroll", prints)
    daemon.whorl("backup")
    before = daemon.whorl("export", "-").stdout
    daemon.stop()
    assert "\n1\t" in whorld("backups", f"--backup-dir={tmp_path}/backups", status=0)

    old = [f"--data-dir={daemon.data_dir}", f"--key-file={keys[0]}"]
    whorld("rekey", *old, f"--new-data-dir={tmp_path}/new", f"--new-key-file={keys[1]}", status=0)
    whorld("rekey", *old, f"--new-data-dir={tmp_path}/clear", "--new-key-file=", status=0)
    assert "is sound" in whorld("check", f"--data-dir={tmp_path}/clear", status=0)
    assert "wrong key" in whorld("check", f"--data-dir={tmp_path}/new", old[1], status=1)
    copy = start_daemon(f"--data-dir={tmp_path}/new", f"--key-file={keys[1]}")
    assert copy.whorl("export", "-").stdout == before

    largest = max(daemon.data_dir.rglob("*.sst"), key=lambda file: file.stat().st_size)
    largest.write_bytes(bytes(8) + largest.read_bytes()[8:])
    assert "Damaged" in whorld("check", *old, status=1)
