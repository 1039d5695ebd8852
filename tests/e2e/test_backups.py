"""Export, import, backup and purge."""

import json
import subprocess

import pytest
from harness import BIN, ERROR, Daemon


@pytest.fixture
def source(start_daemon, synth, prints, tmp_path):
    """A server with more than a page of subjects, and with every kind of sample."""
    daemon = start_daemon(f"--backup-dir={tmp_path}/backups")
    lists = synth("prints", "lists", "--format", "csv", "--fingers", 1)
    sweeps = synth("sweeps", "sweeps", "--fingers", 1, "--impressions", 1)
    daemon.whorl("enroll", "--id", 'Zoë "Z"', "--position", "left-ring", prints / "1_1.ist")
    daemon.whorl("enroll", "--id", 'Zoë "Z"', "--add", "--dpi", 520, lists, sweeps)
    daemon.whorl("bench", "fill", "--subjects", 1200, "--sweeps", 0)
    return daemon


def test_export_and_import_lose_nothing(source, start_daemon, prints, tmp_path):
    file = tmp_path / "gallery.jsonl"
    assert source.whorl("export", file).stdout == "Exported 1201 subjects.\n"
    assert file.stat().st_mode & 0o077 == 0
    assert "exists" in source.whorl.error("export", file)
    header, gallery, zoe, *_, trailer = map(json.loads, file.read_text().splitlines())
    assert gallery["gallery"] == "default"
    assert (header["version"], len(zoe["samples"]), trailer["subject_count"]) == (1, 3, 1201)

    copy = start_daemon().whorl
    assert copy("import", file).stdout == "Imported 1201 subjects.\n"
    copy("import", "-", stdin="\ufeff" + file.read_text().replace("\n", "\r\n\r\n"))
    assert copy("export", "-").stdout == file.read_text()
    assert copy.json("identify", prints / "1_2.ist")["candidates"][0]["subject_id"] == 'Zoë "Z"'


def test_a_damaged_export_is_reported_and_the_rest_imported(source, start_daemon):
    lines = source.whorl("export", "-").stdout.splitlines()
    copy = start_daemon().whorl

    def complaints(kept):
        return copy("import", "-", stdin="\n".join(kept), status=ERROR).stderr

    assert "not an export" in complaints(lines[1:])
    assert "version" in complaints([lines[0].replace("1", "2"), *lines[1:]])
    assert copy.subject_ids() == []
    assert "cut short" in complaints(lines[:10])
    assert "counts 1201" in complaints(lines[:10] + lines[11:])
    assert (
        complaints([*lines[:5], lines[5][:99], *lines[6:]]) == "whorl: -: line 6 is not a subject\n"
    )
    assert "were not read" in complaints(lines + lines)
    assert len(copy.subject_ids()) == 1201


def test_a_backup_restores_the_moment_when_it_was_made(source, prints, tmp_path):
    assert source.whorl("backup").stdout.startswith("Backup 1 holds")
    before = source.whorl("export", "-").stdout
    source.whorl("enroll", prints / "2_1.ist")
    assert source.whorl.json("backup")["backup_id"] == 2
    source.stop()

    (tmp_path / "restored").mkdir()
    folders = [f"--backup-dir={tmp_path}/backups", f"--data-dir={tmp_path}/restored/data"]
    subprocess.run([BIN / "whorld", "restore", "--backup-id=1", *folders], check=True)
    with Daemon(tmp_path / "restored") as restored:
        assert restored.whorl("export", "-").stdout == before


def test_backup_needs_a_folder(start_daemon):
    assert "--backup-dir" in start_daemon().whorl.error("backup")


def test_purge_erases_a_deleted_subject_from_the_files(start_daemon, prints):
    daemon = start_daemon()

    def on_disk():
        files = (path for path in daemon.data_dir.rglob("*") if path.is_file())
        return any(b"to-be-forgotten" in file.read_bytes() for file in files)

    daemon.whorl("enroll", "--id", "to-be-forgotten", prints / "1_1.ist")
    assert on_disk()
    daemon.whorl("subjects", "delete", "to-be-forgotten")
    assert daemon.whorl("purge").stdout == "Purged 1 old record.\n"
    daemon.stop()
    assert not on_disk()
