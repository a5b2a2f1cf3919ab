"""Writes small glTF files, and reads exported ones, without the program's help."""
import base64
import io
import json
import struct
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

import meshes

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
Z = [0, 0, 1]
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


def png_bytes(pixels):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def arm(start=0, end=90, default=0):
    """A skinned tube along y, 1 m long, whose upper half bends about z in a second. The degrees are
    those of the first and last keyframes, and of the elbow's node."""
    gltf = Gltf()
    tube = meshes.lathe([(0, 0), *[(0.05, y) for y in np.linspace(0, 1, 11)], (0, 1)], 8)
    upper = np.clip(5 * tube[0][:, 1] - 2, 0, 1)
    skin = {"JOINTS_0": gltf.accessor([[0, 1, 0, 0]] * len(upper), 5121),
            "WEIGHTS_0": gltf.accessor(np.c_[1 - upper, upper, 0 * upper, 0 * upper])}
    gltf.add("nodes", name="shoulder", children=[1])
    gltf.add("nodes", name="elbow", translation=[0, 0.5, 0], rotation=quaternion(Z, default))
    gltf.node(gltf.primitive(tube, skin), name="skin", skin=0)
    unbind = np.tile(np.eye(4), (2, 1, 1))
    unbind[1, 3, 1] = -0.5
    gltf.add("skins", joints=[0, 1], inverseBindMatrices=gltf.accessor(unbind))
    gltf.animate((1, "rotation", [0, 1], [quaternion(Z, start), quaternion(Z, end)], "LINEAR"),
                 name="Bend")
    return gltf, tube[0]


def bent(points, degrees):
    """Linear blend skinning, for `arm`."""
    upper = np.clip(5 * points[:, 1:2] - 2, 0, 1)
    turned = rotated(points - [0, 0.5, 0], np.array(quaternion(Z, degrees))) + [0, 0.5, 0]
    return (1 - upper) * points + upper * turned


def painted():
    """Two squares side by side, facing +z: a plain red one, and one with a blue and green image."""
    gltf = Gltf()
    image = gltf.add("images", bufferView=gltf.view(png_bytes(
        [[[0, 0, 255]] * 8] * 4 + [[[0, 255, 0]] * 8] * 4)), mimeType="image/png")
    looks = [{"baseColorFactor": [1, 0, 0, 1]},
             {"baseColorTexture": {"index": gltf.add("textures", source=image)}}]
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    gltf.node(*[gltf.primitive(
        (square + [i - 1, 0, 0], [[0, 1, 2, 3]]),
        {"TEXCOORD_0": gltf.accessor([[0, 1], [1, 1], [1, 0], [0, 0]])},
        material=gltf.add("materials", name=name, pbrMetallicRoughness=looks[i]))
        for i, name in enumerate(["Plain", "Print"])])
    return gltf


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
