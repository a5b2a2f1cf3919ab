// Turns a cube map into light: a few soft directional lights, and the sky that is left.
#pragma once

#include "render/draw_list.h"

enum { MAX_ENVIRONMENT_LIGHTS = 3 };

typedef struct {
    Light lights[MAX_ENVIRONMENT_LIGHTS];
    int light_count;
    Float3 sky_radiance[SKY_DIRECTIONS];
    float limit; // the radiance above which the lights stand for the map
} EnvironmentLight;

EnvironmentLight environment_light(const Texture *cube);
