"""The precision-recall plot."""

from collections.abc import Mapping

from ..errors import needing_extra
from .scores import Summary

with needing_extra("plots"):
    from matplotlib.figure import Figure


def pr_figure(summaries: Mapping[str, Summary]) -> Figure:
    """One curve for each label."""
    figure = Figure(figsize=(5.5, 5), dpi=120, layout="constrained")
    axes = figure.add_subplot(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1))
    axes.grid(alpha=0.3)
    curves = []
    for summary in summaries.values():
        # A threshold that no map reaches has no precision.
        reached = summary.recall > 0
        curves += axes.plot(summary.recall[reached], summary.precision[reached])
    labels = [f"{label}: max F {summary.max_f:.3f}" for label, summary in summaries.items()]
    # Labels hold file names: no mathematics, and no bytes that are not text.
    legend = axes.legend(curves, [s.encode(errors="replace").decode() for s in labels], loc="lower left")
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
