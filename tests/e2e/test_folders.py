"""`whorl enroll` of whole folders: ids, bad files, odd names and second runs."""

import os
import pty
import shutil

import pytest
from harness import ERROR


@pytest.fixture
def folder(tmp_path, prints):
    """Lays out files by name, each a copy of a print, and returns their folder."""

    def lay_out(files):
        for name, source in files.items():
            path = tmp_path / "people" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(prints / f"{source}.ist", path)
        return tmp_path / "people"

    return lay_out


@pytest.fixture
def enroll(whorl, prefix):
    """Returns the number of fingers of each subject afterwards, and the files that failed."""

    def run(*arguments, status=0, **options):
        report = whorl.json("enroll", "--id-prefix", prefix, *arguments, status=status, **options)
        show = lambda id: whorl.json("subjects", "show", prefix + id)  # noqa: E731
        fingers = {id: len(show(id)["fingers"]) for id in whorl.subject_ids(prefix)}
        failed = [os.path.basename(f) for failure in report["failures"] for f in failure["files"]]
        return fingers, sorted(failed)

    return run


def test_each_file_is_a_subject_named_by_its_path(enroll, folder):
    people = folder(
        {"ann.ist": "1_1", "east/ann.IST": "2_1", "j.r. doe.fmr": "3_1", "no.4": "4_1"}
        | {".DS_Store": "5_1", ".git/object": "5_1"}
    )
    expected = {"ann": 1, "east/ann": 1, "j.r. doe": 1, "no.4": 1}
    assert enroll(people) == (expected, [])
    assert enroll(".", cwd=people) == (expected, [])


def test_files_join_by_stem(enroll, prints):
    assert enroll("--id-from", "stem", prints) == ({str(n): 3 for n in range(1, 6)}, [])


def test_files_join_by_folder_but_strays_belong_to_nobody(enroll, folder):
    people = folder({"ann/a": "1_1", "ann/b": "2_1", "bob/a": "3_1", "x": "4_1", "y": "5_1"})
    expected = {"ann": 2, "bob": 1}
    assert enroll("--id-from", "folder", people, status=ERROR) == (expected, ["x", "y"])
    assert enroll("--id-from", "folder", f"{people}/ann/", people / "bob") == (expected, [])


@pytest.mark.parametrize("flag", ["--replace", "--add", "--id-from=stem"])
def test_files_that_happen_to_share_an_id_are_refused(enroll, folder, flag):
    people = folder({"east/1.ist": "1_1", "west/1.ist": "2_1", "west/2.ist": "3_1"})
    result = enroll(flag, people / "east", people / "west", status=ERROR)
    assert result == ({"2": 1}, ["1.ist", "1.ist"])


def test_bad_files_are_listed_and_the_rest_goes_on(whorl, prefix, folder):
    people = folder({"a.ist": "1_1", "z.ist": "2_1"})
    (people / "empty.ist").touch()
    (people / "notes.txt").write_text("Taken on Monday")
    (people / "gone.ist").symlink_to("nowhere")
    (people / "circle").symlink_to(people)
    os.mkfifo(people / "pipe.ist")
    with (people / "huge.ist").open("wb") as huge:
        huge.truncate(100 << 20)

    result = whorl("enroll", "--id-prefix", prefix, people, status=ERROR)
    assert result.stdout == "Enrolled 2 subjects; 6 failed.\n"
    named = sorted(os.path.basename(line.split(": ")[1]) for line in result.stderr.splitlines())
    assert named == ["circle", "empty.ist", "gone.ist", "huge.ist", "notes.txt", "pipe.ist"]
    assert whorl.subject_ids(prefix) == ["a", "z"]


def test_a_subject_with_one_bad_file_is_not_half_enrolled(enroll, folder):
    people = folder({"ann_1.ist": "1_1", "bob_1.ist": "2_1"})
    (people / "ann_2.ist").touch()
    result = enroll("--id-from", "stem", people, status=ERROR)
    assert result == ({"bob": 1}, ["ann_1.ist", "ann_2.ist"])


def test_odd_names_stay_text_and_fail_alone(whorl, enroll, prefix, folder):
    not_utf8 = os.fsdecode(b"caf\xe9.ist")
    names = ["\x1b[2Jwiped.ist", "two\nlines.ist", not_utf8, "Zoë 李.ist", "$(id) \"'.ist"]
    people = folder({name: f"{n}_1" for n, name in enumerate(names, 1)})

    result = whorl("enroll", "--id-prefix", prefix, people, status=ERROR)
    assert len(result.stderr.splitlines()) == 3
    for shown in [r"\x1b[2Jwiped.ist", r"two\x0alines.ist", r"caf\xe9.ist"]:
        assert shown in result.stderr
    assert "\x1b" not in result.stderr
    assert enroll(people, status=ERROR)[0] == {"Zoë 李": 1, "$(id) \"'": 1}


def test_an_id_cannot_reverse_the_text_after_it(whorl, prefix, prints):
    whorl("enroll", "--id", prefix + "\u202eecila", prints / "1_1.ist")
    for command in [("identify", prints / "1_2.ist"), ("subjects", "list")]:
        assert prefix + r"\xe2\x80\xaeecila" in whorl(*command).stdout


def test_a_second_run_changes_nothing(whorl, enroll, prefix, prints):
    first = enroll("--id-from", "stem", prints)
    before = whorl.json("subjects", "show", prefix + "1")
    assert enroll("--id-from", "stem", *sorted(prints.iterdir(), reverse=True)) == first
    assert whorl.json("subjects", "show", prefix + "1") == before


def test_nothing_to_enrol_is_an_error(whorl, tmp_path, prints):
    (tmp_path / "empty").mkdir()
    assert "no files" in whorl.error("enroll", tmp_path / "empty")
    assert "--id is empty" in whorl.error("enroll", "--id", "", prints)


def test_a_terminal_shows_progress(start_daemon, synth):
    people = synth("prints", "many", "--fingers", 8000)
    screen, terminal = pty.openpty()
    result = start_daemon().whorl("enroll", people, stderr=terminal)
    assert result.stdout == "Enrolled 8000 subjects.\n"
    assert b"/8000" in os.read(screen, 1 << 16)
