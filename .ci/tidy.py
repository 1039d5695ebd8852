#!/usr/bin/python3
"""Runs clang-tidy on the named sources, skipping those that have passed with the same input.

A source's input is its compile command, the configuration, the tool's version and the content of
every file that it includes. The checkout's path is no part of it, so all checkouts share one cache.
Headers are checked through the sources that include them.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "whorl" / "clang-tidy"

# An entry of compile_commands.json.
Unit = dict[str, str]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def digest_of(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def files_read(units: list[Unit], jobs: int) -> dict[str, list[str]]:
    """Maps each unit's source to all the files that compiling it reads."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
        json.dump(units, database)
        database.flush()
        rules = output_of(
            "clang-scan-deps-22", "-j", str(jobs), "-compilation-database", database.name
        )
    # Each rule is "object: source header...".
    words = [shlex.split(rule) for rule in rules.replace("\\\n", " ").splitlines()]
    return {rule[1]: rule[1:] for rule in words}


def stamp_of(unit: Unit, files: list[str], settings: str) -> Path:
    """The file whose existence says that this input has passed."""
    lines = [settings, unit["command"], *sorted(digest_of(file) for file in files)]
    return CACHE / hashlib.sha256("\n".join(lines).replace(str(ROOT), "").encode()).hexdigest()


def generate_headers() -> None:
    """Also brings the compile commands up to date."""
    output_of("ninja", "-C", BUILD, "build.ninja")
    targets = output_of("ninja", "-C", BUILD, "-t", "targets", "all")
    output_of("ninja", "-C", BUILD, *re.findall(r"^[^/].*\.pb\.h(?=:)", targets, re.MULTILINE))


def passes(source: str, stamp: Path) -> bool:
    command = ["clang-tidy-22", "--quiet", f"-p={BUILD}", source]
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()

    paths = [file.resolve() for file in arguments.files]
    sources = [str(path) for path in paths if path.suffix == ".cc"]
    if not sources:
        return 0
    generate_headers()
    units = {
        unit["file"]: unit for unit in json.loads((BUILD / "compile_commands.json").read_text())
    }
    if unbuilt := [source for source in sources if source not in units]:
        print("No target compiles:", *unbuilt, file=sys.stderr)
        return 1

    CACHE.mkdir(parents=True, exist_ok=True)
    version = output_of("clang-tidy-22", "--version").splitlines()[0]
    settings = version + (ROOT / ".clang-tidy").read_text()
    files = files_read([units[source] for source in sources], arguments.jobs)
    stamps = {source: stamp_of(units[source], files[source], settings) for source in sources}
    due = {source: stamp for source, stamp in stamps.items() if not stamp.exists()}
    print(f"clang-tidy: {len(due)} to check, {len(sources) - len(due)} unchanged", flush=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(passes, due.keys(), due.values()))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
