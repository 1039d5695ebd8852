"""From what callers hold to the API's samples. The server does all of the decoding."""

import enum
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Protocol, cast, runtime_checkable

from . import v1


class Position(enum.IntEnum):
    """ISO's finger codes."""

    UNKNOWN = 0
    RIGHT_THUMB = 1
    RIGHT_INDEX = 2
    RIGHT_MIDDLE = 3
    RIGHT_RING = 4
    RIGHT_LITTLE = 5
    LEFT_THUMB = 6
    LEFT_INDEX = 7
    LEFT_MIDDLE = 8
    LEFT_RING = 9
    LEFT_LITTLE = 10


@runtime_checkable
class Array(Protocol):
    """A NumPy array, named so that only those who use NumPy need it."""

    def __array__(self) -> Any: ...


#: The path or the bytes of a file, an array of pixels, or a finished sample.
Source = str | os.PathLike[str] | bytes | bytearray | memoryview | Array | v1.Sample
#: One source, several, or a dictionary of them by position.
Samples = (
    Source | Sequence[Source] | Iterator[Source] | Mapping[Position, Source | Sequence[Source]]
)

_SOURCE_TYPES = (str, os.PathLike, bytes, bytearray, memoryview, v1.Sample, Array)
_XYT_CONVENTIONS = {"nbis": v1.XYT_CONVENTION_NBIS, "m1": v1.XYT_CONVENTION_M1}
# What the server keeps for one subject.
_MAX_FILE_BYTES = 56 << 20


def to_code(position: int) -> "v1.FingerPosition.ValueType":
    return cast("v1.FingerPosition.ValueType", Position(position).value)


def sample(
    source: Source,
    *,
    position: int = Position.UNKNOWN,
    dpi: int = 0,
    xyt: Literal["nbis", "m1"] | None = None,
) -> v1.Sample:
    """A sample with what its source does not say: the finger, the resolution, or the convention
    of an .xyt file. What is given here overrides the source."""
    result = v1.Sample()
    if isinstance(source, v1.Sample):
        result.CopyFrom(source)
    elif isinstance(source, str | os.PathLike):
        result.file = _read(source)
    elif isinstance(source, bytes | bytearray | memoryview):
        result.file = bytes(source)
    elif isinstance(source, Array):
        _set_pixels(source.__array__(), result)
    else:
        raise TypeError(f"a sample is a path, bytes or a NumPy array, not {type(source).__name__}")
    if position:
        result.position = to_code(position)
    if dpi and result.HasField("minutiae"):
        result.minutiae.dpi = dpi
    elif dpi and result.HasField("sweep"):
        result.sweep.dpi = dpi
    elif dpi:
        result.dpi = dpi
    if xyt is not None:
        if xyt not in _XYT_CONVENTIONS:
            raise ValueError(f"xyt is 'nbis' or 'm1', not {xyt!r}")
        result.xyt_convention = _XYT_CONVENTIONS[xyt]
    return result


def minutiae(rows: Iterable[Sequence[float]] | Array, *, dpi: int = 500) -> v1.Sample:
    """A sample from rows of x, y, angle and, optionally, type (1 ending, 2 bifurcation).

    Pixels count from the top left, and degrees counter-clockwise from the x axis.
    """
    result = v1.Sample(minutiae=v1.MinutiaList(dpi=dpi))
    for number, row in enumerate(rows.__array__().tolist() if isinstance(rows, Array) else rows, 1):
        if len(row) not in (3, 4) or (len(row) == 4 and row[3] not in (0, 1, 2)):
            raise ValueError(f"row {number} is not x, y, angle and an optional type of 0, 1 or 2")
        kind = cast("v1.MinutiaType.ValueType", int(row[3]) if len(row) == 4 else 0)
        result.minutiae.minutiae.add(x=row[0], y=row[1], angle_degrees=row[2], type=kind)
    listed = result.minutiae.minutiae
    # Read as degrees, such a list would match nobody and nothing would say why.
    if len(listed) > 3 and all(abs(minutia.angle_degrees) <= 6.3 for minutia in listed):
        raise ValueError("the angles look like radians, and must be degrees")
    return result


def sweep(stripes: Array, *, dpi: int = 500) -> v1.Sample:
    """A sample from one swipe: a uint8 array of stripes x lines x pixels, in order of capture."""
    array = stripes.__array__()
    if array.ndim != 3 or array.dtype != "uint8":
        raise ValueError(
            f"a sweep is uint8 of shape (stripes, lines, pixels), not {_describe(array)}; "
            "for stacked stripes use array.reshape(-1, stripe_height, width)"
        )
    _, lines, width = array.shape
    swipe = v1.Sweep(width=width, stripe_height=lines, pixels=array.tobytes(), dpi=dpi)
    return v1.Sample(sweep=swipe)


def to_samples(samples: Samples, position: int = Position.UNKNOWN) -> list[v1.Sample]:
    if isinstance(samples, Mapping):
        return [each for finger, some in samples.items() for each in to_samples(some, finger)]
    is_single = isinstance(samples, _SOURCE_TYPES) or not isinstance(samples, Iterable)
    sources = cast("Iterable[Source]", [samples] if is_single else samples)
    return [
        source
        if isinstance(source, v1.Sample) and not position
        else sample(source, position=position)
        for source in sources
    ]


def _read(path: str | os.PathLike[str]) -> bytes:
    with open(path, "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > _MAX_FILE_BYTES:
            raise ValueError(f"{path} is larger than the limit of {_MAX_FILE_BYTES >> 20} MiB")
        return file.read()


def _set_pixels(array: Any, result: v1.Sample) -> None:
    is_grey = array.ndim == 2 or (array.ndim == 3 and array.shape[2] == 1)
    is_colour = array.ndim == 3 and array.shape[2] == 3
    if is_grey and array.dtype == "uint8":
        result.image.height, result.image.width = array.shape[:2]
        result.image.pixels = array.tobytes()
    elif is_grey and array.dtype.name == "uint16":
        result.file = _netpbm("P5", array.astype(">u2"))
    elif is_colour and array.dtype == "uint8":
        result.file = _netpbm("P6", array)
    else:
        raise ValueError(
            "an image is uint8 or uint16 of shape (height, width), or uint8 of shape "
            f"(height, width, 3), not {_describe(array)}; see also whorl.minutiae and whorl.sweep"
        )


def _netpbm(signature: str, array: Any) -> bytes:
    height, width = array.shape[:2]
    header = f"{signature} {width} {height} {256**array.itemsize - 1}\n"
    return b"".join([header.encode(), array.tobytes()])


def _describe(array: Any) -> str:
    return f"{array.dtype} of shape {array.shape}"
