"""Each shader against its formula, at every pixel that is well inside the object."""
import numpy as np
import pytest

from harness import STOCK, grid, stock
from reference_camera import Lens, bilinear, blinn_phong, decode, dot, encode, unit

COLOR = [0.8, 0.5, 0.3]
UP = np.array([0.0, 1, 0])
FACES = {"posx": lambda s, t: (1 + 0 * s, -t, -s), "negx": lambda s, t: (-1 + 0 * s, -t, s),
         "posy": lambda s, t: (s, 1 + 0 * s, t), "negy": lambda s, t: (s, -1 + 0 * s, -t),
         "posz": lambda s, t: (s, -t, 1 + 0 * s), "negz": lambda s, t: (-s, -t, -1 + 0 * s)}


def sheet_scene(shader, srgb=True, below=False, **material):
    """Two triangles seen steeply from close by, so that any error of perspective is large."""
    side = -1 if below else 1
    return {
        "cloth": grid(2, material={"color": COLOR, "specular": 0.4, "shininess": 20, **material}),
        "camera": {"position": [0.3, 1 + 0.7 * side, 1.3], "target": [0.5, 1, 0.55], "fov": 60},
        "lights": [{"position": [0.7, 1 + 0.6 * side, 0.1], "intensity": [0.3, 0.25, 0.2]},
                   {"direction": [1, -2 * side, -1], "intensity": 0.3},
                   {"direction": [0, side, 0.2], "intensity": 5}],  # from behind
        "render": {"width": 200, "height": 150, "samples": 1, "shader": shader, "srgb": srgb,
                   "background": [0, 0, 0], "shadows": False},
    }


def ball_scene(shader, **material):
    scene = sheet_scene(shader)
    scene["cloth"] = grid(2, thickness=0, translate=[0, 0, 50])
    scene["sphere"] = {"origin": [0.5, 1, 0.55], "radius": 0.4,
                       "material": {"color": COLOR, "shininess": 20, **material}}
    scene["lights"].pop()
    scene["render"].update(sphere_latitudes=200, sphere_longitudes=200)
    return scene


class Shot:
    def __init__(self, app, scene):
        run = app.run(scene, "--steps", 0)
        self.picture, self.scene = run.picture(), run.manifest["scene"]
        self.lens = Lens(self.scene)
        if "sphere" in scene:
            self.material = self.scene["sphere"][0]["material"]
            self.points, self.miss = self.lens.on_sphere([0.5, 1, 0.55], 0.4)
            self.normals = unit(self.points - [0.5, 1, 0.55])
            self.inside = self.miss < 0.9
            x, y, z = np.moveaxis(self.normals, -1, 0)
            self.u, self.v = 0.5 + np.arctan2(x, z) / (2 * np.pi), np.arccos(y) / np.pi
        else:
            self.material = self.scene["cloth"]["material"]
            self.points = self.lens.on_level(1)
            self.normals = UP * np.sign(self.lens.eye[1] - 1)
            self.u, self.v = self.points[..., 0], self.points[..., 2]
            self.inside = np.maximum(abs(self.u - 0.5), abs(self.v - 0.5)) < 0.47

    def assert_levels(self, expected, tolerance=1):
        assert self.inside.sum() > 3000
        assert abs(self.picture - 255 * np.clip(expected, 0, 1))[self.inside].max() <= tolerance

    def assert_lit(self, color=None, normals=None, tolerance=1, **material):
        srgb = self.scene["render"]["srgb"]
        color = color if color is not None else decode(COLOR) if srgb else np.array(COLOR)
        light = blinn_phong(self.scene, {**self.material, **material}, color, self.points,
                            self.normals if normals is None else normals)
        self.assert_levels(encode(light) if srgb else light, tolerance)


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, dtype=np.uint8)


