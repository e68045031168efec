"""The public home of the scoring step for Ray Data."""

from .corpus.step import ScoreBatch

__all__ = ["ScoreBatch"]
