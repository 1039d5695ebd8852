"""Every way to give a sample, as the server then reads it."""

import json
import sys
from importlib.metadata import version

import numpy as np
import pytest
import whorl
from harness import Cli
from PIL import Image
from whorl import Position


def test_this_is_the_installed_package_of_the_servers_version(client):
    assert whorl.__file__.startswith(sys.prefix)
    assert version("whorl") == client.stats().version


def test_every_form_of_an_image_is_the_same_finger(client, png, pixels):
    forms = {
        "text path": str(png),
        "bytes": png.read_bytes(),
        "memoryview": memoryview(bytearray(png.read_bytes())),
        "array": pixels,
        "by columns": np.asfortranarray(pixels),
        "strided": np.repeat(pixels, 2, axis=1)[:, ::2],
        "one channel": pixels[..., None],
        "colour": np.dstack([pixels] * 3),
        "12 bits": pixels.astype("<u2") * 16,
        "big-endian": (pixels.astype("u2") * 256).astype(">u2"),
    }
    [expected] = client.enroll("ann", png).subject.fingers
    for name, form in forms.items():
        reply = client.verify("ann", whorl.sample(form, dpi=500))
        assert reply.score > 100, name
        assert reply.fingers[0].minutia_count == pytest.approx(expected.minutia_count, abs=2), name
        assert reply.fingers[0].dpi_source == whorl.v1.DPI_SOURCE_REQUEST


def test_an_array_without_a_resolution_gets_a_notice(client, pixels):
    [notice] = client.enroll("ann", pixels).notices
    assert "500 dpi" in notice


def test_samples_come_singly_in_any_collection_or_by_position(client, template):
    def positions(samples):
        return [finger.position for finger in client.enroll("", samples).subject.fingers]

    assert positions(template(1, i) for i in (1, 2)) == [0, 0]
    assert positions({Position.LEFT_RING: template(1), 2: [template(2), template(2, 2)]}) == [
        9,
        2,
        2,
    ]
    own = whorl.sample(template(3), position=Position.LEFT_THUMB)
    assert positions({Position.RIGHT_THUMB: own}) == [1]
    assert positions(own) == [6]


def test_minutiae_and_xyt_match_their_template(client, template):
    client.enroll("ann", template(1))
    [finger] = json.loads(Cli()("inspect", template(1), "--json").stdout)["fingers"]
    rows = [(m["x"], m["y"], m["angle_degrees"]) for m in finger["minutiae"]]
    doubled = np.array(rows) * [2, 2, 1]
    xyt = "".join(f"{x} {y} {angle / 2}\n" for x, y, angle in rows).encode()

    assert client.verify("ann", whorl.minutiae(rows)).is_match
    assert client.verify("ann", whorl.minutiae(doubled, dpi=1000)).is_match
    assert client.verify("ann", whorl.sample(whorl.minutiae(doubled), dpi=1000)).is_match
    assert client.verify("ann", whorl.sample(xyt, xyt="m1")).is_match
    with pytest.raises(whorl.InvalidArgument, match="convention"):
        client.verify("ann", xyt)


def test_a_sweep_is_verified(client, tmp_path):
    Cli()("synth", "sweeps", tmp_path / "swipes", "--fingers=2", "--impressions=2")

    def stripes(name):
        return np.asarray(Image.open(tmp_path / f"swipes/{name}-256x8.png")).reshape(-1, 8, 256)

    client.enroll("ann", whorl.sweep(stripes("1_1")))
    reply = client.verify_sweep("ann", stripes("1_2"), include_path=True)
    assert reply
    assert reply.path
    assert not client.verify_sweep("ann", whorl.sweep(stripes("2_1")))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: whorl.sample(np.zeros((9, 9))), r"float64 of shape \(9, 9\)"),
        (lambda: whorl.sample(np.zeros((9, 9, 4), "uint8")), "shape"),
        (lambda: whorl.sample(None), "not NoneType"),
        (lambda: whorl.sample(b"", position=11), "11 is not a valid Position"),
        (lambda: whorl.sample(b"", xyt="iso"), "'nbis' or 'm1'"),
        (lambda: whorl.sweep(np.zeros((80, 256), "uint8")), "reshape"),
        (lambda: whorl.minutiae([(1, 2, 30), (1, 2, 30, 80)]), "row 2"),
        (lambda: whorl.minutiae([(i, i, 3.1) for i in range(9)]), "radians"),
    ],
)
def test_a_mistake_is_named(make, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        make()


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (tmp_path / "disk.img").open("wb") as file:
        file.truncate(57 << 20)
    with pytest.raises(ValueError, match="56 MiB"):
        whorl.sample(tmp_path / "disk.img")
