"""Makes a reply true only if it is a match.

Protobuf's messages are always true, so `if client.verify(...)` would let anybody in.
"""

from typing import Any

from . import v1


def _is_match(reply: Any) -> bool:
    return bool(reply.is_match)


def _has_match(reply: Any) -> bool:
    return any(candidate.is_match for candidate in reply.candidates)


def install() -> None:
    verdicts: list[Any] = [v1.VerifyResponse, v1.SweepVerifyResponse, v1.CompareResponse]
    for verdict in verdicts:
        verdict.__bool__ = _is_match
    search: Any = v1.IdentifyResponse
    search.__bool__ = _has_match