@pytest.mark.parametrize("below", [False, True])
@pytest.mark.parametrize("srgb", [False, True])
def test_lighting_on_both_sides(app, srgb, below):
    Shot(app, sheet_scene("phong", srgb, below)).assert_lit()
    Shot(app, sheet_scene("diffuse", srgb, below)).assert_lit(ambient=0, specular=0)
    shot = Shot(app, sheet_scene("normal", srgb, below))
    shot.assert_levels((shot.normals + 1) / 2)


@pytest.mark.parametrize("term", ["ambient", "diffuse", "specular"])
def test_each_phong_term_alone(app, term):
    shot = Shot(app, sheet_scene("phong", **{"ambient": 0, "diffuse": 0, "specular": 0, term: 0.7}))
    shot.assert_lit()
    assert shot.picture.max() > 100


def test_lighting_on_a_sphere(app):
    Shot(app, ball_scene("phong", specular=0)).assert_lit()
    shot = Shot(app, ball_scene("normal"))
    shot.assert_levels((shot.normals + 1) / 2)


@pytest.mark.parametrize("srgb", [False, True])
def test_texture_is_unlit_repeats_and_has_its_top_at_v_0(app, srgb):
    image = noise((5, 7, 3))
    name = app.save_image("noise.png", image)
    shot = Shot(app, sheet_scene("texture", srgb, texture=name, uv_scale=[2, 3]))
    values = bilinear(decode(image / 255) if srgb else image / 255, 2 * shot.u, 3 * shot.v)
    shot.assert_levels(encode(values) if srgb else values)


def test_texture_wraps_a_sphere_and_tints_phong(app):
    image = noise((4, 8, 3))
    name = app.save_image("noise.png", image)
    shot = Shot(app, ball_scene("phong", texture=name, specular=0))
    shot.inside &= shot.v > 0.05  # u is singular at the pole
    shot.assert_lit(decode(COLOR) * bilinear(decode(image / 255), shot.u, shot.v), tolerance=2)


@pytest.mark.parametrize("texels_per_pixel, contrast", [(1, 1), (2, 0), (2 ** 0.5, 0.5), (9, 0)])
def test_mipmaps_blend_by_the_size_of_a_pixel(app, texels_per_pixel, contrast):
    """Stripes a texel wide are in level 0 alone."""
    stripes = np.tile(np.uint8([0, 255]), (64, 32))
    scene = sheet_scene("texture", False, texture=app.save_image("stripes.png", stripes),
                        uv_scale=texels_per_pixel)
    scene["camera"] = {"position": [0.5, 1.5, 0.5], "target": [0.5, 1, 0.5], "up": [0, 0, -1],
                       "fov": 90}
    scene["render"].update(width=64, height=64)
    shot = Shot(app, scene)
    sharp = bilinear(stripes[..., None] / 255, shot.u * texels_per_pixel, shot.v)
    shot.assert_levels(0.5 + contrast * (sharp - 0.5))


@pytest.mark.parametrize("make", [sheet_scene, ball_scene])
def test_bump_tilts_normals_along_the_uvs(app, make):
    image = noise((6, 9, 3))
    scene = make("bump", height_map=app.save_image("heights.png", image), height_scale=0.25,
                 normal_scale=3, specular=0)
    if "sphere" not in scene:  # a quarter turn about y, so that +u is -z and +v is +x
        scene["cloth"].update(rotate=[0, 90, 0], translate=[0, 0, 1])
    shot = Shot(app, scene)
    if "sphere" in scene:
        u, v, tangent = shot.u, shot.v, unit(np.cross(UP, shot.normals))
        shot.inside &= v > 0.1
    else:
        u, v, tangent = 1 - shot.v, shot.u, np.array([0.0, 0, -1])
    heights = image[..., :1] / 255
    here = bilinear(heights, u, v)
    du, dv = bilinear(heights, u + 1 / 9, v) - here, bilinear(heights, u, v + 1 / 6) - here
    bitangent = np.cross(tangent, shot.normals)
    tilted = unit(shot.normals - 0.75 * (du * tangent + dv * bitangent))
    shot.assert_lit(normals=tilted, tolerance=2)


