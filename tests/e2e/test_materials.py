"""Materials from MTL and glTF files."""
import numpy as np
import pytest
from PIL import Image

from harness import pixels
from test_faults import check_failed_allocations
from test_gltf import FAR_CLOTH, FRONT, painted

OBJ = """mtllib {library}
v -1 0 0\nv 0 0 0\nv 1 0 0\nv -1 1 0\nv 0 1 0\nv 1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
usemtl left side\nf 1/1 2/2 5/3 4/4\nusemtl right\nf 2/1 3/2 6/3 5/4
"""
MTL = "newmtl left side\nKd 1 0 0\n\nnewmtl right\nKd 0.5 0.5 0.5\nmap_Kd {image}\n"
FLAT = {"shader": "phong", "ambient": 1}


def scene_with(app, mtl, library="my looks.mtl", role="cloth", **material):
    (app.folder / "Maps").mkdir(exist_ok=True)
    Image.new("RGB", (2, 2), "blue").save(app.folder / "Maps/blue print.png")
    (app.folder / "my looks.mtl").write_bytes(mtl.encode())
    (app.folder / "m.obj").write_text(OBJ.format(library=library))
    return {"cloth": FAR_CLOTH, **FRONT, role: {"file": "m.obj", "material": material or FLAT}}


def halves(app, scene, *words):
    return app.run(scene, "--steps", 0, *words).picture()[10, [10, 30]].tolist()


@pytest.mark.parametrize("role", ["cloth", "mesh"])
@pytest.mark.parametrize("image", ["Maps/blue print.png", ".\\Maps\\blue print.png",
                                   "-s 2 2 1 -clamp on Maps\\BLUE PRINT.PNG"])
def test_each_range_of_faces_has_its_material(app, role, image):
    scene = scene_with(app, MTL.format(image=image), role=role)
    assert halves(app, scene, "--strict") == [[255, 0, 0], [0, 0, 255]]
    assert halves(app, scene, "--set", f"{role}.material.color=#00ff00") == [[0, 255, 0]] * 2


def test_a_file_as_windows_saves_it(app):
    text = "\ufeff" + MTL.replace("Kd", "KD").format(image="Maps\\blue print.png")
    assert halves(app, scene_with(app, text.replace("\n", " \r\n")), "--strict") == [
        [255, 0, 0], [0, 0, 255]]


def test_what_is_missing_is_named(app):
    run = app.run(scene_with(app, MTL.format(image="gone.png")), "--steps", 0)
    assert "warning" in run.process.stderr and "gone.png" in run.process.stderr
    assert run.picture()[10, 30].tolist() == [188] * 3  # its Kd
    run = app.run(scene_with(app, "", library="lost.mtl"), "--steps", 0)
    assert "warning" in run.process.stderr and "lost.mtl" in run.process.stderr


def test_an_opacity_map_cuts_holes(app):
    Image.new("L", (2, 2), 0).save(app.folder / "none.png")
    scene = scene_with(app, "newmtl left side\nnewmtl right\nmap_d none.png\n")
    run = app.run(scene, "--steps", 0, "--passes", "mask")
    assert pixels(run.path / "mask_00000.png")[10, [10, 30]].tolist() == [1, 0]


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("keys, alpha, covered", [
    ({}, 0.1, 1), ({"alphaMode": "MASK"}, 0.4, 0), ({"alphaMode": "MASK"}, 0.6, 1),
    ({"alphaMode": "MASK", "alphaCutoff": 0.25}, 0.4, 1), ({"alphaMode": "BLEND"}, 0.4, 0.4)])
def test_gltf_s_alpha_modes(app, keys, alpha, covered, samples):
    gltf = painted()
    gltf.json["materials"][0].update(keys)
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = alpha
    run = app.run({"cloth": {"file": gltf.save(app)}, **FRONT}, "--steps", 0,
                  "--set", "render.background=transparent", "--set", f"render.samples={samples}")
    assert run.picture()[6:14, 6:14, 3].mean() / 255 == pytest.approx(covered, abs=0.04)


def test_gltf_s_metal_has_only_a_highlight_and_the_scene_overrides_it(app):
    gltf = painted()
    gltf.json["materials"][0]["pbrMetallicRoughness"].update(metallicFactor=1, roughnessFactor=0.2)
    scene = {"cloth": FAR_CLOTH, **FRONT, "lights": [{"direction": [0, -1, -1]}],
             "mesh": {"file": gltf.save(app), "material": {"shader": "pbr", "ambient": 0}}}
    assert halves(app, scene)[0][0] < 60
    assert halves(app, scene, "--set", "mesh.material.metallic=0")[0][0] > 180


@pytest.mark.unsanitized
def test_a_failed_allocation(app):
    scene = scene_with(app, MTL.format(image="Maps/blue print.png") + "d 0.5\n", shader="cloth")
    scene.update(plane={}, lights=[{"direction": [0, -1, -1], "size": 9}])
    check_failed_allocations(app, app.save(scene))


def test_random_statements_are_read_or_refused(app):
    words = ["newmtl", "right", "Kd", "map_Kd", "map_d", "bump", "-s", "-bm", "d", "Ns", "nan",
             "1e39", "-1", "0", "Maps", "m.obj", '"', "\\", "\n", "\n", "\nnewmtl right\n"]
    for seed in range(25):
        text = " ".join(np.random.default_rng(seed).choice(words, 60))
        run = app.run(scene_with(app, text, shader="cloth"), "--steps", 0, code=None)
        assert run.process.returncode in (0, 2), text


@pytest.mark.parametrize("mode, level", [(10497, 0), (33648, 99), (33071, 99)])
def test_gltf_s_wrap_modes(app, mode, level):
    """The image is black above and grey below, and v is about 1.25."""
    gltf = painted()
    gltf.json["images"] = [{"uri": "two.png"}]
    gltf.json["samplers"] = [{"wrapT": mode}]
    gltf.json["textures"][0]["sampler"] = 0
    gltf.json["materials"][1]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = {
        "KHR_texture_transform": {"offset": [0, 1.2], "scale": [1, 0.1]}}
    Image.fromarray(np.uint8([[0] * 8] * 4 + [[99] * 8] * 4)).save(app.folder / "two.png")
    scene = {"cloth": {"file": gltf.save(app), "material": FLAT}, **FRONT}
    assert halves(app, scene)[1] == [level] * 3


def test_a_smooth_alpha_is_cut_sharply(app):
    ramp = np.uint8([[[255, 255, 255, level] for level in range(256)]] * 2)
    Image.fromarray(ramp).save(app.folder / "ramp.png")
    scene = scene_with(app, "", texture="ramp.png", alpha="cutout")
    run = app.run(scene, "--steps", 0, "--set", "render.background=transparent")
    assert run.picture()[10, [3, 8, 11, 16], 3].tolist() == [0, 0, 255, 255]
