"""The console's ten-finger card, in Chromium."""

import re
import shutil

from browser import POSITIONS, slot
from selenium.webdriver.support.select import Select

pytest_plugins = ["console_fixtures"]


def test_a_card_is_filled_rated_and_enrolled(page, api, files, tmp_path):
    page.go("Enrol")
    page.screenshot("enrol-empty")
    named = [
        shutil.copy(files / f"{n}_1.png", tmp_path / f"Ann {POSITIONS[n - 1].upper()}.png")
        for n in range(1, 8)
    ]
    page.choose(*named)
    page.drop(slot("left-middle"), files / "8_1.png")
    (tmp_path / "few.csv").write_text("".join(f"{37 * i},{i * i * 3},{40 * i}\n" for i in range(8)))
    page.drop(slot("left-little"), tmp_path / "few.csv")
    assert re.search(r"Good · quality \d+\s+\d+ minutiae", page.text(slot("right-thumb")))
    assert "Capture it again" in page.text(slot("left-little"))
    assert "9 of 10 fingers" in page.text("form")
    page.fill("Subject id", "ann")
    page.add_attribute("name", "Ann Example")
    page.screenshot("enrol")
    page.emulate(390, "dark")
    page.screenshot("enrol-narrow")
    assert api.GetStats().subject_count == 0

    page.press("Enrol")
    assert "Enrolled ann" in page.text(".notice")
    subject = api.GetSubject(subject_id="ann").subject
    assert [finger.position for finger in subject.fingers] == [*range(1, 9), 10]
    assert dict(subject.attributes) == {"name": "Ann Example"}
    assert page.all(".tile, .attribute-row") == []


def test_a_transaction_fills_the_whole_card(page, api, real_data):
    card = real_data / "formats" / "nist-itl" / "type-4-tpcard.an2"
    page.go("Enrol")
    page.choose(card)
    assert "10 of 10 fingers" in page.text("form")
    page.fill("Subject id", "ann")
    page.press("Enrol")
    page.go("Identify")
    page.choose(card)
    page.press("Search")
    assert len(page.all(".segments button")) == 10
    page.all(".segments button")[-1].click()
    probe, enrolled = (image.get_attribute("href") for image in page.all(".drawing image"))
    assert probe == enrolled
    assert api.GetStats().print_count == 10


def test_bad_files_say_what_to_do_and_leave_the_good_ones(page, files, tmp_path):
    page.go("Enrol")
    (tmp_path / "notes.pdf").write_text("%PDF-1.4")
    (tmp_path / "empty.png").touch()
    (tmp_path / "a.xyt").write_text("".join(f"{31 * i} {i * i} {20 * i} 50\n" for i in range(15)))
    shutil.copy(files / "1_1.png", tmp_path / "copy.png")
    with (tmp_path / "huge.png").open("w") as huge:
        huge.truncate(57 << 20)
    names = ["notes.pdf", "empty.png", "a.xyt", "copy.png", "huge.png"]
    page.choose(files / "1_1.png", *(tmp_path / name for name in names))
    page.screenshot("bad-files")
    notices = page.texts(".notice")
    assert [notice.split()[0] for notice in notices] == names
    assert "choose another file" in notices[0]
    assert "File options" in notices[2]
    assert "the same as 1_1.png" in notices[3]
    assert "larger than 56 MiB" in notices[4]

    page.fill(".xyt files are from", "mindtct")
    page.choose(tmp_path / "a.xyt")
    assert page.texts(".tile .file") == ["1_1.png", "a.xyt"]
    assert page.all(".notice") == []


def test_a_file_on_the_wrong_finger_is_pointed_out(page, daemon, files, tmp_path):
    daemon.whorl("convert", files / "1_1.png", tmp_path / "a.iso", "--position", "left-ring")
    page.go("Enrol")
    page.drop(slot("right-ring"), tmp_path / "a.iso")
    assert "says left ring, but is taken as the right ring" in page.text(".notice")
    page.one("[aria-label='Remove a.iso']").click()
    page.choose(tmp_path / "a.iso")
    assert "a.iso" in page.text(slot("left-ring"))


def test_a_duplicate_is_shown_compared_and_overridden(page, api, enrol, files):
    enrol("ann", 1, 2)
    page.go("Enrol")
    page.drop(slot("left-index"), files / "2_2.png")
    page.fill("Subject id", "anna")
    page.press("Enrol")
    assert "ann has these fingers" in page.text("[role=alert]")
    assert api.GetStats().subject_count == 1
    page.press("Compare")
    assert len(page.all(".pair")) > 10
    page.screenshot("duplicate")

    page.fill("If the check is wrong", "Twins, seen together")
    page.press("Enrol anyway")
    assert "overridden" in page.text(".notice")
    assert api.GetStats().subject_count == 2


def test_a_taken_id_is_refused_until_the_fingers_are_to_be_added(page, api, enrol, files):
    enrol("ann", 1)
    page.go("Enrol")
    page.drop(slot("right-thumb"), files / "3_1.png")
    page.fill("Subject id", "ann")
    page.press("Enrol")
    assert "That id is taken" in page.text("[role=alert]")
    page.fill("If the id is taken", "Add these fingers")
    page.press("Enrol")
    assert "ann has a different right thumb" in page.text("[role=alert]")
    Select(page.one(".tile select")).select_by_visible_text("Right middle")
    page.press("Enrol")
    assert [finger.position for finger in api.GetSubject(subject_id="ann").subject.fingers] == [
        1,
        3,
    ]
