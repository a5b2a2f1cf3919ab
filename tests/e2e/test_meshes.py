"""OBJ files in, and OBJ, PC2 and Blender out."""
import json
import os
import random
import subprocess

import numpy as np
import pytest

import meshes
from harness import ROOT, grid
from fabric_experiments import pins_up_to

CLEAN = ("v 0 1 0\nv 0 1 1\nv 1 1 1\nv 1 1 0\nv 2 1 1\nv 2 1 0\n"
         "vt 0 0\nvt 0 1\nvt 1 1\nf 1/1 2/2 3/3 4/1\nf 4/1 3/2 5/3 6/1\n")
FUZZ_ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))


def scene_of(app, text, **cloth):
    (app.folder / "m.obj").write_bytes(text.encode() if isinstance(text, str) else text)
    return {"cloth": {"file": "m.obj", "pinned": pins_up_to(0), **cloth}}


@pytest.mark.parametrize("text", [
    "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"), CLEAN.replace("\n", "\r"), CLEAN.upper().rstrip(),
    CLEAN.replace(" ", " \t ").replace("\n", " # note\n  "),
    CLEAN.replace("f 4/1 ", "f 4/1 \\\r\n").replace("v 2 1 1", "v 2\\\n 1 1"),
    CLEAN.replace("f 4/1 3/2 5/3 6/1",
                  "o two\ng a b\nusemtl\ns off\nl 1 6\nf -3/-3 -4/-2 -2/-1 -1/1"),
    CLEAN.replace("/1", "/1/1").replace("/2", "/2/1") + "vn 0 1 0\nmtllib none.mtl\n",
    CLEAN.replace("v 0 1 0", "v -0 1.0e0 +.0 0.5 0.2 1").replace("vt 0 0", "vt 0")
    .replace("vt 1 1", "vt 1 1 0"),
    CLEAN[CLEAN.index("f"):] + CLEAN[:CLEAN.index("f")]])
def test_forms_of_one_file(app, text):
    def run(form):
        return app.run(scene_of(app, form), "--steps", 300, "--last", "--size", "64x64",
                       "--shader", "texture", "--export", "obj").contents
    assert run(text) == run(CLEAN)


@pytest.mark.parametrize("text, reason", [
    (CLEAN.replace("v 1 1 1", "v 1 1"), "line 3"),
    (CLEAN.replace("v 1 1 1", "v 1,5 1 1"), "line 3"),
    (CLEAN.replace("v 2 1 0", "v nan 1 0"), "line 6"),
    (CLEAN + "f 1 2 7\n", "line 12"), (CLEAN + "f 0 1 2\n", "line 12"),
    (CLEAN + "\nf 1 -9 2\n", "line 13"), (CLEAN + "f 1 2 \\\n 9/3\n", "line 13"),
    (CLEAN + "f 1 2 x\n", "line 12"), (CLEAN + "f" + " 1" * 1025, "1024 corners"),
    ("", "no faces"), (CLEAN.encode("utf-16"), "UTF-16"),
    ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3", "any area"),
    ("v 0 0 0\n" * 4194305, "limit")], ids=range(13))
def test_broken_files(app, text, reason):
    message = app.refusal(scene_of(app, text))
    assert "m.obj" in message and reason in message


def test_bad_uvs_and_stray_faces_are_skipped_with_one_warning(app):
    text = CLEAN.replace("f 4/1", "vt nan nan\nf 1 2\nf 3\nf 4/0")
    run = app.simulate(scene_of(app, text), 60, "--export", "obj")
    assert run.process.stderr.count("warning") == 1 and "line 11" in run.process.stderr
    assert run.rows == app.simulate(scene_of(app, CLEAN), 60).rows
    _, uvs, faces = meshes.read_obj(run.path / "cloth_00000.obj")
    assert np.isfinite(uvs).all() and faces == [["1/1", "2/2", "3/3", "4/1"], ["4", "3", "5", "6"]]


@pytest.mark.parametrize("unit, gap, joined", [(1, 1e-7, True), (1, 1e-5, True), (1000, 1e-7, True),
                                               (1, 1e-4, False), (1e-5, 0.01, False)])
def test_seams_that_differ_by_rounding_are_joined(app, unit, gap, joined):
    points, faces = meshes.sheet(3, 3, 0.2, 0.2)
    both = np.vstack([points, points + [0.2 + gap, 0, 0]]) * unit, [*faces, *np.add(faces, 9)]
    scene = scene_of(app, meshes.obj_text(*both), scale=1 / unit, self_collision="off")
    end = app.final(scene, 1500)
    assert (end[[2, 5, 8]] == end[[9, 12, 15]]).all() == joined == (end[:, 1].min() > 0.55)


