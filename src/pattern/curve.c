#include "pattern/curve.h"

#include "base/maths.h"

enum { CHORDS = 64 }; // that stand for a curve as it is measured

// A half circle's radius, as a file rounds it, may fall short of its chord by this fraction.
static const double ROUNDING = 1e-3;

static const Vec3 FRONT = {0, 0, 1};

bool curve_make_arc(Curve *line, double radius, bool is_large, bool is_anticlockwise) {
    Vec3 chord = vec3_sub(curve_end(line), curve_start(line));
    double half = vec3_length(chord) / 2;
    if (!(radius >= (1 - ROUNDING) * half))
        return false;
    double depth = (is_large ? -1 : 1) * sqrt(fmax(radius * radius - half * half, 0));
    double sense = is_anticlockwise ? 1 : -1;
    line->centre = vec3_mul_add(vec3_mul_add(curve_start(line), chord, 0.5),
                                vec3_cross(FRONT, vec3_unit(chord)), sense * depth);
    line->sweep = sense * 2 * maths_atan2(half, depth);
    return true;
}

static Vec3 point_at(const Curve *curve, double t) {
    if (curve->sweep != 0)
        return vec3_add(curve->centre, maths_rotate(vec3_sub(curve_start(curve), curve->centre),
                                                    FRONT, t * curve->sweep));
    Curve reduced = *curve; // de Casteljau's method
    for (int degree = curve->degree; degree > 0; degree--) {
        for (int k = 0; k < degree; k++)
            reduced.points[k] = vec3_mix(reduced.points[k], reduced.points[k + 1], t);
    }
    return reduced.points[0];
}

static Vec3 chord_of(const Curve *curve, int chord) {
    return vec3_sub(point_at(curve, (chord + 1.0) / CHORDS),
                    point_at(curve, (double)chord / CHORDS));
}

double curve_length(const Curve *curve) {
    double length = 0;
    for (int i = 0; i < CHORDS; i++)
        length += vec3_length(chord_of(curve, i));
    return length;
}

double curve_turning(const Curve *curve) {
    double degrees = fabs(curve->sweep);
    for (int i = 1; i < CHORDS && curve->degree > 1; i++) {
        Vec3 before = chord_of(curve, i - 1);
        Vec3 after = chord_of(curve, i);
        degrees += fabs(maths_atan2(vec3_cross(before, after).z, vec3_dot(before, after)));
    }
    return degrees;
}

void curve_divide(const Curve *curve, int count, Vec3 *starts) {
    double piece = curve_length(curve) / count;
    double passed = 0; // the length before the present chord
    int chord = 0;
    double length = vec3_length(chord_of(curve, 0));
    starts[0] = curve_start(curve);
    for (int i = 1; i < count; i++) {
        while (chord < CHORDS - 1 && passed + length < i * piece) {
            passed += length;
            length = vec3_length(chord_of(curve, ++chord));
        }
        starts[i] = point_at(curve, (chord + clamp((i * piece - passed) / length, 0, 1)) / CHORDS);
    }
}
