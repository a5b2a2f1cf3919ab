/* clothsim: simulate and render cloth on the CPU.
 *
 *     clothsim *cloth = clothsim_create();
 *     if (clothsim_load(cloth, "scene.json") || clothsim_set(cloth, "cloth.ks", "500") ||
 *         clothsim_start(cloth) || clothsim_step(cloth, 2000))
 *         fputs(clothsim_messages(cloth), stderr);
 *     ...clothsim_positions, clothsim_render...
 *     clothsim_destroy(cloth);
 *
 * Build with `pkg-config --cflags --libs clothsim`. `clothsim-batch schema --markdown` lists the
 * keys of a scene. Units are metres and seconds, and +y is up.
 *
 * Results are the same, to the bit, as the clothsim-batch program's, whatever the caller's locale
 * and floating-point mode; both are left as they were. The library never prints or exits, though
 * OpenMP does both if the system refuses it a thread. Handles are independent, and may be used on
 * different threads at once; use each from one thread at a time. A process may fork between
 * calls, and the child may go on with the library.
 *
 * Programs that follow this header keep working with later versions. The one exception is a change
 * that users gain by, such as the end of a wrong result; CHANGELOG.md then gives the upgrade step.
 * Scenes that one version accepts open in every later one.
 */
#ifndef CLOTHSIM_H
#define CLOTHSIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CLOTHSIM_VERSION "1.1.0"

typedef struct clothsim clothsim;

/* The values match the program's exit codes. */
typedef enum {
    CLOTHSIM_OK = 0,
    CLOTHSIM_BAD_INPUT = 2, /* a bad scene, asset or argument, or a call out of order */
    CLOTHSIM_FAILED = 4     /* the cloth is not finite any more, or memory ran out */
} clothsim_status;

/* The CLOTHSIM_VERSION that the library was built with. */
const char *clothsim_version(void);

/* The first gives NULL if memory ran out. The second frees all that a handle holds; NULL is fine.
 */
clothsim *clothsim_create(void);
void clothsim_destroy(clothsim *cloth);

/* The errors, warnings and notes of the last call that returned a status, a line each; or "". */
const char *clothsim_messages(const clothsim *cloth);

/* Reads a scene from a file, or from text whose paths start at `folder` (NULL: the current one). */
clothsim_status clothsim_load(clothsim *cloth, const char *path);
clothsim_status clothsim_load_json(clothsim *cloth, const char *json, const char *folder);

/* Changes or adds a key of the loaded scene, such as "sphere.0.origin", for the next
 * clothsim_start. The value is JSON, or else a string. If it fails, nothing has changed. */
clothsim_status clothsim_set(clothsim *cloth, const char *path, const char *value);

/* Chooses the hardware, at any time; it changes no result. `threads` may be 0 for all the CPUs
 * that the process may use. `simd` is scalar, sse2, avx2, avx512 or neon, or NULL for the best. */
clothsim_status clothsim_use(clothsim *cloth, int threads, const char *simd);

/* Checks the scene, loads its files, and puts the cloth at step 0. That simulates, and so takes a
 * while, for dressing, a lead-in or simulation.settle. Call it again to start over.
 * The functions below need it to have succeeded; until then, counts and sizes are 0. */
clothsim_status clothsim_start(clothsim *cloth);

/* Takes this many more Verlet steps; by default, 2700 are a second. It warns the first time that
 * cloth is forced through something, or stretched far. After CLOTHSIM_FAILED, only clothsim_start
 * goes on. */
clothsim_status clothsim_step(clothsim *cloth, int64_t steps);

/* Simulated seconds so far. */
double clothsim_time(const clothsim *cloth);

/* x, y and z in metres for each point: cloths in scene order, and points in grid or file order.
 * They last until the next step or start. */
size_t clothsim_point_count(const clothsim *cloth);
const float *clothsim_positions(clothsim *cloth);

/* Three point numbers for each triangle. They last until the next start. */
size_t clothsim_triangle_count(const clothsim *cloth);
const int32_t *clothsim_triangles(const clothsim *cloth);

/* In pixels: the scene's render.width and render.height. */
void clothsim_image_size(const clothsim *cloth, int *width, int *height);

/* Draws the present state as 8-bit RGBA, in rows from the top. `size` is the buffer's, in bytes,
 * and must be at least 4*width*height. */
clothsim_status clothsim_render(clothsim *cloth, uint8_t *rgba, size_t size);

#ifdef __cplusplus
}
#endif

#endif
