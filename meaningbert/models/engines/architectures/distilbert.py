"""DistilBERT, which is BERT under other names."""

import torch

from .bert import Bert, LayerNames


class DistilBert(Bert):
    model_types = ("distilbert",)
    prefix = "distilbert."
    layers = "transformer.layer"
    names = LayerNames(
        "attention.q_lin",
        "attention.k_lin",
        "attention.v_lin",
        "attention.out_lin",
        "sa_layer_norm",
        "ffn.lin1",
        "ffn.lin2",
        "output_layer_norm",
    )
    pooler = "pre_classifier"
    pooler_activation = staticmethod(torch.relu)
    settings = Bert.settings | {"activation": ("gelu", ["gelu"])}
