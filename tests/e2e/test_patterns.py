"""Reading patterns, and cutting them into triangles."""
import json

import numpy as np
import pytest

import patterns
from gltf_files import Export
from harness import ROOT, pixels
from patterns import Garment, Pattern, Side, make_patterns, trapezium

RECTANGLE = 0.4 * 0.3


def cut(app, pattern, **keys):
    """Frame 0 of the sewing has the panels where they were placed."""
    cloth = {"file": patterns.save(app, pattern), "show_sewing": True, "edge_length": 0.03, **keys}
    return app.run({"cloth": cloth}, "--steps", 0, "--no-render", "--export", "npy,obj,glb")


def tube():
    return json.loads(patterns.tube().text())


def lone_panel(curvature=None, **properties):
    """40 x 30 cm, with the curvature on its bottom edge, which runs along +x."""
    pattern = Pattern()
    pattern.add("only", "", trapezium(40, 40, 30), (0, 0, 0))
    data = json.loads(pattern.text())
    data["pattern"]["panels"]["only"]["edges"][0]["curvature"] = curvature
    data["properties"].update(properties)
    return data


def segment(radius, is_large):
    angle = 2 * np.arcsin(0.2 / radius)
    angle = 2 * np.pi - angle if is_large else angle
    return radius ** 2 * (angle - np.sin(angle)) / 2


@pytest.mark.parametrize("curvature, properties, added", [
    (None, {}, 0),
    ([0.3, -0.5], {}, 0.4 * 0.2 / 3),  # Archimedes: two thirds of the controls' triangle
    ({"type": "quadratic", "params": [[0.5, 0.5]]}, {}, -0.4 * 0.2 / 3),
    ({"type": "Quadratic", "params": [[0, -50]]}, {"curvature_coords": "absolute"}, 0.4 * 0.2 / 3),
    ({"type": "cubic", "params": [[0, -0.5], [1, -0.5]]}, {}, 0.6 * 0.4 * 0.2),
    ({"type": "circle", "params": [25, 0, 1]}, {}, segment(0.25, False)),
    ({"type": "circle", "params": [25, False, False]}, {}, -segment(0.25, False)),
    ({"type": "circle", "params": [25, 1, 1]}, {}, segment(0.25, True)),
    ({"type": "circle", "params": [19.9999, 0, 1]}, {}, np.pi * 0.02),
    (None, {"units_in_meter": 200}, -0.75 * RECTANGLE)])
def test_curves_enclose_their_areas(app, curvature, properties, added):
    garment = Garment(cut(app, lone_panel(curvature, **properties)))
    assert garment.flat_areas.sum() == pytest.approx(RECTANGLE + added, rel=0.005)
    assert garment.flat_areas.min() > 0 and abs(garment.strains).max() < 0.01


@pytest.mark.parametrize("centred", [False, True])
def test_panels_are_placed_by_their_angles(app, centred):
    data = lone_panel(normalize_panel_translation=centred)
    data["pattern"]["panels"]["only"].update(rotation=[90, 90, 0], translation=[100, 200, 300])
    points = Garment(cut(app, data, scale=2, translate=[0, 1, 0])).points
    # x goes to -z, and y to +x. The vertices' mean is at (0, -15).
    centre = [1, 1.85, 3] if centred else [0.85, 2, 3]
    assert (points.min(0) + points.max(0)) / 2 == pytest.approx(2 * np.array(centre) + [0, 1, 0],
                                                                abs=1e-3)
    assert np.ptp(points, axis=0) == pytest.approx([0.6, 0, 0.8], abs=1e-3)


def test_triangles_are_even_and_prints_face_outward(app):
    run = cut(app, make_patterns.t_shirt(), edge_length=0.04)
    garment = Garment(run)
    assert garment.least_angles.min() > 25 and garment.flat_areas.min() > 0
    assert np.percentile(garment.flat_lengths, [5, 50, 95]) == pytest.approx([0.04] * 3, rel=0.3)
    a, b, c = garment.points[garment.triangles.T]
    assert (np.cross(b - a, c - a)[:, 2] * a[:, 2] > 0).all()


def test_the_example_patterns_are_their_script_s(app):
    for make in make_patterns.t_shirt, make_patterns.dress, make_patterns.pillow:
        assert (ROOT / f"scenes/patterns/{make.__name__}.json").read_text() == make().text()


def test_a_tiny_edge_makes_no_sliver(app):
    pattern = Pattern()
    pattern.add("only", "", [Side("", (0, 0)), Side("", (30, 0)), Side("", (30, 0.05)),
                             Side("", (30, 30)), Side("", (0, 30))], (0, 0, 0))
    assert Garment(cut(app, pattern)).least_angles.min() > 25


def reversed_loop(data, name):
    """The same panel, with its edges running the other way."""
    edges = data["pattern"]["panels"][name]["edges"]
    edges[:] = [{"endpoints": edge["endpoints"][::-1]} for edge in edges[::-1]]
    for stitch in data["pattern"]["stitches"]:
        for side in stitch:
            side["edge"] = len(edges) - 1 - side["edge"] if side["panel"] == name else side["edge"]
    return data


@pytest.mark.parametrize("spelling", ["2021", "2021, reversed", "right_wrong"])
def test_no_seam_is_twisted(app, spelling):
    data = tube() if spelling == "2021" else reversed_loop(tube(), "tube_back")
    if spelling == "right_wrong":
        for stitch in data["pattern"]["stitches"]:
            stitch.append("right_wrong")
    else:
        del data["properties"]["normalized_edge_loops"]
    garment = Garment(cut(app, data, show_sewing=False))
    assert [np.ptp(opening[:, 1]) < 0.01 for opening in garment.openings] == [True, True]


