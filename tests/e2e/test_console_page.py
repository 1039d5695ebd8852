"""The console's records, galleries, keyboard and way in, in Chromium."""

import http.server
import threading

from harness import Cli, wait_until
from selenium.webdriver import Keys

pytest_plugins = ["console_fixtures"]


def test_subjects_are_paged_opened_and_deleted(page, daemon, api, enrol, synth):
    enrol("ann", 1, 2, 3, 4, 6, 7, 11, attributes={"name": "Ann Example", "born": "1984"})
    daemon.whorl("enroll", synth("prints", "crowd", "--fingers", 50))
    page.go("Subjects")
    assert "1 to 50 of 51 subjects" in page.text()
    page.screenshot("subjects")
    page.press("ann")
    assert len(page.all("dialog .tile image")) == 7
    assert "Ann Example" in page.text("dialog")
    page.screenshot("record")
    page.press("Delete this subject")
    page.press("Keep")
    api.UpdateSubject(subject_id="ann", set_attributes={"note": "new"})
    page.press("Delete this subject")
    page.press("Delete for good")
    assert "has changed meanwhile" in page.text("dialog")
    page.press("Close")

    page.press("Next")
    (last,) = page.texts("td .link")
    page.press(last)
    page.press("Delete this subject")
    page.press("Delete for good")
    assert api.error("GetSubject", subject_id=last)[0] == "NOT_FOUND"
    page.press("Close")
    assert "1 to 50 of 50 subjects" in page.text()
    page.emulate(390)
    page.screenshot("subjects-narrow")


def test_ids_and_attributes_stay_text(page, api, enrol, files):
    markup = "<img src=x onerror=alert(1)>\"'&amp;"
    enrol("a\u202enn", 11)
    page.go("Enrol")
    page.choose(files / "1_1.png")
    page.fill("Subject id", markup)
    page.add_attribute("__proto__", markup)
    page.add_attribute(markup, "w" * 200)
    page.press("Enrol")
    stored = api.GetSubject(subject_id=markup).subject.attributes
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


def test_the_keyboard_is_enough(page, api, files):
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
    assert api.GetSubject(subject_id="ann").subject.fingers[0].position == 2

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
    assert api.GetStats().subject_count == 0


def test_galleries_and_the_servers_state(open_page, daemon, api, enrol, files):
    api.CreateGallery(gallery="watch", settings={"require_duplicate_check": True})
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


def test_a_page_on_another_port_can_do_nothing(page, api, enrol):
    class Blank(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"<html><h1>Elsewhere")

    enrol("ann", 1)
    key = page.run("return localStorage.getItem('whorl-key')")
    attempts = """const [origin, key] = arguments;
        const request = {method: "POST", body: '{"subject_id": "ann"}'};
        request.headers = {"Whorl-Secret": key};
        return Promise.allSettled(["cors", "no-cors"].map(
            (mode) => fetch(origin + "/api/DeleteSubject", {...request, mode})))"""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Blank) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.visit(f"http://127.0.0.1:{site.server_port}/")
        assert page.run("return localStorage.length + document.cookie.length") == 0
        page.run(attempts, page.console.origin, key)
        site.shutdown()
    assert api.GetStats().subject_count == 1
    assert "CORS" in "".join(page.faults())
