"""The console's page in Chromium, against a real server. See browser.SCREENSHOTS for its looks."""

import contextlib
import http.server
import re
import shutil
import threading

import pytest
from browser import Console, Page, start_chromium
from harness import Cli, Rpc, wait_until
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

DIGITS = ("thumb", "index", "middle", "ring", "little")
POSITIONS = [f"{hand}-{digit}" for hand in ("right", "left") for digit in DIGITS]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Two impressions of 14 fingers as N_I.png, and sweeps of the first two as N_I-256x8.png."""
    folder = tmp_path_factory.mktemp("fingers")
    Cli()("synth", "images", folder, "--fingers", 14, "--impressions", 2)
    Cli()("synth", "sweeps", folder, "--fingers", 2, "--impressions", 2)
    return folder


@pytest.fixture(scope="module")
def chromium():
    with start_chromium() as driver:
        yield driver


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()


@pytest.fixture
def rpc(daemon):
    return Rpc(daemon.address)


@pytest.fixture
def enrol(rpc, files):
    def run(subject_id, *fingers, **fields):
        """Finger N is at position N, or at none if N is over 10."""
        samples = [
            {"file": (files / f"{n}_1.png").read_bytes(), "position": n if n <= 10 else 0}
            for n in fingers
        ]
        rpc.Enroll(subject_id=subject_id, samples=samples, **fields)

    return run


@pytest.fixture
def open_page(chromium):
    page = Page(chromium)
    with contextlib.ExitStack() as consoles:

        def run(whorl, *flags):
            page.console = consoles.enter_context(contextlib.closing(Console(whorl, *flags)))
            page.visit(page.console.link)
            return page

        yield run
    assert page.faults() == []


@pytest.fixture
def page(open_page, daemon):
    return open_page(daemon.whorl)


def slot(position):
    return f".slot[aria-label='{position.replace('-', ' ').capitalize()}']"


def add_attribute(page, name, value):
    page.press("Add an attribute")
    page.keys(name, Keys.TAB, value)


def pair_offsets(page):
    """How far each pair's two marks are from lying on the same spot of their plates, in pixels."""
    return page.run("""
        const left = document.querySelectorAll(".drawing > svg")[1].x.baseVal.value;
        return [...document.querySelectorAll(".pair line")].map(({x1, y1, x2, y2}) => Math.hypot(
            x2.baseVal.value - left - x1.baseVal.value, y2.baseVal.value - y1.baseVal.value))""")


def test_a_card_is_filled_rated_and_enrolled(page, rpc, files, tmp_path):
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
    add_attribute(page, "name", "Ann Example")
    page.screenshot("enrol")
    page.emulate(390, "dark")
    page.screenshot("enrol-narrow")
    assert rpc.GetStats().subject_count == 0

    page.press("Enrol")
    assert "Enrolled ann" in page.text(".notice")
    subject = rpc.GetSubject(subject_id="ann").subject
    assert [finger.position for finger in subject.fingers] == [*range(1, 9), 10]
    assert dict(subject.attributes) == {"name": "Ann Example"}
    assert page.all(".tile, .attribute-row") == []


def test_a_transaction_fills_the_whole_card(page, rpc, real_data):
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
    assert rpc.GetStats().print_count == 10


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


def test_a_duplicate_is_shown_compared_and_overridden(page, rpc, enrol, files):
    enrol("ann", 1, 2)
    page.go("Enrol")
    page.drop(slot("left-index"), files / "2_2.png")
    page.fill("Subject id", "anna")
    page.press("Enrol")
    assert "ann has these fingers" in page.text("[role=alert]")
    assert rpc.GetStats().subject_count == 1
    page.press("Compare")
    assert len(page.all(".pair")) > 10
    page.screenshot("duplicate")

    page.fill("If the check is wrong", "Twins, seen together")
    page.press("Enrol anyway")
    assert "overridden" in page.text(".notice")
    assert rpc.GetStats().subject_count == 2


def test_a_taken_id_is_refused_until_the_fingers_are_to_be_added(page, rpc, enrol, files):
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
    assert [finger.position for finger in rpc.GetSubject(subject_id="ann").subject.fingers] == [
        1,
        3,
    ]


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


def test_subjects_are_paged_opened_and_deleted(page, daemon, rpc, enrol, synth):
    enrol("ann", 1, 2, 3, 4, 6, 7, 11, attributes={"name": "Ann Example", "born": "1984"})
    daemon.whorl("enroll", synth("prints", "crowd", "--fingers", 50))
    page.go("Subjects")
    assert "1–50 of 51 subjects" in page.text()
    page.screenshot("subjects")
    page.press("ann")
    assert len(page.all("dialog .tile image")) == 7
    assert "Ann Example" in page.text("dialog")
    page.screenshot("record")
    page.press("Delete this subject")
    page.press("Keep")
    rpc.UpdateSubject(subject_id="ann", set_attributes={"note": "new"})
    page.press("Delete this subject")
    page.press("Delete for good")
    assert "has changed meanwhile" in page.text("dialog")
    page.press("Close")

    page.press("Next")
    (last,) = page.texts("td .link")
    page.press(last)
    page.press("Delete this subject")
    page.press("Delete for good")
    assert rpc.error("GetSubject", subject_id=last)[0] == "NOT_FOUND"
    page.press("Close")
    assert "1–50 of 50 subjects" in page.text()
    page.emulate(390)
    page.screenshot("subjects-narrow")


