"""Loads a run's event files with TensorBoard's reader, and compares them with its curves.csv.

The arguments are a run folder and a command. The reader opens the folder's unfinished
curves, and stays open while the command finishes the run.
"""

import csv
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer

QUANTILES = {"q10": 0.1, "q25": 0.25, "median": 0.5, "q75": 0.75, "q90": 0.9}
Curves = dict[tuple[str, str], list[tuple[int, float]]]


def loaded(reader: EventMultiplexer, folder: Path) -> Curves:
    reader.AddRunsFromDirectory(str(folder / "tensorboard"))
    reader.Reload()
    return {
        (run, tag): [(event.step, event.value) for event in reader.Scalars(run, tag)]
        for run, tags in reader.Runs().items()
        for tag in tags["scalars"]
    }


def expected(folder: Path) -> Curves:
    values = defaultdict(list)
    with (folder / "curves.csv").open() as file:
        for row in csv.DictReader(file):
            run = row["agent"] + ("/rate " + row["agents.ppo.rate"] if row["agent"] == "ppo" else "")
            if row["agent"] != "ppo" and row["point"] != "0":
                continue
            columns = list(row)
            for metric in columns[columns.index("step") + 1 : columns.index("point")]:
                if row[metric]:
                    values[run, metric, int(row["step"])].append(float(np.float32(row[metric])))
    curves: Curves = defaultdict(list)
    for (run, metric, step), seeds in values.items():
        for name, share in QUANTILES.items():
            curves[run, f"{metric}/{name}"].append((step, float(np.float32(np.quantile(seeds, share)))))
        if metric == "mean_pnl":
            curves[run, "seeds"].append((step, len(seeds)))
    return curves


def compare(got: Curves, want: Curves) -> None:
    assert got.keys() == want.keys(), got.keys() ^ want.keys()
    for key, curve in want.items():
        assert got[key] == curve, (key, got[key], curve)


def main() -> None:
    folder = Path(sys.argv[1])
    reader = EventMultiplexer()
    early = loaded(reader, folder)
    assert any(tag == "mean_pnl/median" for _, tag in early), early.keys()
    subprocess.run(sys.argv[2:], check=True, stdout=subprocess.DEVNULL)
    want = expected(folder)
    compare(loaded(reader, folder), want)
    compare(loaded(EventMultiplexer(), folder), want)
    print(sum(map(len, want.values())), "values are equal")


main()
