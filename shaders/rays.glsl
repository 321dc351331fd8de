// The rays that cross a cell along each axis, and where they hit a triangle, as in cpu/kernels/rays.h. Positions count
// in cells from the corner a. Needs triangles.glsl and wide.glsl.

struct Rays {
    ivec3 a;       // in fixed point
    vec3 ab, ac;
    vec3 per_area; // by axis: 1 over twice the projected area, or 0 if the triangle does not take those rays
    vec3 normal;
    float offset;
};

// Takes the axes for which the normal has at least that part.
Rays rays_of(uint triangle, float least_facing) {
    const float fixed_step = 1.0 / float(VXL_FIXED_ONE);
    ivec3 a = corner_of(triangle, 0u).xyz, ab = corner_of(triangle, 1u).xyz - a, ac = corner_of(triangle, 2u).xyz - a;
    vec4 plane = load_plane(triangle);
    WideVector exact = wide_cross(ab, ac);
    vec3 areas = vec3(wide_to_float(exact.x), wide_to_float(exact.y), wide_to_float(exact.z)) * fixed_step * fixed_step;
    vec3 per_area = mix(1.0 / areas, vec3(0.0), equal(areas, vec3(0.0)));
    return Rays(a, vec3(ab) * fixed_step, vec3(ac) * fixed_step,
                mix(per_area, vec3(0.0), lessThan(abs(plane.xyz), vec3(least_facing))), plane.xyz, plane.w);
}

vec3 corner_of_cell(Rays rays, ivec3 cell) {
    return vec3(cell * VXL_FIXED_ONE - rays.a) / float(VXL_FIXED_ONE);
}

// The area that one hit stands for.
float area_per_hit(Rays rays) {
    return 1.0 / (float(VXL_RAYS) * max(dot(abs(rays.normal), abs(sign(rays.per_area))), 0.5));
}

// A cell's rays along one axis. Each vector has the barycentric weights of b and c, and the hit's place along the axis,
// which `hit_of` counts from the cell's middle. The sums are in the CPU's order, since a ray either hits or does not.
struct AxisRays {
    vec3 start, by_u, by_v;
    float offset, middle;
    uint count;     // 0 if the triangle does not take them
    bool faces_up;
};

vec3 from_axis(vec3 vector, uint axis) {
    return axis == 0u ? vector : axis == 1u ? vector.yzx : vector.zxy;
}

AxisRays along_axis(Rays rays, vec3 corner, uint axis) {
    vec3 ab = from_axis(rays.ab, axis), ac = from_axis(rays.ac, axis), normal = from_axis(rays.normal, axis);
    float per_area = from_axis(rays.per_area, axis).x, per_normal = per_area != 0.0 ? 1.0 / normal.x : 0.0;
    corner = from_axis(corner, axis);
    precise vec3 by_u = vec3(ac.z * per_area, -ab.z * per_area, -normal.y * per_normal);
    precise vec3 by_v = vec3(-ac.y * per_area, ab.y * per_area, -normal.z * per_normal);
    precise vec3 start = by_u * corner.y + by_v * corner.z;
    precise float offset = rays.offset * per_normal, middle = corner.x + 0.5;
    return AxisRays(start, by_u, by_v, offset, middle, per_area != 0.0 ? VXL_RAYS : 0u, normal.x > 0.0);
}

// The ray at that place in a square of this side, in cells.
vec3 hit_at(AxisRays rays, vec2 across, float side) {
    precise vec3 hit = (across.x * rays.by_u + across.y * rays.by_v) * side;
    hit.z += rays.offset;
    hit += rays.start;
    hit.z -= rays.middle;
    return hit;
}

// The rays lie on a slightly turned grid, so that no two share a row or a column.
vec2 place_of_ray(uint number) {
    vec2 place = vec2((number & 3u) * 4u + (number >> 2), (number >> 2) * 4u + 3u - (number & 3u));
    precise vec2 across = (place + 0.5) / float(VXL_RAYS) + vec2(VXL_RAY_SHIFT, -0.5 * VXL_RAY_SHIFT);
    return across;
}

vec3 hit_of(AxisRays rays, uint number) {
    return hit_at(rays, place_of_ray(number), 1.0);
}

float least_weight(vec3 hit) {
    precise float of_a = 1.0 - hit.x - hit.y;
    return min(min(hit.x, hit.y), of_a);
}

bool is_hit(vec3 hit) {
    return least_weight(hit) >= -VXL_EDGE_NOISE && abs(hit.z) <= 1.5;
}

bool is_in_cell(vec3 hit) {
    return abs(hit.z) <= 0.5 + 2.0 / float(VXL_FIXED_ONE);
}

// How near the hit is to the cell's upper side, and to its lower.
uvec2 depths_of(AxisRays rays, vec3 hit) {
    precise float shifted = hit.z + VXL_DEPTH_OFFSET;
    uint rising = floatBitsToUint(shifted) & 0xFFFFu;
    return uvec2(rising, VXL_FARTHEST - rising) + uvec2(rays.faces_up, !rays.faces_up) * VXL_FRONT_LEAD;
}

// A word of a cell's depths has both.
uvec2 unpack_depths(uint word) {
    return uvec2(word & 0xFFFFu, word >> 16);
}

vec3 corners_within_triangle(vec2 weights) {
    float b = clamp(weights.x, 0.0, 1.0), c = clamp(weights.y, 0.0, 1.0 - b);
    return vec3(1.0 - b - c, b, c);
}