def test_ids_and_attributes_stay_text(page, rpc, enrol, files):
    markup = "<img src=x onerror=alert(1)>\"'&amp;"
    enrol("a\u202enn", 11)
    page.go("Enrol")
    page.choose(files / "1_1.png")
    page.fill("Subject id", markup)
    add_attribute(page, "__proto__", markup)
    add_attribute(page, markup, "w" * 200)
    page.press("Enrol")
    stored = rpc.GetSubject(subject_id=markup).subject.attributes
    assert dict(stored) == {"__proto__": markup, markup: "w" * 200}
    page.go("Subjects")
    assert page.texts("td .link") == ["a\\u202enn", markup]
    page.go("Identify")
    page.choose(files / "1_2.png")
    page.press("Search")
    assert f"Match: {markup}" in page.text(".notice")
    page.press("Open the record")
    assert page.texts("dialog .attributes dt") == [markup, "__proto__"]
    page.screenshot("markup")
    assert page.all("main img, dialog img") == []


def test_the_keyboard_is_enough(page, rpc, files):
    def tab_to(name):
        for _ in range(40):
            page.keys(Keys.TAB)
            if page.focus().accessible_name.startswith(name):
                return page.focus()
        raise AssertionError(f"Tab does not reach {name}")

    def open_tab(name):
        tab_to(name)
        page.keys(Keys.ENTER)
        wait_until(lambda: page.focus().tag_name == "h1", "the heading to get the focus")
        page.rest()

    open_tab("Enrol")
    tab_to("Add the right index").send_keys(str(files / "2_1.png"))
    page.rest()
    assert page.focus().accessible_name == "Add the right index"
    tab_to("Subject id")
    page.keys("ann", Keys.ENTER)
    assert rpc.GetSubject(subject_id="ann").subject.fingers[0].position == 2

    open_tab("Subjects")
    tab_to("ann")
    page.keys(Keys.ENTER)
    page.keys(Keys.ESCAPE)
    assert page.focus().accessible_name == "ann"
    page.keys(Keys.ENTER)
    tab_to("Delete this subject")
    page.keys(Keys.ENTER)
    assert page.focus().accessible_name == "Keep"
    tab_to("Delete for good")
    page.keys(Keys.ENTER)
    assert rpc.GetStats().subject_count == 0


def test_galleries_and_the_servers_state(open_page, daemon, rpc, enrol, files):
    rpc.CreateGallery(gallery="watch", settings={"require_duplicate_check": True})
    enrol("ann", 1)
    enrol("bob", 2, 3, gallery="watch")
    page = open_page(daemon.whorl)
    page.choose(files / "2_2.png")
    page.press("Search")
    assert "No match" in page.text(".notice")
    page.control("All my galleries").click()
    page.press("Search")
    assert page.texts(".candidate .chip")[:2] == ["watch", "Match"]
    page.go("Subjects")
    page.fill("Gallery", "watch")
    assert page.texts("td .link") == ["bob"]
    page.go("Enrol")
    assert not page.control("Refuse fingers").is_enabled()

    page.go("Server")
    assert page.texts(".figures dd")[:3] == ["2", "3", "0"]
    assert page.texts("tr")[2].split()[:5] == ["watch", "1", "2", "0", "Always"]
    page.emulate(scheme="dark")
    page.screenshot("server")
    daemon.stop()
    wait_until(lambda: "Check that whorld is running" in page.text(), "the outage to show")
    daemon.start()
    wait_until(lambda: "Serving" in page.text(), "the recovery to show")


def test_the_page_has_the_operators_roles_only(open_page, start_daemon, files, tmp_path):
    access = tmp_path / "access"
    tokens = {
        roles: Cli()("token", "create", roles, "--roles", roles, "--access-file", access).stdout
        for roles in ("all", "search")
    }
    address = start_daemon(f"--access-file={access}").address
    Cli(address, WHORL_TOKEN=tokens["all"])("enroll", files / "1_1.png", "--id", "ann")
    page = open_page(Cli(address, WHORL_TOKEN=tokens["search"]))
    page.choose(files / "1_2.png")
    page.press("Search")
    assert "Match: ann" in page.text(".notice")
    assert "you need the “read” role" in page.text()
    assert page.buttons("Open the record") == []
    page.go("Subjects")
    assert "You lack the “read” role" in page.text(".notice")


def test_a_browser_needs_a_fresh_link(page):
    used = page.console.link
    assert page.driver.current_url == page.console.origin + "/"
    assert page.driver.get_cookies() == []
    page.visit(used)
    assert page.text("h1") == "Identify"
    page.run("localStorage.clear()")
    page.visit(used)
    assert "This link has been used" in page.text()
    page.screenshot("shut-out")
    page.console.read_link()
    page.driver.get(page.console.link)
    wait_until(lambda: page.driver.title.startswith("Identify"), "the new link to work")
    page.console.process.terminate()
    page.console.process.wait()
    page.go("Server")
    assert "The console has stopped" in page.text("[role=alert]")


def test_a_page_on_another_port_can_do_nothing(page, rpc, enrol):
    class Blank(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"<html><h1>Elsewhere")

    enrol("ann", 1)
    key = page.run("return localStorage.getItem('whorl-key')")
    attempts = """const [origin, key] = arguments;
        const request = {method: "POST", body: '{"subject_id": "ann"}', headers: {"Whorl-Secret": key}};
        return Promise.allSettled(["cors", "no-cors"].map(
            (mode) => fetch(origin + "/api/DeleteSubject", {...request, mode})))"""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Blank) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.visit(f"http://127.0.0.1:{site.server_port}/")
        assert page.run("return localStorage.length + document.cookie.length") == 0
        page.run(attempts, page.console.origin, key)
        site.shutdown()
    assert rpc.GetStats().subject_count == 1
    assert "CORS" in "".join(page.faults())