def test_height_maps_keep_16_bits(app):
    ramp = np.tile(np.arange(64, dtype=np.uint16), (4, 1))  # all zero in 8 bits
    shot = Shot(app, sheet_scene("bump", height_map=app.save_image("ramp.png", ramp),
                                 height_scale=1, normal_scale=65535 / 2))
    shot.assert_lit(normals=unit([-0.5, 1, 0]))


def test_displacement_moves_the_outline_and_bump_does_not(app):
    flat = app.save_image("flat.png", np.full((2, 2), 204, np.uint8))
    for shader, radius in ("bump", 0.4), ("displacement", 0.4 + 0.8 * 0.05):
        shot = Shot(app, ball_scene(shader, height_map=flat, height_scale=0.05))
        miss = shot.lens.on_sphere([0.5, 1, 0.55], radius)[1]
        seen = shot.picture.any(axis=2)
        assert seen[miss < 0.998].all() and not seen[miss > 1.001].any()
    shot = Shot(app, sheet_scene("displacement", height_map=flat, height_scale=-0.1))
    shot.points = shot.lens.on_level(0.92)
    shot.inside = abs(shot.points[..., ::2] - 0.5).max(axis=2) < 0.49
    shot.assert_lit()


def paint_directions(directions):
    return np.round(127.5 + 127.5 * unit(directions)).astype(np.uint8)


def save_environment(app, kind):
    """Its colour is its own direction."""
    if kind == "cube":
        s, t = np.meshgrid(*[(np.arange(128) + 0.5) / 64 - 1] * 2)
        for name, face in FACES.items():
            app.save_image(f"cube/{name.upper()}.png", paint_directions(np.stack(face(s, t), -1)))
    else:
        turn, tilt = np.meshgrid((np.arange(512) - 255.5) / 256 * np.pi,
                                 (np.arange(256) + 0.5) / 256 * np.pi)
        to = np.stack([np.sin(tilt) * np.sin(turn), np.cos(tilt), -np.sin(tilt) * np.cos(turn)], -1)
        app.save_image("panorama.png", paint_directions(to))
    return "cube" if kind == "cube" else "panorama.png"


@pytest.mark.parametrize("kind", ["cube", "panorama"])
def test_mirror_reflects_the_environment(app, kind):
    scene = ball_scene("mirror")
    scene["render"]["environment"] = save_environment(app, kind)
    shot = Shot(app, scene)
    reflected = shot.lens.rays - 2 * dot(shot.lens.rays, shot.normals) * shot.normals
    shot.assert_levels((reflected + 1) / 2, tolerance=4)


@pytest.mark.parametrize("kind", ["structural", "shearing", "bending"])
def test_wireframe_draws_the_enabled_springs(app, kind):
    scene = sheet_scene("wireframe")
    scene["cloth"].update(num_width_points=3, num_height_points=2, enable_structural=False,
                          enable_shearing=False, enable_bending=False)
    scene["cloth"][f"enable_{kind}"] = True
    shot = Shot(app, scene)
    corners = shot.lens.project([[u, 1, v] for v in (0, 1) for u in (0, 0.5, 1)])
    springs = {"structural": [(0, 1), (1, 2), (3, 4), (4, 5), (0, 3), (1, 4), (2, 5)],
               "shearing": [(0, 4), (1, 3), (1, 5), (2, 4)], "bending": [(0, 2), (3, 5)]}[kind]
    centres = np.stack(np.meshgrid(np.arange(200), np.arange(150)), -1) + 0.5
    distance = np.full((150, 200), np.inf)
    for a, b in corners[springs, :]:
        along = np.clip(dot(centres - a, b - a) / dot(b - a, b - a), 0, 1)
        distance = np.minimum(distance, np.linalg.norm(centres - a - along * (b - a), axis=2))
    seen = shot.picture.any(axis=2)
    assert not seen[distance > 0.51].any() and seen[distance < 0.49].mean() > 0.98
    assert (abs(shot.picture[seen] - 255 * np.array(COLOR)) <= 0.6).all()