def test_a_mesh_with_another_axis_up_has_the_same_grain(app):
    points, faces = meshes.tube(0.1, 1, 0.5)
    fabric = {"stretch": [500, 10], "density": 0.3}

    def sag(axes, rotate):
        scene = scene_of(app, meshes.obj_text(points @ np.array(axes), faces), rotate=rotate,
                         fabric=fabric, pinned=[{"box": [[-1, 0.999, -1], [1, 2, 1]]}], damping=0.5)
        return 0.5 - app.final(scene, 4000)[-25:, 1]
    expected = 0.3 * 9.8 * 0.5 ** 2 / (2 * 10)
    for axes, rotate in [(np.eye(3), [0, 0, 0]), ([[1, 0, 0], [0, 0, 1], [0, -1, 0]], [-90, 0, 0]),
                         ([[0, -1, 0], [1, 0, 0], [0, 0, 1]], [0, 0, 90])]:
        assert sag(axes, rotate) == pytest.approx(expected, rel=0.1)


def test_fuzzed_files(app):
    rng = random.Random(6)
    scraps = [b"-", b"/", b"\\\n", b"1e38", b"1e-40", b"99999999999", b"\n", b"f ", b"v ", b" 1",
              b" 2", b" -1", b"\xff", b"#", b"f 1 1 2\n", b"f 1 3 5\n", b"f 3 4 1 2 5 6\n", b"0",
              b""]
    codes = set()
    for _ in range(FUZZ_ROUNDS):
        data = bytearray(CLEAN.encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.choice([rng.randrange(len(data)), len(data)])
            data[at:at + rng.randint(0, 2)] = rng.choice(scraps)
        scene = {**scene_of(app, bytes(data), pinned=[]), "mesh": {"file": "m.obj"}}
        codes.add(app.run(scene, "--steps", 60, "--size", "16x16", "--export", "obj,pc2", "--force",
                          out="f", code=None).process.returncode)
    assert codes == {0, 2}


def test_a_concave_polygon_keeps_its_area(app):
    comb = [
        (0, 0),
        (5, 0),
        (5, 3),
        (4, 3),
        (4, 1),
        (3, 1),
        (3, 3),
        (2, 3),
        (2, 1),
        (1, 1),
        (1, 3),
        (0, 3)]
    for first in range(len(comb)):
        shape = [[x, 0.5 * z, z] for x, z in comb], [np.roll(range(len(comb)), first)]
        run = app.simulate({"cloth": {"file": meshes.save(app, shape)}}, 0)
        a, b, c = run.positions[0][np.load(run.path / "triangles.npy").T]
        assert abs(np.cross(b - a, c - a)[:, 1]).sum() / 2 == pytest.approx(11)


def test_seams_winding_and_debris_do_no_harm(app):
    rng = np.random.default_rng(2)
    points, faces = meshes.irregular_sheet(7, 7, 0.3, 0.3)
    clean = app.final(scene_of(app, meshes.obj_text(points, faces), fabric="denim"), 400)
    corners = [face[::rng.choice([1, -1])] for face in faces]
    soup = [*np.arange(3 * len(faces)).reshape(-1, 3), [0, 1, 2], [0, 0, 1]]
    scene = scene_of(app, meshes.obj_text(
        [*points[np.ravel(corners)], [7, 7, 7]], soup), fabric="denim")
    end = app.final(scene, 400)
    assert abs(end[:-1] - clean[np.ravel(corners)]).max() < 1e-4 and end[-1].tolist() == [7, 7, 7]
    assert len(np.unique(end, axis=0)) == len(points) + 1
    text = app("check", app.save(scene)).stdout
    for words in ("0.3 x 0 x 0.3 m, 217 vertices, 74 triangles", "joined: 167", "in place: 1",
                  "zero-area triangles: 1", "repeated triangles ignored: 1", "turned"):
        assert words in text


def test_a_fin_on_a_non_manifold_edge_stays_on(app):
    scene = scene_of(app, CLEAN + "v 1 0.5 0.5\nf 3 4 7\n")
    run = app.simulate(scene, 2700)
    assert run.column("max_strain").max() < 0.02 and run.positions[-1, 6, 1] < 0.3
    assert "non-manifold edges kept: 1" in app("check", app.save(scene)).stdout


def test_other_units_get_a_warning(app):
    scene = scene_of(app, meshes.obj_text(*meshes.sheet(3, 3, 170, 50)))
    assert "170 x 0 x 50 m" in app.refusal(scene, "--strict")
    assert "1.7 x 0 x 0.5 m" in app(
        "check", app.save(scene),
        "--strict", "--set", "cloth.scale=0.01").stdout


@pytest.mark.parametrize("key", ["cloth", "mesh"])
def test_a_texture_is_the_right_way_up(app, key):
    colors = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.uint8)
    scene_of(app, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
                  "f 1/1 2/2 3/3 4/4")
    material = {"texture": app.save_image("t.png", colors.repeat(8, 0).repeat(8, 1)), "ambient": 1}
    scene = {"cloth": {"translate": [9, 9, 9]}, key: {"file": "m.obj", "material": material},
             "lights": [], "camera": {"position": [0.5, 0.5, 1.87], "target": [0.5, 0.5, 0]}}
    picture = app.run(scene, "--steps", 0, "--size", "40x40", "--shader", "texture").picture()
    assert abs(picture[10::20, 10::20] - colors).max() <= 1


