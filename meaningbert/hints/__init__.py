"""Hint convergence: how far a hint narrows the answers to a question. See docs/hints.md."""

from .classifiers import NeuralNetworkBased, Specificity
from .data import Answer, Hint, Instance, Question
from .llm import LlmBased

__all__ = [
    "Answer",
    "Hint",
    "Instance",
    "LlmBased",
    "NeuralNetworkBased",
    "Question",
    "Specificity",
]
