"""What is installed and packaged, used from outside the checkout."""

import os
import re
import subprocess

import pytest
from harness import BUILD, LONG, ROOT, SANITIZED, Cli, Daemon, clean_environment

pytestmark = pytest.mark.skipif(bool(SANITIZED), reason="a sanitized build is never installed")


def run(*command, **options):
    options = {"env": clean_environment(), "stdout": subprocess.PIPE, "text": True} | options
    result = subprocess.run(command, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def build_consumer(folder, programs, *settings):
    source = ROOT / "tests" / "package" / "consumer"
    # ccache knows the files again though the folder is new.
    launcher = f"-DCMAKE_CXX_COMPILER_LAUNCHER=env;CCACHE_BASEDIR={folder};ccache"
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", launcher, *settings)
    run("cmake", "--build", folder, "--parallel", str(os.cpu_count()), "--target", *programs)


def check_consumer(folder, daemon, prints):
    files = [prints / "1_1.ist", prints / "1_2.ist"]
    assert run(folder / "use_client", daemon.address, *files) == "alice\n"


def test_find_package(installed, start_daemon, prints, tmp_path):
    folder = tmp_path / "consumer"
    build_consumer(folder, ["use_client", "use_core"], f"-DCMAKE_PREFIX_PATH={installed}")
    check_consumer(folder, start_daemon(program=installed / "bin" / "whorld"), prints)
    assert run(folder / "use_core") == "42\n"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_fetch_content(start_daemon, prints, tmp_path):
    folder = tmp_path / "consumer"
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    # The core takes minutes to compile once more.
    programs = ["use_client", "use_core"] if LONG else ["use_client"]
    build_consumer(folder, programs, f"-DWHORL_URL={ROOT.as_uri()}", f"-DWHORL_TAG={commit}")
    check_consumer(folder, start_daemon(), prints)
    assert not LONG or run(folder / "use_core") == "42\n"


@pytest.mark.parametrize(
    ("page", "flag"),
    [("whorl", "--version"), ("whorl-subjects-delete", "--if-revision"), ("whorld", "--data-dir")],
)
def test_man_pages(installed, page, flag):
    text = run("man", "--local-file", installed / "share" / "man" / "man1" / f"{page}.1.gz")
    assert re.search(f"^NAME\n +{page} - ", text, re.M)
    assert flag in text


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("whorl ide", "identify"),
        ("whorl subjects ", "delete different list show update"),
        ("whorl subjects delete --if", "--if-revision"),
        ("whorl enroll people --id-from ", "name stem folder"),
        ("whorl identify ", ""),
        ("whorld --data-", "--data-dir"),
    ],
)
def test_completion(installed, line, expected):
    script = """
        source /usr/share/bash-completion/bash_completion
        source "$0/share/bash-completion/completions/whorl"
        PATH=$0/bin:$PATH COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
        _whorl "$2"
        echo "${COMPREPLY[*]}"
    """
    assert run("bash", "-c", script, installed, line, *line.split(" ")) == expected + "\n"


def test_the_debian_packages(tmp_path):
    isolated = ["unshare", "--mount", "--net", "--pid", "--fork", "--mount-proc"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs root, to install into a throw-away copy of the system")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    output = run(*isolated, ROOT / "tests" / "package" / "install_and_use.sh", tmp_path)
    assert output.endswith("All is well.\n")


def test_the_container_entrypoint(installed, prints, tmp_path):
    secrets, state = tmp_path / "secrets", tmp_path / "state"
    secrets.mkdir()
    state.mkdir()
    command = ["env", f"PATH={installed}/bin:{os.environ['PATH']}"]
    command += [ROOT / "deploy" / "container" / "entrypoint.sh", secrets, state]
    with Daemon(tmp_path, command=command) as daemon:
        admin = Cli(
            daemon.address,
            WHORL_CA_FILE=secrets / "server.pem",
            WHORL_TOKEN_FILE=secrets / "admin.token",
        )
        admin("enroll", "--id", "alice", prints / "1_1.ist")
        assert "token" in daemon.whorl.error("stats", "--ca-file", secrets / "server.pem")
        daemon.stop()
        daemon.start()
        assert admin.json("identify", prints / "1_2.ist")["candidates"][0]["subject_id"] == "alice"
        admin("backup")
