// camera.json: each frame's camera, in OpenCV's conventions.
#include "export/exporter.h"
#include "render/view.h"
#include "world/camera.h"

static void write_matrix(JsonWriter *json, const char *key, const double *numbers, int side) {
    json_open(json_key(json, key), '[');
    for (int row = 0; row < side; row++) {
        json_open(json, '[');
        for (int column = 0; column < side; column++)
            json_number(json, numbers[row * side + column] + 0.0); // never -0
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_camera(JsonWriter *json, const DrawList *list) {
    Pinhole pinhole = render_pinhole(list);
    const double intrinsics[3][3] = {{pinhole.focal_length, 0, (list->width - 1) / 2.0},
                                     {0, pinhole.focal_length, (list->height - 1) / 2.0},
                                     {0, 0, 1}};
    const Vec3 axes[] = {pinhole.right, pinhole.down, pinhole.forward};
    double pose[4][4] = {[3][3] = 1};
    for (int i = 0; i < 3; i++)
        memcpy(
            pose[i],
            (double[]){axes[i].x, axes[i].y, axes[i].z, -vec3_dot(axes[i], list->camera.position)},
            sizeof pose[i]);
    json_open_flat(json, '{');
    write_matrix(json, "K", (const double *)intrinsics, 3);
    write_matrix(json, "world_to_camera", (const double *)pose, 4);
    json_close(json, '}');
}

// A camera depends only on its time, so the whole file is written at the end of the run.
static void close_cameras(void *state, const ExportJob *job, const Manifest *manifest,
                          Report *report) {
    (void)state;
    const World *world = job->world;
    AtomicFile file;
    if (!atomic_file_open(&file, job->folder, CAMERAS_NAME, report))
        return;
    JsonWriter json = {.file = file.stream};
    DrawList list = world->draw_list;
    json_open(&json, '[');
    for (int64_t frame = 0; frame < manifest->frames; frame++) {
        int64_t step = frame == manifest->frames - 1
                           ? manifest->steps
                           : frame * world->scene.simulation.steps_per_frame;
        list.camera = world_camera(world, world_time(world, step));
        write_camera(&json, &list);
    }
    json_close(&json, ']');
    atomic_file_commit(&file, report);
}

const Exporter CAMERA_EXPORTER = {.close = close_cameras};