def test_a_solid_sphere_hides_the_wires_behind_it(app):
    scene = ball_scene("wireframe")
    alone = Shot(app, scene)
    scene["cloth"] = grid(30, thickness=0, width=3, height=3, translate=[-1, -0.5, -1.5])
    shot = Shot(app, scene)
    changed = (shot.picture != alone.picture).any(axis=2)
    assert changed.sum() > 1000 and not changed[shot.miss < 0.99].any()


def test_sphere_tessellation_follows_a_and_o(app):
    """Two bands of four segments make an octahedron, which from its tip is a square."""
    scene = ball_scene("normal")
    scene["camera"] = {"position": [0.5, 1, 10.55], "target": [0.5, 1, 0.55], "fov": 5}
    run = app.run(scene, "--steps", 0, "-a", 2, "-o", 4)
    reach = Lens(run.manifest["scene"]).focal * 0.4 / 10
    assert run.picture().any(axis=2).sum() == pytest.approx(2 * reach ** 2, rel=0.01)


@pytest.mark.parametrize("shader", ["phong", "displacement"])
@pytest.mark.unsanitized
def test_colliders_do_not_show_through_the_cloth(app, shader):
    for name, side, radius in ("sphere", 50, 0.19), ("sphere", 16, 0.17), ("plane", 50, 0.45):
        if side < 50 and shader == "displacement":
            continue  # too few vertices to follow the sphere's relief
        scene = stock(name, **grid(side), material={"color": [0, 0, 1], "specular": 0})
        scene["camera"] = {"position": [0.5, 3, 0.6], "target": [0.5, 0.2, 0.5], "fov": 20}
        run = app.run(scene, "--steps", 6000, "--last", "--size", "400x400", "--shader", shader)
        covered = Lens(run.manifest["scene"]).on_sphere([0.5, 0.2, 0.5], radius)[1] < 1
        assert run.picture()[covered][:, 0].max() == 0


def test_a_wall_never_hides_the_cloth(app):
    scene = sheet_scene("phong")
    scene["plane"] = {"point": [0, 0, 1.1], "normal": [0, 0, 1]}
    Shot(app, scene).assert_lit()


def test_a_sphere_is_drawn_within_a_thickness_of_its_surface(app):
    scene = ball_scene("normal")
    scene["cloth"]["thickness"] = 0.0095
    shot = Shot(app, scene)
    seen = shot.picture.any(axis=2)
    assert seen[shot.miss < 1 - 0.0095 / 0.4].all() and not seen[shot.miss > 1].any()


@pytest.mark.parametrize("name", STOCK + ["sphere and floor", "low floor"])
@pytest.mark.parametrize("size", ["1280x720", "300x900"])
@pytest.mark.unsanitized
def test_the_default_camera_frames_the_whole_motion(app, name, size):
    scene = {"sphere and floor": {**stock("sphere"), "plane": {}},
             "low floor": {"cloth": {}, "plane": {"point": [0, -2, 0]}}}.get(name) or stock(name)
    run = app.simulate(scene, 7000, "--size", size)
    lens = Lens(run.manifest["scene"])
    seen = lens.project(run.positions).reshape(-1, 2) / [lens.width, lens.height]
    assert seen.min() > 0 and seen.max() < 1
    assert np.ptp(seen, axis=0).max() > 0.7


@pytest.mark.parametrize("below", [False, True])
def test_fabric_has_sheen_and_lets_light_through(app, below):
    scene = sheet_scene("fabric", below=below, sheen=1.5, translucency=0.05)
    scene["render"].update(ground="#ffffff")
    shot = Shot(app, scene)
    matte = {**shot.material, "specular": 0}
    front = blinn_phong(shot.scene, matte, 1, shot.points, shot.normals)
    through = blinn_phong(shot.scene, {**matte, "ambient": 0, "diffuse": 0.05}, 1, shot.points,
                          -shot.normals)
    sheen = 1.5 * (1 + dot(shot.lens.rays, shot.normals)) ** 3 * (0.75 * decode(COLOR) + 0.25)
    shot.assert_levels(encode(decode(COLOR) * (front + through) + sheen * front))


