"""DistilBERT, which is BERT under other names."""

import torch

from .bert import Bert, LayerNames


class DistilBert(Bert):
    model_types = ("distilbert",)
    prefix = "distilbert."
    layers = "transformer.layer"
    names = LayerNames(
        *(f"attention.{name}_lin" for name in ("q", "k", "v", "out")),
        *("sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
    )
    pooler = "pre_classifier"
    pooler_activation = staticmethod(torch.relu)
    settings = Bert.settings | {"activation": ("gelu", ["gelu"])}
