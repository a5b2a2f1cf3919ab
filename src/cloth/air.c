#include "cloth/air.h"

#include "base/maths.h"

static const double MIN_SPEED = 0.3;     // m/s
static const double SHORTEST_GUST = 0.7; // m; each of the others is longer by the ratio
static const double GUST_RATIO = 1.6;

static Vec3 random_direction(uint64_t seed, uint64_t index) {
    double y = 2 * maths_random(seed, index) - 1;
    double around = 360 * maths_random(seed, index + 1);
    return (Vec3){sqrt(1 - y * y) * maths_cos(around), y, sqrt(1 - y * y) * maths_sin(around)};
}

// As in Kolmogorov's turbulence, an eddy's speed grows with the cube root of its size.
static double gust_weight(int gust) { return maths_pow(GUST_RATIO, gust / 3.0); }

static void add_gusts(Air *air, const Wind *wind, double substep_seconds, Vec3 origin) {
    double mean_square = 0;
    for (int i = 0; i < GUSTS; i++)
        mean_square += gust_weight(i) * gust_weight(i) / 2;
    double scale =
        wind->gustiness * vec3_length(wind->velocity) * substep_seconds / sqrt(mean_square);
    uint64_t seed = ~wind->seed;
    for (int i = 0; i < GUSTS; i++) {
        uint64_t draw = 5 * (uint64_t)i;
        Vec3 heading =
            vec3_unit(vec3_mul_add(vec3_unit(wind->velocity), random_direction(seed, draw), 0.7));
        Vec3 cycles = vec3_scale(heading, 1 / (SHORTEST_GUST * maths_pow(GUST_RATIO, i)));
        air->gusts[air->gust_count++] = (Gust){
            .amplitude =
                float3_from(vec3_scale(random_direction(seed, draw + 2), scale * gust_weight(i))),
            .cycles = float3_from(cycles),
            .start = maths_random(seed, draw + 4) + vec3_dot(cycles, origin),
            .frequency = vec3_dot(cycles, wind->velocity),
        };
    }
}

Air air_make(const Wind *wind, double cloth_density, double substep_seconds, Vec3 origin) {
    Air air = {.drag = (float)fmin(wind->density / (2 * cloth_density), 1e12),
               .min_speed = (float)(MIN_SPEED * substep_seconds),
               .velocity = float3_from(vec3_scale(wind->velocity, substep_seconds))};
    if (vec3_length(wind->velocity) > 0 && wind->gustiness > 0)
        add_gusts(&air, wind, substep_seconds, origin);
    return air;
}

void air_update(Air *air, double time) {
    for (Gust *gust = air->gusts; gust < air->gusts + air->gust_count; gust++) {
        double phase = gust->start - gust->frequency * time;
        gust->phase = (float)(phase - floor(phase));
    }
}
