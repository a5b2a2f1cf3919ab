// Small vectors: double precision for setting things up, single for bulk data.
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} Vec3;

typedef struct {
    float x, y, z;
} Float3;

typedef struct {
    float u, v;
} Float2;

// A point padded to one 16-byte vector, with x, y and z in its first three members.
typedef float Float4 __attribute__((vector_size(16)));

static inline int min_int(int a, int b) { return a < b ? a : b; }
static inline int max_int(int a, int b) { return a > b ? a : b; }
static inline int clamp_int(int x, int low, int high) { return min_int(max_int(x, low), high); }
static inline int ceil_div(int a, int b) { return (a + b - 1) / b; }

// NaN gives `low`.
static inline double clamp(double x, double low, double high) {
    return x > low ? (x < high ? x : high) : low;
}

static inline Vec3 vec3_from(Float3 a) { return (Vec3){a.x, a.y, a.z}; }
static inline Vec3 vec3_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3 vec3_sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3 vec3_scale(Vec3 a, double s) { return (Vec3){a.x * s, a.y * s, a.z * s}; }
static inline double vec3_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vec3_length(Vec3 a) { return sqrt(vec3_dot(a, a)); }
static inline double vec3_distance(Vec3 a, Vec3 b) { return vec3_length(vec3_sub(a, b)); }

// The minimum and maximum of each component. NaN in `a` gives `b`.
static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
    return (Vec3){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}
static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
    return (Vec3){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

// a + b*s
static inline Vec3 vec3_mul_add(Vec3 a, Vec3 b, double s) { return vec3_add(a, vec3_scale(b, s)); }
static inline Vec3 vec3_mix(Vec3 a, Vec3 b, double t) { return vec3_mul_add(a, vec3_sub(b, a), t); }

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The zero vector stays zero.
static inline Vec3 vec3_unit(Vec3 a) {
    double length = vec3_length(a);
    return length > 0 ? (Vec3){a.x / length, a.y / length, a.z / length} : a;
}

// The vector rejection: the part of `a` at right angles to a unit vector.
static inline Vec3 vec3_reject(Vec3 a, Vec3 unit) {
    return vec3_mul_add(a, unit, -vec3_dot(a, unit));
}

// Returns a unit vector at right angles to a unit vector, which is +x where that is possible.
static inline Vec3 vec3_perpendicular(Vec3 unit) {
    return vec3_unit(vec3_reject(fabs(unit.x) < 0.9 ? (Vec3){1, 0, 0} : (Vec3){0, 0, 1}, unit));
}

static inline Float3 float3_from(Vec3 a) { return (Float3){(float)a.x, (float)a.y, (float)a.z}; }
static inline Float3 float3_add(Float3 a, Float3 b) {
    return (Float3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline Float3 float3_sub(Float3 a, Float3 b) {
    return (Float3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline Float3 float3_scale(Float3 a, float s) { return (Float3){a.x * s, a.y * s, a.z * s}; }
static inline float float3_dot(Float3 a, Float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline Float3 float3_cross(Float3 a, Float3 b) {
    return (Float3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The zero vector stays zero.
static inline Float3 float3_unit(Float3 a) {
    float squared = float3_dot(a, a);
    return squared > 0 ? float3_scale(a, 1 / sqrtf(squared)) : a;
}

static inline Float4 float4_from(Float3 a) { return (Float4){a.x, a.y, a.z, 0}; }
static inline Float3 float3_of(Float4 a) { return (Float3){a[0], a[1], a[2]}; }
static inline Vec3 vec3_of(Float4 a) { return (Vec3){a[0], a[1], a[2]}; }
static inline float float4_dot(Float4 a, Float4 b) {
    Float4 products = a * b;
    return products[0] + products[1] + products[2];
}

// An axis-aligned bounding box.
typedef struct {
    Vec3 low, high;
} Bounds;

#define BOUNDS_EMPTY ((Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline Bounds bounds_with(Bounds bounds, Vec3 point) {
    return (Bounds){vec3_min(point, bounds.low), vec3_max(point, bounds.high)};
}
static inline Bounds bounds_grown(Bounds bounds, double by) {
    return (Bounds){vec3_mul_add(bounds.low, (Vec3){1, 1, 1}, -by),
                    vec3_mul_add(bounds.high, (Vec3){1, 1, 1}, by)};
}
static inline bool bounds_overlap(Bounds a, Bounds b) {
    Vec3 gap = vec3_max(vec3_sub(a.low, b.high), vec3_sub(b.low, a.high));
    return gap.x <= 0 && gap.y <= 0 && gap.z <= 0;
}
static inline Vec3 bounds_centre(Bounds bounds) { return vec3_mix(bounds.low, bounds.high, 0.5); }
static inline Vec3 bounds_size(Bounds bounds) { return vec3_sub(bounds.high, bounds.low); }

// Returns one of the eight corners. Bits 0, 1 and 2 choose the high side in x, y and z.
static inline Vec3 bounds_corner(Bounds bounds, int bits) {
    return (Vec3){bits & 1 ? bounds.high.x : bounds.low.x, bits & 2 ? bounds.high.y : bounds.low.y,
                  bits & 4 ? bounds.high.z : bounds.low.z};
}
