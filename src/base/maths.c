#include "base/maths.h"

static const double LN_2 = 0.6931471805599453;

// The Taylor series x + sign*x³/3 + x⁵/5 + sign*x⁷/7 ..., which is atan for sign -1 and atanh for
// sign 1. It needs |x| < 0.35.
static double odd_series(double x, double sign) {
    double sum = 0;
    for (int n = 33; n >= 1; n -= 2)
        sum = 1.0 / n + sign * x * x * sum;
    return x * sum;
}

double maths_sin(double degrees) {
    double angle = remainder(degrees, 360); // exact
    if (fabs(angle) > 90)
        angle = copysign(180, angle) - angle;
    if (fabs(angle) == 90)
        return copysign(1, angle);
    double x = angle * RADIANS_PER_DEGREE;
    double sum = 1;
    for (int n = 22; n >= 2; n -= 2)
        sum = 1 - sum * x * x / (n * (n + 1));
    return x * sum;
}

double maths_cos(double degrees) { return maths_sin(degrees + 90); }
double maths_tan(double degrees) { return maths_sin(degrees) / maths_cos(degrees); }

double maths_atan2(double y, double x) {
    if (y == 0)
        return x < 0 ? 180 : 0;
    // Argument reduction: halve the angle from the nearer half of the x axis three times, so that
    // the series converges quickly.
    double run = fabs(x);
    for (int i = 0; i < 3; i++)
        run += sqrt(run * run + y * y);
    double angle = 8 * odd_series(y / run, -1) / RADIANS_PER_DEGREE;
    return x < 0 ? copysign(180, y) - angle : angle;
}

double maths_pow(double base, double exponent) {
    if (exponent == 0 || base == 1)
        return 1;
    if (base == 0 || exponent == 1)
        return base;
    int scale = 0;
    double mantissa = frexp(base, &scale);
    double log2_base = scale + 2 * odd_series((mantissa - 1) / (mantissa + 1), 1) / LN_2;
    double power = clamp(exponent * log2_base, -1000, 1000);
    double whole = floor(power);
    double x = (power - whole) * LN_2;
    double sum = 1;
    for (int n = 18; n >= 1; n--)
        sum = 1 + sum * x / n;
    return ldexp(sum, (int)whole);
}

Vec3 maths_rotate(Vec3 point, Vec3 axis, double degrees) {
    Vec3 across = vec3_reject(point, axis);
    Vec3 turned = vec3_mul_add(vec3_scale(across, maths_cos(degrees)), vec3_cross(axis, across),
                               maths_sin(degrees));
    return vec3_add(vec3_sub(point, across), turned);
}

// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

double maths_random(uint64_t seed, uint64_t index) {
    uint64_t bits = scramble(scramble(seed) + (index + 1) * 0x9e3779b97f4a7c15U);
    return (double)(bits >> 11) * 0x1p-53;
}
