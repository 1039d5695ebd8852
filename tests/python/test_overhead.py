"""What the package adds to a call of the generated stub with a ready request."""

import statistics
import time

import numpy as np
import pytest
import whorl
from harness import LONG, Rpc
from whorl import Position, v1

ROUNDS = 300
TARGET_MS = 1


def added_ms(bare, wrapped):
    """In this process's CPU time: the median difference of calls in turn, and the bare one."""
    pairs = []
    for _ in range(ROUNDS):
        start = time.process_time()
        bare()
        middle = time.process_time()
        wrapped()
        pairs.append((time.process_time() - middle - (middle - start), middle - start))
    return [1000 * statistics.median(column) for column in zip(*pairs, strict=True)]


@pytest.mark.skipif(not LONG, reason="a benchmark: tests/long.sh python")
def test_the_package_adds_little(daemon, client, template, png, pixels):
    client.enroll("ann", template(1))
    stub = v1.WhorlServiceStub(Rpc(daemon.address).channel)
    large = np.repeat(np.repeat(pixels, 2, axis=0), 2, axis=1)
    data = template(1, 2).read_bytes()
    probes = {
        "template, as bytes": lambda: [whorl.sample(data)],
        "ten templates, as paths": lambda: [
            whorl.sample(template(1, 2), position=position) for position in list(Position)[1:]
        ],
        "PNG, as a path": lambda: [whorl.sample(png)],
        f"array of {pixels.shape}": lambda: [whorl.sample(pixels, dpi=500)],
        f"array of {large.shape}": lambda: [whorl.sample(large, dpi=1000)],
    }
    for name, probe in probes.items():
        request = v1.VerifyRequest(subject_id="ann", samples=probe())
        added, bare = added_ms(
            lambda request=request: stub.Verify(request),
            lambda probe=probe: client.verify("ann", probe()),
        )
        print(f"{name:28} {bare:6.2f} ms bare, {added:5.2f} ms added")
        assert added <= TARGET_MS
