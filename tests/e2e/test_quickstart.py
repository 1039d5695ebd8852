import re
import subprocess

from harness import BIN, ROOT, clean_environment


def test_the_quickstart_finds_its_person_and_leaves_nothing_behind(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("q")
    environment = clean_environment() | {"WHORL_BIN": str(BIN), "TMPDIR": str(scratch)}
    output = subprocess.check_output(ROOT / "deploy/quickstart.sh", env=environment, text=True)
    assert re.search(r"^1 +person-7 .* yes$", output, re.M)
    assert "\nMatch with alice" in output
    assert list(scratch.iterdir()) == []
