"""What Figure 5 of Scaboro et al. (2022) compares: each strategy's false positives and scores."""

from pathlib import Path

from matplotlib.figure import Figure

from .snax_tables import BASELINE, BOTH, MEASURES, Results, System

STRATEGIES = {
    "Baseline": BASELINE,
    "Data augmentation": System("N+S"),
    "Model combination": System("A+X", "NegB°SpecB"),
    "Both": BOTH,
}
PUBLISHED = "endr-bert"  # the encoder of the paper's figure
BAR_WIDTH = 0.2


def plot(results: Results, encoder: str, path: Path) -> None:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    counts, scores = figure.subplots(1, 2, width_ratios=[5, 3])
    for axes, names in ((counts, MEASURES[:5]), (scores, MEASURES[5:])):
        for i, (label, system) in enumerate(STRATEGIES.items()):
            places = [x + (i - 1.5) * BAR_WIDTH for x in range(len(names))]
            if (result := results[encoder, system]).runs:
                means, spread = result.mean(), result.spread()
                errors = [spread[name] for name in names] if spread else None
                heights = [means[name] for name in names]
                axes.bar(places, heights, BAR_WIDTH, yerr=errors, color=f"C{i}", label=label)
            if paper := results[PUBLISHED, system].published:
                mark = None if i else "The paper's EnDR-BERT"
                axes.plot(places, [paper[name] for name in names], "kD", ms=4, label=mark)
        axes.set_xticks(range(len(names)), ["All" if name == "FP" else name for name in names])
        axes.spines[["top", "right"]].set_visible(False)
    counts.set_title("False positives, by the tweet's class")
    scores.set_title("Relaxed scores")
    counts.legend(frameon=False)
    figure.suptitle(f"SNAX test set, {encoder}: mean and standard deviation over seeds")
    figure.savefig(path, dpi=110)
