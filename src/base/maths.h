// Elementary functions built from + - * / and sqrt, which round alike on every CPU.
// The C library's own sin and pow do not. These are good to about 1e-14.
#pragma once

#include "base/vec.h"

#include <stdint.h>

// Angles are degrees. Right angles give exact results.
double maths_sin(double degrees);
double maths_cos(double degrees);
double maths_tan(double degrees);
double maths_atan2(double y, double x);

// For base >= 0.
double maths_pow(double base, double exponent);

// Turns anticlockwise about a unit axis.
Vec3 maths_rotate(Vec3 point, Vec3 axis, double degrees);

// Uniform in [0, 1), and a function of its arguments alone.
double maths_random(uint64_t seed, uint64_t index);
