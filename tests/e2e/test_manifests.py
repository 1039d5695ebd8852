"""`whorl enroll --manifest`, with the CSV as people and spreadsheets save it."""

import csv
import io
import json

import pytest
from harness import ERROR

ROWS = [
    ["subject", "position", "file", "name"],
    ["007", "right-index", "prints/1_1.ist", "Zo\u00eb, Jr"],
    ["007", "left-thumb", "prints/2_1.ist", ""],
    ["b b", "", "prints/3_1.ist", 'Bo "B"\nBell'],
]
EXPECTED = {
    "007": (["RIGHT_INDEX", "LEFT_THUMB"], {"name": "Zo\u00eb, Jr"}),
    "b b": (["UNSPECIFIED"], {"name": 'Bo "B"\nBell'}),
}


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def with_positions(first, second):
    return saved(ROWS).replace("right-index", first).replace("left-thumb", second)


FORMS = {
    "plain": saved(ROWS, lineterminator="\n"),
    "excel": "\ufeffsep=;\r\n"
    + saved([[*row, "", ""] for row in ROWS], delimiter=";")
    + ";;;;;\r\n",
    "tabs and quotes": saved(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "returns only": saved(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL).rstrip(),
    "title and gaps": saved([["Intake; March, 2027"], [], *ROWS[:2], [], ROWS[0], *ROWS[2:]]),
    "other order": saved([ROWS[i][::-1] for i in (0, 1, 3, 2)]),
    "typed": saved([["Subject ID", " Finger ", "FILE NAME", "Name"], *ROWS[1:]]).replace(
        "007,", " 007\u00a0,"
    ),
    "windows paths": saved(ROWS).replace("/", "\\"),
    "words": with_positions("Right Index Finger", "L_THUMB"),
    "codes": with_positions("2.00", "06"),
}


@pytest.fixture
def enroll(whorl, prefix, prints):
    def run(text, *flags, **options):
        manifest = prints.parent / "people.csv"
        manifest.write_bytes(text if isinstance(text, bytes) else text.encode())
        return whorl("enroll", "--manifest", manifest, "--id-prefix", prefix, *flags, **options)

    return run


@pytest.fixture
def stored(whorl, prefix):
    def read(id):
        subject = whorl.json("subjects", "show", prefix + id)
        assert subject["revision"] == "1"
        names = [f["position"].removeprefix("FINGER_POSITION_") for f in subject["fingers"]]
        return names, subject["attributes"]

    return lambda: {id: read(id) for id in whorl.subject_ids(prefix)}


def report_in(path):
    return list(csv.DictReader(path.open(encoding="utf-8-sig", newline="")))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_subjects(enroll, stored, form):
    result = enroll(FORMS[form], "--attributes", "name")
    assert (result.stdout, result.stderr) == ("Enrolled 2 subjects.\n", "")
    assert stored() == EXPECTED


def test_a_resolution_may_have_decimals_or_thousands(enroll, whorl, prefix):
    cells = ["569", "569,00", "1,000", "1.000", "1\u00a0000"]
    rows = [["ann", f"prints/{k + 1}_1.ist", cell] for k, cell in enumerate(cells)]
    enroll(saved([["id", "path", "DPI"], *rows]))
    fingers = whorl.json("subjects", "show", prefix + "ann")["fingers"]
    assert [finger["dpi"] for finger in fingers] == [569, 569, 1000, 1000, 1000]


def test_other_columns_are_stored_only_on_request(enroll, stored):
    assert "ignoring the columns name" in enroll(saved(ROWS)).stderr
    assert stored()["007"][1] == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (saved(ROWS[1:]), "no row names the columns"),
        (saved(ROWS).encode("utf-16"), "CSV UTF-8"),
        (saved(ROWS).encode("cp1252"), "CSV UTF-8"),
        (
            saved(ROWS) + '\r\nc,1,"prints/4_1.ist\r\nd,1,prints/5_1.ist\r\n',
            "row 6 has a stray quote",
        ),
        ("subject,file,File\na,prints/1_1.ist,prints/2_1.ist", "two columns"),
    ],
)
def test_a_table_that_cannot_be_read_stores_nothing(enroll, stored, text, cause):
    assert cause in enroll(text, status=ERROR).stderr
    assert stored() == {}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["b b", "index", "prints/4_1.ist"], "no finger position"),
        (["b b", "11", "prints/4_1.ist"], "no finger position"),
        (["b b", "1", "prints/none.ist"], "No such file"),
        (["b b", "1", "people.csv"], "people.csv"),
        (["b b", "1", "prints/broken.ist"], "broken.ist"),
        (["b b", "1"], "no file"),
        (["", "1", "prints/4_1.ist"], "no subject"),
        (["b b", "1", "prints/4_1.ist", "Another"], "another name"),
        (["b b", "1", "prints/4_1.ist", "Bell", "Bo"], "more cells"),
    ],
)
def test_a_bad_row_holds_back_its_subject_alone(enroll, stored, prints, tmp_path, row, cause):
    (prints / "broken.ist").write_bytes((prints / "4_1.ist").read_bytes()[:50])
    flags = ["--attributes", "name", "--report", tmp_path / "refused.csv"]
    result = enroll(saved([*ROWS, row]), *flags, status=ERROR)
    assert "row 5" in result.stderr
    assert cause in result.stderr
    assert list(stored()) == ["007"]
    held, bad = report_in(tmp_path / "refused.csv")
    assert (held["row"], bad["row"]) == ("4", "5")
    assert "row 5" in held["reason"]
    assert cause in bad["reason"]

    enroll(saved(ROWS), *flags)
    assert stored() == EXPECTED
    assert report_in(tmp_path / "refused.csv") == []


def test_what_would_mix_people_up_is_refused(enroll, stored, tmp_path):
    rows = [
        ["1.23457E+11", "1", "prints/1_1.ist"],
        ["1.23457E+11", "2", "prints/2_1.ist"],
        ["=cmd()", "1", "prints/3_1.ist"],
        ["d", "1", "./prints/3_1.ist"],
    ]
    enroll(saved([ROWS[0], *rows]), "--report", tmp_path / "refused.csv", status=ERROR)
    assert stored() == {}
    report = report_in(tmp_path / "refused.csv")
    assert "rounded" in report[1]["reason"]
    assert "row 5 has this file" in report[2]["reason"]
    assert report[2]["refused_subject"] == "'=cmd()"


@pytest.mark.parametrize("missing", ["#N/A", "#REF!", "#NAME?", "NULL", "NaN"])
def test_a_missing_value_is_no_id(enroll, stored, missing):
    rows = [[missing, "1", "prints/1_1.ist"], [missing, "2", "prints/2_1.ist"]]
    assert "missing value" in enroll(saved([ROWS[0], *rows]), status=ERROR).stderr
    assert stored() == {}


def test_a_dry_run_reads_every_file_and_stores_nothing(enroll, stored, prints):
    (prints / "3_1.ist").write_bytes(b"FMR\0")
    report = json.loads(enroll(saved(ROWS), "--dry-run", "--json", status=ERROR).stdout)
    assert report["acceptable"] == 1
    assert report["failures"][0]["files"] == ["prints/3_1.ist"]
    assert stored() == {}


def test_a_manifest_without_its_flag_is_recognised(whorl, tmp_path):
    (tmp_path / "people.csv").write_text(saved(ROWS))
    assert "--manifest" in whorl.error("enroll", tmp_path / "people.csv")
