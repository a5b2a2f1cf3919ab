"""Prints the tables of docs/validation.md, and draws its plot. Run by `make validation`."""
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import fabric_experiments as lab
from harness import Program


def elastica(gamma, count=400):
    """Solves angle'' = -gamma*(1 - s)*cos(angle) by relaxation, level at the clamp."""
    angle, left = np.zeros(count), 1 - (np.arange(count) + 0.5) / count
    for _ in range(5000):
        moment = np.cumsum((gamma * left * np.cos(angle))[::-1])[::-1] / count
        angle += 0.02 * (np.cumsum(moment) / count - angle)
    return np.cumsum(np.cos(angle)) / count, -np.cumsum(np.sin(angle)) / count


def row(*cells):
    print("|", " | ".join(f"{x:.4g}" if isinstance(x, float) else str(x) for x in cells), "|")


def cantilevers(app, axes):
    for k, (gamma, expected) in enumerate(lab.ELASTICA.items()):
        lines = [lab.cantilever(app, gamma, irregular) for irregular in (False, True)]
        row("cantilever", gamma, expected, *map(lab.drop_over_reach, lines))
        axes.plot(*elastica(gamma), "0.2", lw=1, label=None if k else "Theory")
        for line, style, name in zip(lines, ["C0o", "C1x"], ["Grid", "Irregular mesh"]):
            axes.plot(*line[::4].T, style, ms=4, label=None if k else name)
        axes.annotate(f"Γ = {gamma}", lines[0][-1] + [0.03, -0.01])
    axes.set(title="Cantilevers, in lengths", aspect=1, xlim=(0, 1.25))
    axes.legend(loc="lower right")


def drapes(app, panels):
    for axes, (fabric, (low, high)) in zip(panels, lab.DRAPE_RANGES.items()):
        results = [lab.drape(app, fabric, rings) for rings in (15, 20, 30)]
        row("drape", fabric, f"{low} to {high}", *(result[0] for result in results))
        axes.imshow(np.asarray(results[1][1]), cmap="Blues", vmax=1.5)
        axes.set(title=f"{fabric}: {results[1][0]:.0f}%")
        axes.axis("off")


with tempfile.TemporaryDirectory() as folder:
    program = Program(Path(folder))
    figure, grid = plt.subplot_mosaic("AABC;AADE", figsize=(9, 4.2), layout="constrained")
    cantilevers(program, grid["A"])
    drapes(program, [grid[name] for name in "BCDE"])
    figure.savefig(sys.argv[1], dpi=90)
    row("hanging", *(lab.hanging_strip(program, rows) for rows in (11, 31, 101)))
    row("catenary", *(lab.catenary(program, ratio) for ratio in lab.CATENARY))
    for shape in "plane", "box", "mesh":
        row("slope", shape, 2 * lab.slope(program, 30, 1, shape)[-1],
            1e3 * lab.slope(program, 20, 10, shape).max())
    row("dimples", *(lab.dimples(program, fabric) for fabric in lab.DRAPE_RANGES))
