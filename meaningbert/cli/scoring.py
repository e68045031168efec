"""Runs a scorer or a checker over a command's pairs: here, or on a Ray cluster."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..basics.options import check_count

if TYPE_CHECKING:
    from ..corpus.run import Backend
    from ..scoring.result import Results
    from ..scoring.scorer import RowReader


def add_ray_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--ray", metavar="ADDRESS", help="run on a Ray cluster: its address, or local")
    add("--workers", type=int, help="Ray workers; default: one for each GPU, or for 4 CPUs")


def backend_for(
    args: argparse.Namespace, load: Callable[[], "RowReader"], result_type: type["Results"]
) -> "Backend":
    from ..corpus.run import ThisProcess

    if args.ray:
        from ..corpus.cluster import RayCluster

        use_gpus = getattr(args, "device", None) != "cpu"
        return RayCluster(
            args.ray, check_count("workers", args.workers), load, result_type, use_gpus
        )
    if args.workers is not None:
        raise ValueError("--workers counts Ray workers. Add --ray local, or leave it out.")
    return ThisProcess(load())
