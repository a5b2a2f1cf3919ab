// Powers and the sRGB curve, on vectors.
#pragma once

#include "base/lanes.h"

// A polynomial fit of the base-2 logarithm, for a > 0. Its relative error is within 1e-4.
LANES_INLINE Floats log_2(Floats a) {
    Ints exponent =
        (bits_of(absolute(a)) - 0x3f3504f3) >> 23; // leaves the mantissa between √½ and √2
    Floats mantissa = from_bits((Ints)((Unsigneds)bits_of(a) - ((Unsigneds)exponent << 23)));
    Floats x = mantissa - 1.0F;
    // The terms are paired (Estrin's scheme), which shortens the chain of dependent operations.
    Floats x2 = x * x;
    return to_floats(exponent) + x * ((1.4426475F - 0.72053924F * x) +
                                      x2 * ((0.48521807F - 0.39116259F * x) + 0.25569413F * x2));
}

// A polynomial fit of 2 to the power a. Its relative error is within 5e-5.
LANES_INLINE Floats exp_2(Floats a) {
    Floats limited = clamped(a, -100, 100);
    Ints biased = to_ints(limited + 127.5F);
    Floats x = limited - to_floats(biased - 127);
    Floats x2 = x * x;
    Floats series =
        (1.0F + 0.6931472F * x) + x2 * ((0.2402265F + 0.0558361F * x) + 0.0096181F * x2);
    return series * from_bits(biased << 23);
}

LANES_INLINE Floats power(Floats base, float exponent) {
    return exp_2(exponent * log_2(maximum(base, splat(1e-30F))));
}

// Decodes sRGB from 0 to 1 to linear light. The fit is within 0.15 of an 8-bit level.
LANES_INLINE Floats from_srgb(Floats a) {
    Floats root =
        (((0.10473081F * a - 0.32653145F) * a + 0.51045514F) * a + 0.68434566F) * a + 0.02715121F;
    return choose(less(splat(0.04045F), a), root * root, a * (1 / 12.92F));
}

// Encodes linear light from 0 to 1 as an sRGB level from 0 to 255. The fit is within 0.02 of a
// level.
LANES_INLINE Floats to_srgb_level(Floats a) {
    Floats t = square_root(square_root(a));
    Floats curve =
        (((20.113814F * t - 84.00725F) * t + 284.94238F) * t + 50.491997F) * t - 16.533883F;
    return choose(less(splat(0.0031308F), a), curve, a * (12.92F * 255));
}

// The tone curve leaves colours alone up to a knee. Brighter ones approach 1 with their hue kept,
// and then whiten. Its constants are those of Khronos's PBR Neutral.
LANES_INLINE Floats3 exposed(Floats3 color, float exposure, bool has_tone_curve) {
    static const float knee = 0.76F;
    static const float whitening = 0.15F;
    color = scale3(color, splat(exposure));
    if (!has_tone_curve)
        return color;
    Floats peak = maximum(color.x, maximum(color.y, color.z));
    Mask is_bright = less(splat(knee), peak);
    if (!any(is_bright))
        return color;
    Floats shown = 1.0F - (1 - knee) * (1 - knee) / (peak + (1 - 2 * knee));
    Floats white = 1.0F - 1.0F / (whitening * (peak - shown) + 1.0F);
    return choose3(is_bright,
                   mix3(scale3(color, shown / peak), (Floats3){shown, shown, shown}, white), color);
}
