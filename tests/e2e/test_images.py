"""Image files as cameras and editors save them, and which way up they lie on cloth."""
import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

import meshes
from harness import grid
from reference_camera import encode

CORNERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.uint8)
PICTURE = CORNERS.repeat(16, 0).repeat(24, 1)


def shoot(app, side=1, shader="texture", cloth=None, **material):
    """An upright square that fills a 40 x 40 frame, from its front or, with -1, its back."""
    scene = {"cloth": {**(cloth or grid(2, orientation=1, fabric="silk")), "material": material},
             "camera": {"position": [0.5, 0.5, 1.87 * side], "target": [0.5, 0.5, 0]}, "lights": []}
    return app.run(scene, "--steps", 0, "--size", "40x40", "--shader", shader).picture()


def quarters(picture):
    return picture[10::20, 10::20]


def radiance(values, packed):
    """A Radiance file of these grey values, of shape (rows, columns)."""
    fraction, exponent = np.frexp(values)
    rgbe = np.stack([fraction * 256] * 3 + [exponent + 128], -1).astype(np.uint8)
    rows, columns = np.shape(values)
    body = rgbe.tobytes() if not packed else b"".join(
        struct.pack(">BBH", 2, 2, columns) + b"".join(
            bytes([columns]) + channel.tobytes() for channel in row.T) for row in rgbe)
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {rows} +X {columns}\n".encode() + body


def saved(array, form, **options):
    stream = io.BytesIO()
    Image.fromarray(array).save(stream, form, **options)
    return stream.getvalue()


