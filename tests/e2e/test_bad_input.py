"""Bad input is INVALID_ARGUMENT with the cause, stores nothing, and in a batch fails alone."""

import math
import struct

import grpc
import pytest


def patched(record, offset, layout, value):
    copy = bytearray(record)
    struct.pack_into(layout, copy, offset, value)
    return {"file": bytes(copy)}


def listed(count, dpi=500, **first):
    grid = [{"x": 20 * (i % 16), "y": 20 * (i // 16), "angle_degrees": i} for i in range(count)]
    grid[:1] = [minutia | first for minutia in grid[:1]]
    return {"minutiae": {"minutiae": grid, "dpi": dpi}}


# Each makes a sample from a good ISO record, and names a word of the cause.
BAD_SAMPLES = {
    "no content": (lambda _: {}, "no |empty"),
    "empty": (lambda _: {"file": b""}, "empty"),
    "not a record": (lambda _: {"file": b"Dear colleague"}, "not recognised"),
    "cut in the header": (lambda record: {"file": record[:15]}, "truncated|short|ends"),
    "cut in the minutiae": (lambda record: {"file": record[:-9]}, "length|truncated"),
    "wrong length": (lambda record: patched(record, 8, ">I", 1 << 31), "length"),
    "too many views": (lambda record: patched(record, 22, "B", 9), "view"),
    "wrong count": (lambda record: patched(record, 27, "B", 255), "minutiae"),
    "no resolution": (lambda record: patched(record, 18, ">H", 0), "resolution"),
    "absurd resolution": (lambda _: listed(20, dpi=90_000), "resolution"),
    "absurd coordinate": (lambda _: listed(20, x=1e9), "coordinate"),
    "NaN": (lambda _: listed(20, y=math.nan), "number|finite"),
    "infinite angle": (lambda _: listed(20, angle_degrees=math.inf), "angle"),
    "too few": (lambda _: listed(6), "too few"),
    "too many": (lambda _: listed(256), "too many"),
    "no such position": (lambda record: {"file": record, "position": 11}, "position"),
}


@pytest.fixture
def good(prints):
    return {"file": (prints / "1_1.ist").read_bytes()}


@pytest.mark.parametrize("fault", BAD_SAMPLES)
def test_a_bad_sample(rpc, whorl, prefix, good, fault):
    make, cause = BAD_SAMPLES[fault]
    bad = make(good["file"])
    batch = [("a", [good]), ("bad", [good, bad]), ("z", [good])]
    results = rpc.BatchEnroll(requests=[{"subject_id": prefix + i, "samples": s} for i, s in batch])
    assert [r.WhichOneof("outcome") for r in results.results] == ["subject", "error", "subject"]
    assert results.results[1].error.code == grpc.StatusCode.INVALID_ARGUMENT.value[0]

    for name, fields in [
        ("Enroll", {"subject_id": prefix + "bad"}),
        ("Verify", {"subject_id": prefix + "a"}),
        ("Identify", {}),
    ]:
        code, message = rpc.error(name, samples=[bad], **fields)
        assert code == "INVALID_ARGUMENT"
        assert any(word in message for word in cause.split("|")), message
    assert whorl.subject_ids(prefix) == ["a", "z"]


@pytest.mark.parametrize("id", ["x" * 257, "bell\a", "nul\0"], ids=["long", "control", "nul"])
def test_a_bad_id(rpc, whorl, prefix, good, id):
    assert rpc.error("Enroll", subject_id=prefix + id, samples=[good])[0] == "INVALID_ARGUMENT"
    assert whorl.subject_ids(prefix) == []


def test_no_samples(rpc, prefix):
    assert rpc.error("Enroll", subject_id=prefix + "a")[0] == "INVALID_ARGUMENT"
    assert rpc.error("Identify")[0] == "INVALID_ARGUMENT"


@pytest.mark.parametrize("count", [7, 255])
def test_the_limits_themselves_are_accepted(rpc, prefix, count):
    subject = rpc.Enroll(subject_id=prefix.ljust(256, "x"), samples=[listed(count)]).subject
    assert subject.fingers[0].minutia_count == count


def test_a_repeated_minutia_is_merged_after_the_count_is_checked(rpc, prefix):
    seven = listed(7, x=20, angle_degrees=1)
    assert rpc.Enroll(subject_id=prefix, samples=[seven]).subject.fingers[0].minutia_count == 6


def test_an_unknown_subject_is_not_found(rpc, prefix, good):
    assert rpc.error("Verify", subject_id=prefix, samples=[good])[0] == "NOT_FOUND"
    assert rpc.error("GetSubject", subject_id=prefix)[0] == "NOT_FOUND"
    assert rpc.error("DeleteSubject", subject_id=prefix)[0] == "NOT_FOUND"
