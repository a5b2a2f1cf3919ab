"""Writes small glTF files, and reads exported ones, without the program's help."""
import base64
import json
import struct
import subprocess
from pathlib import Path

import numpy as np

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
FAR_CLOTH = {"num_width_points": 2, "num_height_points": 2, "translate": [0, 900, 0]}


class Gltf:
    def __init__(self):
        self.data = b""
        self.json = {"asset": {"version": "2.0"}}

    def add(self, key, **item):
        self.json.setdefault(key, []).append(item)
        return len(self.json[key]) - 1

    def view(self, data, **more):
        offset, self.data = len(self.data), self.data + data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **more)

    def accessor(self, values, component=5126, **more):
        rows = np.array(values, COMPONENTS[component]).reshape(len(values), -1)
        return self.add("accessors", bufferView=self.view(rows.tobytes()), count=len(rows),
                        componentType=component, type=TYPES[rows.shape[1]],
                        min=rows.min(0).tolist(), max=rows.max(0).tolist(), **more)

    def primitive(self, mesh, attributes={}, **more):
        points, faces = mesh
        corners = [k for face in faces for a, b in zip(face[1:], face[2:]) for k in (face[0], a, b)]
        return {"attributes": {"POSITION": self.accessor(points), **attributes},
                "indices": self.accessor(corners, 5125), **more}

    def node(self, *primitives, **more):
        return self.add("nodes", mesh=self.add("meshes", primitives=list(primitives)), **more)

    def animate(self, *channels, **more):
        """Each channel is a node, a path, times, values and an interpolation."""
        self.add("animations", **more,
                 channels=[{"sampler": i, "target": {"node": node, "path": path}}
                           for i, (node, path, *_) in enumerate(channels)],
                 samplers=[{"input": self.accessor(times), "output": self.accessor(values),
                            "interpolation": kind} for _, _, times, values, kind in channels])

    def save(self, app, name="model.glb", uri=None):
        """A .gltf holds its buffer as base64, unless it gets a URI for it."""
        buffer = {"byteLength": len(self.data)}
        if not name.lower().endswith(".glb"):
            buffer["uri"] = uri or ("data:application/octet-stream;base64,"
                                    + base64.b64encode(self.data).decode())
        text = json.dumps({"buffers": [buffer], **self.json}).encode()
        if "uri" not in buffer:
            text += b" " * (-len(text) % 4)
            text = (struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.data), len(text),
                                b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN")
                    + self.data)
        (app.folder / name).write_bytes(text)
        return name


def quaternion(axis, degrees):
    return [*np.multiply(axis, np.sin(np.radians(degrees) / 2)), np.cos(np.radians(degrees) / 2)]


def rotated(points, turn):
    return points + 2 * np.cross(turn[:3], np.cross(turn[:3], points) + turn[3] * points)


class Export:
    """A scene.glb."""

    def __init__(self, path):
        content = path.read_bytes()
        end = 20 + struct.unpack_from("<I", content, 12)[0]
        self.json, self.data = json.loads(content[20:end]), content[end + 8:]
        self.nodes = {node["name"]: node for node in self.json["nodes"]}

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.data[view["byteOffset"]:][:view["byteLength"]]

    def array(self, index):
        accessor = self.json["accessors"][index]
        return np.frombuffer(self.view(accessor["bufferView"]),
                             COMPONENTS[accessor["componentType"]]).reshape(accessor["count"], -1)

    def primitives(self, name):
        return self.json["meshes"][self.nodes[name]["mesh"]]["primitives"]

    def triangles(self, name):
        return np.vstack([self.array(primitive["indices"]).reshape(-1, 3)
                          for primitive in self.primitives(name)]).astype(int)

    def poses(self, name):
        """In the object's own frame: one for each frame, or just one if it is rigid."""
        primitive = self.primitives(name)[0]
        offsets = [self.array(target["POSITION"]) for target in primitive.get("targets", [])]
        return self.array(primitive["attributes"]["POSITION"]).astype(float) + (offsets or [[[0]]])


def body_poses(app, mesh, seconds=0, fps=10, *words):
    """Where a mesh collider's vertices are at each frame, in no particular order."""
    run = app.run({"cloth": FAR_CLOTH, "mesh": {"scale": 1, **mesh}}, "--seconds", seconds, "--fps",
                  fps, "--no-render", "--export", "glb", *words)
    return Export(run.path / "scene.glb").poses("mesh.0")


def apart(first, second):
    """The Hausdorff distance between two sets of points."""
    first, second = np.array(first, float), np.array(second, float)
    squares = (first ** 2).sum(1)[:, None] + (second ** 2).sum(1) - 2 * first @ second.T
    return np.sqrt(max(squares.min(0).max(), squares.min(1).max(), 0))


def blender_poses(app, path, times, animation="first"):
    target = app.folder / "blender.npz"
    subprocess.run(["blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P",
                    Path(__file__).with_name("blender_poses.py"), "--", path, target, animation,
                    *map(str, times)], check=True, capture_output=True, timeout=300)
    return dict(np.load(target))
