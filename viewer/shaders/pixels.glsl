// A compute pass with one invocation for each pixel.

// Narrow, so that the rays that run in step are neighbours both ways.
layout(local_size_x = 4, local_size_y = 16) in;
layout(location = 0) uniform ivec2 first_pixel;

layout(binding = 0, r32f) uniform image2D depths;
layout(binding = 1, rgba32ui) uniform uimage2D surfaces;

bool find_pixel(out ivec2 pixel) {
    ivec2 in_pane = ivec2(gl_GlobalInvocationID.xy) + first_pixel;
    pixel = pane.xy + in_pane;
    return all(lessThan(in_pane, pane.zw));
}

ivec2 within_pane(ivec2 pixel) {
    return clamp(pixel, pane.xy, pane.xy + pane.zw - 1);
}

struct Ray {
    vec3 from_eye; // where it starts
    vec3 direction; // advances by one in depth
};

Ray ray_through(ivec2 pixel) {
    vec2 place = (2.0 * (vec2(pixel - pane.xy) + jitter) + 1.0 - vec2(pane.zw)) / vec2(pane.zw);
    vec3 aside = place.x * camera.half_width * camera.right + place.y * camera.half_height * camera.up;
    return Ray(aside * (1.0 - camera.perspective), camera.forward + aside * camera.perspective);
}

float pixel_side_at(float depth) {
    return 2.0 * camera.half_height / float(pane.w) * (camera.perspective > 0.0 ? depth : 1.0);
}
