// Powers and the sRGB curve, on vectors.
#pragma once

#include "base/lanes.h"

// For a > 0. Good to 1e-6.
LANES_INLINE Floats log_2(Floats a) {
    Ints exponent =
        (bits_of(absolute(a)) - 0x3f3504f3) >> 23; // leaves the mantissa between √½ and √2
    Floats mantissa = from_bits((Ints)((Unsigneds)bits_of(a) - ((Unsigneds)exponent << 23)));
    Floats s = (mantissa - 1.0F) / (mantissa + 1.0F);
    Floats s2 = s * s;
    return to_floats(exponent) + s * (2.8853913F + s2 * (0.9614706F + s2 * 0.5989739F));
}

// Good to 5e-5 of the result.
LANES_INLINE Floats exp_2(Floats a) {
    Floats limited = clamped(a, -100, 100);
    Ints biased = to_ints(limited + 127.5F);
    Floats x = limited - to_floats(biased - 127);
    Floats series = 1.0F + x * (0.6931472F + x * (0.2402265F + x * (0.0558361F + x * 0.0096181F)));
    return series * from_bits(biased << 23);
}

LANES_INLINE Floats power(Floats base, float exponent) {
    return exp_2(exponent * log_2(maximum(base, splat(1e-30F))));
}

LANES_INLINE Floats from_srgb(Floats a) {
    return choose(less(splat(0.04045F), a), power((a + 0.055F) / 1.055F, 2.4F), a / 12.92F);
}

// Linear light from 0 to 1, as a level from 0 to 255. The fit is good to 0.02 of a level.
LANES_INLINE Floats to_srgb_level(Floats a) {
    Floats t = square_root(square_root(a));
    Floats curve =
        (((20.113814F * t - 84.00725F) * t + 284.94238F) * t + 50.491997F) * t - 16.533883F;
    return choose(less(splat(0.0031308F), a), curve, a * (12.92F * 255));
}