def test_each_side_shows_its_picture_upright_and_unmirrored(app):
    name = app.save_image("t.png", PICTURE)
    flag = {"file": meshes.save(app, ([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [range(4)]))}
    for cloth in None, grid(2, orientation=1), flag:
        assert abs(quarters(shoot(app, cloth=cloth, texture=name)) - CORNERS).max() <= 1
        assert abs(quarters(shoot(app, -1, cloth=cloth, back_texture=name)) - CORNERS).max() <= 1
    assert abs(quarters(shoot(app, -1, texture=name)) - CORNERS[:, ::-1]).max() <= 1
    zoomed = shoot(app, -1, back_texture=name, uv_scale=0.5)
    assert abs(quarters(zoomed) - CORNERS[0, 0]).max() <= 1


def test_a_projected_picture_is_upright_whatever_the_files_axes(app):
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    for axes, rotate in [([[1, 0, 0], [0, 0, 1], [0, -1, 0]], [-90, 0, 0]),
                         ([[0, 0, -1], [0, 1, 0], [1, 0, 0]], [0, -90, 0]),
                         ([[-1, 0, 0], [0, -1, 0], [0, 0, 1]], [0, 0, 180])]:
        cloth = {"file": meshes.save(app, (square @ axes, [range(4)])), "rotate": rotate}
        picture = shoot(app, cloth=cloth, texture=app.save_image("t.png", PICTURE))
        assert abs(quarters(picture) - CORNERS).max() <= 1


@pytest.mark.parametrize("normal", [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]])
def test_a_picture_on_a_wall_is_upright(app, normal):
    middle = np.cross([0, 1, 0], normal) / 2 - [0, 0.5, 0]
    material = {"shader": "texture", "texture": app.save_image("t.png", PICTURE)}
    scene = {"cloth": grid(2, translate=(9 * np.array(normal)).tolist()),
             "plane": {"normal": normal, "material": material},
             "camera": {"position": (middle + 1.87 * np.array(normal)).tolist(),
                        "target": middle.tolist()}}
    picture = app.run(scene, "--steps", 0, "--size", "40x40").picture()
    assert (quarters(picture) // 128 == CORNERS // 128).all()


@pytest.mark.parametrize("form", ["JPEG", "PNG"])
def test_exif_orientations_are_as_pillow_has_them(app, form):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        (app.folder / "t").write_bytes(saved(PICTURE, form, exif=exif, quality=100, subsampling=0))
        with Image.open(app.folder / "t") as image:
            ImageOps.exif_transpose(image).save(app.folder / "upright.png", exif=b"")
        app("compare", "t", "upright.png", "--tolerance", 3)
    assert abs(shoot(app, texture="t") - shoot(app, texture="upright.png")).max() <= 3


@pytest.mark.parametrize("shader", ["texture", "phong"])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparent_texels_show_the_colour_with_no_fringe(app, shader, mode):
    logo = np.zeros((16, 16, 4), np.uint8)
    logo[:8, :8, 3] = 255
    logo[8:, 8:] = 255
    Image.fromarray(logo).convert(mode).save(app.folder / "t.png")
    picture = shoot(app, shader=shader, texture="t.png", color="#ff8000", ambient=1)
    expected = [[[0, 0, 0], [255, 128, 0]], [[255, 128, 0], [255, 255, 255]]]
    assert abs(quarters(picture) - expected).max() <= 1
    assert picture[24:36, 4:36, 0].min() >= 254  # across the edge of hidden black and white


def test_a_tga_with_an_unused_alpha_channel_is_opaque(app):
    (app.folder / "t.tga").write_bytes(saved(np.dstack([PICTURE, 0 * PICTURE[..., 0]]), "TGA"))
    assert abs(quarters(shoot(app, texture="t.tga")) - CORNERS).max() <= 1


NOISE = np.random.default_rng(1).integers(0, 256, (23, 31, 3), np.uint8)
FILES = {"png": saved(NOISE, "PNG"), "jpeg": saved(NOISE, "JPEG"), "bmp": saved(NOISE, "BMP"),
         "progressive": saved(NOISE, "JPEG", progressive=True), "tga": saved(NOISE, "TGA"),
         "grey bmp": saved(NOISE[..., 0], "BMP"), "packed tga": saved(PICTURE, "TGA", rle=True),
         "hdr": radiance(NOISE[..., 0] + 1.0, False),
         "packed hdr": radiance(NOISE[..., 0] + 1.0, True)}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_is_refused_at_once(app, name):
    scene = app.save({"cloth": grid(2, material={"texture": "t"})})
    data = FILES[name]
    for size in len(data), len(data) // 2, len(data) - 30, 24:  # a TGA ends in 26 spare bytes
        (app.folder / "t").write_bytes(data[:size])
        process = app("check", scene, code=0 if size == len(data) else 2, timeout=20)
        assert size == len(data) or "damaged" in process.stderr


def test_other_damage_is_named(app):
    bmp = bytearray(FILES["grey bmp"])
    bmp[30] = 1
    png = bytearray(saved(NOISE, "PNG", compress_level=0))
    png[500] ^= 1
    for data, reason in (bmp, "run-length"), (png, "checksum"):
        (app.folder / "t").write_bytes(data)
        assert reason in app.refusal({"cloth": {"material": {"texture": "t"}}})


@pytest.mark.parametrize("packed", [False, True])
def test_hdr_values_are_linear_light(app, packed):
    values = np.array([[0.002, 0.02], [0.5, 9]])
    (app.folder / "t.hdr").write_bytes(radiance(values.repeat(8, 0).repeat(8, 1), packed))
    assert abs(quarters(shoot(app, texture="t.hdr"))[..., 0] - 255 * encode(values)).max() <= 1


def test_compare_tells_hdr_values_apart(app):
    for value in 2, 50, 0.001, 0.00101:
        (app.folder / f"{value}.hdr").write_bytes(radiance(np.full((2, 2), float(value)), False))
    app("compare", "2.hdr", "50.hdr", "--tolerance", 200, code=1)
    app("compare", "0.001.hdr", "0.00101.hdr", code=1)
    app("compare", "0.001.hdr", "0.00101.hdr", "--tolerance", 1)
    app("compare", "50.hdr", "50.hdr")


def blank_png(side, depth, colour_type, rows=True):
    def chunk(name, data):
        checksum = zlib.crc32(name + data)
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", checksum)
    return (b"\x89PNG\r\n\x1a\n"
            + chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, depth, colour_type, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(bytes((side * depth // 8 + 1) * side * rows), 1))
            + chunk(b"IEND", b""))


@pytest.mark.unsanitized
def test_compare_takes_the_largest_picture(app):
    (app.folder / "a.png").write_bytes(blank_png(16384, 1, 0))
    app.save_image("b.png", PICTURE)
    assert "resized from 16384 x 16384" in app("compare", "a.png", "b.png", code=1).stdout


def test_a_deep_picture_past_its_limit_says_so(app):
    (app.folder / "a.png").write_bytes(blank_png(16384, 16, 6, rows=False))
    assert "limit" in app.refusal({"cloth": {"material": {"texture": "a.png"}}})
    assert "limit" in app("compare", "a.png", "a.png", code=2).stderr
