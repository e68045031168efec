"""Everything the MeaningBERT metric needs.

`evaluate` fetches a Hub script's modules one level deep, so this folder stays flat, its modules
import each other relatively, and they need nothing beyond requirements.txt. None of it is public.
"""