def test_the_obj_export_keeps_vertices_polygons_and_uvs(app):
    scene = scene_of(app, "v 5 5 5\n" + CLEAN.split("f")
                     [0] + "v 1 1 1\nf 2/1 3/2 4/3 5/1\nf 5 8 6 7\n")
    run = app.simulate(scene, 60, "--export", "obj")
    _, uvs, faces = meshes.read_obj(app.folder / "m.obj")
    for frame in range(3):
        own = meshes.read_obj(run.path / f"cloth_{frame:05d}.obj")
        assert (own[0] == run.positions[frame]).all() and (own[1] == uvs).all() and own[2] == faces
    assert app.run(scene, "--steps", 0, "--no-render", out=run.path.name).names == [
        "checkpoint.bin", "frames.csv", "run.json"]


def test_a_changed_mesh_is_another_scene(app):
    app.run(scene_of(app, CLEAN), "--steps", 9, "--no-render", out="a")
    for text, code in (CLEAN + "# note", 0), (CLEAN.replace("v 2 1 0", "v 3 1 0"), 2):
        app.run(scene_of(app, text), "--steps", 9, "--no-render", "--resume", out="a", code=code)


REPORT_FROM_BLENDER = """
import bpy, json
scene, cloth = bpy.context.scene, bpy.data.objects["Cloth"]
def pose(frame):
    scene.frame_set(frame)
    mesh = cloth.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return [list(cloth.matrix_world @ vertex.co) for vertex in mesh.vertices]
json.dump({"fps": scene.render.fps / scene.render.fps_base, "faces": len(cloth.data.polygons),
           "uvs": [list(corner.uv) for corner in cloth.data.uv_layers[0].data[:3]],
           "poses": [pose(frame) for frame in range(scene.frame_start, scene.frame_end + 1)]},
          open("seen.json", "w"))
"""


@pytest.mark.unsanitized
def test_blender_plays_the_export(app):
    mesh = scene_of(app, CLEAN.replace("vt 0 0", "v 9 9 9\nvt 0 0"))["cloth"]
    run = app.run({"cloth": [mesh, grid(3, translate=[0, 0, 2])]}, "--seconds", 0.2, "--fps", 29.97,
                  "--no-render", "--export", "pc2,npy", out="it's \"é\"")
    subprocess.run(["blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P",
                    run.path / "import_blender.py", "--python-expr", REPORT_FROM_BLENDER],
                   cwd=app.folder, check=True, timeout=120)
    seen = json.loads((app.folder / "seen.json").read_text())
    used = np.delete(run.positions, 6, axis=1)
    assert seen["poses"] == pytest.approx(used[..., [0, 2, 1]] * [1, -1, 1], abs=1e-5)
    assert (seen["faces"], seen["uvs"]) == (10, [[0, 0], [0, 1], [1, 1]])
    assert seen["fps"] == pytest.approx(29.97)
    assert (meshes.read_obj(run.path / "rest.obj")[0] == used[0]).all()


FROM_THE_TEXT_EDITOR = """
import bpy, sys
with bpy.context.temp_override(edit_text=bpy.data.texts.load(sys.argv[-1])):
    bpy.ops.text.run_script()
assert len(bpy.data.objects["Cloth"].data.vertices) == 9 and "Cube" in bpy.data.objects
"""


@pytest.mark.unsanitized
def test_the_script_runs_from_blenders_text_editor(app):
    run = app.run({"cloth": grid(3)}, "--steps", 30, "--no-render", "--export", "pc2")
    subprocess.run(["blender", "-b", "--factory-startup", "--python-exit-code", "1",
                    "--python-expr", FROM_THE_TEXT_EDITOR, "--", run.path / "import_blender.py"],
                   cwd=app.folder, check=True, timeout=120)


def test_the_stock_meshes_are_what_their_script_makes(app):
    script = app.folder / "make_skirt.py"
    script.write_bytes((ROOT / "scenes/make_skirt.py").read_bytes())
    subprocess.run(["python3", script], check=True)
    for name in "skirt.obj", "figure.obj":
        made, kept = (meshes.read_obj(folder / name) for folder in (app.folder, ROOT / "scenes"))
        assert made[0] == pytest.approx(kept[0], abs=2e-4) and made[2] == kept[2]
