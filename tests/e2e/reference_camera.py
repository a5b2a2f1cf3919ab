"""A ray caster for flat and round things, which shares nothing with the renderer."""
import numpy as np


def unit(a):
    a = np.asarray(a, float)
    return a / np.linalg.norm(a, axis=-1, keepdims=True)


def dot(a, b):
    return (a * b).sum(axis=-1, keepdims=True)


def decode(a):
    a = np.asarray(a, float)
    return np.where(a <= 0.04045, a / 12.92, ((a + 0.055) / 1.055) ** 2.4)


def encode(a):
    a = np.clip(a, 0, 1)
    return np.where(a <= 0.0031308, a * 12.92, 1.055 * a ** (1 / 2.4) - 0.055)


class Lens:
    """The camera of a resolved scene."""

    def __init__(self, scene):
        camera = scene["camera"]
        self.width, self.height = scene["render"]["width"], scene["render"]["height"]
        self.eye = np.array(camera["position"], float)
        forward = unit(np.subtract(camera["target"], self.eye))
        right = unit(np.cross(forward, camera["up"]))
        self.axes = np.array([right, np.cross(forward, right), forward])
        self.focal = self.height / 2 / np.tan(np.radians(camera["fov"] / 2))
        x, y = np.meshgrid(np.arange(self.width) + 0.5 - self.width / 2,
                           np.arange(self.height) + 0.5 - self.height / 2)
        self.rays = unit(np.stack([x, y, np.full_like(x, self.focal)], -1) @ self.axes)

    def project(self, points):
        local = (np.asarray(points) - self.eye) @ self.axes.T
        return local[..., :2] / local[..., 2:] * self.focal + [self.width / 2, self.height / 2]

    def on_level(self, height):
        return self.eye + self.rays * (height - self.eye[1]) / self.rays[..., 1:2]

    def on_sphere(self, centre, radius):
        """The points seen, and how far each ray passes from the centre, in radii."""
        offset = np.subtract(centre, self.eye)
        along = dot(self.rays, offset)
        miss = np.sqrt(np.maximum(offset @ offset - along ** 2, 0)) / radius
        depth = along - radius * np.sqrt(np.maximum(1 - miss ** 2, 0))
        return self.eye + self.rays * depth, miss[..., 0]


def bilinear(image, u, v):
    height, width = image.shape[:2]
    x, y = u * width - 0.5, v * height - 0.5
    left, top = np.floor(x).astype(int), np.floor(y).astype(int)
    s, t = (x - left)[..., None], (y - top)[..., None]

    def row(j):
        return image[j % height, left % width] * (1 - s) + image[j % height, (left + 1) % width] * s
    return row(top) * (1 - t) + row(top + 1) * t


def blinn_phong(scene, material, color, points, normals):
    eye = unit(scene["camera"]["position"] - points)
    total = material["ambient"] * color + 0 * points
    for light in scene["lights"]:
        if "position" in light:
            offset = light["position"] - points
            toward, strength = unit(offset), light["intensity"] / dot(offset, offset)
        else:
            toward, strength = -unit(light["direction"]), np.array(light["intensity"])
        facing = dot(normals, toward)
        glint = np.maximum(dot(normals, unit(toward + eye)), 0) ** material["shininess"]
        total = total + strength * (material["diffuse"] * color * np.maximum(facing, 0)
                                    + material["specular"] * glint * (facing > 0))
    return total
