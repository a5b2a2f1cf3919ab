"""python3 drape.py scene.json"""
import ctypes as c
import sys

import numpy as np

lib = c.CDLL("libclothsim.so.1")
lib.clothsim_create.restype = c.c_void_p
lib.clothsim_messages.restype = c.c_char_p
lib.clothsim_point_count.restype = c.c_size_t
lib.clothsim_positions.restype = c.POINTER(c.c_float)
cloth = c.c_void_p(lib.clothsim_create())


def check(status: int) -> None:
    if status:
        sys.exit(lib.clothsim_messages(cloth).decode(errors="replace"))


check(lib.clothsim_load(cloth, sys.argv[1].encode()))
check(lib.clothsim_set(cloth, b"cloth.ks", b"500"))
check(lib.clothsim_start(cloth))
check(lib.clothsim_step(cloth, c.c_int64(1000)))

count = lib.clothsim_point_count(cloth)
positions = np.ctypeslib.as_array(lib.clothsim_positions(cloth), (count, 3)).copy()
width, height = c.c_int(), c.c_int()
lib.clothsim_image_size(cloth, c.byref(width), c.byref(height))
rgba = np.empty((height.value, width.value, 4), np.uint8)
check(lib.clothsim_render(cloth, rgba.ctypes, c.c_size_t(rgba.nbytes)))
lib.clothsim_destroy(cloth)

print("point 0:", *positions[0])
print("middle pixel:", *rgba[height.value // 2, width.value // 2, :3])
