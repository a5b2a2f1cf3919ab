"""Sewing patterns for the mannequin, of kinds that are hard to put on, and measures of garments."""
import json
import math
import re
import sys
from pathlib import Path

import numpy as np

from meshes import read_obj

sys.path.insert(0, str(Path(__file__).parents[2] / "scenes"))
import make_patterns  # noqa: E402, F401
from make_patterns import Pattern, Side, add_bodice, add_sleeves, trapezium  # noqa: E402


def tube(width=40, height=30, top=30, depth=10):
    pattern = Pattern()
    pattern.add_pair("tube", "tube", trapezium(width, width, height), (0, top, depth))
    pattern.close("tube", "left", "right")
    return pattern


def with_waistband(waist):
    pattern = Pattern()
    pattern.add_pair("band", "band", trapezium(waist, waist, 4), (0, 110, 18))
    pattern.close("band", "left", "right")
    return pattern


def circle_skirt(waist=31, length=55):
    """Its side seams start level, and pass through the arms."""
    pattern = with_waistband(waist)
    inner = waist / math.pi
    outer = inner + length
    pattern.add_pair("skirt", "skirt", [Side("bottom", (-outer, 0)), Side("left", (outer, 0)),
                                        Side("top", (inner, 0)), Side("right", (-inner, 0))],
                     (0, 104, 18))
    for face, sense in (("front", 1), ("back", 0)):
        edges = pattern.panels[f"skirt_{face}"]["edges"]
        for side, radius, right in (("bottom", outer, sense), ("top", inner, 1 - sense)):
            edges[pattern.edges[f"skirt_{face}.{side}"]["edge"]]["curvature"] = {
                "type": "circle", "params": [radius, 0, right]}
    pattern.close("skirt", "left", "right")
    pattern.join("band", "bottom", "skirt", "top")
    return pattern


def gathered_skirt(waist=31, ratio=3.8, length=50):
    """It starts so wide that the hands are between its panels."""
    pattern = with_waistband(waist)
    width = ratio * waist
    pattern.add_pair("skirt", "skirt", trapezium(width, width, length), (0, 104, 18))
    pattern.close("skirt", "left", "right")
    pattern.join("band", "bottom", "skirt", "top")
    return pattern


def trousers(length=104):
    """They start with their hems below the floor."""
    pattern = Pattern()
    pattern.add_pair("band", "band", [
        Side("right_half", (-16, -4)), Side("left_half", (0, -4)), Side("left", (16, -4)),
        Side("top", (16, 0)), Side("right", (-16, 0))], (0, 109, 20))
    pattern.close("band", "left", "right")
    left = [Side("hem", (2, -length)), Side("outside", (22, -length), 0.07), Side("top", (19, 0)),
            Side("rise", (3, 0), -0.12), Side("inside", (-2, -32))]
    right = [Side(side.name, (-end.start[0], end.start[1]), side.bulge)
             for side, end in zip(left, left[1:] + left[:1])][::-1]
    for name, sides, x in (("left", left, 3), ("right", right, -3)):
        pattern.add_pair(name, "leg", sides, (x, 98, 20))
        pattern.close(name, "outside", "inside")
        pattern.join("band", f"{name}_half", name, "top")
    pattern.join("left", "rise", "right", "rise")
    return pattern


def strapless_dress(chest=37):
    pattern = Pattern()
    pattern.add_pair("top", "top", trapezium(31, chest, 24), (0, 131, 20))
    pattern.add_pair("skirt", "skirt", trapezium(70, 31, 45), (0, 103, 20))
    pattern.close("top", "left", "right")
    pattern.close("skirt", "left", "right")
    pattern.join("top", "bottom", "skirt", "top")
    return pattern


def blouse():
    """It has long sleeves, gathered into cuffs."""
    pattern = Pattern()
    add_bodice(pattern, hem=44, chest=44, length=50, shoulder=18)
    add_sleeves(pattern, length=36, cuff=18)
    for name, sign in (("left", 1), ("right", -1)):
        pattern.add_pair(f"{name}_cuff", "cuff", trapezium(10, 10, 4), (sign * 46.5, 103.5, 14),
                         sign * 38)
        pattern.close(f"{name}_cuff", "left", "right")
        pattern.join(f"{name}_sleeve", "bottom", f"{name}_cuff", "top")
    return pattern


def save(app, pattern, name=None):
    """The pattern may be a Pattern, or its JSON as a dict."""
    name = name or f"pattern{next(app.numbers)}.json"
    (app.folder / name).write_text(json.dumps(pattern) if isinstance(pattern, dict)
                                   else pattern.text())
    return name


class Garment:
    """The first frame of a run that exported OBJ."""

    def __init__(self, run):
        path = run.path / "cloth_00000.obj"
        points, uvs, faces = read_obj(path)
        corners = np.array([[word.split("/") for word in face] for face in faces], int) - 1
        self.points, self.triangles = points.astype(float), corners[..., 0]
        self.flat = uvs[corners[..., 1]]
        names = []
        for line in path.read_text().splitlines():
            if line[0] == "g":
                group = line.split()[-1]
            elif line[0] == "f":
                names.append(group)
        self.panels = np.array(names)

    def of(self, start):
        """The points of the panels whose names start so."""
        return self.points[np.unique(self.triangles[np.char.startswith(self.panels, start)])]

    @property
    def flat_lengths(self):
        return np.linalg.norm(self.flat - np.roll(self.flat, 1, 1), axis=2)

    @property
    def strains(self):
        corners = self.points[self.triangles]
        return np.linalg.norm(corners - np.roll(corners, 1, 1), axis=2) / self.flat_lengths - 1

    @property
    def flat_areas(self):
        a, b = self.flat[:, 1] - self.flat[:, 0], self.flat[:, 2] - self.flat[:, 0]
        return (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2

    @property
    def least_angles(self):
        a, b, c = np.sort(self.flat_lengths, 1).T
        return np.degrees(np.arccos((b * b + c * c - a * a) / (2 * b * c)))

    @property
    def free_edges(self):
        edges, counts = np.unique(np.sort(self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)),
                                  axis=0, return_counts=True)
        assert counts.max() == 2
        return edges[counts == 1]

    @property
    def openings(self):
        """The points of each loop of free edges."""
        loops = []
        for edge in map(set, self.free_edges):
            joined = [loop for loop in loops if loop & edge]
            loops = [loop for loop in loops if not loop & edge] + [edge.union(*joined)]
        return [self.points[sorted(loop)] for loop in loops]


def surrounds(points, centre, axis):
    """Whether there are points on every side of a line, with no gap of 60°."""
    across = np.linalg.svd([axis])[2][1:]
    angles = np.sort(np.arctan2(*((points - centre) @ across.T).T))
    return np.diff([*angles, angles[0] + 2 * np.pi]).max() < np.pi / 3


def patterns_with_bodies(corpus):
    """The index names each pattern's body first among the OBJ files of its last column."""
    folder = Path(corpus).resolve() / "patterns" if corpus else None
    rows = (folder / "index.tsv").read_text().splitlines() if folder else []
    return [(folder / row.split()[0], folder / re.search(r"\w+\.obj", row.split("\t")[-1])[0])
            for row in rows if row.split()[0].endswith(".json")]
