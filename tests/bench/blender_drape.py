"""Drapes Blender's cloth as bench.py drapes ours, and prints the cost of a simulated second."""
import json
import sys
import time

import bpy

SECONDS = 2

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_uv_sphere_add(radius=0.2, location=(0, 0, 0.2))
bpy.context.object.modifiers.new("Collision", "COLLISION")
bpy.ops.mesh.primitive_grid_add(x_subdivisions=49, y_subdivisions=49, size=1, location=(0, 0, 1))
cloth = bpy.context.object
modifier = cloth.modifiers.new("Cloth", "CLOTH")  # whose defaults are its cotton preset's
modifier.collision_settings.use_self_collision = "surface" in sys.argv
modifier.collision_settings.self_distance_min = 0.002  # as ours; its default is six times slower
assert len(cloth.data.vertices) == 2500

scene = bpy.context.scene
scene.frame_set(1)
start = time.perf_counter(), time.process_time()
for frame in range(SECONDS * scene.render.fps):
    scene.frame_set(frame + 2)
wall, cpu = time.perf_counter() - start[0], time.process_time() - start[1]

shape = cloth.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
heights = [(cloth.matrix_world @ vertex.co).z for vertex in shape.vertices]
assert min(heights) < 0.2 < 0.4 < max(heights) < 0.5
print(json.dumps({"wall": wall / SECONDS, "cpu": cpu / SECONDS}))
