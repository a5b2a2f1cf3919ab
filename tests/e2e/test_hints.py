"""Likely slips get a message that names their cause, and right scenes get none."""
import json
import os
import re

import numpy as np
import pytest

import meshes
from harness import Folder, grid


def warnings(app, scene, *words):
    return app("check", app.save(scene), *words).stderr


@pytest.mark.parametrize("size, advice", [
    (1700, "0.001 for millimetres"), (9, "0.1 for decimetres"),
    (170, "0.01 for centimetres"), (0.007, "to 100,")])
def test_the_unit_warning_suggests_the_likely_scale(app, size, advice):
    assert advice in warnings(app, {"cloth": {"file": meshes.save(app, meshes.sheet(
        2, 2, size, size / 2, 0))}})


@pytest.mark.parametrize("skirt, body, culprit", [
    (0.01, 1, "cloth.scale: 0.01 makes it 0.006 m"), (100, 1, "cloth.scale: 100"),
    (1, 0.01, "mesh.scale: 0.01"), (1, 100, "mesh.scale: 100"), (1.1, 0.9, None)])
def test_a_scale_that_is_out_of_proportion(app, skirt, body, culprit):
    said = warnings(app, {
        "cloth": {"file": meshes.save(app, meshes.sheet(2, 2, 0.6, 0.6, 0)), "scale": skirt,
                  "translate": [0, 200, 0], "thickness": 0.01},
        "mesh": {"file": meshes.save(app, meshes.tube(0.2, 1.6, 0)), "scale": body}})
    assert culprit in said and said.count("warning") == 1 if culprit else said == ""


@pytest.mark.parametrize("key, meant", [("cube", '"box"'), ("Floor", '"plane"'),
                                        ("balls", '"sphere"'), ("xyzzy", "cloth, sphere, box")])
def test_an_unknown_object_suggests_what_it_means(app, key, meant):
    assert meant in app.refusal({"cloth": {}, key: {}})


def test_a_slow_run_says_why_at_its_start(app):
    scene = app.save({"cloth": {"fabric": "cotton", "width": 0.01, "height": 0.01}})
    for words in ["check", scene], [scene, "--steps", 0], ["sweep", scene, "--steps", 0]:
        assert re.match(r"note: .*slow.* \d{3} substeps.* 0.2 mm", app(*words, "--strict").stderr)
    assert app(scene, "--steps", 0, "--quiet").stderr == ""
    assert warnings(app, {"cloth": {"fabric": "cotton"}}) == ""


@pytest.mark.parametrize("shader, keys, ignored", [
    ("fabric", {"specular": 0.5, "sheen": 2}, "specular"), ("phong", {"sheen": 2}, "sheen"),
    ("diffuse", {"ambient": 1, "shininess": 3}, "ambient, shininess"),
    ("phong", {"height_scale": 1, "uv_scale": 2}, "height_scale, uv_scale"),
    ("mirror", {"color": "#ff0000"}, "color"), ("bump", {"uv_scale": 2, "specular": 1}, None)])
def test_a_key_that_the_shader_ignores(app, shader, keys, ignored):
    said = warnings(app, {"cloth": {"material": {**keys, "shader": shader}}})
    assert said.endswith(f"the {shader} shader ignores {ignored}\n") if ignored else said == ""
    assert warnings(app, app.resolve({"cloth": {}, "sphere": {}}), "--shader", shader) == ""


def test_an_unlit_shader_for_the_whole_scene_is_meant_to_ignore_materials(app):
    scene = {"cloth": {"material": {"color": "#ff0000", "specular": 1}}}
    assert warnings(app, scene, "--shader", "normal") == ""
    assert "ignores specular" in warnings(app, scene, "--shader", "fabric")


def test_paths_from_windows(app):
    name = app.save_image("maps/tile.png", np.zeros((2, 2), np.uint8))

    def scene(path):
        return '{"cloth": {"material": {"texture": "%s"}}}' % path
    assert app.run(scene(r".\\maps\\tile.png"), "--steps", 0).rows == app.run(
        scene(name), "--steps", 0).rows
    for path, cause in [(r".\maps\tile.png", "backslash"), (r"maps\tile.png", "backslash"),
                        (r"C:\\maps\\tile.png", "Windows drive"), ("maps/Tile.PNG", "letter case")]:
        assert cause in app.refusal(scene(path))
    assert "UTF-8" in app.refusal(scene("café.png").encode("latin-1"))


def test_a_latin_1_name_leaves_the_records_valid(app):
    name = app.save_image(os.fsdecode(b"caf\xe9.png"), np.zeros((2, 2), np.uint8))
    words = ["sweep", app.save({"cloth": grid(2)}), "--out", "s", "--size", "8x8", "--resume",
             "--set", f"cloth.material.back_texture={name}",
             "--vary", f"cloth.material.texture={name}"]
    for steps in 0, 30:
        app(*words, "--steps", steps)
    for record in "sweep.json", "index.csv", "00000/run.json":
        assert "café.png" in (app.folder / "s" / record).read_bytes().decode()
    assert Folder(app.folder / "s/00000").manifest["steps"] == 30


def test_shards_share_a_scene_with_a_repeated_key(app):
    scene = app.save('{"cloth": {"//": "one", "ks": 1, "//": "two", "KS": 2}}')
    for shard in "0/2", "1/2":
        app("sweep", scene, "--vary", "cloth.damping=0,1", "--steps", 0, "--no-render",
            "--shard", shard, "--out", "s")
    assert json.loads(app("sweep", "--status", "--json", "--out", "s").stdout)["complete"] == 2


def cached_body(app, change):
    """A lopsided body that sways, with a cache that is changed as an exporter might."""
    points, faces = meshes.lathe([(0.1, 1.7), (0.25, 1.3), (0.15, 0.9), (0.2, 0)])
    poses = np.array([points + np.outer(points[:, 1] ** 2, [0.004 * i, 0, 0]) for i in range(25)])
    meshes.write_pc2(app.folder / "c.pc2", change(poses))
    return {"cloth": grid(2, translate=[900, 0, 0]),
            "mesh": {"file": meshes.save(app, (points, faces)), "cache": "c.pc2"}}


@pytest.mark.parametrize("change, named", [
    (lambda poses: poses * 100, "scale is 100 times"),
    (lambda poses: poses - [0, 0.85, 0], "place"),
    (lambda poses: poses[..., [0, 2, 1]] * [1, -1, 1], "axes"),
    (lambda poses: poses * [-1, 1, -1], "axes"), (lambda poses: poses * [1, 1, -1], "axes"),
    (lambda poses: poses * 1.05, "scale"), (lambda poses: poses + [0, 0, 0.04], "place"),
    (lambda poses: poses[[0] * 9], "never moves"),
    (lambda poses: poses[12:], None),
    (lambda poses: poses + np.arange(-12, 13)[:, None, None] * [0, 0, 0.2], None)])
def test_a_cache_that_does_not_fit_its_mesh(app, change, named):
    process = app("check", app.save(cached_body(app, change)), "--strict", code=2 if named else 0)
    assert named is None or named in process.stderr


@pytest.mark.parametrize("fps", [30, 90])
def test_check_prints_a_caches_box_and_its_length_at_24_frames_a_second(app, fps):
    said = app("check", app.save(cached_body(app, lambda poses: 2 * poses)), "--fps", fps).stdout
    assert "25 cached poses over 1 s" in said
    assert "first pose: 1 x 3.4 x 1 m, from [-0.5, 0," in said
