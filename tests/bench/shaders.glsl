// docs/rendering.md in GLSL. llvmpipe.c defines VERTEX or FRAGMENT, LIGHTS, and one SHADER_name.
uniform mat4 view;
uniform vec4 placement; // origin from the eye, and scale
uniform vec3 color, toward[LIGHTS], intensity[LIGHTS];
uniform float ambient, diffuse, specular, shininess, sheen, translucency, height_scale, slope_scale;
uniform sampler2D colors, heights, slopes;
uniform samplerCube environment;

#ifdef VERTEX

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;
layout(location = 3) in vec3 in_tangent;
layout(location = 4) in vec3 in_bitangent;
layout(location = 5) in float in_crease;
out vec3 position, normal, tangent, bitangent;
out vec2 uv;
out float crease;

void main() {
    position = placement.xyz + placement.w * in_position;
#ifdef SHADER_displacement
    position += in_normal * textureLod(heights, in_uv, 0.0).r * height_scale;
#endif
    normal = in_normal;
    tangent = in_tangent;
    bitangent = in_bitangent;
    uv = in_uv;
    crease = in_crease;
    gl_Position = view * vec4(position, 1.0);
}

#else

in vec3 position, normal, tangent, bitangent;
in vec2 uv;
in float crease;
out vec4 pixel;

vec3 lit(vec3 n, float ambient_term, bool glossy) {
    vec3 scattered = vec3(ambient_term), highlight = vec3(0.0), eye = normalize(-position);
    for (int i = 0; i < LIGHTS; i++) {
        float facing = max(dot(n, toward[i]), 0.0);
        scattered += intensity[i] * diffuse * facing;
        if (glossy && facing > 0.0)
            highlight += intensity[i] * specular * pow(max(dot(n, normalize(toward[i] + eye)), 0.0), shininess);
    }
    return color * scattered + highlight;
}

vec3 fabric(vec3 n, float side) {
    vec3 front = vec3(ambient), through = vec3(0.0);
    for (int i = 0; i < LIGHTS; i++) {
        float facing = dot(n, toward[i]);
        front += intensity[i] * diffuse * max(facing, 0.0);
        through += intensity[i] * translucency * max(-facing, 0.0);
    }
    float grazing = 1.0 - clamp(dot(n, normalize(-position)), 0.0, 1.0);
    vec3 fibres = (0.75 * color + 0.25) * sheen * grazing * grazing * grazing;
    return ((color + fibres) * front + color * through) / (1.0 + 10.0 * max(side * crease, 0.0));
}

void main() {
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 n = side * normalize(normal);
#if defined(SHADER_normal)
    pixel = vec4(0.5 * n + 0.5, 1.0);
#else
#if defined(SHADER_wireframe)
    vec3 light = color;
#elif defined(SHADER_diffuse)
    vec3 light = lit(n, 0.0, false);
#elif defined(SHADER_phong)
    vec3 light = lit(n, ambient, true);
#elif defined(SHADER_texture)
    vec3 light = texture(colors, uv).rgb;
#elif defined(SHADER_mirror)
    vec3 light = texture(environment, reflect(normalize(position), n)).rgb;
#elif defined(SHADER_fabric)
    vec3 light = fabric(n, side);
#else
    vec2 slope = slope_scale * texture(slopes, uv).rg;
    vec3 light = lit(normalize(n - slope.x * normalize(tangent) - slope.y * normalize(bitangent)), ambient, true);
#endif
    pixel = vec4(mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light)), 1.0);
#endif
}

#endif
