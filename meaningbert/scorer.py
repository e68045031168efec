"""The public home of the MeaningBERT scorer."""

from .scoring.meaning import MeaningBERTScorer, score_pairs

__all__ = ["MeaningBERTScorer", "score_pairs"]
