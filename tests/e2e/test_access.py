"""TLS, certificates and tokens, from the caller's side."""

import hashlib
import socket
import subprocess

import pytest
from harness import NO_MATCH, Cli, wait_until


def issue(folder, name, authority=None, alternative_name=None):
    """Makes NAME.pem and NAME.key: an authority, or a certificate that `authority` signs."""
    command = (
        f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
    )
    command += f" -keyout {name}.key -out {name}.pem"
    if authority:
        command += f" -CA {authority}.pem -CAkey {authority}.key -addext basicConstraints=CA:FALSE"
        command += f" -addext subjectAltName={alternative_name}"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    issue(folder, "ca")
    issue(folder, "other-ca")
    issue(folder, "server", "ca", "IP:127.0.0.1")
    issue(folder, "afis", "ca", "DNS:afis.test")
    return folder


@pytest.fixture
def access(tmp_path):
    path = tmp_path / "access"
    path.write_text("afis cert:afis.test all")  # As an editor may leave it: no newline.
    return path


@pytest.fixture
def server(start_daemon, pki, access):
    flags = [f"--tls-cert={pki}/server.pem", f"--tls-key={pki}/server.key"]
    return start_daemon(*flags, f"--tls-client-ca={pki}/ca.pem", f"--access-file={access}")


def admitted(whorl):
    process = whorl.start("stats")
    process.communicate()
    return process.returncode == 0


@pytest.fixture
def caller(server, pki, access):
    """Makes a token while the server runs, and returns a `whorl` that uses it."""

    def create(name, roles):
        token = Cli()("token", "create", name, "--roles", roles, "--access-file", access).stdout
        assert token.strip() not in access.read_text()
        whorl = Cli(server.address, WHORL_CA_FILE=pki / "ca.pem", WHORL_TOKEN=token)
        wait_until(lambda: admitted(whorl), "the token to be admitted")
        return whorl

    return create


def test_an_operator_enrols_and_sees_matches_only(caller, prints):
    operator = caller("olga", "enroll,search")
    operator("enroll", "--id-from=stem", prints / "1_1.ist", prints / "2_1.ist")

    candidates = operator.json("identify", prints / "1_2.ist")["candidates"]
    assert [c["subject_id"] for c in candidates] == ["1"]
    refusal = operator("verify", "1", prints / "2_2.ist", status=NO_MATCH)
    assert refusal.stdout == "No match with 1.\n"
    assert "change" in operator.error("subjects", "delete", "1")
    assert "read" in operator.error("subjects", "list")


def test_the_server_knows_every_role_and_a_deleted_line_revokes(caller, access):
    whorl = caller("root", "search,candidates,exhaustive,enroll,change,read,admin,all")
    access.write_text(access.read_text().splitlines()[0])
    wait_until(lambda: not admitted(whorl), "the token to be revoked")
    assert "token" in whorl.error("stats")


def test_a_certificate_names_the_caller(server, pki):
    flags = ["--ca-file", pki / "ca.pem", "--cert-file", pki / "afis.pem"]
    server.whorl("subjects", "list", *flags, "--key-file", pki / "afis.key")
    assert "go together" in server.whorl.error("stats", *flags)
    assert "belong together" in server.whorl.error("stats", *flags, "--key-file", pki / "ca.key")
    server.whorl.error("stats", "--ca-file", pki / "ca.pem")


def test_a_failed_handshake_is_explained(server, start_daemon, pki, tmp_path):
    assert "TLS failed" in server.whorl.error("stats", "--ca-file", pki / "other-ca.pem")
    assert "TLS failed" in server.whorl.error("stats", "--tls")
    assert "may want TLS" in server.whorl.error("stats")
    assert "TLS failed" in start_daemon().whorl.error("stats", "--ca-file", pki / "ca.pem")
    (tmp_path / "empty.pem").touch()
    assert "empty" in server.whorl.error("stats", "--ca-file", tmp_path / "empty.pem")


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        yield server


def beyond_loopback(listener):
    """An address that leads to `listener`, but that the client does not take for loopback."""
    return f"[::ffff:127.0.0.1]:{listener.getsockname()[1]}"


def test_a_token_is_never_sent_in_clear_beyond_loopback(listener):
    whorl = Cli(beyond_loopback(listener), WHORL_TOKEN="whorl_secret")
    assert "never sent without TLS" in whorl.error("stats", "--insecure")
    listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_tls_is_the_default_beyond_loopback(listener):
    process = Cli(beyond_loopback(listener)).start("stats")
    with listener.accept()[0] as connection:
        assert connection.recv(2) == b"\x16\x03"  # A TLS handshake record.
    process.communicate()


def test_a_proxy_never_carries_loopback_calls(start_daemon, listener):
    proxy = f"http://127.0.0.1:{listener.getsockname()[1]}"
    address = start_daemon().address.replace("127.0.0.1", "localhost")
    Cli(address, grpc_proxy=proxy, no_grpc_proxy="", no_proxy="")("stats", "--timeout", 20)


def test_a_token_and_its_line():
    result = Cli()("token", "create", "ann@east", "--roles", "Read", "--rate-limit", 20)
    digest = hashlib.sha256(result.stdout.strip().encode()).hexdigest()
    assert result.stderr.endswith(f"\nann@east sha256:{digest} read 20\n")
    assert Cli()("token", "create", "ann", "--roles", "read").stdout != result.stdout
    assert "a name has" in Cli().error("token", "create", "eve all\nann", "--roles", "read")


def test_only_its_owner_can_read_a_token_file(tmp_path):
    file = tmp_path / "ann.token"
    with file.open("w") as output:
        file.chmod(0o644)
        Cli()("token", "create", "ann", "--roles", "read", stdout=output)
    assert file.read_text().startswith("whorl_")
    assert file.stat().st_mode & 0o077 == 0
