"""Identifying and verifying with the console, in Chromium."""

import re
import shutil

from browser import POSITIONS
from harness import Cli
from selenium.webdriver import Keys

pytest_plugins = ["console_fixtures"]


def pair_offsets(page):
    """How far each pair's two marks are from lying on the same spot of their plates, in pixels."""
    return page.run("""
        const left = document.querySelectorAll(".drawing > svg")[1].x.baseVal.value;
        return [...document.querySelectorAll(".pair line")].map(({x1, y1, x2, y2}) => Math.hypot(
            x2.baseVal.value - left - x1.baseVal.value, y2.baseVal.value - y1.baseVal.value))""")


def test_identify_ranks_and_shows_the_pairs(open_page, daemon, enrol, files, tmp_path):
    daemon.whorl("synth", "prints", tmp_path / "crowd", "--fingers", 500, "--first-finger", 1000)
    daemon.whorl("enroll", tmp_path / "crowd", "--id-from", "stem")
    enrol("0417", 1, 2, 3, attributes={"name": "Ann Example", "born": "1984"})
    page = open_page(daemon.whorl)
    probes = [
        shutil.copy(files / f"{n}_2.png", tmp_path / f"{POSITIONS[n - 1]}.png") for n in (2, 3)
    ]
    page.drop(".probe", *probes)
    page.press("Search")
    assert re.search("Match: 0417\n+Among 501 subjects.* less than once in", page.text(".notice"))
    assert "Ann Example" in page.texts(".candidate")[0]
    scores = [float(score) for score in page.texts(".candidate .score")]
    assert len(scores) > 1
    assert scores == sorted(scores, reverse=True)
    assert page.texts(".candidate .chip") == ["Match"]
    assert len(page.all(".drawing image")) == 2
    offsets = pair_offsets(page)
    assert len(offsets) > 15
    assert max(offsets) < 30
    page.one(".stepper input").send_keys(Keys.RIGHT * 9)
    assert len(page.all(".pair.chosen")) == 1
    page.screenshot("identify")
    page.control("Join pairs").click()
    page.emulate(scheme="dark")
    page.screenshot("identify-dark")

    page.all(".candidate")[1].click()
    page.rest()
    assert "Not a match" in page.text("section .outlet")
    assert len(page.all(".drawing image")) == 1  # The crowd has templates only.
    page.screenshot("identify-stranger")
    page.emulate(390)
    page.screenshot("identify-narrow")

    page.press("Clear")
    assert page.all(".candidate") == []
    page.choose(files / "14_1.png")
    page.press("Search")
    assert "No match" in page.text(".notice")


def test_a_turned_probe_is_drawn_aligned(page, enrol, synth):
    flags = ["--fingers", 1, "--first-impression", 2, "--max-rotation", 170]
    Cli()("synth", "images", (turned := synth("prints", "turned")), *flags)
    enrol("ann", 1)
    page.choose(turned / "1_2.png")
    page.press("Search")
    assert int(re.search(r"turned (\d+)°", page.text())[1]) > 20
    assert max(pair_offsets(page)) < 30
    page.control("Align").click()
    assert max(pair_offsets(page)) > 30


def test_odds_and_positions_in_names(page, files, tmp_path):
    script = """return import("/words.js").then((words) =>
        words.comparisonOdds(arguments[0]) + words.searchOdds(...arguments))"""
    for score, subjects, stranger, search in [
        (0, 100, "Any stranger might", "in any search"),
        (40, 1, "About 1 stranger in 10,000 would", "about once in 10,000 searches"),
        (40, 100_000, "About 1 stranger in 10,000 would", "in any search"),
        (64, 1000, "About 1 stranger in 2.5 million would", "about once in 2,500 searches"),
        (
            4e3,
            9,
            "Fewer than 1 stranger in 1 billion would",
            "less than once in 1 million searches",
        ),
    ]:
        assert page.run(script, score, subjects) == f"{stranger} score this well.{search}"

    names = ["17_LeftRingFinger.png", "Wright thumb.png", "left-ringo.png"]
    page.choose(*(shutil.copy(files / f"{n}_1.png", tmp_path / names[n - 1]) for n in (1, 2, 3)))
    assert page.texts(".tile option:checked") == ["Left ring", "Unknown finger", "Unknown finger"]


def test_a_sweep_is_verified_with_its_alignment(page, daemon, enrol, files):
    daemon.whorl("enroll", files / "1_1-256x8.png", "--id", "swiped")
    enrol("touched", 1)
    page.go("Verify")
    page.choose(files / "1_2-256x8.png")
    for subject, unit in (("swiped", "stripe"), ("touched", "line")):
        page.fill("Subject id", subject)
        page.press("Verify")
        assert f"Match with {subject}" in page.text(".notice")
        assert len(page.all(".drawing image")) == 2
        assert len(page.all(".tie")) > 10
        middle = page.text(".stepper")
        assert f"lies on {unit}" in middle
        page.screenshot(f"sweep-{subject}")
        page.one(".stepper input").send_keys(Keys.HOME)
        assert page.text(".stepper") != middle

    page.press("Clear")
    page.choose(files / "2_2-256x8.png")
    page.press("Verify")
    assert "No match with touched" in page.text(".notice")
    page.fill("Subject id", "nobody")
    page.press("Verify")
    assert "Check the gallery and the id" in page.text("[role=alert]")

    page.go("Identify")
    page.choose(files / "1_2-256x8.png")
    page.press("Search")
    assert "2 subjects match" in page.text(".notice")
    for candidate in page.all(".candidate"):
        candidate.click()
        page.rest()
        assert len(page.all(".drawing image")) == 2


def test_a_folder_is_the_frames_of_a_sweep(page, synth, tmp_path):
    (sweep,) = synth("sweeps", "raw", "--fingers", 1, "--impressions", 1).iterdir()
    script = """return (async () => {
        const image = await createImageBitmap(new Blob([Uint8Array.from(arguments[0])]));
        const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
        canvas.drawImage(image, 0, 0);
        const {data} = canvas.getImageData(0, 0, image.width, image.height);
        return [...data.filter((_, i) => i % 4 === 0)];
    })()"""
    pixels = bytes(page.run(script, list(sweep.read_bytes())))
    (frames := tmp_path / "frames").mkdir()
    for start in range(0, len(pixels), 2048):
        (frames / f"{start}.pgm").write_bytes(b"P5 256 8 255\n" + pixels[start : start + 2048])
    page.drop(".probe", frames)
    assert f"{len(pixels) // 2048} stripes" in page.text(".tile")
