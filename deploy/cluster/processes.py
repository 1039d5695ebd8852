"""Starting, watching and ending the programs of a local cluster."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path


class StartError(Exception):
    """A part of the cluster did not come up."""


class Process:
    """A program that writes to a log, and can be started again after it has ended."""

    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        variables: Mapping[str, str] | None = None,
        user: str | None = None,
    ) -> None:
        self.command = list(command)
        self.log = log
        # The user's own settings must not lead a part to another server.
        foreign = ("WHORL", "PG", "PATRONI", "ETCD", "http_proxy", "HTTP_PROXY")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        self.environment.update(variables or {})
        self.user = user
        self.start()

    def start(self) -> None:
        self.log.write_text("")
        with self.log.open("a") as log:
            # In a group of its own, so that Ctrl-C leaves the order of stopping to the caller.
            self.child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                env=self.environment,
                user=self.user,
                group=self.user,
                extra_groups=[] if self.user else None,
                process_group=0,
            )

    def is_running(self) -> bool:
        return self.child.poll() is None

    def pids(self) -> list[int]:
        return family_of(self.child.pid) if self.is_running() else []

    def wait_until(self, condition: Callable[[], object], seconds: float = 600) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if not self.is_running() or time.monotonic() > deadline:
                ending = "\n".join(self.log.read_text().splitlines()[-5:])
                raise StartError(f"{self.log.stem} did not come up. {self.log} ends:\n{ending}")
            time.sleep(0.05)

    def kill(self) -> None:
        """Ends it and all that it has started at once, as the loss of its machine would."""
        for pid in self.pids():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.child.wait()

    def stop(self) -> None:
        self.child.terminate()
        self.child.send_signal(signal.SIGCONT)
        try:
            self.child.wait(timeout=60)
        except subprocess.TimeoutExpired:
            self.kill()


def family_of(pid: int) -> list[int]:
    """A process and its descendants, parents first."""
    family = [pid]
    for member in family:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for thread in Path(f"/proc/{member}/task").iterdir():
                family.extend(map(int, (thread / "children").read_text().split()))
    return family


def secret_in(path: Path) -> str:
    """256 random bits as hexadecimal digits, made when they are first asked for."""
    if not path.exists():
        path.touch(mode=0o600)
        path.write_text(os.urandom(32).hex())
    return path.read_text()
