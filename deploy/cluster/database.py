"""Three PostgreSQL servers under Patroni, with one etcd."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from processes import Process, family_of, secret_in

POSTGRES_BIN = Path("/usr/lib/postgresql/15/bin")
# PostgreSQL refuses to run as root.
OWNER = "postgres" if os.geteuid() == 0 else None

FAILOVER = {
    # Patroni wants ttl >= loop_wait + 2 * retry_timeout.
    "ttl": 20,
    "loop_wait": 2,
    "retry_timeout": 8,
    # No commit without a standby, and only that standby may be promoted.
    "synchronous_mode": True,
    "synchronous_mode_strict": True,
    "postgresql": {
        "use_pg_rewind": True,
        "parameters": {
            "max_connections": 300,
            "shared_buffers": "512MB",
            "max_wal_size": "4GB",
            # Under the ttl, so that a primary that is cut off knows it before it is replaced.
            "wal_sender_timeout": "10s",
        },
    },
}


class Server(Process):
    """Patroni, and the PostgreSQL that it runs."""

    def __init__(self, folder: Path, ports: Iterator[int], etcd: str, password: str) -> None:
        self.folder = folder
        self.port = next(ports)
        address, rest = f"127.0.0.1:{self.port}", f"127.0.0.1:{next(ports)}"
        settings = {
            "scope": "whorl",
            "name": folder.name,
            "etcd3": {"host": etcd},
            "restapi": {
                "listen": rest,
                "connect_address": rest,
                "authentication": {"username": "patroni", "password": password},
            },
            "bootstrap": {
                "dcs": FAILOVER,
                "initdb": ["data-checksums", {"encoding": "UTF8"}, {"locale": "C"}],
            },
            "postgresql": {
                "listen": address,
                "connect_address": address,
                "bin_dir": str(POSTGRES_BIN),
                "data_dir": str(folder / "data"),
                "pgpass": str(folder / "pgpass"),
                "authentication": {
                    "superuser": {"username": "postgres", "password": password},
                    "replication": {"username": "replicator", "password": password},
                },
                "pg_hba": [
                    f"host {name} all 127.0.0.1/32 scram-sha-256" for name in ("all", "replication")
                ],
                "parameters": {"unix_socket_directories": ""},
            },
            "watchdog": {"mode": "off"},
        }
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / "patroni.json").write_text(json.dumps(settings, indent=2))
        if OWNER:
            for path in folder, folder / "patroni.json":
                shutil.chown(path, OWNER)
        command = ["/usr/bin/patroni", str(folder / "patroni.json")]
        super().__init__(command, folder.with_suffix(".log"), {"HOME": str(folder)}, OWNER)

    def postgres_pids(self) -> list[int]:
        """Patroni sets PostgreSQL loose, so these are not among its own descendants."""
        try:
            postmaster = int((self.folder / "data/postmaster.pid").read_text().split()[0])
            is_ours = Path(f"/proc/{postmaster}/cwd").samefile(self.folder / "data")
        except (OSError, IndexError):
            return []
        return family_of(postmaster) if is_ours else []

    def pids(self) -> list[int]:
        return super().pids() + self.postgres_pids()


class Database:
    def __init__(self, folder: Path, ports: Iterator[int], started: list[Process]) -> None:
        """Starts the processes, and adds each to `started`."""
        self._admin_password = secret_in(folder / "admin.password")
        self.password = secret_in(folder / "whorl.password")
        clients, peers = (f"127.0.0.1:{next(ports)}" for _ in range(2))
        flags = [
            f"--data-dir={folder}/etcd",
            f"--listen-client-urls=http://{clients}",
            f"--advertise-client-urls=http://{clients}",
            f"--listen-peer-urls=http://{peers}",
            f"--initial-advertise-peer-urls=http://{peers}",
            f"--initial-cluster=default=http://{peers}",
        ]
        etcd = Process(["/usr/bin/etcd", *flags], folder / "etcd.log")
        started.append(etcd)
        etcd.wait_until(lambda: "ready to serve client requests" in etcd.log.read_text())
        self.servers: list[Server] = []
        for number in range(3):
            name = f"postgres-{number}"
            self.servers.append(Server(folder / name, ports, clients, self._admin_password))
            started.append(self.servers[-1])
        self.wait_until_replicated()

    def wait_until_replicated(self) -> None:
        states = "SELECT string_agg(sync_state, ' ' ORDER BY sync_state) FROM pg_stat_replication"
        self.servers[0].wait_until(lambda: self.ask(states) == "async sync")

    def create(self, name: str) -> None:
        """Makes a database that the role `whorl` owns, unless it is there."""
        self.ask(f"CREATE ROLE whorl LOGIN PASSWORD '{self.password}'")
        self.ask(f"CREATE DATABASE {name} OWNER whorl")

    def conninfo(self, name: str, ports: Sequence[int] = ()) -> str:
        """Without a user or password. libpq finds the primary among the servers."""
        ports = ports or [server.port for server in self.servers]
        hosts = ",".join("127.0.0.1" for _ in ports)
        return f"host={hosts} port={','.join(map(str, ports))} dbname={name}"

    def run(
        self, program: str, name: str, *flags: str, stdin: str = "", ports: Sequence[int] = ()
    ) -> subprocess.CompletedProcess[str]:
        """Runs one of PostgreSQL's clients on the primary, as the superuser."""
        target = f"{self.conninfo(name, ports)} user=postgres target_session_attrs=read-write"
        return subprocess.run(
            [str(POSTGRES_BIN / program), *flags, target],
            input=stdin,
            env={"PGPASSWORD": self._admin_password, "PGCONNECT_TIMEOUT": "5"},
            capture_output=True,
            text=True,
        )

    def ask(self, sql: str, name: str = "postgres", ports: Sequence[int] = ()) -> str | None:
        """What the primary prints for `sql`, or None if it fails."""
        result = self.run("psql", name, "-XAtq", "--set=ON_ERROR_STOP=1", stdin=sql, ports=ports)
        return result.stdout.strip() if result.returncode == 0 else None

    def primary(self) -> Server:
        return next(server for server in self.servers if self.ask("SELECT 1", ports=[server.port]))
