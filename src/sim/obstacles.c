#include "base/maths.h"
#include "sim/body.h"

enum { PLANES_PER_WORD = 32 };

static const double SUDDEN_SPEED = 8;        // m/s that a point may gain within a round
static const double RECOVERY_SECONDS = 0.01; // for a point to come out of a shallow depth

// A point that starts on a plane takes the side of most of the cloth. If all of it does, it
// lies on top.
static void mark_sides(const Obstacle *obstacle, const Body *body, Vec3 gravity, int8_t *places) {
    const ClothDef *cloth = body->cloth;
    Census census = collider_census(obstacle->collider, &cloth->mesh, cloth->weld_map, places);
    if (obstacle->mesh)
        obstacle->mesh->is_room = census.is_room;
    bool mostly_behind = obstacle->shape == COLLIDER_PLANE &&
                         (census.inside != census.outside
                              ? census.inside > census.outside
                              : vec3_dot(collider_pose(obstacle->collider, 0).y, gravity) > 0);
    for (int i = 0; i < cloth->mesh.vertex_count; i++) {
        if (body->slot_of[i] >= 0 && (places[i] ? places[i] < 0 : mostly_behind))
            obstacle->sides[body->slot_of[i]] |= obstacle->side_bit;
    }
}

static void pose_shape(Obstacle *obstacle, const Body *body, double time) {
    Transform pose = collider_pose(obstacle->collider, time);
    Transform next = collider_pose(obstacle->collider, time + body_round_seconds(body));
    double fraction = 1.0 / body->cloth->pace.substeps;
    Vec3 point = vec3_sub(pose.origin, body->origin);
    // A plane's nearest point to the origin gives the most precise heights.
    if (obstacle->shape == COLLIDER_PLANE)
        point = vec3_scale(pose.y, vec3_dot(point, pose.y));
    Vec3 own = transform_inverse_point(&pose, vec3_add(point, body->origin));
    obstacle->point = float3_from(point);
    obstacle->motion = float3_from(
        vec3_scale(vec3_sub(transform_point(&next, own), transform_point(&pose, own)), fraction));
    const Vec3 axes[2][3] = {{pose.x, pose.y, pose.z}, {next.x, next.y, next.z}};
    for (int k = 0; k < 3; k++) {
        obstacle->axes[k] = float3_from(axes[0][k]);
        obstacle->spin[k] = float3_from(vec3_scale(vec3_sub(axes[1][k], axes[0][k]), fraction));
    }
}

static void pose_obstacle(Obstacle *obstacle, const Body *body, double time) {
    if (obstacle->mesh)
        mesh_obstacle_update(obstacle, time, body_round_seconds(body));
    else
        pose_shape(obstacle, body, time);
}

// Springs lie right on planes and spheres, as in the course program.
static bool is_course_collider(const Body *body, const Collider *collider) {
    return !body->cloth->is_fabric &&
           (collider->shape == COLLIDER_PLANE || collider->shape == COLLIDER_SPHERE);
}

static Obstacle describe(const Body *body, const Collider *collider) {
    double slip =
        maths_pow(fmax(1 - collider->friction, 0), body->substep_seconds / REFERENCE_SECONDS);
    return (Obstacle){
        .collider = collider,
        .shape = collider->shape,
        .half_extents = float3_from(collider->half_extents),
        .radius = (float)collider->radius,
        .gap =
            (float)fmax(is_course_collider(body, collider) ? 0 : body->cloth->thickness, MIN_GAP),
        .friction = (float)(body->cloth->is_fabric ? collider->friction : slip),
    };
}

// Hands out the bits of words that each slot has.
typedef struct {
    int32_t *word;
    int used;
} SideBits;

static bool take_bit(Obstacle *obstacle, SideBits *bits, const Body *body, Arena *arena) {
    int bit = bits->used++ % PLANES_PER_WORD;
    if (bit == 0)
        bits->word = ARENA_NEW(arena, int32_t, body->slot_count);
    obstacle->sides = bits->word;
    obstacle->side_bit = (int32_t)(1U << bit);
    return bits->word != NULL;
}

static bool add_obstacles(Body *body, const SimDef *spec, int8_t *places, Arena *arena) {
    Springs *springs = &body->springs;
    Touches *touches = &body->touches;
    SideBits planes = {0};
    SideBits meshes = {0};
    for (int i = 0; i < spec->collider_count; i++) {
        const Collider *collider = &spec->colliders[i];
        bool is_plane = collider->shape == COLLIDER_PLANE;
        bool is_mesh = collider->shape == COLLIDER_MESH;
        bool plain = is_course_collider(body, collider) && !collider_moves(collider);
        Obstacle *obstacle = plain ? &springs->obstacles[springs->obstacle_count++]
                                   : &touches->obstacles[touches->obstacle_count++];
        *obstacle = describe(body, collider);
        springs->plane_count += plain && is_plane;
        body->animated |= collider_moves(collider);
        if (((is_plane || is_mesh) &&
             !take_bit(obstacle, is_plane ? &planes : &meshes, body, arena)) ||
            (is_mesh && !mesh_obstacle_build(obstacle, body, arena)))
            return false;
        if (obstacle->sides)
            mark_sides(obstacle, body, spec->gravity, places);
        pose_obstacle(obstacle, body, 0);
    }
    touches->inside = meshes.word;
    return true;
}

bool obstacles_build(Body *body, const SimDef *spec, Arena *arena) {
    Touches *touches = &body->touches;
    *touches = (Touches){.obstacles = ARENA_NEW(arena, Obstacle, spec->collider_count),
                         .margin = (float)(SUDDEN_SPEED * body_round_seconds(body)),
                         .recovery = (float)fmin(body->substep_seconds / RECOVERY_SECONDS, 1),
                         .escape_speed = (float)(ESCAPE_SPEED * body->substep_seconds)};
    body->springs.obstacles = ARENA_NEW(arena, Obstacle, spec->collider_count);
    Arena scratch = {0};
    int8_t *places = ARENA_NEW(&scratch, int8_t, body->cloth->mesh.vertex_count);
    bool ok = places && !arena->failed && add_obstacles(body, spec, places, arena);
    arena_free(&scratch);
    for (int k = 0; k < min_int(TOUCH_LAYERS, touches->obstacle_count); k++)
        touches->layers[k] = (TouchLayer){
            ARENA_NEW(arena, float, body->slot_count), field3_new(arena, body->slot_count),
            field3_new(arena, body->slot_count), ARENA_NEW(arena, float, body->slot_count)};
    return ok && !arena->failed;
}

void obstacles_update(Body *body, double time) {
    for (int i = 0; i < body->touches.obstacle_count; i++) {
        if (collider_moves(body->touches.obstacles[i].collider))
            pose_obstacle(&body->touches.obstacles[i], body, time);
    }
}

const Obstacle *obstacles_plane(const Body *body, int index) {
    if (index < body->springs.plane_count)
        return &body->springs.obstacles[index];
    index -= body->springs.plane_count;
    const Touches *touches = &body->touches;
    return index < touches->obstacle_count && touches->obstacles[index].shape == COLLIDER_PLANE
               ? &touches->obstacles[index]
               : NULL;
}