def test_a_file_as_an_editor_saves_it(app):
    text = json.dumps(tube(), indent=1).replace('"panel": "tube', '"Panel": "TUBE')
    (app.folder / "Odd.JSON").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert (cut(app, tube()).positions == cut(app, tube(), file="Odd.JSON").positions).all()


def test_exports_are_one_mesh_with_each_vertex_s_panel(app):
    pattern = patterns.tube()
    pattern.panels["odd #1\nv 9 9 9"] = pattern.panels.pop("tube_back")
    for stitch in pattern.stitches:
        stitch[1]["panel"] = "odd #1\nv 9 9 9"
    run = cut(app, pattern, show_sewing=False)
    garment, panels = Garment(run), np.load(run.path / "panels.npy")
    assert len(np.unique(garment.points, axis=0)) == len(garment.points) == len(panels)
    assert sorted(set(garment.panels)) == ["odd__1_v_9_9_9", "tube_front"]
    assert set(np.flatnonzero(panels == 0)) == set(
        garment.triangles[garment.panels == "tube_front"].ravel())
    assert set(panels) == {0, 1} and garment.flat_areas.sum() == pytest.approx(2 * RECTANGLE)
    export = Export(run.path / "scene.glb")
    own = export.array(export.primitives("cloth.0")[0]["attributes"]["_PANEL"])
    assert (own.ravel()[:len(panels)] == panels).all()


def test_parts_choose_panels_by_name_or_label(app):
    assert set(Garment(cut(app, make_patterns.dress(), parts=["waistband", "skirt_back"],
                           edge_length=0.08)).panels) == {"waistband_front", "waistband_back",
                                                          "skirt_back"}


def test_the_picture_shows_the_panels(app):
    scene = app.save({"cloth": {"file": patterns.save(app, patterns.tube(20))}})
    app("check", scene, "--picture", "flat.png")
    picture = pixels(app.folder / "flat.png")
    coloured = np.ptp(picture, axis=2) > 60
    assert np.count_nonzero(np.diff((coloured.sum(0) > 100).astype(int)) == 1) == 4  # the seams
    (app.folder / "mine.png").write_text("mine")
    app("check", scene, "--picture", "mine.png", code=3)
    assert "no cloth is a sewing pattern" in app.refusal({"cloth": {}}, "--picture", "a.png")


def edited(path, value):
    data = owner = tube()
    *steps, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    for step in steps:
        owner = owner[step]
    owner[last] = value
    return data


FRONT = "pattern.panels.tube_front"


@pytest.mark.parametrize("path, value, message", [
    ("pattern.stitches.1.0.edge", 4, 'stitch 1: panel "tube_front", edge 4: the panel has edges 0'),
    ("pattern.stitches.1.0.panel", "cuff", 'panel "cuff", edge 3: there is no such panel'),
    ("pattern.stitches.1.0.edge", 1, 'panel "tube_front", edge 1: it is in stitch 0 already'),
    ("pattern.stitches.0", [], "stitch 0: expected two edges"),
    (f"{FRONT}.edges.2.endpoints", [2, 0], 'panel "tube_front", edge 2: the outline is open'),
    (f"{FRONT}.edges.2.endpoints", [2, 9], 'panel "tube_front", edge 2: expected endpoints'),
    (f"{FRONT}.edges.2.endpoints", [2, 2], "edge 2: its ends are at one place"),
    (f"{FRONT}.vertices.2", [-10, -40], 'panel "tube_front": edge 0 crosses or touches edge 2'),
    (f"{FRONT}.vertices.2", [0, "1"], 'panel "tube_front", vertex 2: expected two numbers'),
    (f"{FRONT}.edges.0.curvature", {"type": "circle", "params": [19, 0, 1]},
     'panel "tube_front", edge 0: no arc of radius 19 joins ends that are 40 apart'),
    (f"{FRONT}.edges.0.curvature", {"type": "spline"}, "quadratic, cubic or circle"),
    ("properties.units_in_meter", 1, "past the limit of 500000 points"),
    ("properties.units_in_meter", 0.01, "past the limit of 20000 points"),
    ("pattern", {}, "is it a GarmentCode specification?")])
def test_faults_are_named(app, path, value, message):
    assert message in app.refusal({"cloth": {"file": patterns.save(app, edited(path, value))}})


@pytest.mark.parametrize("scene, message", [
    ({"cloth": {}, "mesh": {"file": "example:patterns/dress.json"}}, "can only be a cloth"),
    ({"cloth": {"sew": True}}, "a grid has no stitches"),
    ({"cloth": {"file": "example:mannequin.glb", "sew": True}}, "no loose edges"),
    ({"cloth": {"styles": {"parts": "a", "fabric": "silk"}}}, "a grid has no parts"),
    ({"cloth": {"file": "example:patterns/dress.json", "styles": {"parts": "skirt"}}},
     "expected parts, and a fabric or a material"),
    ({"cloth": {"file": "example:patterns/dress.json", "styles": {"parts": "x", "fabric": "silk"}}},
     'cloth.styles.0.parts: found "x"')])
def test_keys_that_do_not_fit_are_refused(app, scene, message):
    assert message in app.refusal(scene)
