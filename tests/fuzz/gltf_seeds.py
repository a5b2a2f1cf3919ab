"""Writes the glTF target's first inputs into a folder, and prints words for its dictionary."""
import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from gltf_files import Gltf, arm, painted

morphing = Gltf()
corners = np.eye(3)
sparse = morphing.add("accessors", count=3, componentType=5122, type="VEC3", sparse={
    "count": 1, "indices": {"bufferView": morphing.view(b"\1"), "componentType": 5121},
    "values": {"bufferView": morphing.view(bytes(range(6)))}})
morphing.node({"attributes": {"POSITION": morphing.accessor(corners)}, "mode": 5,
               "targets": [{"POSITION": sparse}]}, matrix=np.eye(4).ravel().tolist())
morphing.animate((0, "weights", [0.5, 1], [0, 0, 1, 1, 1, 0], "CUBICSPLINE"),
                 (0, "scale", [0, 1], [[1, 1, 1], [2, -1, 0]], "STEP"))
morphing.add("scenes", nodes=[0])

words = {"byteStride", "extensionsRequired", "KHR_texture_transform", "4294967295", "65536", "-1"}
for name, gltf in {"arm": arm()[0], "painted": painted(), "morphing": morphing}.items():
    for ending in ".glb", ".gltf":
        gltf.save(SimpleNamespace(folder=Path(sys.argv[1])), name + ending)
    words |= set(re.findall(r"[A-Za-z_0-9]{4,}", json.dumps(gltf.json)))
print("\n".join(f'"{word}"' for word in sorted(words)))