def test_fabric_is_darker_in_a_valley_than_on_a_ridge(app):
    scene = stock("pinned4", material={"sheen": 0, "ambient": 1})
    scene["lights"] = []
    scene["render"] = {"shader": "fabric", "ground": "#ffffff", "width": 9, "height": 9}

    def middle(height):
        scene["camera"] = {"position": [0.5, height, 0.5], "target": [0.5, 0.8, 0.5]}
        return app.run(scene, "--steps", 4000, "--last").picture()[4, 4]
    assert (middle(-1) == [0x2f, 0x7f, 0xc1]).all() and middle(3)[2] < 0xc1 - 3


def test_sky_and_ground_light(app):
    scene = ball_scene("phong", ambient=0.9)
    scene["lights"] = []
    scene["render"].update(sky=[0.6, 0.8, 1], ground=[0.5, 0.3, 0.1])
    shot = Shot(app, scene)
    up = (shot.normals[..., 1:2] + 1) / 2
    ambient = up * decode([0.6, 0.8, 1]) + (1 - up) * decode([0.5, 0.3, 0.1])
    shot.assert_levels(encode(0.9 * decode(COLOR) * ambient))


def test_the_back_has_its_own_colour_or_texture(app):
    green = app.save_image("green.png", np.uint8([[[0, 255, 0]]]))
    Shot(app, sheet_scene("phong", back_color=[0, 0, 1], back_texture=green)).assert_lit()
    Shot(app, sheet_scene("phong", below=True, back_texture=green)).assert_lit(UP)
    shot = Shot(app, sheet_scene("phong", below=True, texture=green, back_color=[0, 0, 1]))
    shot.assert_lit(np.array([0, 0, 1]))


def test_a_vertical_cloth_shows_its_front_to_the_default_camera(app):
    colors = {"color": [0, 1, 0], "back_color": [1, 0, 0]}
    scene = {"cloth": grid(2, orientation=1, material=colors)}
    assert app.run(scene, "--steps", 0, "--size", "9x9").picture()[2, 4].argmax() == 1


def test_the_environment_as_the_background(app):
    scene = ball_scene("normal")
    scene["render"].update(background="environment", environment=save_environment(app, "cube"))
    shot = Shot(app, scene)
    shot.inside = shot.miss > 1.01
    shot.assert_levels((shot.lens.rays + 1) / 2, tolerance=2)


def test_a_transparent_background_keeps_colours_at_edges(app):
    scene = sheet_scene("phong", ambient=1, diffuse=0, specular=0)
    scene["render"].update(samples=4, background="transparent")
    picture = Shot(app, scene).picture
    assert np.unique(picture[..., 3]).tolist() == [0, 64, 128, 191, 255]
    assert abs(picture[picture[..., 3] > 0][:, :3] - 255 * np.array(COLOR)).max() <= 0.6
    scene["render"].update(background=[0, 0, 1])
    alpha = picture[..., 3:] / 255
    over_blue = encode(alpha * decode(picture[..., :3] / 255) + (1 - alpha) * [0, 0, 1])
    assert abs(Shot(app, scene).picture - 255 * over_blue).max() <= 1.5


def test_the_floor_has_no_edge(app):
    scene = {"cloth": grid(2, enable_structural=False, enable_shearing=False),  # so, unseen
             "plane": {"material": {"color": [1, 0, 0]}},
             "camera": {"position": [0, 1, 3], "target": [0, 0.3, 0], "fov": 60}}
    picture = app.run(scene, "--steps", 0, "--shader", "wireframe").picture()
    assert picture[-1, :, 1].max() == 0 and (picture[0] == [0xdd, 0xe1, 0xe7]).all()
    assert abs(np.diff(decode(picture / 255), axis=0)).max() < 0.05  # an edge would be 0.75
