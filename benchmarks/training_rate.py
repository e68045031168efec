"""Times training steps on the large backbone, as the shipped adapters were trained and by default.

python benchmarks/training_rate.py csmd_test.tsv
"""

import argparse
import time
from pathlib import Path

import torch
from contenders import read_pairs

from meaningbert.models.checkpoints import Checkpoint
from meaningbert.models.pretrained import load_tokenizer
from meaningbert.models.processor import has_bfloat16
from meaningbert.training.lean_forward import lean_forward
from meaningbert.training.model import build_model
from meaningbert.training.settings import Settings

BACKBONE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"


def main(file: Path, rounds: int) -> None:
    files = Checkpoint(BACKBONE).locate()
    pairs = sorted(read_pairs(file, 64), key=lambda pair: len("".join(pair)))[24:40]
    sides = map(list, zip(*pairs, strict=True))
    batch = load_tokenizer(files.folder)(*sides, padding=True, return_tensors="pt")
    plain = build_model(files, Settings(lora_layers=12, no_dropout=True)).train()
    targets = "value,output,feed-forward,pooler"
    frozen = build_model(files, Settings(lora_layers=12, no_dropout=True, lora_targets=targets))
    dtype = "mixed" if has_bfloat16() else "float32"
    passes = {"transformers, float32": plain, f"lean, {dtype}": lean_forward(frozen, dtype, 512)}
    print(f"{batch['attention_mask'].sum() / len(pairs):.0f} tokens an example")
    for number in range(rounds + 1):
        for name, forward in passes.items():
            start = time.perf_counter()
            torch.square(forward(**batch).logits).mean().backward()
            if number:  # the first packs the weights
                print(f"{name}: {len(pairs) / (time.perf_counter() - start):.2f} examples a second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--rounds", type=int, default=2)
    main(**vars(parser.parse_args()))
