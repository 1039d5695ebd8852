"""What every call has in common: the token, the deadline and the retries."""

import dataclasses
import math
import random
import re
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

import grpc
from google.protobuf.message import Message

from ._errors import Error, ResourceExhausted, Unavailable, to_error

_FIRST_PAUSE_SECONDS = 0.02
_LONGEST_PAUSE_SECONDS = 1.0
# Well inside the server's limits, and a few seconds of its work.
_BATCH_ENTRIES = 1000
_BATCH_BYTES = 16 << 20
# gRPC counts nanoseconds in 64 bits, and takes a deadline that overflows them as past.
_LONGEST_TIMEOUT_SECONDS = 1e8


class _PagedRequest(Protocol):
    page_token: str


class _Page(Protocol):
    next_page_token: str


Reply = TypeVar("Reply")
Page = TypeVar("Page", bound=_Page)
Entry = TypeVar("Entry", bound=Message)


@dataclasses.dataclass(frozen=True)
class Caller:
    timeout: float
    retry: float
    token: str = dataclasses.field(repr=False)

    def __post_init__(self) -> None:
        if not (self.timeout > 0 and self.retry >= 0):
            raise ValueError("timeout must be above 0 seconds, and retry at least 0")
        # gRPC's own complaint would quote the token.
        if not re.fullmatch("[!-~]*", self.token):
            raise ValueError("the token has a space or a character that is not ASCII")

    def __call__(self, method: Callable[..., Reply], request: object) -> Reply:
        """Every attempt sends the same `request`, so a write's request id makes it safe."""
        metadata = (("authorization", f"Bearer {self.token}"),) if self.token else None
        deadline = time.monotonic() + min(self.timeout, _LONGEST_TIMEOUT_SECONDS)
        give_up = math.inf
        pause = _FIRST_PAUSE_SECONDS
        while True:
            try:
                return method(request, timeout=deadline - time.monotonic(), metadata=metadata)
            except grpc.RpcError as failure:
                error = to_error(failure)
            now = time.monotonic()
            give_up = min(give_up, now + self.retry, deadline)
            # Callers that were refused together must not come back together.
            wait = pause * random.SystemRandom().uniform(0.5, 1)
            if not _may_pass(error) or now + wait >= give_up:
                raise error
            time.sleep(wait)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def pages(self, method: Callable[..., Page], request: _PagedRequest) -> Iterator[Page]:
        while True:
            page = self(method, request)
            request.page_token = page.next_page_token
            yield page
            if not request.page_token:
                return


def _may_pass(error: Error) -> bool:
    # gRPC refuses an oversized message with the code that also means "busy".
    return isinstance(error, Unavailable | ResourceExhausted) and "larger than max" not in str(
        error
    )


def batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Cuts `entries` into lists that each fit a request."""
    batch: list[Entry] = []
    batch_bytes = 0
    for entry in entries:
        entry_bytes = entry.ByteSize()
        if batch and (len(batch) == _BATCH_ENTRIES or batch_bytes + entry_bytes > _BATCH_BYTES):
            yield batch
            batch, batch_bytes = [], 0
        batch.append(entry)
        batch_bytes += entry_bytes
    if batch:
        yield batch
