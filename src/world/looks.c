// From a scene to the renderer's draw list.
#include "mesh/shapes.h"
#include "mesh/topology.h"
#include "world/build.h"

#include <string.h>

// Colliders are drawn a little small, as shares of the cloth's thickness: the cloth's points rest
// on their true surface, and its flat triangles dip below that.
static const double SPHERE_INSET = 0.5;
static const double PLANE_INSET = 0.1;

// Shadows have this many texels across the cloth, or three times as many across a long motion. A
// solid with a radius of more than this many cloths would make them coarse, so it casts none, like
// the ground.
static const double SHADOW_TEXELS = 300;
static const double GROUND_SIZES = 2;

static const double FADE_DISTANCES = 4; // of the camera's, at which a plane has faded out

typedef struct {
    World *world;
    const Outline *outline;
    Assets *assets;
    double size;      // m across the largest cloth
    double thickness; // m; the least that any cloth has
    Mesh *ball;       // of radius 1, for all spheres
} Dresser;

static Edge *list_edges(const Mesh *mesh, const int32_t *links, Arena *arena, int *count) {
    Edge *edges = ARENA_NEW(arena, Edge, 3 * mesh->triangle_count);
    for (int side = 0; edges && side < 3 * mesh->triangle_count; side++) {
        if (links[side] < 0 || links[side] > side)
            edges[(*count)++] = (Edge){{side_vertex(mesh, side, 1), side_vertex(mesh, side, 2)}};
    }
    return edges;
}

// NULL if memory ran out.
static Mesh *skin_of(const Surface *surface, bool sharp, Animation *animation, Arena *arena) {
    Skin *skin = ARENA_NEW(arena, Skin, 1);
    if (!skin || !surface_make_skin(surface, sharp, skin, arena))
        return NULL;
    animation->source = skin->source;
    return &skin->mesh;
}

static DrawItem cloth_item(const Dresser *dresser, int index, Animation *animation) {
    World *world = dresser->world;
    const SceneCloth *from = scene_cloth(&world->scene, index);
    const ClothSpec *cloth = &world->physics.cloths[index];
    const Surface *surface = world->pieces[index].surface;
    animation->first_vertex = world->pieces[index].first_vertex;
    DrawItem item = {.mesh =
                         surface ? skin_of(surface, false, animation, &world->arena) : &cloth->mesh,
                     .placement = PLACEMENT_IDENTITY};
    // A vertical grid's triangles face -z, but its front is the side that the camera sees.
    materials_dress_cloth(&item, &from->material, world->scene.render.shader,
                          !surface && from->orientation == 1, dresser->assets);
    item.casts_shadows = !shader_has(item.material.shader, DRAWS_LINES);
    if (item.mesh && shader_has(item.material.shader, DRAWS_LINES))
        item.lines = cloth->is_fabric
                         ? list_edges(item.mesh, cloth->links, &world->arena, &item.line_count)
                         : sim_list_springs(&cloth->grid, &world->arena, &item.line_count);
    return item;
}

// The radius to draw a sphere with, so that it does not show through any grid of springs.
static double drawn_radius(const SimSpec *physics, double radius, Shader shader) {
    double inset = 0;
    for (const ClothSpec *cloth = physics->cloths; cloth < physics->cloths + physics->cloth_count;
         cloth++) {
        if (cloth->is_fabric || cloth->whole_surface)
            continue;
        Vec3 cell = {cloth->grid.width / (cloth->grid.columns - 1),
                     cloth->grid.height / (cloth->grid.rows - 1), 0};
        double dip = vec3_dot(cell, cell) / (4 * radius); // twice that of a cell's diagonal
        inset = fmax(inset, shader_has(shader, MOVES_VERTICES)
                                ? cloth->thickness
                                : clamp(dip, SPHERE_INSET * cloth->thickness, cloth->thickness));
    }
    return radius - fmin(inset, 0.05 * radius);
}

