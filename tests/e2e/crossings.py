"""Counts, from a run's files alone, where cloth passes through anything."""
import ctypes
from pathlib import Path

import numpy as np

from harness import BINARY
from reference_camera import dot, unit

BOX_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
BOX_FACES = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]]


def edges_of(triangles):
    return np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)


def piercings(points, edges, triangles):
    count = ctypes.CDLL(str(Path(BINARY).parents[1] / "lib/count_crossings.so")).count_crossings
    points = np.ascontiguousarray(points, float)
    edges, triangles = (np.ascontiguousarray(a, np.int32) for a in (edges, triangles))
    return count(points.ctypes, edges.ctypes, ctypes.c_long(len(edges)),
                 triangles.ctypes, ctypes.c_long(len(triangles)))


def turned(points, degrees):
    points = np.array(points, float)
    for axis, angle in enumerate(np.radians(degrees)):
        a, b = points[..., (axis + 1) % 3].copy(), points[..., (axis + 2) % 3].copy()
        points[..., (axis + 1) % 3] = a * np.cos(angle) - b * np.sin(angle)
        points[..., (axis + 2) % 3] = a * np.sin(angle) + b * np.cos(angle)
    return points


def carried(points, collider, pivot, time):
    keys = [{"time": -1e-12, "translate": [0] * 3, "rotate": [0] * 3}, *collider.get("keyframes",
                                                                                     [])]
    translate, rotate = ([np.interp(time, [key["time"] for key in keys],
                                    [key[name][k] for key in keys])
                          for k in range(3)] for name in ("translate", "rotate"))
    pivot = np.array(collider.get("pivot", pivot))
    return turned(np.asarray(points) - pivot, rotate) + pivot + translate


def distances(point, corners):
    """To each triangle."""
    start = corners - point
    side = np.roll(start, -1, axis=1) - start
    share = np.clip(-dot(start, side) / dot(side, side), 0, 1)
    normal = unit(np.cross(side[:, 0], side[:, 1]))
    over = (dot(np.cross(start, side), normal[:, None]) > 0).all(axis=(1, 2))
    return np.where(over, abs(dot(start[:, 0], normal))[:, 0],
                    np.linalg.norm(start + share * side, axis=2).min(1))


def fans(faces):
    return np.array([[face[0], a, b] for face in faces for a, b in zip(face[1:], face[2:])])


def load_mesh(path):
    rows = [line.split() or [""] for line in path.read_text().splitlines()]
    return (np.array([row[1:4] for row in rows if row[0] == "v"], float),
            fans([[int(word.split("/")[0]) - 1 for word in row[1:]]
                  for row in rows if row[0] == "f"]))


class Counter:
    def __init__(self, run, folder):
        self.scene, self.folder, self.positions = run.manifest["scene"], folder, run.positions
        _, first, same = np.unique(self.positions[0], True, True, axis=0)
        triangles = first[same][np.load(run.path / "triangles.npy")]
        self.triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(1)]
        self.edges = edges_of(self.triangles)

    def through(self, cloth, points, triangles):
        both, theirs = np.vstack([cloth, points]), triangles + len(cloth)
        return piercings(both, self.edges, theirs) + piercings(both, edges_of(theirs),
                                                               self.triangles)

    def within(self, cloth, centres, radius):
        return sum((distances(centre, cloth[self.triangles]) < radius).sum() for centre in centres)

    def sphere(self, cloth, keys, time):
        return self.within(cloth, carried([keys["origin"]], keys, keys["origin"], time),
                           keys["radius"])

    def capsule(self, cloth, keys, time):
        axis = np.linspace(keys["start"], keys["end"], 21)
        return self.within(cloth, carried(axis, keys, axis[10], time), keys["radius"])

    def box(self, cloth, keys, time):
        corners = turned(BOX_CORNERS * keys["half_extents"], keys["rotate"]) + keys["center"]
        corners = carried(corners, keys, keys["center"], time)
        shares = (cloth - corners[0]) @ np.linalg.inv(corners[[1, 2, 4]] - corners[0])
        return (abs(shares - 0.5) < 0.5).all(1).sum() + self.through(cloth, corners,
                                                                     fans(BOX_FACES))

    def mesh(self, cloth, keys, time):
        points, triangles = load_mesh(self.folder / keys["file"])
        points = turned(points * keys.get("scale", 1), keys["rotate"]) + keys["translate"]
        return self.through(cloth, carried(points, keys, keys["translate"], time), triangles)

    def plane(self, cloth, keys, time):
        point, tip = carried([keys["point"], np.add(keys["point"], keys["normal"])], keys,
                             keys["point"], time)
        return ((cloth - point) @ (tip - point) < 0).sum()

    def count(self, frame, time):
        cloth = self.positions[frame]
        return piercings(cloth, self.edges, self.triangles) + sum(
            getattr(self, shape)(cloth, keys, time)
            for shape in ("sphere", "capsule", "box", "mesh", "plane")
            for keys in self.scene.get(shape, []))


def by_frame(run, folder):
    """`folder` has the scene's mesh files. Planes must face the cloth."""
    counter = Counter(run, folder)
    return np.array([counter.count(*moment) for moment in enumerate(run.column("time"))])
