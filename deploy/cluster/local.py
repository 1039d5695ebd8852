"""Runs a whole cluster on this machine, on loopback only, until it is interrupted."""

import argparse
import itertools
import os
import signal
import sys
from pathlib import Path

from cluster import Cluster
from processes import StartError

BIN = Path(__file__).resolve().parents[2] / "build" / "bin"


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("local.sh", description=__doc__)
    add = parser.add_argument
    folder = Path(f"/var/tmp/whorl-cluster-{os.getuid()}")
    add("--dir", type=Path, default=folder, help="keeps the data and the logs (%(default)s)")
    add("--listen", default="127.0.0.1:50051", help="the router's address (%(default)s)")
    add("--first-port", type=int, default=24100, help="of those for the rest (%(default)s)")
    add("--shards", type=int, default=2, choices=range(1, 65), metavar="1..64")
    add("--replicas", type=int, default=2, choices=range(1, 5), help="of each shard")
    return parser.parse_args()


def main() -> None:
    arguments = read_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    ports = itertools.count(arguments.first_port)
    try:
        with Cluster(arguments.dir.absolute(), BIN / "whorld", ports) as cluster:
            shards = cluster.start_shards(arguments.shards, arguments.replicas)
            router = cluster.start_router(shards, address=arguments.listen)
            print(f"The cluster is ready, with its data and logs in {cluster.folder}.")
            print(f"Try: WHORL_SERVER={router.address} {BIN / 'whorl'} stats", flush=True)
            signal.pause()
    except KeyboardInterrupt:
        print("Stopped. The data is kept for the next start.")
    except (StartError, OSError) as error:
        sys.exit(f"local.sh: {error}")


if __name__ == "__main__":
    main()