static const Mesh *solid_mesh(const Dresser *dresser, const Prop *prop, Animation *animation,
                              bool tangents) {
    const SceneRender *render = &dresser->world->scene.render;
    const Collider *collider = animation->collider;
    Arena *arena = &dresser->world->arena;
    if (prop->shape == SHAPE_SPHERE)
        return dresser->ball;
    Mesh *mesh =
        prop->surface ? skin_of(prop->surface, true, animation, arena) : ARENA_NEW(arena, Mesh, 1);
    if (mesh && prop->shape == SHAPE_BOX)
        shape_box(mesh, arena, collider->half_extents);
    else if (mesh && prop->shape == SHAPE_CAPSULE)
        shape_capsule(mesh, arena, render->sphere_latitudes, render->sphere_longitudes,
                      collider->radius, collider->half_extents.y);
    else if (mesh && !collider->cache.poses && mesh_add_directions(mesh, tangents, arena))
        mesh_update_normals(mesh);
    return mesh;
}

static DrawItem solid_item(const Dresser *dresser, const Prop *prop, Animation *animation) {
    const World *world = dresser->world;
    const Collider *collider = animation->collider;
    Material material =
        materials_make_solid(&scene_collider(&world->scene, prop->shape, prop->index)->material,
                             world->scene.render.shader, dresser->assets);
    if (prop->shape == SHAPE_BOX && material.shader == SHADER_DISPLACEMENT)
        material.shader = SHADER_BUMP; // as for a plane
    Vec3 size = bounds_size(collider_extent(collider));
    double scale = prop->shape == SHAPE_SPHERE
                       ? drawn_radius(&world->physics, collider->radius, material.shader)
                       : 1;
    return (DrawItem){
        .mesh = solid_mesh(dresser, prop, animation, shader_has(material.shader, NEEDS_HEIGHTS)),
        .placement = {collider->frame, scale},
        .material = material,
        .casts_shadows = fmax(size.x, fmax(size.y, size.z)) / 2 < GROUND_SIZES * dresser->size,
        .one_sided = prop->shape != SHAPE_MESH,
    };
}

// A plane is a wide square under the action. It is seen only from the cloth's side, so that a
// wall or ceiling never hides the cloth.
static DrawItem plane_item(const Dresser *dresser, const Prop *prop, const Collider *plane) {
    World *world = dresser->world;
    const Outline *outline = dresser->outline;
    int side = colliders_side_of(world, plane);
    int top = vec3_dot(plane->frame.y, world->physics.gravity) > 0 ? -1 : 1;
    Rigid frame = rigid_upright(plane->frame.origin, vec3_scale(plane->frame.y, side ? side : top));
    Vec3 offset = vec3_sub(outline->centre, frame.origin);
    Vec3 centre = vec3_add(frame.origin, vec3_across(offset, frame.y));
    double radius =
        FADE_DISTANCES * (vec3_distance(world->looks.camera.position, centre) + outline->radius);
    Mesh *mesh = ARENA_NEW(&world->arena, Mesh, 1);
    if (mesh)
        shape_square(mesh, &world->arena,
                     (Float2){(float)vec3_dot(offset, frame.x), (float)vec3_dot(offset, frame.z)},
                     (float)radius);
    DrawItem item = {
        .mesh = mesh,
        .placement = {{vec3_along(centre, frame.y, -PLANE_INSET * dresser->thickness), frame.x,
                       frame.y, frame.z},
                      radius},
        .material =
            materials_make_solid(&scene_collider(&world->scene, SHAPE_PLANE, prop->index)->material,
                                 "phong", dresser->assets),
        .one_sided = side != 0,
        .fade_radius = (float)radius,
    };
    if (item.material.shader == SHADER_DISPLACEMENT)
        item.material.shader = SHADER_BUMP; // four corners have no relief to show
    return item;
}

