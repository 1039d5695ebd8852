"""A failed call, as an exception of its status code's own class."""

import grpc

from . import v1


class Error(Exception):
    """A call failed. The message is the server's, and names the cause."""

    code: grpc.StatusCode = grpc.StatusCode.UNKNOWN
    #: What the duplicate check found, if that is why an enrolment failed.
    refusal: v1.Refusal | None = None


class InvalidArgument(Error):
    """A sample cannot be read or has too little in it, or a limit is broken."""


class NotFound(Error):
    """There is no such subject or gallery."""


class AlreadyExists(Error):
    """The id is taken, or the fingers are enrolled under another."""


class Aborted(Error):
    """The subject does not have the expected revision."""


class FailedPrecondition(Error):
    """The request is sound, but the subject or the server is in no state for it."""


class Unauthenticated(Error):
    """The server wants a token or a client certificate that it knows."""


class PermissionDenied(Error):
    """The caller lacks a role, or access to the gallery."""


class ResourceExhausted(Error):
    """The server is busy or out of disk, or the request is too large."""


class Unavailable(Error):
    """The server cannot be reached, or is loading. A write may have taken effect."""


class DeadlineExceeded(Error):
    """The server did not answer in time. A write may have taken effect."""


_CLASSES = {
    grpc.StatusCode.INVALID_ARGUMENT: InvalidArgument,
    grpc.StatusCode.NOT_FOUND: NotFound,
    grpc.StatusCode.ALREADY_EXISTS: AlreadyExists,
    grpc.StatusCode.ABORTED: Aborted,
    grpc.StatusCode.FAILED_PRECONDITION: FailedPrecondition,
    grpc.StatusCode.UNAUTHENTICATED: Unauthenticated,
    grpc.StatusCode.PERMISSION_DENIED: PermissionDenied,
    grpc.StatusCode.RESOURCE_EXHAUSTED: ResourceExhausted,
    grpc.StatusCode.UNAVAILABLE: Unavailable,
    grpc.StatusCode.DEADLINE_EXCEEDED: DeadlineExceeded,
}


def to_error(failure: grpc.Call) -> Error:
    code = failure.code()
    error = _CLASSES.get(code, Error)(failure.details() or code.name)
    error.code = code
    for key, value in failure.trailing_metadata() or ():
        if key == "whorl-refusal-bin":
            error.refusal = v1.Refusal.FromString(value)
    return error
