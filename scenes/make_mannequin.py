"""Writes mannequin.glb beside itself: a skinned figure that walks on the spot, a cape and a skirt.

It needs NumPy. Lengths are metres, y is up, and the figure faces +z.
"""
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Point = tuple[float, float, float]
Mesh = tuple[Array, Array]  # positions and triangles

CELL = 0.022  # of the body's mesh
CYCLE = 1.2  # seconds for two steps
KEYS = 36  # in a cycle

# Each joint's parent and place. Those of the left side are mirrored below.
JOINTS: dict[str, tuple[str, Point]] = {
    "hips": ("", (0, 0.96, 0)), "spine": ("hips", (0, 1.1, 0)), "chest": ("spine", (0, 1.28, 0)),
    "head": ("chest", (0, 1.52, 0)),
    "arm.L": ("chest", (0.175, 1.41, 0)), "forearm.L": ("arm.L", (0.345, 1.19, 0)),
    "hand.L": ("forearm.L", (0.485, 1.0, 0.02)),
    "thigh.L": ("hips", (0.088, 0.9, 0)), "shin.L": ("thigh.L", (0.105, 0.5, 0.01)),
    "foot.L": ("shin.L", (0.115, 0.085, -0.01))}

# Tapered capsules: the joint that each follows, its two ends, and their radii.
Limb = tuple[str, Point, Point, float, float]
LIMBS: list[Limb] = [
    ("hips", (0.052, 0.93, -0.005), (0.03, 1.03, 0), 0.1, 0.08),
    ("spine", (0.025, 1.09, 0), (0.04, 1.2, 0.005), 0.074, 0.086),
    ("chest", (0.045, 1.27, 0.01), (0.06, 1.35, 0), 0.094, 0.082),
    ("chest", (0.02, 1.42, -0.005), (0.14, 1.405, 0), 0.046, 0.044),
    ("chest", (0, 1.48, -0.005), (0, 1.55, 0), 0.036, 0.034),
    ("head", (0, 1.61, 0.018), (0, 1.66, 0.005), 0.058, 0.08),
    ("arm.L", (0.19, 1.39, 0), (0.335, 1.203, 0), 0.044, 0.034),
    ("forearm.L", (0.355, 1.177, 0), (0.48, 1.007, 0.02), 0.035, 0.024),
    ("hand.L", (0.505, 0.973, 0.023), (0.55, 0.91, 0.03), 0.03, 0.022),
    ("thigh.L", (0.092, 0.84, 0), (0.105, 0.52, 0.01), 0.07, 0.05),
    ("shin.L", (0.106, 0.46, 0), (0.115, 0.11, -0.01), 0.05, 0.03),
    ("foot.L", (0.115, 0.042, -0.02), (0.12, 0.03, 0.12), 0.036, 0.026)]


def mirrored(point: Point) -> Point:
    return -point[0], point[1], point[2]


JOINTS |= {name.replace(".L", ".R"): (parent.replace(".L", ".R"), mirrored(place))
           for name, (parent, place) in JOINTS.items() if name.endswith(".L")}
LIMBS += [(name.replace(".L", ".R"), mirrored(a), mirrored(b), near, far)
          for name, a, b, near, far in LIMBS]


def limb_distances(points: Array) -> Array:
    columns = []
    for _, a, b, near, far in LIMBS:
        span = np.subtract(b, a)
        t = np.clip((points - a) @ span / (span @ span), 0, 1)
        columns.append(np.linalg.norm(points - a - t[..., None] * span, axis=-1)
                       - near - t * (far - near))
    return np.stack(columns, -1)


def body_distance(points: Array) -> Array:
    """The limbs' smooth union."""
    blend = 0.009
    distance: Array = -blend * np.log(np.exp(-limb_distances(points) / blend).sum(-1))
    return distance


def split_quads(points: Array, quads: Array) -> Array:
    """Cuts each along its shorter diagonal."""
    lengths = [np.linalg.norm(points[quads[:, k]] - points[quads[:, k + 2]], axis=1)
               for k in (0, 1)]
    quads = np.where((lengths[0] <= lengths[1])[:, None], quads, np.roll(quads, 1, 1))
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def body() -> Mesh:
    """Surface nets: a quad across each edge of a grid that leaves the body."""
    shape, corner = (61, 84, 19), CELL * np.array([-30, -1.5, -8])
    inside = body_distance(corner + CELL * np.moveaxis(np.indices(shape), 0, -1)) < 0
    rings = []
    for axis in range(3):
        u, v = np.roll(np.eye(3, dtype=int), -axis - 1, 0)[:2]
        for start in np.argwhere(inside != np.roll(inside, -1, axis)):
            ring = [start - u - v, start - v, start, start - u]
            rings.append(ring if inside[tuple(start)] else ring[::-1])
    cells, numbers = np.unique(np.reshape(rings, (-1, 3)), axis=0, return_inverse=True)
    points, quads = corner + CELL * (cells + 0.5), numbers.reshape(-1, 4)
    for _ in range(4):
        sums = np.zeros_like(points)
        np.add.at(sums, quads, points[quads].mean(1, keepdims=True))
        points = sums / np.bincount(quads.ravel())[:, None]
        slope = np.stack([body_distance(points + step) - body_distance(points - step)
                          for step in 1e-4 * np.eye(3)], -1) / 2e-4
        points -= slope * (body_distance(points) / (slope ** 2).sum(-1))[:, None]
    return points, split_quads(points, quads)


