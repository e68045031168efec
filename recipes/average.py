"""Averages adapters of which one continues the other. See recipes/README.md.

    python recipes/average.py OUTPUT ADAPTER ADAPTER

Adapters that share no start have unrelated factors, and their mean is worthless.
"""

import argparse
import shutil
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from meaningbert.models.folders import ADAPTER_FILE


def main(output: Path, adapters: list[Path]) -> None:
    states = [load_file(folder / ADAPTER_FILE) for folder in adapters]
    mean = {
        name: torch.stack([state[name] for state in states]).float().mean(0).to(tensor.dtype)
        for name, tensor in states[0].items()
    }
    output.mkdir()
    shutil.copy(adapters[0] / "config.json", output)
    save_file(mean, output / ADAPTER_FILE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("adapters", type=Path, nargs="+")
    main(**vars(parser.parse_args()))
