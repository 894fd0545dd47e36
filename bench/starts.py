"""Compares whole fits from the random, the SVD and the default start."""

import json
import os
import subprocess
from pathlib import Path

from report.markdown import Row, table

PROGRAM = Path(os.environ.get("GCTF_BUILD", "build")) / "bench" / "starts"
STARTS = ("random", "svd", "automatic")

# The lowest losses that some thirty kinds of start and warm-ups of up to 1,000 steps have led to.
BEST_KNOWN = {"en": 634_846, "fr": 672_056, "gr": 661_424, "it": 552_239, "sp": 526_244}
FITS = {f"reuters_{language}": f"Reuters `{language}`, KL" for language in BEST_KNOWN} | {
    "pix_euclidean": "Digits `pix`, Euclidean",
    "pix_kl": "Digits `pix`, KL",
    "fac_euclidean": "Digits `fac`, Euclidean",
    "uber_cp": "Uber, CP, KL, rank 10",
}
COSTS = {"tensor": "CP, 9000 × 7000 × 5000, rank 24", "matrix": "NMF, 50000 × 20000, rank 16"}

Runs = dict[str, dict[str, float]]


def measure(group: str, repetitions: int) -> Runs:
    """A median comes after the runs that it sums up, and takes their place."""
    flags = ("format=json", f"filter=^{group}/", f"repetitions={repetitions}")
    report = json.loads(subprocess.check_output([PROGRAM, *(f"--benchmark_{f}" for f in flags)]))
    return {
        "/".join(run["name"].split("/")[:3]): run
        for run in report["benchmarks"]
        if not run.get("error_occurred") and run.get("aggregate_name", "median") == "median"
    }


def fit_row(runs: Runs, name: str) -> Row:
    fits = [runs[f"fit/{name}/{start}"] for start in STARTS]
    known = BEST_KNOWN.get(name.removeprefix("reuters_"))
    best = min(known or float("inf"), *(fit["lowest"] for fit in fits))
    excess = [100 * (fit["loss"] / best - 1) for fit in fits]
    cells = [f"{e:.2f}% in {fit['seconds']:.3f} s" for e, fit in zip(excess, fits, strict=True)]
    worst = f"{100 * (fits[-1]['highest'] / best - 1):.2f}%"
    return [FITS[name], *cells, worst]


def cost_row(runs: Runs, name: str) -> Row:
    starts = [runs[f"start/{name}/{start}"] for start in STARTS[:2]]
    return [COSTS[name], *(start[key] for key in ("seconds", "megabytes") for start in starts)]


def main() -> None:
    runs = measure("fit", 1) | measure("start", 3)
    header = ["Workload", "Random", "SVD", "Default", "Default's worst seed"]
    rows = [fit_row(runs, name) for name in FITS if f"fit/{name}/svd" in runs]
    print(table(header, rows), end="\n\n")
    header = ["Synthetic, 3M cells", "Random, s", "SVD, s", "Random, MB", "SVD, MB"]
    print(table(header, [cost_row(runs, name) for name in COSTS]))


if __name__ == "__main__":
    main()
