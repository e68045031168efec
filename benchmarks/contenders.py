"""The ways to get a checkpoint's scores. Each loader returns a function from pairs to scores."""

import functools
import itertools
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch

from meaningbert.files.pairs import open_pairs
from meaningbert.files.table import Reading
from meaningbert.models.tokens import shorter_first

Pair = tuple[str, str]
Score = Callable[[list[Pair]], np.ndarray]


def read_pairs(path: Path, count: int) -> list[Pair]:
    """Evenly spaced rows. Beyond the file's size they repeat, numbered so that none is a copy."""
    tsar = Reading(reference_column="original", prediction_column="reference")
    pairs = open_pairs(path, tsar if path.suffix == ".jsonl" else None)
    rows = [(r.row.references[0], r.row.prediction) for r in pairs.read()]
    # The peers then read each pair in the order that a symmetric checkpoint does.
    rows = list(dict.fromkeys(map(shorter_first, rows)))
    if count <= len(rows):
        return [rows[n * len(rows) // count] for n in range(count)]
    numbered = ((a, f"{copy} {b}" if copy else b) for copy in itertools.count() for a, b in rows)
    return list(itertools.islice(numbered, count))


def one_at_a_time(score: Score) -> Score:
    return lambda pairs: np.concatenate([score([pair]) for pair in pairs])


def metric(folder: str, device: str, dtype: str = "float32") -> Score:
    import evaluate

    import meaningbert

    options = {"checkpoint": folder, "device": device, "dtype": dtype, "progress": False}
    loaded = evaluate.load(meaningbert.metric_path(), **options)

    def score(pairs: list[Pair]) -> np.ndarray:
        references, predictions = zip(*pairs, strict=True)
        return np.array(loaded.compute(references=references, predictions=predictions)["scores"])

    return score


def stock_loop(folder: str, device: str) -> Score:
    """What a model card leads a user to write: file order, padded batches of 32."""
    model, encode = _plain(folder)
    model.to(device)

    @torch.inference_mode()
    def score(pairs: list[Pair]) -> np.ndarray:
        batches = (encode(pairs[n : n + 32]).to(device) for n in range(0, len(pairs), 32))
        return _scores(np.concatenate([model(**b).logits.cpu().numpy() for b in batches]))

    return score


def cross_encoder(folder: str, device: str) -> Score:
    from sentence_transformers import CrossEncoder
    from transformers import AutoConfig

    limit = AutoConfig.from_pretrained(folder).meaningbert_max_length
    model = CrossEncoder(folder, device=device, max_length=limit, activation_fn=torch.nn.Identity())
    return lambda pairs: _scores(model.predict(pairs, show_progress_bar=False))


def onnx_runtime(folder: str, device: str, int8: bool = False) -> Score:
    """Sorted by length, in batches of about 600 tokens. The export is kept in `folder`."""
    import onnxruntime

    path, encode = Path(folder, "onnx", "int8.onnx" if int8 else "float32.onnx"), _encoder(folder)
    if not path.exists():  # in another process, whose memory is not counted as this one's
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(_export, folder).result()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def score(pairs: list[Pair]) -> np.ndarray:
        lengths = encode(pairs)["attention_mask"].sum(1).numpy()
        order, logits = np.argsort(-lengths), np.zeros(len(pairs))
        while len(order):
            rows, order = np.split(order, [max(1, 600 // lengths[order[0]])])
            batch = encode([pairs[row] for row in rows])
            feed = {i.name: batch[i.name].numpy() for i in session.get_inputs()}
            logits[rows] = session.run(None, feed)[0][:, 0]
        return _scores(logits)

    return score


PEERS: dict[str, Callable[[str, str], Score]] = {
    "stock": stock_loop,
    "crossencoder": cross_encoder,
    "onnx": onnx_runtime,
    "onnx-int8": functools.partial(onnx_runtime, int8=True),
}


def load(name: str, folder: str, device: str = "cpu") -> Score:
    """A peer, the metric, or the metric with `name` as its dtype."""
    if name in PEERS:
        return PEERS[name](folder, device)
    return metric(folder, device, "float32" if name == "metric" else name)


def count_tokens(folder: str, pairs: list[Pair]) -> int:
    return int(_encoder(folder)(pairs)["attention_mask"].sum())


def _export(folder: str) -> None:
    """In float32 and in dynamic int8, whose range is halved where it would overflow."""
    from onnxruntime.quantization import quantize_dynamic

    model, encode = _plain(folder)
    example = dict(encode([("A short text.", "Another."), ("A somewhat longer text.", "More.")]))
    names = [n for n in ("input_ids", "attention_mask", "token_type_ids") if n in example]
    axes = {name: {0: "batch", 1: "tokens"} for name in names}
    inputs, path = tuple(example[name] for name in names), Path(folder, "onnx", "float32.onnx")
    path.parent.mkdir(exist_ok=True)
    torch.onnx.export(model, inputs, path, input_names=names, dynamic_axes=axes, dynamo=False)
    del model
    saturates = not torch.cpu._is_vnni_supported()  # noqa: SLF001
    quantize_dynamic(path, path.with_stem("int8"), per_channel=True, reduce_range=saturates)


def _plain(folder: str) -> tuple[Any, Callable[[list[Pair]], Any]]:
    from transformers import AutoModelForSequenceClassification

    return AutoModelForSequenceClassification.from_pretrained(folder).eval(), _encoder(folder)


def _encoder(folder: str) -> Callable[[list[Pair]], Any]:
    from transformers import AutoConfig, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    limit = AutoConfig.from_pretrained(folder).meaningbert_max_length
    options = {"padding": True, "truncation": True, "max_length": limit, "return_tensors": "pt"}
    return lambda pairs: tokenizer([a for a, _ in pairs], [b for _, b in pairs], **options)


def _scores(logits: np.ndarray) -> np.ndarray:
    return np.clip(100 * logits.reshape(-1).astype(float), 0, 100)
