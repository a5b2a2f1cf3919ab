// Elementary functions built from + - * / and sqrt, which round alike on every CPU. The C library's
// own sin and pow do not. These are accurate to about 1e-14.
#pragma once

#include "base/vec.h"

#include <stdint.h>

#define RADIANS_PER_DEGREE 0.017453292519943295

// Angles are degrees. Right angles give exact results.
double maths_sin(double degrees);
double maths_cos(double degrees);
double maths_tan(double degrees);
double maths_atan2(double y, double x);

// The base must not be negative.
double maths_pow(double base, double exponent);

// Rotates a point anticlockwise about a unit axis through the origin.
Vec3 maths_rotate(Vec3 point, Vec3 axis, double degrees);

// A counter-based random number: uniform in [0, 1), and a function of its arguments alone.
double maths_random(uint64_t seed, uint64_t index);
