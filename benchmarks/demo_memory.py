"""Peak memory once the demo has used every model. The folders come from stand_ins.py.

python benchmarks/demo_memory.py LARGE BERT
"""

import resource
import sys

from meaningbert.demo.models import Models
from meaningbert.demo.pair_check import check_pair
from meaningbert.models.catalog import CHECKPOINTS

if __name__ == "__main__":
    shipped = [name for name, checkpoint in CHECKPOINTS.items() if not checkpoint.location]
    models = Models(shipped[0], [*shipped, *sys.argv[1:]], {})
    pair = "The ferry leaves at noon. It takes an hour.", "The boat goes at 12:00. It is quick."
    for name in models.names:
        assert check_pair(models, *pair, name).row is not None
    for metric in ("semscore", "nli"):
        models.sibling(metric).score(pair[:1], pair[1:])
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GiB")
