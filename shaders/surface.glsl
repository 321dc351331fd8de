// How much of a triangle lies in a cell, and where. Both are estimates: cells are already decided.
#include "wide.glsl"

// In cells, from the brick's corner. The edge from a to b is the longest, so c stands over it.
struct Surface {
    vec3 a;
    vec3 low, high;
    vec3 normal;
    vec3 to_along; // dotted with (p - a): 0 at a, 1 at b
    vec3 to_up;    // 0 on the base, 1 at c
    float apex;    // how far along c stands
    float area;    // before rounding
    float height;
};

const float FIXED_STEP = 1.0 / float(VXL_FIXED_ONE);
// Rounding its vertices has changed the shape of a triangle thinner than this too much to go by.
const float THIN = 1.0 / 16.0;

Surface surface_of(ivec3 a, ivec3 b, ivec3 c, float area) {
    Surface s;
    s.a = vec3(a) * FIXED_STEP;
    s.low = vec3(min(a, min(b, c))) * FIXED_STEP;
    s.high = max(vec3(max(a, max(b, c))) * FIXED_STEP, s.low + FIXED_STEP);
    s.area = area;

    WideVector exact = wide_cross(b - a, c - a); // in floats, a long sliver's normal would cancel away
    vec3 normal = vec3(wide_to_float(exact.x), wide_to_float(exact.y), wide_to_float(exact.z));
    normal *= FIXED_STEP * FIXED_STEP;
    vec3 base = vec3(b - a) * FIXED_STEP;
    float base_squared = max(dot(base, base), 1e-12);
    float normal_squared = max(dot(normal, normal), 1e-20);
    s.normal = normal * inversesqrt(normal_squared);
    s.height = sqrt(dot(normal, normal) / base_squared);
    s.to_along = base / base_squared;
    s.to_up = cross(normal, base) / normal_squared;
    s.apex = clamp(dot(vec3(c - a) * FIXED_STEP, s.to_along), 0.001, 0.999);
    return s;
}

// The share of a box on the positive side of a plane, from the value at its centre and the spread over it.
float share_inside(float value, vec3 spread) {
    return clamp(0.5 + value * inversesqrt(max(dot(spread, spread), 1e-20)), 0.0, 1.0);
}

// Returns the area. `corners` are the barycentric weights of a point of the triangle in the thick of it.
float estimate_piece(Surface s, vec3 cell, out vec3 corners) {
    vec3 low = max(cell, s.low), high = min(cell + 1.0, s.high);
    vec3 sides = max(high - low, FIXED_STEP);
    vec3 centre = 0.5 * (low + high) - s.a;
    float along = dot(centre, s.to_along);
    float up = dot(centre, s.to_up);

    // The plane's section through the box, which peaks in the middle and falls to nothing at two corners.
    vec3 depths = abs(s.normal) * sides;
    float depth = depths.x + depths.y + depths.z;
    float deepest = max(max(depths.x, depths.y), max(depths.z, 1e-9));
    float fall = clamp((0.5 * depth - abs(dot(centre, s.normal))) / max(depth - deepest, 1e-9), 0.0, 1.0);
    float section = sides.x * sides.y * sides.z * fall / deepest;

    vec3 to_b = s.to_along - s.apex * s.to_up;
    float b = along - s.apex * up;
    float covered = share_inside(up, s.to_up * sides) * share_inside(b, to_b * sides) *
                    share_inside(1.0 - b - up, (to_b + s.to_up) * sides);
    vec3 lengths = sides / (s.high - s.low);
    float thin_area = s.area * min(lengths.x, min(lengths.y, lengths.z));

    // Clamping along and up in turn keeps the point's place along a sliver, as clamping its weights would not.
    along = clamp(along, 0.0, 1.0);
    up = clamp(up, 0.0, min(along / s.apex, (1.0 - along) / (1.0 - s.apex)));
    b = along - s.apex * up;
    bool wholly_inside = low == s.low && high == s.high;
    corners = wholly_inside ? vec3(1.0 / 3.0) : vec3(1.0 - b - up, b, up);
    float area = s.height < THIN ? thin_area : min(section * covered, min(s.area, s.height));
    return wholly_inside ? s.area : area;
}
