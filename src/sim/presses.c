// Keeps pairs at their gap, with Coulomb friction.
//
// Each substep makes one pass over the presses. That alone would let a pile sink and creep, so each
// press learns the load that it bears, and puts that in before the points move.
#include "sim/clash.h"

static const float LEARNING = 0.15F;         // share of a substep's correction that joins the load
static const double RECOVERY_SECONDS = 0.02; // for a pair to regain its gap

// A vertex beside a triangle keeps this share of the gap, or the edges of a flat layer would be
// bumps.
static const float SIDE_FRACTION = 0.85F;

// Near a pin, the free points have little leverage, and must not be flung about to make up for it.
static const float MIN_LEVERAGE = 0.05F;

// Learned loads lag, and that would keep an undamped pile trembling. So points that friction
// holds lose any motion that is slower than a crawl.
static const double CRAWL = 0.03;  // m/s
static const double SETTLING = 40; // per second

void presses_add(const Clash *clash, PressArray *presses, Press press) {
    float yield = 0;
    float lightest = 0;
    for (int k = 0; k < 4; k++) {
        float lightness = clash->features.lightness[press.points[k]];
        press.fractions[k] = press.weights[k] * lightness;
        yield += press.weights[k] * press.fractions[k];
        lightest = press.weights[k] != 0 && lightness > lightest ? lightness : lightest;
    }
    if (!(yield > 0))
        return;
    yield = yield > MIN_LEVERAGE * lightest ? yield : MIN_LEVERAGE * lightest;
    for (int k = 0; k < 4; k++)
        press.fractions[k] /= yield;
    ARRAY_PUSH(presses, press);
}

static Float4 spin_of(const ClashPart *solid, Float4 outward, int substeps) {
    Vec3 own = transform_inverse_point(
        &solid->pose, vec3_mul_add(solid->pose.origin, vec3_of(outward), solid->radius));
    return float4_from(float3_from(vec3_scale(
        vec3_sub(transform_vector(&solid->next_pose, own), transform_vector(&solid->pose, own)),
        1.0 / substeps)));
}

void presses_consider(const Clash *clash, Chunk *chunk, const Pair *pair, const float weights[4],
                      Float3 span) {
    const ClashPart *a = part_of(&clash->features, pair->features[0]);
    const ClashPart *b = part_of(&clash->features, pair->features[1]);
    bool beside = weights[0] == 0 || weights[1] == 0 || weights[2] == 0 || weights[3] == 0;
    float distance = sqrtf(float3_dot(span, span));
    // An edge's end is a vertex's business, and a cloth's vertex meets colliders by its touches.
    if ((chunk->kind == EDGES ? beside : !b->body) || distance < 1e-3F * pair->gap ||
        tangles_excuse(clash, pair))
        return;
    const ClashPart *solid = !a->body ? a : !b->body ? b : NULL;
    Press press = {
        .normal = float4_from(span) / distance,
        .clearance =
            distance - pair->radius - (beside && pair->radius == 0 ? SIDE_FRACTION : 1) * pair->gap,
        .friction = (float)(solid ? solid->collider->friction
                                  : (a->body->cloth->friction + b->body->cloth->friction) / 2),
        .max = INFINITY,
        .order = pair_order(pair->features[0], pair->features[1]),
    };
    for (int k = 0; k < 4; k++) {
        press.points[k] = pair->points[k];
        press.weights[k] = weights[k];
    }
    if (solid && solid->moves && solid->radius > 0)
        press.spin = -spin_of(solid, press.normal, clash->substeps); // the same from either side
    presses_add(clash, &chunk->presses, press);
}

static void spread(Float4 *sums, const Press *press, Float4 change) {
    for (int k = 0; k < 4; k++)
        sums[press->points[k]] += change * press->fractions[k];
}

static Body *body_at(const Clash *clash, int point, int *slot) {
    const ClashPart *part = &clash->features.parts[clash->features.point_parts[point]];
    *slot = point - part->first_point;
    return part->body;
}

static void put_in_loads(Clash *clash) {
    const int32_t *points = clash->pressed.items;
    for (int i = 0, slot = 0; i < clash->pressed.count; i++) {
        Body *body = body_at(clash, points[i], &slot);
        if (clash->features.lightness[points[i]] > 0)
            field3_add(body->state.motion, slot, float3_of(clash->loads[points[i]]));
        clash->loads[points[i]] = (Float4){0};
    }
}

static void enlist(Clash *clash, int32_t point) {
    if (clash->is_pressed[point])
        return;
    clash->is_pressed[point] = true;
    clash->loads[point] = (Float4){0};
    clash->motion[point] =
        (clash->features.end[point] - clash->features.start[point]) / (float)clash->substeps;
    ARRAY_PUSH(&clash->pressed, point);
}

