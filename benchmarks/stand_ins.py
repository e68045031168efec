"""Writes one-logit models of the real shapes. Their scores mean nothing.

python benchmarks/stand_ins.py large FOLDER
"""

import argparse
from pathlib import Path

import torch
import transformers

MODELS = {
    "large": ("MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli", 256),
    "base": ("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", 256),
    "bert": ("google-bert/bert-base-uncased", 512),
}
CALIBRATION = [
    ("The bridge opened in 1932 after six years of work.", rewrite)
    for rewrite in (
        "After six years of work, the bridge opened in 1932.",
        "The bridge opened.",
        "The bridge never opened, although the town had paid for it twice over.",
        "Bake the loaf until it sounds hollow.",
    )
]


def write(shape: str, folder: Path, random_weights_from: Path | None = None) -> None:
    name, max_length = MODELS[shape]
    torch.manual_seed(0)
    auto = transformers.AutoModelForSequenceClassification
    tokenizer = transformers.AutoTokenizer.from_pretrained(random_weights_from or name)
    if random_weights_from:
        model = auto.from_config(transformers.AutoConfig.from_pretrained(random_weights_from))
    else:
        model = auto.from_pretrained(name)
    model = model.float().eval()
    head = torch.nn.Linear(model.config.hidden_size, 1)
    head.weight.data = model.classifier.weight.data[:1] - model.classifier.weight.data[-1:]
    model.classifier, model.config.num_labels = head, 1
    model.config.meaningbert_output_head = "clamped"
    model.config.meaningbert_max_length = max_length
    with torch.no_grad():
        # Scores that spread over 0-100 make drift visible; clipped ones would hide it.
        inputs = tokenizer(*map(list, zip(*CALIBRATION, strict=True)), padding=True)
        logits = model(**inputs.convert_to_tensors("pt")).logits
        scale = 0.9 / (logits.max() - logits.min())
        head.bias.copy_((head.bias - logits.min()) * scale + 0.05)
        head.weight *= scale
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=MODELS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--random-weights-from", type=Path, help="a config and tokenizer folder")
    write(**vars(parser.parse_args()))
