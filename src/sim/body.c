#include "sim/body.h"

#include "base/maths.h"

static const double ORIGIN_GRID = 16;     // m; ordinary scenes keep the origin at zero
static const double MIN_RETENTION = 1e-9; // it is divided by

static Vec3 origin_near(Float3 point) {
    Vec3 cells = vec3_scale(vec3_from(point), 1 / ORIGIN_GRID);
    // Adding zero turns -0 into +0, which then does the same for every position.
    return vec3_scale((Vec3){round(cells.x) + 0.0, round(cells.y) + 0.0, round(cells.z) + 0.0},
                      ORIGIN_GRID);
}

Float3 body_start(const Body *body, int vertex) {
    return float3_from(vec3_sub(vec3_from(body->cloth->mesh.positions[vertex]), body->origin));
}

static bool add_points(Body *body, Arena *arena) {
    const ClothDef *cloth = body->cloth;
    body->mass = ARENA_NEW(arena, float, body->slot_count);
    body->mobility = ARENA_NEW(arena, float, body->slot_count);
    body->state = (State){field3_new(arena, body->slot_count), field3_new(arena, body->slot_count)};
    if (arena->failed)
        return false;
    for (int i = 0; i < cloth->mesh.vertex_count; i++) {
        int slot = body->slot_of[i];
        if (slot >= 0 && body->mass[slot] == 0) {
            body->mass[slot] = cloth->is_fabric ? cloth->pace.areas[i] : 1;
            body->mobility[slot] = 1;
            field3_set(body->state.position, slot, body_start(body, i));
        }
    }
    for (int i = 0; i < cloth->pin_count; i++)
        body->mobility[body->slot_of[cloth->pins[i]]] = 0;
    for (const Attachment *attachment = cloth->attachments;
         attachment < cloth->attachments + cloth->attachment_count; attachment++) {
        for (int i = 0; i < attachment->count; i++)
            body->mobility[body->slot_of[attachment->vertices[i]]] = 0;
    }

    return true;
}

bool body_build(Body *body, const ClothDef *cloth, const SimDef *spec, Arena *arena) {
    double dt = spec->step_seconds / (cloth->pace.rounds * cloth->pace.substeps);
    *body = (Body){
        .cloth = cloth,
        .substep_seconds = dt,
        .origin = origin_near(cloth->mesh.positions[cloth->mesh.triangles[0].corner[0]]),
        .slot_of = ARENA_NEW(arena, int32_t, cloth->mesh.vertex_count),
        .retention =
            (float)fmax(maths_pow(1 - cloth->damping / 100, dt / REFERENCE_SECONDS), MIN_RETENTION),
        .fall = float3_from(vec3_scale(spec->gravity, dt * dt)),
        .animated = cloth->attachment_count > 0,
    };
    if (!body->slot_of)
        return false;
    air_init(body, &spec->wind);
    if (!cloth->is_fabric)
        springs_lay_out(body);
    else if (!shell_lay_out(body, arena))
        return false;
    return add_points(body, arena) &&
           (cloth->is_fabric ? shell_build : springs_build)(body, arena) &&
           obstacles_build(body, spec, arena);
}

void body_begin_round(Body *body, double time, const Worker *worker) {
    if (!body->animated)
        return;
    if (worker->index == 0) {
        handles_update(body, time);
        obstacles_update(body, time);
        air_update(body, time);
    }
    team_barrier(worker);
}

void body_correct(Body *body, int slot, Float3 change) {
    const Touches *touches = &body->touches;
    for (int k = min_int(TOUCH_LAYERS, touches->obstacle_count) - 1; k >= 0; k--) {
        const TouchLayer *layer = &touches->layers[k];
        if (isinf(layer->clearance[slot]))
            continue;
        Float3 normal = field3_get(layer->normal, slot);
        float rise = float3_dot(change, normal);
        float allowed = fmaxf(rise, -fmaxf(layer->clearance[slot], 0));
        change = float3_add(change, float3_scale(normal, allowed - rise));
        layer->clearance[slot] += allowed;
    }
    Field3 place = body->cloth->is_fabric ? body->shell.offset : body->state.position;
    field3_add(place, slot, change);
    field3_add(body->state.motion, slot, change);
    if (body->cloth->is_fabric)
        body->shell.probes[slot] += float4_from(change) * (float)(1 + SHELL_LEAD);
}

Stretch body_max_stretch(const Body *body) {
    const Mesh *mesh = &body->cloth->mesh;
    const Firmness *firmness = body->cloth->pace.firmness;
    float max = 1; // squared stretch
    int vertex = 0;
    for (int i = 0; i < mesh->triangle_count; i++) {
        for (int k = 0; k < 3 && (!firmness || firmness[i].membrane > SOFTENED); k++) {
            int a = mesh->triangles[i].corner[k];
            int b = mesh->triangles[i].corner[(k + 1) % 3];
            Float3 rest = float3_sub(mesh->positions[a], mesh->positions[b]);
            Float3 span = float3_sub(field3_get(body->state.position, body->slot_of[a]),
                                     field3_get(body->state.position, body->slot_of[b]));
            if (float3_dot(span, span) > max * float3_dot(rest, rest) &&
                float3_dot(rest, rest) > 0) {
                max = float3_dot(span, span) / float3_dot(rest, rest);
                vertex = a;
            }
        }
    }
    return (Stretch){sqrtf(max) - 1, vertex};
}
