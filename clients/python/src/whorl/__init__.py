"""The client of the Whorl fingerprint identification server.

    with whorl.Client("127.0.0.1:50051") as client:
        client.enroll("ann", "ann.png")
        if client.verify("ann", "visitor.png").is_match:
            ...

Replies are the API's own messages, which are in `whorl.v1`.
"""

from . import _truth, v1
from ._client import Client, Mode
from ._errors import (
    Aborted,
    AlreadyExists,
    DeadlineExceeded,
    Error,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    ResourceExhausted,
    Unauthenticated,
    Unavailable,
)
from ._samples import Position, Samples, Source, minutiae, sample, sweep

__all__ = [
    "Aborted",
    "AlreadyExists",
    "Client",
    "DeadlineExceeded",
    "Error",
    "FailedPrecondition",
    "InvalidArgument",
    "Mode",
    "NotFound",
    "PermissionDenied",
    "Position",
    "ResourceExhausted",
    "Samples",
    "Source",
    "Unauthenticated",
    "Unavailable",
    "minutiae",
    "sample",
    "sweep",
    "v1",
]

_truth.install()
