// Estimates the area and the middle of a fragment, which is the part of a triangle in one cell. Estimates will do,
// since they only weight colours. Needs wide.glsl.

// A triangle's own coordinates, in cells from the brick's corner. Its base, from a to b, is the longest edge, so c
// stands over it.
struct TriangleFrame {
    vec3 a;
    vec3 low, high;
    vec3 normal;
    vec3 to_along; // dotted with (p - a): 0 at a, 1 at b
    vec3 to_up;    // 0 on the base, 1 at c
    float apex;    // how far along c stands
    vec2 slopes;   // the base's share before and after that, never 0
    vec3 spine_start, spine_per_cell; // a line along the base through the centroid, and 1 over its direction
    float area;    // before rounding
    float base, height;
};

const float FIXED_STEP = 1.0 / float(VXL_FIXED_ONE);

TriangleFrame frame_of(ivec3 a, ivec3 b, ivec3 c, float area) {
    TriangleFrame frame;
    frame.a = vec3(a) * FIXED_STEP;
    ivec3 low = min(a, min(b, c)), high = max(a, max(b, c));
    vec3 padding = 0.5 * vec3(equal(low, high)); // gives flat bounds a volume
    frame.low = (vec3(low) - padding) * FIXED_STEP;
    frame.high = (vec3(high) + padding) * FIXED_STEP;
    frame.area = area;

    WideVector exact = wide_cross(b - a, c - a); // in floats, a long sliver's normal would cancel away
    vec3 normal = vec3(wide_to_float(exact.x), wide_to_float(exact.y), wide_to_float(exact.z));
    normal *= FIXED_STEP * FIXED_STEP;
    vec3 base = vec3(b - a) * FIXED_STEP;
    float base_squared = max(dot(base, base), 1e-12);
    float normal_squared = max(dot(normal, normal), 1e-20);
    frame.normal = normal * inversesqrt(normal_squared);
    frame.base = sqrt(base_squared);
    frame.height = sqrt(dot(normal, normal) / base_squared);
    frame.to_along = base / base_squared;
    frame.to_up = cross(normal, base) / normal_squared;
    frame.apex = clamp(dot(vec3(c - a) * FIXED_STEP, frame.to_along), 0.0, 1.0);
    frame.slopes = max(vec2(frame.apex, 1.0 - frame.apex), 1e-9);
    frame.spine_start = frame.a + (vec3(c - a) * FIXED_STEP - frame.apex * base) / 3.0;
    frame.spine_per_cell = 1.0 / mix(base, vec3(1e-9), equal(a, b));
    return frame;
}

// The share of a box on the positive side of a plane, from the value at its centre and the spread over it.
float share_inside(float value, vec3 spread) {
    return clamp(0.5 + value * inversesqrt(max(dot(spread, spread), 1e-20)), 0.0, 1.0);
}

struct Fragment {
    float area;
    vec3 corners; // the barycentric weights of a point near its middle
    float width;  // of a texture footprint around that point that stays in the cell, from 0 to 1
};

// The share of the triangle that stands over the base between two places along it.
float share_between(TriangleFrame frame, vec2 along) {
    along = clamp(along, 0.0, 1.0);
    vec2 rising = along * along / frame.slopes.x;
    vec2 falling = 1.0 - (1.0 - along) * (1.0 - along) / frame.slopes.y;
    vec2 before = mix(falling, rising, lessThan(along, vec2(frame.apex)));
    return max(before.y - before.x, 0.0);
}

// A thin triangle counts as its spine, with a width that rises to the apex and falls again.
float thin_area(TriangleFrame frame, vec3 cell) {
    vec3 one_side = (cell - frame.spine_start) * frame.spine_per_cell, other_side = one_side + frame.spine_per_cell;
    vec3 enters = min(one_side, other_side), leaves = max(one_side, other_side);
    return frame.area * share_between(frame, vec2(max(enters.x, max(enters.y, enters.z)),
                                          min(leaves.x, min(leaves.y, leaves.z))));
}

// `centre` counts from a, and `sides` are those of the part of the cell that is within the triangle's bounds.
float broad_area(TriangleFrame frame, vec3 centre, vec3 sides) {
    // The plane's section through the box, which peaks in the middle and falls to nothing at two corners.
    vec3 depths = abs(frame.normal) * sides;
    float depth = depths.x + depths.y + depths.z;
    float deepest = max(max(depths.x, depths.y), max(depths.z, 1e-9));
    float fall = clamp((0.5 * depth - abs(dot(centre, frame.normal))) / max(depth - deepest, 1e-9), 0.0, 1.0);
    float section = sides.x * sides.y * sides.z * fall / deepest;

    float along = dot(centre, frame.to_along), up = dot(centre, frame.to_up);
    float b = along - frame.apex * up;
    vec3 along_spread = frame.to_along * sides, up_spread = frame.to_up * sides;
    vec3 b_spread = along_spread - frame.apex * up_spread;
    float covered = share_inside(up, up_spread) * share_inside(b, b_spread) *
                    share_inside(1.0 - b - up, b_spread + up_spread);
    float reach = 0.5 * length(along_spread);
    return min(section * covered, frame.area * share_between(frame, vec2(along - reach, along + reach)));
}

// Where the point of the triangle nearest to `point`, which counts from a, stands along the base and above it.
// Clamping the two in turn keeps the point's place along a sliver, as clamping its weights would not.
vec2 along_and_up(TriangleFrame frame, vec3 point) {
    float along = clamp(dot(point, frame.to_along), 0.0, 1.0);
    vec2 roofs = max(vec2(along, 1.0 - along), 1e-9) / frame.slopes;
    return vec2(along, clamp(dot(point, frame.to_up), 0.0, min(roofs.x, roofs.y)));
}

vec3 corner_weights(TriangleFrame frame, vec2 place) {
    float b = place.x - frame.apex * place.y;
    return vec3(1.0 - b - place.y, b, place.y);
}

// A fragment that lies to one side of a cell's middle is smaller, and so is its texture's footprint. But a narrow
// triangle that runs along an axis is as long at the cell's side as in its middle. This is how much that offset counts.
float sideways_share(TriangleFrame frame) {
    vec3 direction = abs(frame.to_along) * frame.base;
    float alignment = max(max(direction.x, max(direction.y, direction.z)) - VXL_DIAGONAL, 0.0) / (1.0 - VXL_DIAGONAL);
    return 1.0 - max(1.0 - frame.height * frame.height, 0.0) * alignment;
}

Fragment estimate_fragment(TriangleFrame frame, vec3 cell) {
    vec3 low = max(cell, frame.low), high = min(cell + 1.0, frame.high);
    if (low == frame.low && high == frame.high)
        return Fragment(frame.area, vec3(1.0 / 3.0), 1.0);
    vec3 centre = 0.5 * (low + high) - frame.a;
    float area = frame.height < VXL_THIN_HEIGHT ? thin_area(frame, cell)
                                                : broad_area(frame, centre, max(high - low, FIXED_STEP));

    vec2 place = along_and_up(frame, centre);
    vec3 middle = cell + 0.5 - frame.a;
    vec2 off_centre = (place - vec2(dot(middle, frame.to_along), dot(middle, frame.to_up))) *
                      vec2(frame.base, frame.height * sideways_share(frame));
    return Fragment(area, corner_weights(frame, place), max(1.0 - 2.0 * length(off_centre), 0.01));
}
