"""The public home of the MeaningBERT scorer."""

from .core.meaning_scorer import MeaningBERTScorer, score_pairs

__all__ = ["MeaningBERTScorer", "score_pairs"]
