// How well each side of a triangle is seen from outside the model, and from the cells next to its own, as in
// cpu/kernels/exposure.h. Needs triangles.glsl. Only `has_visibility` says whether there is anything to read.

// A vxl_visibility, as gl/visibility.c lays it out.
layout(binding = VXL_VISIBILITY_TEXTURE) uniform usamplerBuffer visibility_texture;

uvec4 visibility_unit(uint index) {
    return texelFetch(visibility_texture, int(index));
}

uint visibility_word(uint index) {
    uvec4 unit = visibility_unit(index / 4u);
    uvec2 pair = (index & 2u) == 0u ? unit.xy : unit.zw;
    return (index & 1u) == 0u ? pair.x : pair.y;
}

ivec3 visibility_shift() {
    return ivec3(visibility_unit(0u).xyz);
}

uint block_levels() {
    return visibility_unit(2u).w & 31u;
}

ivec3 first_cell_of_block(ivec3 cell) {
    return cell - (cell + visibility_shift() & (1 << block_levels()) - 1);
}

// A triangle in the visibility's coordinates.
struct InViews {
    vec3 a, ab, ac, normal;
    vec2 heights; // over its plane, between which a depth map's surface counts as its own
};

InViews in_views(uint triangle) {
    const float fixed_step = 1.0 / float(VXL_FIXED_ONE);
    ivec3 a = corner_of(triangle, 0u).xyz;
    vec2 heights = uintBitsToFloat(visibility_unit(2u).xy);
    // Surface with alpha may be missing from the depth maps, which then show what lies behind it.
    float least_height = has_alpha(triangle) ? -3e38 : -heights.y;
    return InViews(vec3((a >> VXL_FIXED_BITS) + visibility_shift()) + vec3(a & VXL_FIXED_ONE - 1) * fixed_step,
                   vec3(corner_of(triangle, 1u).xyz - a) * fixed_step, vec3(corner_of(triangle, 2u).xyz - a) * fixed_step,
                   load_plane(triangle).xyz, vec2(least_height, heights.x));
}

// The exposures in one view, at the point with the barycentric weights of b and c: of the front, of the back, and of the
// front, ignoring surface within VXL_COVER_HEIGHT of it.
uvec3 exposure_in_view(InViews t, vec2 weights, uint view) {
    vec3 point = t.a + (weights.x * t.ab + weights.y * t.ac);
    vec3 at, rise, direction;
    for (uint row = 0u; row < 3u; row++) {
        vec4 to_view = uintBitsToFloat(visibility_unit(VXL_FIRST_VIEW_UNIT + VXL_VIEW_UNITS * view + row));
        vec4 from_view = uintBitsToFloat(visibility_unit(VXL_FIRST_VIEW_UNIT + VXL_VIEW_UNITS * view + 3u + row));
        at[row] = dot(to_view.xyz, point) + to_view.w;
        rise[row] = dot(from_view.xyz, t.normal);
        direction[row] = from_view.w;
    }
    float cosine = dot(direction, t.normal);
    rise = cosine > 0.0 ? rise : -rise;
    uint side = visibility_unit(0u).w;
    uvec2 place = uvec2(clamp(at.xy, 0.0, float(side - 1u)) + 0.5);
    uint pixel = visibility_word(4u * VXL_FIRST_PIXEL_UNIT + (view * side + place.y) * side + place.x);
    float beside = dot(vec2(place) - at.xy, rise.xy);
    vec2 heights = vec2((float(pixel & 0xFFFFu) - at.z) * rise.z + beside,
                        (at.z - float(VXL_FARTHEST - (pixel >> 16))) * rise.z - beside);
    vec3 by_side = cosine > 0.0 ? heights.xyx : heights.yxy;
    uvec3 seen = uvec3(greaterThan(by_side, t.heights.xxx)) &
                 uvec3(lessThan(by_side, t.heights.y + vec3(0.0, 0.0, VXL_COVER_HEIGHT)));
    return seen * uint(abs(cosine) * VXL_COSINE_STEPS);
}

// The underside of the ground is more exposed than its top, so any exposure of the front keeps the normal as it is.
bool is_only_back_seen(uvec3 exposure) {
    return exposure.x < VXL_SOME_EXPOSURE && exposure.y >= VXL_EXPOSURE_TO_REVERSE;
}

// Whether the triangle is seen only from behind, at points that are spread all over it.
bool is_seen_from_behind(uint triangle, bool is_needed) {
    uvec3 exposure = uvec3(0u);
    for (uint view = 0u; view < (is_needed && has_visibility != 0u ? VXL_VIEWS : 0u); view++) {
        vec2 weights = (vec2(view & 3u, view >> 2) + 0.3) / 4.0;
        exposure += exposure_in_view(in_views(triangle), weights.x + weights.y > 1.0 ? 1.0 - weights : weights, view);
    }
    return is_only_back_seen(exposure);
}

// The weight of what is seen from the next cell in that direction: 1 if that is empty. A filled coarse cell does not
// prove that it is not.
float openness_of(ivec3 cell, ivec3 direction) {
    if (has_visibility == 0u)
        return 1.0;
    uvec4 coarse = visibility_unit(1u); // its size and levels
    uvec3 next = uvec3((cell + visibility_shift() >> coarse.w) + direction);
    if (any(greaterThanEqual(next, coarse.xyz)))
        return 1.0;
    uint bit = (next.z * coarse.y + next.y) * coarse.x + next.x;
    bool is_filled = (visibility_word(visibility_unit(2u).z + bit / 32u) >> bit % 32u & 1u) != 0u;
    return !is_filled ? 1.0 : coarse.w > 0u ? VXL_WEIGHT_OF_UNLIKELY : 0.0;
}
