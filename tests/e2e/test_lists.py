"""Lists of minutiae, as people and spreadsheets save them."""

import pytest

ROWS = [(100 + 37 * i % 200, 90 + 61 * i % 300, 20.5 + 33 * i % 300) for i in range(9)]


def table(row, above="", newline="\n"):
    return above + "".join(row.format(x=x, y=y, a=a) + newline for x, y, a in ROWS)


SAME = {
    "bare": table("{x},{y},{a}"),
    "spaces": table("  {x}   {y} {a}", "# from the scanner\n"),
    "windows": table("{x},{y},{a},,", "\ufeffX,Y,Angle,,\r\n", "\r\n,,,,\r\n"),
    "old mac": table("{x}\t{y}\t{a}", newline="\r"),
    "decimal commas": table("{x};{y};{a}", "x;y;angle\n").replace(".", ","),
    "three decimals": table("{x}.000,{y}.000,{a}00"),
    "reordered": table('{a},"a, b",{y},{x}', 'Left thumb, Monday\n\n"Theta",note,y,x\n'),
}

REFUSED = {
    "line 3: y is not a number": table("{x},{y},{a}", "x,y,angle\n1,2,3\n4,n/a,5\n"),
    "a header can name them": table("{x},{y},{a},80"),
    "thousands": table("{x};{y};{a}", "1.024;5;6\n"),
    "decimals": table("{x};{y};{a}", "5;1,024;6\n"),
    "line 2: x is not a number": table("{x},{y},{a}", "x,y,angle\n#REF!,5,6\n"),
    "radians": table("{x},{y},3.1"),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_minutiae(whorl, prefix, tmp_path, form):
    (tmp_path / "list.csv").write_bytes(SAME[form].encode())
    whorl("enroll", "--id", prefix + "a", tmp_path / "list.csv")
    [sample] = whorl.json("subjects", "show", prefix + "a", "--samples")["samples"]
    assert [(m["x"], m["y"], m["angle_degrees"]) for m in sample["minutiae"]["minutiae"]] == ROWS


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_wrong_or_ambiguous_is_refused(whorl, tmp_path, cause):
    (tmp_path / "list.txt").write_text(REFUSED[cause])
    assert cause in whorl.error("identify", tmp_path / "list.txt")
