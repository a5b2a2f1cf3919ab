"""Reading glTF. Expected values follow from the format's specification."""
import struct

import numpy as np
import pytest

import meshes
from gltf_files import (FAR_CLOTH, Z, Gltf, apart, arm, bent, body_poses, painted, png_bytes,
                        quaternion, rotated)
from harness import pixels

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]]), [[0, 1, 2, 3]]
FRONT = {"render": {"width": 40, "height": 20, "shadows": False}, "lights": [],
         "camera": {"position": [0, 0.5, 1.87], "target": [0, 0.5, 0]}}


def as_cloth(app, file, **keys):
    run = app.simulate({"cloth": {"file": file, "scale": 1, **keys}}, 0)
    return run.positions[0], np.load(run.path / "triangles.npy").tolist()


def square(**node):
    gltf = Gltf()
    gltf.node(gltf.primitive(SQUARE), **node)
    return gltf


def test_each_container_gives_the_same_mesh(app):
    gltf = square()
    (app.folder / "sub").mkdir()
    (app.folder / "sub/a b%é.bin").write_bytes(gltf.data)
    files = [gltf.save(app, "M.GLB"), gltf.save(app, "m.gltf"),
             gltf.save(app, "sub/m.gltf", "a%20b%25%C3%A9.bin"), gltf.save(app, "marked.gltf")]
    marked = app.folder / "marked.gltf"
    marked.write_bytes(b"\xef\xbb\xbf" + marked.read_bytes().replace(b", ", b",\r\n"))
    for file in files:
        points, triangles = as_cloth(app, file)
        assert (points == SQUARE[0]).all() and triangles == [[0, 1, 2], [0, 2, 3]]


@pytest.mark.parametrize("mode, triangles", [
    (4, [[0, 1, 2], [3, 4, 5]]), (5, [[0, 1, 2], [1, 3, 2], [2, 3, 4], [3, 5, 4]]),
    (6, [[1, 2, 0], [2, 3, 0], [3, 4, 0], [4, 5, 0]])])
def test_modes_without_indices(app, mode, triangles):
    gltf = Gltf()
    points = gltf.accessor([[k, 0, k * k] for k in range(6)])
    gltf.node({"attributes": {"POSITION": points}, "mode": mode},
              {"attributes": {"POSITION": gltf.accessor(SQUARE[0])}, "mode": 1})
    assert as_cloth(app, gltf.save(app), self_collision="off")[1] == triangles


