"""Precision against recall on SNAX: a curve for each of our models, and the paper's systems."""

from pathlib import Path

from matplotlib.figure import Figure

from ..papers.snax_tables import published


def plot_trade_off(curves: dict[str, list[dict]], path: Path) -> None:
    figure = Figure(figsize=(7.5, 5), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        points = [point for point in points if point["r"]]
        [line] = axes.plot(*([100 * point[key] for point in points] for key in "rp"), label=name)
        for point in (point for point in points if point["default"]):
            axes.plot(100 * point["r"], 100 * point["p"], "*", ms=14, color=line.get_color())
    systems = published()
    for encoder, mark in zip(dict.fromkeys(key[0] for key in systems), "os^D", strict=True):
        rows = [figures for key, figures in systems.items() if key[0] == encoder]
        places = ([row[key] for row in rows] for key in "RP")
        axes.plot(*places, mark, ms=5, color="dimgrey", mfc="none", label=f"Paper: {encoder}")
    axes.set(xlabel="Relaxed recall", ylabel="Relaxed precision", xlim=(30, 85), ylim=(35, 85))
    axes.set_title("SNAX test set, as min_score varies. A star marks the default.")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)
