"""The examples in docs/python.md and docs/languages.md, as they are written."""

import os
import re
import subprocess
import sys

import pytest
from harness import BIN, ROOT, needs


@pytest.fixture
def run(daemon, secure_daemon, tmp_path):
    """Runs the blocks of one language in a page's section, aimed at this test's servers."""
    (tmp_path / "proto").symlink_to(ROOT / "proto")

    def run(page, language, section=""):
        text = (ROOT / "docs" / page).read_text()
        if section:
            text = text.split(f"\n## {section}\n")[1].split("\n## ")[0]
        code = "".join(re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S))
        assert code
        code = code.replace("127.0.0.1:50051", daemon.address)
        code = code.replace("afis.example.org:50051", secure_daemon.address)
        script = tmp_path / ("example.py" if language == "python" else "example.sh")
        script.write_text(code)
        interpreter = [sys.executable] if language == "python" else ["bash", "-euo", "pipefail"]
        environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
        environment["WHORL_SERVER"] = daemon.address
        return subprocess.check_output(
            [*interpreter, script], cwd=tmp_path, env=environment, text=True
        )

    return run


def test_the_python_examples_print_what_they_say_and_are_typed(run, tmp_path):
    run("python.md", "sh", "Enrol and identify")
    printed = run("python.md", "python").splitlines()
    example = tmp_path / "example.py"
    assert printed == re.findall(r"print\(.*\)  # (.*)", example.read_text())

    # The types reach a user's code: it passes, but for one mistake.
    example.write_text(example.read_text() + "client.stats().version + 1\n")
    mypy = [sys.executable, "-m", "mypy", "--strict", "--ignore-missing-imports", example]
    report = subprocess.run(mypy, cwd=tmp_path, capture_output=True, text=True).stdout
    [error] = re.findall("error: .*", report)
    assert "Unsupported operand" in error


@needs("grpcurl")
def test_grpcurl(run):
    output = run("languages.md", "sh", "grpcurl")
    assert "rpc Identify" in output
    assert '"is_match": true' in output
    assert '"version"' in output


@pytest.mark.parametrize(
    ("language", "file", "client"),
    [
        ("Java", "src/main/java/whorl/v1/WhorlServiceGrpc.java", "newBlockingStub"),
        ("Go", "whorl/v1/service_grpc.pb.go", "NewWhorlServiceClient"),
        pytest.param(
            "C#", "Whorl/ServiceGrpc.cs", "WhorlServiceClient", marks=needs("grpc_csharp_plugin")
        ),
    ],
)
def test_stubs(run, tmp_path, language, file, client):
    run("languages.md", "sh", language)
    assert client in (tmp_path / file).read_text()
    assert list((tmp_path / file).parent.glob("[Ss]ample.*"))
