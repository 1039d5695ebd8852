"""A cluster on this machine: the database, and the nodes and routers that are started on it."""

import itertools
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from database import Database
from processes import Process, StartError, secret_in


class Whorld(Process):
    """A node or a router."""

    def __init__(
        self, command: Sequence[str | Path], address: str, log: Path, password: str
    ) -> None:
        self.address = address
        variables = {"PGUSER": "whorl", "PGPASSWORD": password}
        super().__init__([*command, f"--listen={address}"], log, variables)

    def wait_until_ready(self) -> None:
        self.wait_until(lambda: "ready: " in self.log.read_text())


Shards = Sequence[Sequence[Whorld]]


class Cluster:
    """A context manager. Its parts speak mutual TLS, and listen on the next of `ports`."""

    def __init__(self, folder: Path, whorld: Path, ports: Iterator[int]) -> None:
        self.folder = folder
        self.whorld = whorld
        self.ports = ports
        self.started: list[Process] = []

    def __enter__(self) -> "Cluster":
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.folder.lstat().st_uid != os.geteuid():
            raise StartError(f"{self.folder} belongs to another user")
        # PostgreSQL's user has to reach its folders.
        self.folder.chmod(0o711)
        secret_in(self.folder / "gallery.key")
        self._issue_certificates()
        try:
            self.database = Database(self.folder, self.ports, self.started)
            self.use_database("whorl")
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """The last one first, so that none outlives what it depends on."""
        while self.started:
            self.started.pop().stop()

    def use_database(self, name: str) -> None:
        """For the nodes and routers that are started from now on. It is made if need be."""
        self.name = name
        self.database.create(name)

    def start_node(self, shard: int, shards: int, replica: int, *flags: str) -> Whorld:
        """Returns before it is ready."""
        name = f"{self.name}-shard-{shard}-of-{shards}-replica-{replica}"
        return self._start(
            name,
            f"127.0.0.1:{next(self.ports)}",
            f"--shard={shard}/{shards}",
            f"--data-dir={self.folder}/{name}",
            f"--tls-cert={self.folder}/whorl-node.pem",
            f"--tls-key={self.folder}/whorl-node.key",
            f"--tls-client-ca={self.folder}/ca.pem",
            *flags,
        )

    def start_shards(self, shards: int, replicas: int, *flags: str) -> Shards:
        nodes = [
            [self.start_node(shard, shards, replica, *flags) for replica in range(replicas)]
            for shard in range(shards)
        ]
        for node in itertools.chain(*nodes):
            node.wait_until_ready()
        return nodes

    def start_router(self, shards: Shards, *flags: str, address: str = "") -> Whorld:
        routes = " ".join(",".join(node.address for node in shard) for shard in shards)
        router = self._start(
            f"{self.name}-router-{len(self.started)}",
            address or f"127.0.0.1:{next(self.ports)}",
            f"--route-to={routes}",
            f"--route-ca={self.folder}/ca.pem",
            f"--route-cert={self.folder}/whorl-router.pem",
            f"--route-key={self.folder}/whorl-router.key",
            *flags,
        )
        router.wait_until_ready()
        return router

    def _start(self, name: str, address: str, *flags: str) -> Whorld:
        command = [
            str(self.whorld),
            f"--database={self.database.conninfo(self.name)}",
            f"--key-file={self.folder}/gallery.key",
            "--metrics-listen=127.0.0.1:0",
            *flags,
        ]
        process = Whorld(command, address, self.folder / f"{name}.log", self.database.password)
        self.started.append(process)
        return process

    def _issue_certificates(self) -> None:
        def issue(name: str, *flags: str) -> None:
            request = (
                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 365"
            )
            files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
            command = [*request.split(), *files, *flags]
            subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

        issue("ca")
        for name, use in ("whorl-node", "serverAuth"), ("whorl-router", "clientAuth"):
            extensions = [
                f"subjectAltName=DNS:{name}",
                f"extendedKeyUsage={use}",
                "basicConstraints=CA:FALSE",
            ]
            issue(
                name,
                "-CA",
                "ca.pem",
                "-CAkey",
                "ca.key",
                *(a for e in extensions for a in ("-addext", e)),
            )
