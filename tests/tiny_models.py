"""Small random models, and what plain transformers makes of them."""

import json
import random
import string

import numpy as np
import torch
import transformers

WORDS = [
    "the",
    "a",
    "cat",
    "dog",
    "bird",
    "sat",
    "ran",
    "flew",
    "on",
    "under",
    "over",
    "mat",
    "tree",
    "house",
    "not",
    "big",
    "small",
    "red",
    "old",
    "new",
    "quickly",
    "slowly",
    "river",
    "city",
    "road",
    "rain",
    "sun",
    "night",
    "morning",
    "and",
    "but",
    "because",
]
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 256,  # one whole panel, so that both weight layouts are used
    "initializer_range": 0.3,
    "pad_token_id": 0,
}
DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_buckets": 256,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "type_vocab_size": 0,
}


def sentences(count, seed=0, shortest=3, longest=25):
    rng = random.Random(seed)
    return [
        " ".join(rng.choices(WORDS, k=rng.randint(shortest, longest))).capitalize() + "."
        for _ in range(count)
    ]


def write_model(folder, model_type="deberta-v2", labels=1, head="clamped", seed=0, **settings):
    """A one-logit model is scaled so that its scores spread over 0-100 and cross both ends."""
    folder.mkdir(parents=True, exist_ok=True)
    letters = string.ascii_lowercase + string.digits
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *string.punctuation]
    vocabulary = list(dict.fromkeys([*vocabulary, *letters, *(f"##{c}" for c in letters)]))
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    kind = "DistilBertTokenizer" if model_type == "distilbert" else "BertTokenizer"
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": kind}))
    settings = SIZES | (DEBERTA_V3 if model_type == "deberta-v2" else {}) | settings
    if head and labels == 1:
        settings["meaningbert_output_head"] = head
    config = transformers.AutoConfig.for_model(
        model_type, vocab_size=len(vocabulary), num_labels=labels, **settings
    )
    torch.manual_seed(seed)
    model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if name.endswith("bias") or "LayerNorm" in name:  # zeros and ones would hide a mix-up
                parameter += 0.1 * torch.randn_like(parameter)
        model.save_pretrained(folder)
        if labels == 1:
            logits = plain_logits(folder, sentences(40, 1), sentences(40, 2), 512)
            centre, spread = {"clamped": (0.5, 0.3), "sigmoid": (0, 2)}.get(head, (50, 30))
            last = [m for m in model.modules() if isinstance(m, torch.nn.Linear)][-1]
            last.bias.copy_((last.bias - logits.mean()) * spread / logits.std() + centre)
            last.weight *= spread / logits.std()
            model.save_pretrained(folder)
    return folder


def plain_logits(folder, firsts, seconds, max_length):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder).float().eval()
    options = {"truncation": True, "max_length": max_length, "return_tensors": "pt"}
    with torch.no_grad():
        pairs = zip(firsts, seconds, strict=True)
        return np.array(
            [model(**tokenizer([a], [b], **options)).logits[0].numpy() for a, b in pairs]
        )


def plain_scores(folder, firsts, seconds, head="clamped", max_length=256):
    logits = plain_logits(folder, firsts, seconds, max_length)[:, 0].astype(float)
    scores = {"linear": logits, "clamped": 100 * logits, "sigmoid": 100 / (1 + np.exp(-logits))}
    return np.clip(scores[head], 0, 100).tolist()


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def cached_backbone(name):
    """The folder in the Hub's cache that a shipped adapter needs. No model is loaded."""
    from meaningbert.models.catalog import resolve
    from meaningbert.models.prepared import read_config
    from meaningbert.models.weights import Weights

    files = resolve(name).locate()
    return Weights(files, read_config(files.folder)).folder.parent.parent