@pytest.mark.parametrize("component, top", [(5120, 127), (5121, 255), (5122, 32767), (5123, 65535)])
@pytest.mark.parametrize("normalized", [False, True])
def test_quantised_positions(app, component, top, normalized):
    low = -top - 1 if component in (5120, 5122) else 0
    whole = np.array([[low, 0, 0], [top, 0, 0], [0, 0, top // 2]])
    gltf = Gltf()
    gltf.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    gltf.node({"attributes": {"POSITION": gltf.accessor(whole, component, normalized=normalized)}},
              scale=[1 if normalized else 1 / top] * 3)
    expected = np.maximum(whole / top, -1) if normalized else whole / top
    assert abs(as_cloth(app, gltf.save(app))[0] - expected).max() < 1e-6


def test_interleaved_and_sparse_accessors(app):
    gltf = square()
    rows = np.c_[np.full((4, 2), np.nan), SQUARE[0]].astype("<f4")
    gltf.json["accessors"][0].update(
        bufferView=gltf.view(rows.tobytes(), byteStride=20), byteOffset=8,
        sparse={"count": 1, "indices": {"bufferView": gltf.view(b"\2\0"), "componentType": 5123},
                "values": {"bufferView": gltf.view(struct.pack("<3f", 2, 0, 3))}})
    assert as_cloth(app, gltf.save(app))[0].tolist() == [[0, 0, 0], [1, 0, 0], [2, 0, 3], [0, 0, 1]]


def test_a_tree_of_nodes_places_and_mirrors_its_meshes(app):
    turn = np.array(quaternion([0.6, 0, 0.8], 200))
    gltf = square(translation=[0, 1, 0], scale=[-1, 2, 0.5])
    matrix = np.eye(4)
    matrix[:3, :3], matrix[3, :3] = 2 * rotated(np.eye(3), turn), [1, 2, 3]
    gltf.add("nodes", children=[0], matrix=matrix.ravel().tolist())
    gltf.add("nodes", mesh=0)
    gltf.json.update(scene=1, scenes=[{"nodes": [2]}, {"nodes": [1]}])
    points, triangles = as_cloth(app, gltf.save(app))
    expected = 2 * rotated(SQUARE[0] * [-1, 2, 0.5] + [0, 1, 0], turn) + [1, 2, 3]
    assert abs(points - expected).max() < 1e-6 and triangles == [[0, 2, 1], [0, 3, 2]]


def test_split_vertices_move_as_one_in_the_files_order(app):
    gltf = Gltf()
    corners = SQUARE[0][[2, 0, 1, 3, 0, 2]]
    gltf.node({"attributes": {"POSITION": gltf.accessor(corners)}})
    run = app.simulate({"cloth": {"file": gltf.save(app), "pinned": [{"vertices": [2]}]}}, 600)
    assert (run.positions[0] == corners).all() and run.positions[-1, 3, 1] < -0.05
    assert (run.positions[:, [0, 1]] == run.positions[:, [5, 4]]).all()


def test_primitives_share_the_vertices_that_they_both_name(app):
    gltf = Gltf()
    attributes = {"POSITION": gltf.accessor(SQUARE[0])}
    gltf.node(*[{"attributes": attributes, "indices": gltf.accessor(corners, 5121)}
                for corners in ([0, 1, 2], [0, 2, 3])])
    assert as_cloth(app, gltf.save(app))[0].tolist() == SQUARE[0].tolist()


@pytest.mark.parametrize("kind, keys, height", [
    ("STEP", [1, 3], lambda t: 1 + 2 * (t >= 1)), ("LINEAR", [1, 3], lambda t: 1 + 2 * t),
    ("CUBICSPLINE", [9, 1, 4, -2, 3, 9], lambda t: (2 * t**3 - 3 * t**2 + 1)
     + 3 * (3 - 2 * t) * t**2 + 0.5 * (4 * (t**3 - 2 * t**2 + t) - 2 * (t**3 - t**2)))])
@pytest.mark.parametrize("path", ["translation", "weights"])
def test_interpolation(app, kind, keys, height, path):
    gltf = Gltf()
    gltf.node(gltf.primitive(SQUARE, targets=[{"POSITION": gltf.accessor([[0, 1, 0]] * 4)}]))
    values = keys if path == "weights" else np.outer(keys, [0, 1, 0])
    gltf.animate((0, path, [0.2, 0.7], values, kind))
    poses = body_poses(app, {"file": gltf.save(app), "lead_in": 0}, 1)
    assert abs(poses[:, 0, 1] - height(np.clip((np.arange(11) - 2) / 5, 0, 1))).max() < 1e-5


def test_a_skin_bends_at_a_steady_rate(app):
    gltf, points = arm(10, 150)
    for frame, pose in enumerate(body_poses(app, {"file": gltf.save(app), "lead_in": 0}, 1.2)):
        assert apart(pose, bent(points, 10 + 14 * min(frame, 10))) < 1e-5


def test_the_bind_pose_comes_from_the_skin_and_not_from_the_nodes(app):
    gltf, points = arm(default=70)
    file = gltf.save(app)
    assert abs(as_cloth(app, file)[0] - points).max() < 1e-6
    assert apart(body_poses(app, {"file": file, "animation": "None"}, 0.2)[0], points) < 1e-6


def test_animations_are_chosen_looped_and_sped_up(app):
    gltf, points = arm()
    gltf.animate((1, "rotation", [0, 0.4, 0.8], [quaternion(Z, k) for k in (0, -40, 0)], "LINEAR"),
                 name="Wave")
    file = gltf.save(app)
    for choice in 1, "Wave", "wave":
        poses = body_poses(app, {"file": file, "animation": choice, "loop": True, "speed": 2}, 0.7)
        for pose, degrees in zip(poses, [0, -20, -40, -20] * 2):
            assert apart(pose, bent(points, degrees)) < 1e-5
    scene = {"cloth": FAR_CLOTH, "mesh": {"file": file}}
    listed = app("check", app.save(scene)).stdout
    assert all(text in listed for text in ['parts: "skin"', 'joints: "shoulder", "elbow"',
                                           '0: "Bend", 1 s, playing', '1: "Wave", 0.8 s\n'])
    assert '"Bend", "Wave"' in app.refusal(scene, "--set", "mesh.animation=Run")
    assert "the file has 2" in app.refusal(scene, "--set", "mesh.animation=2")
    assert "jump back" in app.refusal(scene, "--set", "mesh.loop=true", "--strict")


@pytest.mark.parametrize("heights", [[0, 1, 2, 1], [0, 1, 2, 1, 0]])
def test_a_cache_loops_without_a_pause(app, heights):
    meshes.write_pc2(app.folder / "c.pc2", [SQUARE[0] + [0, k / 10, 0] for k in heights])
    poses = body_poses(app, {"file": meshes.save(app, SQUARE), "cache": "c.pc2", "cache_fps": 5,
                             "speed": 2, "loop": True}, 0.9)
    assert abs(10 * poses[:, 0, 1] - [0, 1, 2, 1, 0, 1, 2, 1, 0, 1]).max() < 1e-5


def test_things_that_touch_in_the_bind_pose_may_part(app):
    gltf = square()
    gltf.add("nodes", mesh=0, translation=[1, 0, 0])
    gltf.animate((1, "translation", [0, 1], [[1, 0, 0], [1, 1, 0]], "LINEAR"))
    last = body_poses(app, {"file": gltf.save(app)}, 1)[-1]
    assert apart(last, np.vstack([SQUARE[0], SQUARE[0] + [1, 1, 0]])) < 1e-6


def test_parts_of_a_gltf(app):
    gltf = painted()
    gltf.add("nodes", name="Outfit", children=[gltf.node(gltf.primitive(SQUARE), name="Hat")])
    file = gltf.save(app)
    assert as_cloth(app, file, parts="print")[0][:, 0].tolist() == [0, 1, 1, 0]
    assert as_cloth(app, file, parts=["Outfit"])[0].tolist() == SQUARE[0].tolist()
    assert len(as_cloth(app, file, parts=["Hat", "Plain"])[0]) == 8
    assert '"Plain", "Print", "Hat"' in app.refusal({"cloth": {"file": file, "parts": "Shoe"}})


def test_parts_of_an_obj_and_its_cache(app):
    points = np.array([[k // 2, 0, k % 2] for k in range(8)])
    (app.folder / "m.obj").write_text(
        meshes.obj_text(points, []) + "o My Coat\r\ng left front\nusemtl wool\nf 1 2 4 3\n"
        "g Left\nf 3 4 6 5\no Hat\nusemtl WOOL\nf 5 6 8 7\n")
    for parts, kept in {"My Coat": range(6), "front": range(4), "Left": range(2, 8),
                        "WOOL": range(4, 8), "hat": range(4, 8)}.items():
        assert as_cloth(app, "m.obj", parts=parts)[0].tolist() == points[kept].tolist()
    assert "match the letter case" in app.refusal({"cloth": {"file": "m.obj", "parts": "Wool"}})
    meshes.write_pc2(app.folder / "c.pc2", [points, points + [0, 0.1, 0]])
    poses = body_poses(app, {"file": "m.obj", "parts": "Hat", "cache": "c.pc2"}, 0.1)
    assert apart(poses[1], points[4:] + [0, 0.1, 0]) < 1e-6


@pytest.mark.parametrize("role", ["cloth", "mesh"])
def test_each_primitive_has_its_colour_and_one_mask_number(app, role):
    own = {"file": painted().save(app), "material": {"shader": "phong", "ambient": 1}}
    scene = {"cloth": FAR_CLOTH, **FRONT, role: own}
    run = app.run(scene, "--steps", 0, "--passes", "mask")
    assert run.picture()[[10, 5, 15], [10, 30, 30]].tolist() == [[255, 0, 0], [0, 0, 255],
                                                                 [0, 255, 0]]
    mask = pixels(run.path / "mask_00000.png")
    assert mask[10, 10] == mask[10, 30] == (1 if role == "cloth" else 2)
    yellow = app.run(scene, "--steps", 0, "--set", f"{role}.material.color=#ffff00").picture()
    assert yellow[10, [10, 30]].tolist() == [[255, 255, 0]] * 2


def test_a_texture_transform_and_an_external_image(app):
    gltf = painted()
    gltf.json["images"] = [{"uri": "my%20print.png"}]
    gltf.json["materials"][1]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = {
        "KHR_texture_transform": {"offset": [0, 0.55], "scale": [1, 0.4]}}
    scene = {"cloth": {"file": gltf.save(app), "material": {"shader": "phong", "ambient": 1}},
             **FRONT}
    assert "my%20print.png\" cannot be read" in app.refusal(scene, "--strict")
    (app.folder / "my print.png").write_bytes(png_bytes([[[0] * 3] * 8] * 4 + [[[99] * 3] * 8] * 4))
    assert (app.run(scene, "--steps", 0).picture()[[5, 15], 30] == 99).all()


def test_a_run_does_not_overwrite_a_gltfs_image(app):
    gltf = painted()
    gltf.json["images"] = [{"uri": app.save_image("out/frame_00000.png", np.zeros((2, 2), "u1"))}]
    run = app.run({"cloth": {"file": gltf.save(app)}}, "--steps", 0, "--force", out="out", code=2)
    assert "is an input of the scene" in run.process.stderr


@pytest.mark.parametrize("place, value, message", [
    ("asset.version", "1.0", "asset.version: expected \"2.0\""),
    ("extensionsRequired", ["KHR_draco_mesh_compression"], "draco_mesh_compression is not read"),
    ("extensionsRequired", ["EXT_meshopt_compression"], "export it as glTF with no compression"),
    ("nodes", {}, "nodes: expected a list"),
    ("nodes.2.mesh", 1, "nodes.2.mesh: found 1; expected a whole number from 0 to 0"),
    ("nodes.1.children", [0], "nodes.0: its parents form a circle"),
    ("nodes.2.children", [1], "nodes.2.children.0: nodes.1 is a child of nodes.0 already"),
    ("nodes.1.translation", [0, "1", 0], "nodes.1.translation: expected a list of 3 numbers"),
    ("nodes", [{}] * 65537, "past the limit of 65536"),
    ("nodes", [*({"children": [k + 1]} for k in range(512)), {}], "past the limit of 512 levels"),
    ("skins.0.joints", [0] * 4097, "the limit of 4096"),
    ("skins.0.joints", [0], "names joint 1; its skin has 1"),
    ("accessors.2.count", 10 ** 6, "accessors.2: it ends at byte 12000000"),
    ("accessors.2.count", 3, "JOINTS_0: it has"),
    ("accessors.2.type", "VEC2", "accessors.2 has the type \"VEC2\"; expected VEC3"),
    ("accessors.2", {"count": 10 ** 9, "type": "VEC3", "componentType": 5126}, "unpacks to more"),
    ("accessors.2.componentType", 5124, "accessors.2.componentType: found 5124"),
    ("accessors.3.componentType", 5126.5, "accessors.3.componentType: found 5126.5"),
    ("bufferViews.2.byteLength", 10 ** 6, "bufferViews.2: it ends at byte"),
    ("animations.0.samplers.0.interpolation", "CUBICSPLINE", "output: it has 2 elements"),
    ("animations.0.samplers.0.interpolation", "BEZIER", "expected LINEAR, STEP or CUBICSPLINE"),
    ("meshes.0.primitives", [], "its scene has no triangles"),
    *[("buffers", [{"uri": uri}], message) for uri, message in [
        ("/model.bin", "expected a relative path"), ("%2Fmodel.bin", "expected a relative path"),
        ("file:model.bin", "nothing is fetched"), ("gone.bin", "cannot read \"gone.bin\""),
        ("data:application/octet-stream;base64,*", "not valid base64")]],
], ids=lambda value: str(value)[:24])
def test_a_broken_file_is_refused_with_the_place(app, place, value, message):
    gltf = arm()[0]
    *parents, last = (int(key) if key.isdigit() else key for key in place.split("."))
    holder = gltf.json
    for key in parents:
        holder = holder[key]
    holder[last] = value
    error = app.refusal({"cloth": {}, "mesh": {"file": gltf.save(app, "bad.gltf")}})
    assert "bad.gltf" in error and message in error and error.count("error:") == 1


def test_a_file_that_is_cut_short_or_of_another_format(app):
    content = (app.folder / square().save(app)).read_bytes()
    for name, data, message in [
            ("a.glb", content[:-9], "cut short"), ("b.glb", content[:10], "cut short"),
            ("c.obj", content, "is a GLB"), ("d.glb", bytes(64), "nor is JSON"),
            ("e.FBX", b"", "FBX files are not read; bring it into Blender"),
            ("f.usdz", b"", "USD files are not read")]:
        (app.folder / name).write_bytes(data)
        assert message in app.refusal({"cloth": {"file": name}})


def test_damaged_bytes_never_crash(app):
    content = (app.folder / arm()[0].save(app)).read_bytes()
    rng = np.random.default_rng(16)
    scene = app.save({"cloth": FAR_CLOTH, "mesh": {"file": "model.glb"}})
    codes = set()
    for _ in range(40):
        data = bytearray(content)
        for at in rng.integers(len(data), size=2):
            data[at] = rng.choice(list(b"0129-") if chr(data[at]).isdigit() else range(256))
        (app.folder / "model.glb").write_bytes(data)
        codes.add(app("check", scene, code=None).returncode)
    assert codes == {0, 2}