def skin(points: Array) -> tuple[Array, Array]:
    """Each vertex's four joints, and their weights in 255ths."""
    nearness = np.exp(-limb_distances(points) / 0.014)
    weights = np.stack([nearness[:, [limb[0] == name for limb in LIMBS]].sum(1)
                        for name in JOINTS], -1)
    joints = np.argsort(-weights)[:, :4]
    weights = np.take_along_axis(weights, joints, 1)
    levels = (255 * weights / weights.sum(1, keepdims=True)).astype(np.uint8)
    levels[:, 0] += (255 - levels.sum(1)).astype(np.uint8)
    return np.where(levels > 0, joints, 0).astype(np.uint8), levels


def garment(profile: list[Point], degrees: float, edge: float) -> Mesh:
    """Rings of even triangles, so many degrees to each side of the back. The profile has each
    ring's half width, height and half depth."""
    table = np.array(profile)
    along = np.cumsum([0, *np.linalg.norm(np.diff(table[:, :2], axis=0), axis=1)])
    points: list[Point] = []
    triangles = []
    above: list[tuple[float, int]] = []  # the last ring's fractions of its way round, and vertices
    for place in np.linspace(0, along[-1], round(along[-1] / (0.87 * edge)) + 1):
        width, height, depth = (float(np.interp(place, along, column)) for column in table.T)
        count = round(np.radians(degrees) * (width + depth) / edge)
        own = count if degrees == 180 else count + 1
        ring = [(i / count, len(points) + i % own) for i in range(count + 1)]
        points += [(width * np.sin(turn), height, -depth * np.cos(turn))
                   for turn in np.radians(np.linspace(-degrees, degrees, count + 1))[:own]]
        i = k = 0
        while above and (i < len(above) - 1 or k < count):
            takes_above = k == count or (i < len(above) - 1 and above[i][0] + above[i + 1][0]
                                         < ring[k][0] + ring[k + 1][0])
            triangles.append([above[i][1], (above[i + 1] if takes_above else ring[k + 1])[1],
                              ring[k][1]])
            i, k = i + takes_above, k + (not takes_above)
        above = ring
    return np.array(points), np.array(triangles)


def cape() -> Mesh:
    return garment([(0.06, 1.495, 0.056), (0.16, 1.472, 0.088), (0.225, 1.42, 0.135),
                    (0.27, 1.3, 0.215), (0.56, 0.66, 0.56)], 72, 0.0202)


def skirt() -> Mesh:
    return garment([(0.124, 1.085, 0.1), (0.134, 1.045, 0.106), (0.185, 0.96, 0.145),
                    (0.4, 0.58, 0.38)], 180, 0.0202)


def turned(x: Array, y: Array, z: Array) -> Array:
    """Quaternions for these degrees about z, then x, then y."""
    halves = np.radians([x, y, z]) / 2
    (sx, sy, sz), (cx, cy, cz) = np.sin(halves), np.cos(halves)
    return np.stack([sx * cy * cz + cx * sy * sz, cx * sy * cz - sx * cy * sz,
                     cx * cy * sz - sx * sy * cz, cx * cy * cz + sx * sy * sz], -1)


def walk(phase: Array) -> dict[str, Array]:
    """Each joint's rotations. The left heel strikes at phase 0."""
    none = 0 * phase
    turns = {"hips": turned(none, -6 * np.cos(phase), 2.5 * np.sin(phase)),
             "spine": turned(none + 2, 4 * np.cos(phase), -2.5 * np.sin(phase)),
             "chest": turned(none, 6 * np.cos(phase), none),
             "head": turned(none - 2, -4 * np.cos(phase), none)}
    for side, sign, own in ("L", 1, phase), ("R", -1, phase + np.pi):
        def peak(at: float, sharpness: float) -> Array:
            return np.asarray(np.exp(sharpness * (np.cos(own - 2 * np.pi * at) - 1)))
        turns |= {
            f"thigh.{side}": turned(-6 - 19 * np.cos(own) - 9 * peak(0.8, 4), none, none - sign),
            f"shin.{side}": turned(3 + 12 * peak(0.14, 6) + 54 * peak(0.72, 3), none, none),
            f"foot.{side}": turned(20 * peak(0.6, 8) - 9 * peak(0.4, 5), none, none),
            f"arm.{side}": turned(15 * np.cos(own) - 4, none, none - 20 * sign),
            f"forearm.{side}": turned(9 * np.cos(own - 0.5) - 19, none, none)}
    return turns