static bool add_items(Dresser *dresser) {
    World *world = dresser->world;
    const Scene *scene = &world->scene;
    const SimSpec *physics = &world->physics;
    DrawList *looks = &world->looks;
    looks->item_count = physics->cloth_count + physics->collider_count;
    DrawItem *item = ARENA_NEW(&world->arena, DrawItem, looks->item_count);
    Animation *animation = world->animations =
        ARENA_NEW(&world->arena, Animation, looks->item_count);
    dresser->ball = ARENA_NEW(&world->arena, Mesh, 1);
    if (world->arena.failed)
        return false;
    looks->items = item;
    for (int i = 0; i < physics->cloth_count; i++)
        *item++ = cloth_item(dresser, i, animation++);
    if (scene->colliders[SHAPE_SPHERE].count > 0)
        shape_sphere(dresser->ball, &world->arena, scene->render.sphere_latitudes,
                     scene->render.sphere_longitudes);
    for (int turn = 0; turn < physics->collider_count; turn++, animation++) {
        int i =
            (turn + scene->colliders[SHAPE_PLANE].count) % physics->collider_count; // planes last
        const Prop *prop = &world->props[i];
        animation->collider = &physics->colliders[i];
        *item++ = prop->shape == SHAPE_PLANE ? plane_item(dresser, prop, animation->collider)
                                             : solid_item(dresser, prop, animation);
    }
    bool needs_environment = looks->backdrop == BACKDROP_ENVIRONMENT;
    for (int i = 0; i < looks->item_count; i++)
        needs_environment |= shader_has(looks->items[i].material.shader, NEEDS_ENVIRONMENT);
    if (needs_environment)
        looks->environment = assets_environment(dresser->assets, scene->render.environment, "");
    return !world->arena.failed;
}

static const Light *make_lights(const SceneList *list, bool shadows, Arena *arena) {
    const SceneLight *from = list->items;
    Light *lights = ARENA_NEW(arena, Light, list->count);
    for (int i = 0; lights && i < list->count; i++) {
        lights[i] = (Light){.directional = is_given(from[i].direction),
                            .position = from[i].position,
                            .direction = vec3_unit(from[i].direction),
                            .intensity = float3_from(from[i].intensity),
                            .casts_shadows = shadows && from[i].shadows};
    }
    return lights;
}

bool looks_build(World *world, const Outline *outline, Assets *assets) {
    const Scene *scene = &world->scene;
    const char *backdrop = scene->render.background.name;
    Dresser dresser = {.world = world, .outline = outline, .assets = assets, .thickness = INFINITY};
    for (int i = 0; i < world->physics.cloth_count; i++) {
        dresser.size = fmax(dresser.size, cloth_size(&world->physics.cloths[i]));
        dresser.thickness = fmin(dresser.thickness, world->physics.cloths[i].thickness);
    }
    world->looks = (DrawList){
        .width = scene->render.width,
        .height = scene->render.height,
        .samples = scene->render.samples,
        .srgb = scene->render.srgb,
        .camera = world_camera(world, 0),
        .lights = make_lights(&scene->lights, scene->render.shadows, &world->arena),
        .light_count = scene->lights.count,
        .sky = materials_decode_color(scene->render.sky, scene->render.srgb),
        .ground = materials_decode_color(scene->render.ground, scene->render.srgb),
        .shadow_texel = fmax(dresser.size / SHADOW_TEXELS, outline->radius / SHADOW_TEXELS / 1.5),
        .shadow_focus = outline->centre,
        .backdrop = !backdrop                              ? BACKDROP_COLOR
                    : strcmp(backdrop, "transparent") == 0 ? BACKDROP_TRANSPARENT
                                                           : BACKDROP_ENVIRONMENT,
        .background = materials_decode_color(scene->render.background.color, scene->render.srgb),
    };
    return add_items(&dresser);
}

Phrase world_item_name(const World *world, int item) {
    const Collider *collider = world->animations[item].collider;
    const Prop *prop = collider ? &world->props[collider - world->physics.colliders] : NULL;
    Phrase name = {""};
    PHRASE_ADD(name, "%s.%d", prop ? scene_shape_name(prop->shape) : "cloth",
               prop ? prop->index : item);
    return name;
}
