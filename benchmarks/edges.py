"""Refits the parameters that move a preset's outline, for the least stray on goods and cars."""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from ifisl_fast import Detector
from ifisl_fast.evaluation import CLEAN, pairs, read_mask, stray
from reference.resampling import Array

from .variants import read_rgb

SETS = "goods", "cars"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds the sets, each with images/ and masks/")
    parser.add_argument("--preset", default="fast")
    parser.add_argument("--trials", type=int, default=60)
    parser.add_argument("--step", type=int, default=1, metavar="N", help="take every Nth photo")
    options = parser.parse_args()

    detector = Detector(options.preset)
    start = {name: value for name, value in detector.parameters.items() if name.startswith("edge_")}
    files = [pair for title in SETS for pair in pairs(options.data / title)[:: options.step]]
    cases = [(detector.describe(read_rgb(photo)), read_mask(mask)) for photo, mask in files]

    def values_at(logs: Array) -> dict[str, float]:
        return {name: round(start[name] * 2**log, 2) for name, log in zip(start, logs, strict=True)}

    def loss(logs: Array) -> float:
        """A geometric mean, in which neither a missed object nor a clean photo outweighs the rest."""
        trial = Detector(options.preset, **values_at(logs))
        strays = np.array([stray(trial.solve(scene).saliency, truth) for scene, truth in cases])
        return np.exp(np.log(strays + CLEAN).mean()) - CLEAN

    simplex = np.vstack([np.zeros(len(start)), 0.7 * np.eye(len(start))])
    limits = {"maxfev": options.trials, "initial_simplex": simplex}
    best = minimize(loss, simplex[0], method="Nelder-Mead", bounds=[(-1.5, 1.5)] * len(start), options=limits)
    print(f"# For [tuning] in the recipe. Stray goes from {loss(simplex[0]):.3f} to {best.fun:.3f}.")
    for name, value in values_at(best.x).items():
        print(f"{name} = {value}")


if __name__ == "__main__":
    main()