class Glb:
    def __init__(self) -> None:
        self.data = b""
        self.json: dict[str, Any] = {key: [] for key in ("accessors", "bufferViews", "meshes",
                                                         "materials")}

    def accessor(self, array: Array, **more: Any) -> int:
        array = array.astype(np.float32) if array.dtype == float else array
        rows = array.reshape(len(array), -1)
        self.json["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes})
        self.data += array.tobytes() + bytes(-array.nbytes % 4)
        self.json["accessors"].append({
            "bufferView": len(self.json["accessors"]), "count": len(array),
            "componentType": {"uint8": 5121, "uint16": 5123, "float32": 5126}[array.dtype.name],
            "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[rows.shape[1]],
            "min": rows.min(0).tolist(), "max": rows.max(0).tolist(), **more})
        return len(self.json["accessors"]) - 1

    def node(self, name: str, mesh: Mesh, color: Point, **attributes: int) -> dict[str, Any]:
        index = len(self.json["meshes"])
        self.json["materials"].append({"doubleSided": True, "pbrMetallicRoughness": {
            "baseColorFactor": [*color, 1], "metallicFactor": 0}})
        self.json["meshes"].append({"primitives": [{
            "attributes": {"POSITION": self.accessor(mesh[0].round(5)), **attributes},
            "indices": self.accessor(mesh[1].astype(np.uint16).ravel()), "material": index}]})
        return {"name": name, "mesh": index}

    def content(self, **more: Any) -> bytes:
        text = json.dumps({"asset": {"version": "2.0", "generator": "make_mannequin.py"},
                           "buffers": [{"byteLength": len(self.data)}], **self.json, **more},
                          separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        return (struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.data), len(text),
                            b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN")
                + self.data)


def skeleton() -> list[dict[str, Any]]:
    nodes: list[dict[str, Any]] = [
        {"name": name, "translation": np.subtract(place, JOINTS[parent][1] if parent else 0)
         .round(5).tolist()} for name, (parent, place) in JOINTS.items()]
    for index, (parent, _) in enumerate(JOINTS.values()):
        if parent:
            nodes[list(JOINTS).index(parent)].setdefault("children", []).append(index)
    return nodes


def animation(glb: Glb) -> dict[str, Any]:
    phase = np.linspace(0, 2 * np.pi, KEYS + 1)
    times = glb.accessor(phase * CYCLE / (2 * np.pi))
    sway = np.stack([0.015 * np.sin(phase), 0.947 - 0.017 * np.cos(2 * phase), 0 * phase], -1)
    tracks = [("hips", "translation", sway),
              *((name, "rotation", keys) for name, keys in walk(phase).items())]
    return {"name": "Walk",
            "samplers": [{"input": times, "output": glb.accessor(keys)} for _, _, keys in tracks],
            "channels": [{"sampler": i, "target": {"node": list(JOINTS).index(name), "path": path}}
                         for i, (name, path, _) in enumerate(tracks)]}


def mannequin() -> bytes:
    glb = Glb()
    mesh = body()
    joints, weights = skin(mesh[0])
    nodes = [*skeleton(),
             {"skin": 0, **glb.node("body", mesh, (0.79, 0.72, 0.6), JOINTS_0=glb.accessor(joints),
                                    WEIGHTS_0=glb.accessor(weights, normalized=True))},
             glb.node("cape", cape(), (0.5, 0.025, 0.04)),
             glb.node("skirt", skirt(), (0.03, 0.2, 0.5))]
    unbind = np.tile(np.eye(4), (len(JOINTS), 1, 1))
    unbind[:, 3, :3] = [np.negative(place) for _, place in JOINTS.values()]
    skins = [{"joints": list(range(len(JOINTS))), "inverseBindMatrices": glb.accessor(unbind)}]
    return glb.content(nodes=nodes, skins=skins, animations=[animation(glb)], scene=0,
                       scenes=[{"nodes": [0, *range(len(JOINTS), len(nodes))]}])


if __name__ == "__main__":
    (Path(__file__).parent / "mannequin.glb").write_bytes(mannequin())