void presses_begin(Clash *clash) {
    for (int i = 0; i < clash->pressed.count; i++)
        clash->is_pressed[((const int32_t *)clash->pressed.items)[i]] = false;
    clash->pressed.count = 0;
    const Memory *memories = clash->memories.items;
    int next = 0;
    for (const Chunk *chunk = clash->chunks; chunk < clash->chunks + clash->chunk_count; chunk++) {
        for (int i = 0; i < chunk->presses.count; i++) {
            Press *press = (Press *)chunk->presses.items + i;
            while (next < clash->memories.count && memories[next].order < press->order)
                next++;
            if (next < clash->memories.count && memories[next].order == press->order)
                press->load = float4_from(memories[next].load);
            for (int k = 0; k < 4; k++)
                enlist(clash, press->points[k]);
            spread(clash->loads, press, press->load);
        }
    }
    put_in_loads(clash);
}

typedef struct {
    float recovery, escape_speed; // as in Touches
} Easing;

static void solve(Clash *clash, Press *press, Easing easing) {
    Float4 *motion = clash->motion;
    const int32_t *points = press->points;
    Float4 relative =
        (motion[points[0]] * press->weights[0] + motion[points[1]] * press->weights[1]) +
        (motion[points[2]] * press->weights[2] + motion[points[3]] * press->weights[3]) +
        press->spin;
    float escape = -(press->clearance + SLOP) * easing.recovery;
    escape = escape < 0 ? 0 : escape < easing.escape_speed ? escape : easing.escape_speed;
    Float4 free = relative - press->load; // as it would be without this press
    float rise = float4_dot(free, press->normal);
    float push = escape - (press->clearance > 0 ? press->clearance : 0) - rise;
    Float4 total = {0};
    if (push > 0) {
        float max = press->unyielding && rise < 0 ? press->max - rise : press->max;
        push = push < max ? push : max;
        Float4 slide = free - press->normal * rise;
        float squared = float4_dot(slide, slide);
        float grip = press->friction * push;
        total = press->normal * push -
                (squared > grip * grip ? slide * (grip / sqrtf(squared)) : slide);
        rise += push;
        for (int k = 0; k < 4; k++)
            clash->is_held[points[k]] |= squared <= grip * grip;
    }
    press->clearance += rise;
    if (push <= 0 && float4_dot(press->load, press->load) == 0)
        return;
    spread(motion, press, total - press->load);
    press->load = push > 0 ? press->load + (total - press->load) * LEARNING : total;
    spread(clash->loads, press, press->load);
}

static void remember(Clash *clash) {
    clash->memories.count = 0;
    for (const Chunk *chunk = clash->chunks; chunk < clash->chunks + clash->chunk_count - 1;
         chunk++) {
        for (int i = 0; i < chunk->presses.count; i++) {
            const Press *press = (const Press *)chunk->presses.items + i;
            if (float4_dot(press->load, press->load) > 0)
                ARRAY_PUSH(&clash->memories, (Memory){press->order, float3_of(press->load), 0});
        }
    }
}

static Float4 settled(const Clash *clash, Float4 motion) {
    float crawl = (float)(CRAWL * clash->substep_seconds);
    float slowness = 1 - float4_dot(motion, motion) / (crawl * crawl);
    float loss = (float)fmin(SETTLING * clash->substep_seconds, 0.1);
    return slowness > 0 ? motion * (1 - loss * slowness) : motion;
}

void presses_apply(Clash *clash, bool is_last) {
    const int32_t *points = clash->pressed.items;
    const float *lightness = clash->features.lightness;
    for (int i = 0, slot = 0; i < clash->pressed.count; i++) {
        const Body *body = body_at(clash, points[i], &slot);
        if (lightness[points[i]] > 0)
            clash->motion[points[i]] = float4_from(field3_get(body->state.motion, slot));
    }
    Easing easing = {(float)fmin(clash->substep_seconds / RECOVERY_SECONDS, 0.1),
                     (float)(ESCAPE_SPEED * clash->substep_seconds)};
    for (const Chunk *chunk = clash->chunks; chunk < clash->chunks + clash->chunk_count; chunk++) {
        for (int i = 0; i < chunk->presses.count; i++)
            solve(clash, (Press *)chunk->presses.items + i, easing);
    }
    for (int i = 0, slot = 0; i < clash->pressed.count; i++) {
        Body *body = body_at(clash, points[i], &slot);
        Float4 motion = clash->motion[points[i]];
        if (clash->is_held[points[i]])
            motion = settled(clash, motion);
        clash->is_held[points[i]] = false;
        if (lightness[points[i]] > 0)
            body_correct(body, slot,
                         float3_sub(float3_of(motion), field3_get(body->state.motion, slot)));
    }
    if (is_last)
        remember(clash);
    else
        put_in_loads(clash);
}
