"""Runs in Blender: renders a run's scene.glb in Cycles, with the run's lights and camera.

Its arguments are the run's folder and the picture to write. It prints the CPU seconds that
Cycles took.
"""
import json
import math
import sys
import time
from pathlib import Path

import bpy
import numpy
from mathutils import Vector

SAMPLES = 16
SKY_RADIANCE = 0.4

# The nearest settings of Blender's Principled BSDF to our presets, and the share that shines
# through.
FABRICS = {"silk": ({"Metallic": 0.45, "Roughness": 0.48, "Anisotropic": 0.7, "Sheen": 0.2}, 0.13),
           "jersey": ({"Specular": 0.1, "Roughness": 0.8, "Sheen": 0.6}, 0.14),
           "cotton": ({"Specular": 0.15, "Roughness": 0.75, "Sheen": 0.4}, 0.2),
           "denim": ({"Specular": 0.1, "Roughness": 0.8, "Sheen": 0.3}, 0.02)}


def z_up(vector):
    return Vector((vector[0], -vector[2], vector[1]))


def linear(color):
    levels = [int(color[i:i + 2], 16) / 255 for i in (1, 3, 5)]
    return [*[((x + 0.055) / 1.055) ** 2.4 if x > 0.04045 else x / 12.92 for x in levels], 1]


def link(name, data, direction):
    thing = bpy.data.objects.new(name, data)
    thing.rotation_euler = direction.to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(thing)
    return thing


def add_lights(scene):
    for light in scene["lights"]:
        sun = bpy.data.lights.new("sun", "SUN")
        peak = max(light["intensity"])
        sun.energy, sun.color = math.pi * peak, [x / peak for x in light["intensity"]]
        sun.angle = math.radians(light["size"])
        link("sun", sun, z_up(light["direction"]))
    world = bpy.context.scene.world = bpy.data.worlds.new("sky")
    world.color = [SKY_RADIANCE * x for x in linear(scene["render"]["sky"])[:3]]


def add_camera(camera):
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit, lens.clip_start = "VERTICAL", 0.01
    lens.angle_y = math.radians(camera["fov"])
    thing = link("camera", lens, z_up(camera["target"]) - z_up(camera["position"]))
    thing.location = z_up(camera["position"])
    bpy.context.scene.camera = thing


def add_floor(plane):
    bpy.ops.mesh.primitive_plane_add(size=200, location=z_up(plane["point"]))
    material = bpy.data.materials.new("floor")
    material.diffuse_color, material.specular_intensity = linear(plane["material"]["color"]), 0
    bpy.context.object.data.materials.append(material)


def make_fabric(thing, preset):
    settings, translucency = FABRICS[preset]
    thing.modifiers.new("smooth", "SUBSURF").render_levels = 1
    thing.modifiers["smooth"].boundary_smooth = "PRESERVE_CORNERS"
    thing.data.use_auto_smooth = False
    for polygon in thing.data.polygons:
        polygon.use_smooth = True
    for material in thing.data.materials:
        nodes, links = material.node_tree.nodes, material.node_tree.links
        surface = nodes["Principled BSDF"]
        for key, value in settings.items():
            surface.inputs[key].default_value = value
        tangent, through, mix = (nodes.new("ShaderNode" + kind)
                                 for kind in ("Tangent", "BsdfTranslucent", "MixShader"))
        tangent.direction_type = "UV_MAP"
        surface.inputs["Anisotropic Rotation"].default_value = 0.25
        through.inputs["Color"].default_value = surface.inputs["Base Color"].default_value
        mix.inputs[0].default_value = translucency
        links.new(tangent.outputs[0], surface.inputs["Tangent"])
        links.new(surface.outputs[0], mix.inputs[1])
        links.new(through.outputs[0], mix.inputs[2])
        links.new(mix.outputs[0], nodes["Material Output"].inputs[0])


def first(value):
    return value[0] if isinstance(value, list) else value


def main(folder, picture):
    scene = json.loads((Path(folder) / "run.json").read_text())["scene"]
    numpy.bool = bool  # Debian's importer needs it
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(Path(folder) / "scene.glb"), merge_vertices=True)
    fabric = first(scene["cloth"])["fabric"]
    for thing in list(bpy.context.scene.objects):
        if thing.name.startswith("cloth"):
            make_fabric(thing, fabric["preset"] if isinstance(fabric, dict) else fabric)
        elif thing.name.startswith("plane") or thing.type != "MESH" and not thing.children:
            bpy.data.objects.remove(thing)
    add_floor(first(scene["plane"]))
    add_lights(scene)
    add_camera(scene["camera"])
    setup = bpy.context.scene
    setup.render.engine, setup.render.filepath = "CYCLES", picture
    setup.render.resolution_x = scene["render"]["width"]
    setup.render.resolution_y = scene["render"]["height"]
    setup.cycles.samples, setup.cycles.use_denoising = SAMPLES, False
    setup.view_settings.view_transform = "Standard"
    start = time.process_time()
    bpy.ops.render.render()
    print(json.dumps({"cpu": time.process_time() - start}))
    bpy.data.images["Render Result"].save_render(picture)


main(*sys.argv[sys.argv.index("--") + 1:])
