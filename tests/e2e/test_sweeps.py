"""Sweeps, from stacked images and from folders of frames."""

import random
from base64 import b64decode

import pytest
from harness import ERROR, NO_MATCH

WIDTH, HEIGHT = 256, 8


@pytest.fixture
def sweeps(synth):
    folder = synth("sweeps", "sweeps", "--fingers", 2, "--impressions", 2)
    return {path.name.split("-")[0]: path for path in folder.iterdir()}


@pytest.fixture
def enrolled(whorl, prefix, sweeps):
    whorl("enroll", "--id-prefix", prefix, sweeps["1_1"], sweeps["2_1"])
    assert whorl.subject_ids(prefix) == ["1_1", "2_1"]
    return prefix + "1_1"


@pytest.fixture
def pixels(whorl, enrolled):
    [sample] = whorl.json("subjects", "show", enrolled, "--samples")["samples"]
    return b64decode(sample["sweep"]["pixels"])


def write_pgm(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"P5 %d %d 255\n" % (WIDTH, len(pixels) // WIDTH) + pixels)
    return path


def write_frames(folder, pixels):
    size = WIDTH * HEIGHT
    for start in range(0, len(pixels), size):
        write_pgm(folder / f"frame{start // size}.pgm", pixels[start : start + size])
    return folder


def test_verify_and_identify(whorl, enrolled, sweeps):
    assert whorl("verify", enrolled, sweeps["1_2"]).stdout.startswith("Match")
    whorl("verify", enrolled, sweeps["2_2"], status=NO_MATCH)
    candidates = whorl.json("identify", sweeps["1_2"])["candidates"]
    assert [c["subject_id"] for c in candidates if c["is_match"]] == [enrolled]


def test_the_alignment_of_a_sweep_with_itself_is_the_diagonal(whorl, enrolled, sweeps):
    path = whorl.json("verify", enrolled, sweeps["1_1"], "--alignment")["path"]
    assert len(path) > 10
    off_diagonal = [s for s in path if abs(s["probe_stripe"] - s["reference_stripe"]) > 2]
    assert len(off_diagonal) < len(path) / 5
    assert whorl("verify", enrolled, sweeps["1_1"], "--alignment").stdout.startswith("PROBE STRIPE")


def test_frames_and_a_stacked_image_are_the_same_sweep(whorl, enrolled, sweeps, pixels, tmp_path):
    expected = whorl.json("verify", enrolled, sweeps["1_1"])
    assert whorl.json("verify", enrolled, write_frames(tmp_path / "frames", pixels)) == expected
    stacked = write_pgm(tmp_path / "stacked.pgm", pixels)
    assert whorl.json("verify", enrolled, stacked, "--stripe-height", HEIGHT) == expected
    raw = tmp_path / "stacked.raw"
    raw.write_bytes(pixels)
    shape = ["--raw-width", WIDTH, "--stripe-height", HEIGHT]
    assert whorl.json("verify", enrolled, raw, *shape) == expected


def test_folders_of_frames_are_enrolled(whorl, prefix, pixels, sweeps, tmp_path):
    write_frames(tmp_path / "captures" / "ann" / "monday", pixels)
    write_frames(tmp_path / "captures" / "ann" / "friday", pixels[WIDTH * HEIGHT :])
    whorl("enroll", "--frames", "--id-prefix", prefix, tmp_path / "captures")
    whorl("enroll", "--frames", "--id-prefix", prefix, "--id-from=folder", tmp_path / "captures")

    assert whorl.subject_ids(prefix)[2:] == ["ann", "ann/friday", "ann/monday"]
    assert whorl("subjects", "show", prefix + "ann").stdout.count("a sweep of") == 2
    whorl("verify", prefix + "ann", sweeps["1_2"])


def test_a_sweep_is_inspected_and_converted_to_a_template(whorl, prefix, sweeps, tmp_path):
    assert "stripes of 256 x 8 at 500 dpi" in whorl("inspect", sweeps["1_1"]).stdout
    template = tmp_path / "swept.ist"
    whorl("convert", sweeps["1_1"], template)
    whorl("enroll", "--id", prefix + "template", template)
    candidates = whorl.json("identify", sweeps["1_2"])["candidates"]
    assert prefix + "template" in [c["subject_id"] for c in candidates if c["is_match"]]


def test_prints_and_sweeps_are_not_compared(whorl, prefix, enrolled, sweeps, prints):
    whorl("enroll", "--id", prefix + "touch", prints / "1_1.ist")
    assert "sweep" in whorl.error("verify", prefix + "touch", sweeps["1_2"])
    whorl.error("verify", enrolled, prints / "1_2.ist")
    whorl.error("identify", sweeps["1_2"], prints / "1_2.ist")


def test_what_is_no_finger_matches_nobody(whorl, pixels, tmp_path):
    middle = len(pixels) // 2 // (WIDTH * HEIGHT) * WIDTH * HEIGHT
    lines = bytes(255 * (x // 5 % 2) for x in range(WIDTH))
    for fake in [
        random.Random(1).randbytes(len(pixels)),
        lines * 100 * HEIGHT,
        pixels[middle : middle + WIDTH * HEIGHT] * 100,
    ]:
        process = whorl.start("identify", write_pgm(tmp_path / "fake-256x8.pgm", fake))
        process.communicate()
        assert process.returncode in (NO_MATCH, ERROR)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda good: {"pixels": good[:-1]},
        lambda good: {"pixels": good[: 2 * WIDTH * HEIGHT]},
        lambda good: {"pixels": b"\xff" * len(good)},
        lambda good: {"pixels": good * 100},
        lambda good: {"width": 0},
        lambda good: {"stripe_height": 2**31},
        lambda good: {"dpi": 10},
    ],
    ids=["misfit", "short", "blank", "huge", "no width", "absurd height", "absurd dpi"],
)
def test_a_bad_sweep_stores_nothing(rpc, whorl, prefix, enrolled, pixels, spoil):
    sweep = {"width": WIDTH, "stripe_height": HEIGHT, "pixels": pixels} | spoil(pixels)
    code, _ = rpc.error("Enroll", subject_id=prefix + "bad", samples=[{"sweep": sweep}])
    assert code == "INVALID_ARGUMENT"
    assert rpc.error("SweepVerify", subject_id=enrolled, sweep=sweep)[0] == "INVALID_ARGUMENT"
    assert whorl.subject_ids(prefix) == ["1_1", "2_1"]


def test_sweeps_survive_kill_9(start_daemon, sweeps):
    daemon = start_daemon()
    daemon.whorl("enroll", sweeps["1_1"])
    before = daemon.whorl.json("identify", sweeps["1_2"])
    daemon.kill()
    daemon.start()
    assert daemon.whorl.json("identify", sweeps["1_2"]) == before


def test_a_real_capture(whorl, prefix, real_data):
    capture = real_data / "sweeps" / "egis0570-114x57.pgm"
    whorl("enroll", "--id", prefix + "egis", "--dpi", 320, capture)
    whorl("verify", prefix + "egis", "--dpi", 320, capture)
