"""Races default fits to a converged loss, against version 0.1.0 and tools written for one model.

races.py [PATTERN] runs only the races whose keys match, and prints the others as last measured.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from threadpoolctl import threadpool_limits

from racing import jobs, rivals
from racing.jobs import EUCLIDEAN, KL, Job, collinear
from report import baseline, headline
from report.markdown import Row, figure, table, times
from report.results import FOLDER, load, store

STARTS = 5
BASELINE_PATIENCE = 12  # times our own time
RIVAL_PATIENCE = 3  # seconds, for a rival that gets one start
OURS, BASELINE, LOOP = "gctf", "0.1.0", "NumPy loop"

Times = dict[str, float]  # by contestant; negative where a fit had not arrived after that long


@dataclass(frozen=True)
class Race:
    title: str
    job: Callable[[], Job]
    best: float | None  # the least objective known; without one, the goal is the NumPy loop's
    rivals: tuple[str, ...] = ()
    margin: float = 1e-3


STOPPABLE = {"pyTensorlab": rivals.pytensorlab}
BY_DOUBLING = {"cmfrec": rivals.cmfrec, "RcppML": rivals.rcppml, "scikit-learn": rivals.sklearn}
NLS, SKLEARN = ("pyTensorlab",), ("scikit-learn",)
RACES = {
    "pbmc10": Race("Sparse KL NMF of PBMC, rank 10", lambda: jobs.pbmc(10), 5.31247e6, SKLEARN),
    "pbmc25": Race("Sparse KL NMF of PBMC, rank 25", lambda: jobs.pbmc(25), 5.14255e6),
    "cp90": Race("Collinear CP, synthetic, 0.9", lambda: collinear(0.9, 0.01), 0.00243742, NLS),
    "cp97": Race("Collinear CP, synthetic, 0.97", lambda: collinear(0.97, 0.003), 0.000265588, NLS),
    "cp99": Race("Collinear CP, synthetic, 0.99", lambda: collinear(0.99, 0.001), 3.11209e-5, NLS),
    "cp_order4": Race(
        "The same at 0.97, order 4", lambda: collinear(0.97, 0.003, (40,) * 4), 0.000258839, NLS
    ),
    "cp_gaps": Race(
        "The same at 0.97, 10% missing", lambda: collinear(0.97, 0.003, gaps=0.1), 0.000238943
    ),
    "cp_coupled": Race(
        "The same at 0.97, with a matrix", lambda: collinear(0.97, 0.003, side=100), 0.000517605
    ),
    "movielens10": Race("MovieLens NMF, rank 10", lambda: jobs.movielens(10), 50387.5, ("cmfrec",)),
    "movielens20": Race("MovieLens NMF, rank 20", lambda: jobs.movielens(20), 47462, ("cmfrec",)),
    "pines_euclidean": Race(
        "Pines NMF, Euclidean", lambda: jobs.pines(EUCLIDEAN), 7.74017e9, ("RcppML", *SKLEARN)
    ),
    "pines_kl": Race("Pines NMF, KL", lambda: jobs.pines(KL), 2.42505e6, SKLEARN),
    "liver": Race("The liver model, synthetic", jobs.liver, None),
    # Most starts end in other minima, which lie up to 1% higher.
    "uber": Race("Uber's custom model, to 1%", jobs.uber, 538775, margin=0.01),
}
HEADLINE = ("pbmc10", "cp97", "movielens10", "pines_euclidean", "pines_kl", "liver")


def median_time(seconds: Iterable[float], starts: int = STARTS) -> float:
    """Takes no further start once most have fallen short. The median is then a lower bound."""
    seen: list[float] = []
    for each in seconds:
        seen.append(each)
        short = [-time for time in seen if time < 0]
        if len(short) > starts // 2:
            return -min(short)
    return median(math.inf if time < 0 else time for time in seen)


def run_gctf(program: Path, folder: str, threads: int, goal: float, patience: float) -> float:
    def start(seed: int) -> float:
        command = [str(each) for each in (program, folder, threads, seed, goal, patience)]
        fit = json.loads(subprocess.check_output(command))
        return float(fit["seconds"]) * (1 if fit["objective"] <= goal else -1)

    return median_time(map(start, range(STARTS)))


def run(race: Race, threads: int, old_program: Path) -> Times:
    job, found = race.job(), {}
    if race.best is None:
        with threadpool_limits(threads):
            seconds, losses = zip(*(rivals.liver_loop(job, n) for n in range(STARTS)), strict=True)
        goal, found[LOOP] = median(losses), median(seconds)
    else:
        goal = race.best * (1 + race.margin)
    with tempfile.TemporaryDirectory() as folder:
        job.write(Path(folder))
        found[OURS] = run_gctf(FOLDER / "races", folder, threads, goal, 10 / threads)
        patience = max(1, BASELINE_PATIENCE * found[OURS])
        found[BASELINE] = run_gctf(old_program, folder, threads, goal, patience)
    for name in race.rivals:
        starts = STARTS if name in STOPPABLE else 1
        heats = (rivals.Heat(job, seed, threads, goal, RIVAL_PATIENCE) for seed in range(starts))
        try:
            found[name] = median_time(map((STOPPABLE | BY_DOUBLING)[name], heats), starts)
        except (ImportError, subprocess.CalledProcessError) as failure:
            print(f"skipped {name}: {failure}", file=sys.stderr)
    return found


def beside(ours: float, theirs: float) -> list[str]:
    """The cells for another's time, and the ratio."""
    more = "> " if theirs < 0 else ""
    return [more + figure(abs(theirs)), more + times(abs(theirs) / ours) if ours > 0 else ""]


def main() -> None:
    old_program = baseline.program("races")
    rows: list[Row] = []
    rival_rows: list[Row] = []
    for name, race in RACES.items():
        for threads in (1, 2):
            key = f"{name}/{threads}"
            if re.search(sys.argv[1] if sys.argv[1:] else "", key):
                store("races", {key: run(race, threads, old_program)})
            if not (found := load("races").get(key)):
                continue
            ours = found.pop(OURS)
            own: Row = [race.title, str(threads), ours if ours > 0 else math.inf]
            rows.append([*own, *beside(ours, found.pop(BASELINE))])
            rival_rows += [[*own, rival, *beside(ours, theirs)] for rival, theirs in found.items()]
            if found and name in HEADLINE and threads == 2:
                strongest = min(found, key=lambda rival: (found[rival] < 0, abs(found[rival])))
                headline.record_speed(race.title, strongest, ours, found[strongest])
    first = ["Workload", "Threads", "gctf, s"]
    print(table([*first, "Rival", "Rival, s", "Ratio"], rival_rows), end="\n\n")
    print(table([*first, "0.1.0, s", "Ratio"], rows))


if __name__ == "__main__":
    main()
