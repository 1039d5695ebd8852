"""Images, records and cards as samples."""

import re
from base64 import b64decode

import pytest
from harness import NO_MATCH


@pytest.fixture
def images(synth):
    return synth("images", "images", "--fingers", 2, "--impressions", 2)


@pytest.fixture
def alice(whorl, prefix, images):
    (remark,) = whorl("enroll", "--id", prefix + "alice", images / "1_1.png").stderr.splitlines()
    assert remark.endswith("500 dpi")
    return prefix + "alice"


def test_an_image_is_enrolled_and_found(whorl, alice, images):
    assert whorl.json("identify", images / "1_2.png")["candidates"][0]["subject_id"] == alice
    whorl("verify", alice, images / "2_2.png", status=NO_MATCH)
    shown = whorl("subjects", "show", alice).stdout
    assert re.search(r"Finger 1 +unknown finger, \d+ minutiae, quality \d+, 500 dpi$", shown)


def test_an_image_named_by_its_own_size_is_no_sweep(whorl, alice, images):
    expected = whorl.json("verify", alice, images / "1_2.png")
    renamed = (images / "1_2.png").rename(images / "probe-352x464.PNG")
    assert whorl.json("verify", alice, renamed) == expected


def test_a_sweep_is_verified_against_an_image(whorl, alice, synth):
    sweeps = synth("sweeps", "sweeps", "--fingers", 2, "--first-impression", 2)
    whorl("verify", alice, sweeps / "1_2-256x8.png")
    whorl("verify", alice, sweeps / "2_2-256x8.png", status=NO_MATCH)


def test_bare_pixels_and_their_resolution(whorl, prefix, alice, images):
    png, raw = images / "1_2.png", images / "probe.raw"
    # As a sweep, the image comes back from the server as bare pixels.
    whorl("enroll", "--id", prefix + "pixels", "--stripe-height", 8, png)
    [sample] = whorl.json("subjects", "show", prefix + "pixels", "--samples")["samples"]
    raw.write_bytes(b64decode(sample["sweep"]["pixels"]))

    assert "--raw-width" in whorl.error("verify", alice, raw)
    assert "no whole lines" in whorl.error("verify", alice, raw, "--raw-width", 351)
    stated = whorl.json("verify", alice, raw, "--raw-width", 352, "--dpi", 500)
    assert stated["score"] == whorl.json("verify", alice, png)["score"]
    assert stated["notices"] == []

    estimated = whorl("verify", alice, raw, "--raw-width", 352)
    assert re.fullmatch(
        f"whorl: {raw}: .*no resolution.*\n.*500 dpi by its ridges\n", estimated.stderr
    )
    report = whorl.json("enroll", "--id", prefix + "bob", raw, "--raw-width", 352)
    assert [notice["subject_id"] for notice in report["notices"]] == [prefix + "bob"]


def test_a_blank_image_is_refused(whorl, tmp_path):
    blank = tmp_path / "blank.pgm"
    blank.write_bytes(b"P5 300 300 255\n" + b"\xff" * 90_000)
    assert whorl.error("identify", blank, "--dpi", 500).startswith(f"whorl: {blank}: ")


def test_xyt_files_need_their_convention(whorl, prefix, real_data):
    id, nbis = prefix + "101", real_data / "formats" / "nbis"
    [image] = (real_data / "images" / "fvc2002-db1b").glob("101_1.*")
    whorl("enroll", "--id", id, image)
    assert "--xyt" in whorl.error("verify", id, nbis / "101_1.default.xyt")
    whorl("verify", id, nbis / "101_1.default.xyt", "--xyt", "nbis")
    whorl("verify", id, nbis / "101_1.m1.xyt", "--xyt", "m1")


def test_a_card_is_one_subject_named_by_its_field(start_daemon, real_data):
    whorl, card = start_daemon().whorl, real_data / "formats" / "nist-itl" / "type-4-tpcard.an2"
    assert "2.999" in whorl.error("enroll", card, "--id-field", "2.999")
    id = whorl.json("enroll", card, "--id-field", "2.003")["subject_id"]
    assert id.encode() in card.read_bytes()
    fingers = whorl.json("subjects", "show", id)["fingers"]
    assert len({finger["position"] for finger in fingers}) == 10
    assert whorl.json("identify", card)["candidates"][0]["subject_id"] == id
