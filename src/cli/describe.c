// What `check` prints.
#include "cli/commands.h"

static void describe_surface(const RepairedMesh *repaired) {
    Vec3 size = bounds_size(mesh_bounds(&repaired->original));
    printf("%.4g x %.4g x %.4g m, %d vertices, %d triangles from %d faces", size.x, size.y, size.z,
           repaired->original.vertex_count, repaired->original.triangle_count,
           repaired->polygons.count);
}

static void describe_repairs(const RepairedMesh *repaired) {
    const Repairs *repairs = &repaired->repairs;
    const struct {
        int count;
        const char *what;
    } rows[] = {
        {repairs->pieces > 1 ? repairs->pieces : 0, "pieces that share no plain edge"},
        {repairs->welded, "duplicate vertices joined"},
        {repairs->unused, "unused vertices left in place"},
        {repaired->polygons.loose_edges, "loose edges ignored"},
        {repairs->flat, "zero-area triangles"},
        {repairs->repeated, "repeated triangles ignored"},
        {repairs->flipped, "triangles turned to match their neighbours"},
        {repairs->non_manifold, "non-manifold edges kept"},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].count > 0)
            printf("%13s%s: %d\n", "", rows[i].what, rows[i].count);
    }
}

static void describe_cloth(const World *world, int index) {
    const SceneCloth *from = scene_cloth(&world->scene, index);
    const ClothDef *cloth = &world->physics.cloths[index];
    const RepairedMesh *repaired = world->cloth_sources[index].repaired;
    printf("  %-11s", scene_cloth_path(&world->scene, index).text);
    if (repaired)
        describe_surface(repaired);
    else
        printf("%g x %g m, %d x %d = %d points", cloth->grid.width, cloth->grid.height,
               cloth->grid.columns, cloth->grid.rows, cloth->mesh.vertex_count);
    int pinned = cloth->pin_count;
    for (int i = 0; i < cloth->attachment_count; i++)
        pinned += cloth->attachments[i].count;
    printf(", %d pinned, self collision %s\n", pinned, from->self_collision);
    if (from->fabric)
        printf("%13sfabric of %g kg/m², stretch %g and %g N/m, shear %g N/m, bend %g N·m\n", "",
               cloth->fabric.density, cloth->fabric.stretch[0], cloth->fabric.stretch[1],
               cloth->fabric.shear, cloth->fabric.bend);
    if (repaired)
        describe_repairs(repaired);
    int softened = 0;
    for (int i = 0; cloth->stiffness_scales && i < cloth->mesh.triangle_count; i++)
        softened += cloth->stiffness_scales[i].membrane <= SOFTENED;
    if (softened > 0)
        printf("%13sslivers softened: %d\n", "", softened);
}

static void describe_box(const Mesh *mesh) {
    Bounds box = mesh_bounds(mesh);
    Vec3 size = bounds_size(box);
    printf("%.4g x %.4g x %.4g m, from [%.4g, %.4g, %.4g] to [%.4g, %.4g, %.4g]\n", size.x, size.y,
           size.z, box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z);
}

static void describe_cache(const VertexCache *cache, const Mesh *first_pose,
                           const Mesh *from_file) {
    printf("%13s%d cached poses over %.4g s\n", "", cache->sample_count,
           (cache->sample_count - 1) * cache->sample_seconds);
    printf("%13sthe cache's first pose: ", "");
    describe_box(first_pose);
    printf("%13sthe mesh's own pose: ", "");
    describe_box(from_file);
}

static void describe_colliders(const World *world) {
    const Scene *scene = &world->scene;
    const char *joint = "";
    fputs(world->physics.collider_count > 0 ? "  colliders  " : "  colliders  none", stdout);
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
        int count = scene->colliders[shape].count;
        if (count > 0) {
            printf("%s%d %s", joint, count, shape_name(shape, count));
            joint = ", ";
        }
    }
    putchar('\n');
    for (int i = 0; i < world->physics.collider_count; i++) {
        const ColliderSource *source = &world->collider_sources[i];
        const VertexCache *cache = &world->physics.colliders[i].core.cache;
        if (!source->repaired)
            continue;
        printf("  %-11s", scene_collider_path(scene, source->shape, source->index).text);
        describe_surface(source->repaired);
        putchar('\n');
        if (cache->poses)
            describe_cache(cache, &world->physics.colliders[i].core.mesh,
                           &source->repaired->original);
        describe_repairs(source->repaired);
    }
}

void describe_world(const char *path, const World *world) {
    const Scene *scene = &world->scene;
    printf("%s: ok\n", path);
    for (int i = 0; i < scene->cloth.count; i++)
        describe_cloth(world, i);
    describe_colliders(world);
    printf("  time       %g s at %g fps, %d step%s a frame, %d substep%s a step\n",
           scene->simulation.seconds, scene->simulation.fps, scene->simulation.steps_per_frame,
           plural(scene->simulation.steps_per_frame), world->substeps, plural(world->substeps));
    printf("  pictures   %d x %d, %s, %d light%s\n", scene->render.width, scene->render.height,
           scene->render.shader, scene->lights.count, plural(scene->lights.count));
}
