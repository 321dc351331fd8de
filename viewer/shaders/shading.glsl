// sRGB, and the one light that falls on voxels and model alike.

vec3 to_linear(vec3 srgb) {
    return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThanEqual(srgb, vec3(0.04045)));
}

vec3 to_srgb(vec3 linear) {
    vec3 curved = 1.055 * pow(max(linear, 1e-6), vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, 12.92 * linear, lessThanEqual(linear, vec3(0.0031308)));
}

vec3 linear_of(uint colour) {
    return to_linear(unpackUnorm4x8(colour).rgb);
}

float sun_on(vec3 normal) {
    return max(dot(normal, -sun.forward), 0.0);
}

// Brighter from above, with a little from the camera, so that the shaded side keeps its shape.
float sky_on(vec3 normal) {
    return 0.56 + 0.19 * normal.y + 0.25 * max(dot(normal, -camera.forward), 0.0);
}

vec3 light_from(float sunlight, float skylight) {
    return sunlight * vec3(0.92, 0.87, 0.76) + skylight * vec3(0.50, 0.54, 0.62);
}

// The light is strong enough for dark materials, so pale ones bend towards white rather than clip.
vec3 lit(vec3 colour, vec3 light) {
    const float KNEE = 0.7;
    vec3 exposed = colour * light;
    float excess = max(max(exposed.r, max(exposed.g, exposed.b)) - KNEE, 0.0);
    return exposed * (KNEE + (1.0 - KNEE) * (1.0 - exp(-excess / (1.0 - KNEE)))) / (KNEE + excess);
}
