"""Draws an audit."""

from pathlib import Path

import numpy as np

from ..basics.extras import require
from ..files.table import PathLike


def check_plot_path(path: PathLike) -> None:
    require("matplotlib", "audit")
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf") or not Path(path).parent.is_dir():
        raise ValueError(f"Cannot draw to {path}. Name a .png, .svg or .pdf in an existing folder.")


def draw(
    scatters: dict[str, tuple[np.ndarray, np.ndarray]],
    controls: dict[str, np.ndarray],
    path: PathLike,
) -> None:
    panels = len(scatters) + len(controls)
    rows = -(-panels // 3)
    figure = require("matplotlib.figure", "audit").Figure((11, 3.5 * rows), layout="constrained")
    axes = iter(figure.add_subplot(rows, 3, number + 1) for number in range(panels))
    for name, (scores, ratings) in scatters.items():
        panel = next(axes)
        panel.scatter(ratings, scores, s=10, alpha=0.4)
        panel.plot([0, 100], [0, 100], color="grey", linewidth=1)
        panel.set(xlabel="Rating", ylabel="Score")
        panel.set_title(Path(name).name, parse_math=False)
    for name, scores in controls.items():
        panel = next(axes)
        panel.hist(np.clip(scores, 0, 100), bins=np.linspace(0, 100, 41))
        panel.set(title=f"{name.capitalize()} controls", xlabel="Score", ylabel="Pairs")
    figure.savefig(path, dpi=130)
