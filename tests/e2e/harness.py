"""The built programs, as the end-to-end tests and the load tests drive them."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import grpc
import pytest
from google.protobuf import symbol_database

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WHORL_BUILD", ROOT / "build"))
BIN = BUILD / "bin"

sys.path.insert(0, str(BUILD / "tests" / "e2e"))
from whorl.v1 import service_pb2  # noqa: E402

SERVICE = service_pb2.DESCRIPTOR.services_by_name["WhorlService"]
MATCH, NO_MATCH, ERROR = 0, 1, 2

# tests/long.sh sets this. Tests then run at full size, and hold their figures against the targets.
LONG = "WHORL_LONG" in os.environ
SANITIZED = re.search("^WHORL_SANITIZER:STRING=.", (BUILD / "CMakeCache.txt").read_text(), re.M)


long_only = pytest.mark.skipif(not LONG, reason="only in the long form")


def needs(program):
    missing = not shutil.which(program)
    return pytest.mark.skipif(missing, reason=f"needs {program}: see .ci/tools.sh")


def message_type(descriptor):
    return symbol_database.Default().GetSymbol(descriptor.full_name)


def clean_environment():
    """The user's own server and credentials must not reach a test's programs."""
    return {k: v for k, v in os.environ.items() if not k.startswith(("WHORL_", "WHORLD_"))}


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def cpu_seconds(process):
    # Linux's id for the clock of another process, as clock_getcpuclockid(3) gives it.
    return time.clock_gettime(~process.pid << 3 | 2)


class Cli:
    """Runs `whorl`, with `variables` in its environment."""

    def __init__(self, address=None, program=BIN / "whorl", **variables):
        self.program = program
        self.environment = clean_environment() | {k: str(v) for k, v in variables.items()}
        # Nothing listens there, so a test cannot reach the user's server by default.
        self.environment["WHORL_SERVER"] = address or "unix:/nonexistent/whorl.sock"

    def start(self, *arguments, **options):
        command = [self.program, *(a if isinstance(a, bytes) else str(a) for a in arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=self.environment, **(pipes | options))

    def __call__(self, *arguments, status=0, stdin="", **options):
        """Expects the exit `status`, and returns what was printed."""
        process = self.start(*arguments, stdin=subprocess.PIPE, **options)
        out, err = process.communicate(stdin)
        assert process.returncode == status, f"exit {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(process.args, status, out, err)

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def error(self, *arguments, **options):
        """Expects a failure that prints one line and no result, and returns that line."""
        result = self(*arguments, status=ERROR, **options)
        assert result.stdout == ""
        assert re.fullmatch("whorl: .+\n", result.stderr), result.stderr
        return result.stderr

    def subject_ids(self, prefix=""):
        lines = self("subjects", "list", "--json").stdout.splitlines()
        ids = (json.loads(line)["subject_id"] for line in lines)
        return sorted(id.removeprefix(prefix) for id in ids if id.startswith(prefix))


class Rpc:
    """Calls the API with a request's fields as keywords: rpc.GetSubject(subject_id="alice")."""

    def __init__(self, address):
        options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
        options += [("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.insecure_channel(address, options)

    def __getattr__(self, name):
        method = SERVICE.methods_by_name[name]
        request, response = message_type(method.input_type), message_type(method.output_type)
        path = f"/{SERVICE.full_name}/{name}"
        call = self.channel.unary_unary(path, request.SerializeToString, response.FromString)
        return lambda **fields: call(request(**fields), timeout=120)

    def error(self, name, **fields):
        """Expects the call to fail, and returns the code's name and the message."""
        try:
            getattr(self, name)(**fields)
        except grpc.RpcError as error:
            return error.code().name, error.details()
        raise AssertionError(f"{name} succeeded")


class Daemon:
    """A `whorld` on a free loopback port, which it keeps across restarts."""

    def __init__(self, folder, *flags, launcher=(), program=BIN / "whorld", command=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = folder / "data"
        self.log = folder / "whorld.log"
        self.command = command or [*launcher, program, f"--data-dir={self.data_dir}", *flags]
        self.address = "127.0.0.1:0"
        self.start()
        self.whorl = Cli(self.address)

    def start(self):
        with self.log.open("w") as log:
            command = [*self.command, f"--listen={self.address}"]
            self.process = subprocess.Popen(command, stderr=log, env=clean_environment())
        try:
            self.logged("ready: ")
        except AssertionError:
            self.kill()
            raise
        self.address = self.logged(r"listening on ([\d.:]+)")[1]

    def logged(self, pattern):
        def search():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text())

        return wait_until(search, pattern, seconds=600)

    def cpu_seconds(self):
        return cpu_seconds(self.process)

    def status(self, field):
        """A number from /proc/PID/status, such as Threads, or VmRSS in KiB."""
        text = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"^{field}:\s+(\d+)", text, re.M)[1])

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(timeout=120) == 0, self.log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()
