// Weighs each fragment in a cell with layers by how well it is seen, as cpu/kernels/weigh.c does. An item with any
// such cell gets a word for each of its cells: see `weight_word` in common.glsl.
#define APPENDS
#include "elements.glsl"
#include "lists.glsl"
#include "triangles.glsl"
#include "wide.glsl"
#include "fragment.glsl"
#include "rays.glsl"
#include "layered_items.glsl"
#include "exposure.glsl"

layout(std430, binding = 5) buffer Depths { uint depths[]; };
layout(std430, binding = 6) writeonly buffer Weights { uint weights[]; };

// How a fragment is seen. The vectors are by axis.
struct Seen {
    uvec3 from_above, from_below; // a bit for each ray that sees it
    uvec3 in_cell;                // a bit for each ray that meets its plane within the cell
    bool is_hit;                  // by any ray, even one that does not see it
    uint rank;
    vec3 of_front, of_back;       // the weight of a hit
    float weight;                 // the area that it counts as
    bool is_reversed;             // its normal points to the back
};

uvec3 on_axis(uint axis, uint value) {
    return uvec3(equal(uvec3(axis), uvec3(0u, 1u, 2u))) * value;
}

Seen cast_rays(Rays rays, vec3 corner, uint first_word) {
    Seen seen = Seen(uvec3(0u), uvec3(0u), uvec3(0u), false, VXL_UNSEEN, vec3(0.0), vec3(0.0), 0.0, false);
    for (uint axis = 0u; axis < 3u; axis++) {
        AxisRays along = along_axis(rays, corner, axis);
        uvec3 bits = uvec3(0u);
        for (uint number = 0u; number < along.count; number++) {
            vec3 hit = hit_of(along, number);
            uvec2 nearest = unpack_depths(depths[first_word + axis * VXL_RAYS + number]);
            uvec2 sees = uvec2(greaterThanEqual(depths_of(along, hit) + VXL_DEPTH_TIE, nearest)) * uint(is_hit(hit));
            bits |= uvec3(sees, is_in_cell(hit)) << number;
            seen.is_hit = seen.is_hit || is_hit(hit);
        }
        seen.from_above |= on_axis(axis, bits.x);
        seen.from_below |= on_axis(axis, bits.y);
        seen.in_cell |= on_axis(axis, bits.z);
    }
    return seen;
}

// The area that these rays see, by axis.
vec3 areas_of(Rays rays, Seen seen, uvec3 seeing) {
    return (vec3(bitCount(seeing & seen.in_cell)) + vec3(bitCount(seeing & ~seen.in_cell)) * VXL_WEIGHT_BEYOND_CELL) *
           area_per_hit(rays);
}

vec2 sum_sides(Rays rays, Seen seen) {
    bvec3 faces_up = greaterThan(rays.normal, vec3(0.0));
    return vec2(dot(areas_of(rays, seen, mix(seen.from_below, seen.from_above, faces_up)), seen.of_front),
                dot(areas_of(rays, seen, mix(seen.from_above, seen.from_below, faces_up)), seen.of_back));
}

uint greatest_axis(vec3 values) {
    return values.z > max(values.x, values.y) ? 2u : uint(values.y > values.x);
}

// Each view takes a point of the triangle. In a block of one cell, view n takes the hit of ray n, along the axis with
// the most hits that nothing in the cell hides, or else the first of them. In a larger block, the rays are spread over
// all of it, along the axis that the triangle faces most.
uvec3 exposure_of(uint triangle, Rays rays, ivec3 block, Seen seen, vec2 middle, bool is_needed) {
    float side = float(1u << block_levels());
    uvec3 all_hits = (seen.from_above | seen.from_below) & seen.in_cell;
    uint axis = greatest_axis(side > 1.0 ? abs(rays.normal * sign(rays.per_area)) : vec3(bitCount(all_hits)));
    AxisRays along = along_axis(rays, corner_of_cell(rays, block), axis);
    uint hits = side > 1.0 ? (1u << along.count) - 1u : axis == 0u ? all_hits.x : axis == 1u ? all_hits.y : all_hits.z;
    uvec3 exposure = uvec3(0u);
    for (uint view = 0u; view < (is_needed ? VXL_VIEWS : 0u); view++) {
        vec3 hit = hit_at(along, place_of_ray((hits >> view & 1u) != 0u ? view : uint(findLSB(hits))), side);
        vec2 point = side > 1.0 ? corners_within_triangle(hits != 0u ? hit.xy : vec2(1.0 / 3.0)).yz
                                : hits != 0u ? hit.xy : middle;
        exposure += exposure_in_view(in_views(triangle), point, view);
    }
    return exposure;
}

float area_without_hit(Seen seen, Fragment fragment) {
    return seen.is_hit ? 0.0 : VXL_WEIGHT_WITHOUT_HIT * max(fragment.area, 1e-6);
}

void see_from_outside(Rays rays, uvec3 exposure, Fragment fragment, inout Seen seen) {
    bvec2 is_minor = bvec2(exposure.x * VXL_EXPOSURE_RATIO < exposure.y, exposure.z >= VXL_SOME_EXPOSURE);
    vec2 shares = vec2(exposure.xy) / VXL_FULL_EXPOSURE * vec2(1.0, is_minor.y ? VXL_WEIGHT_OF_BACK : 1.0);
    seen.of_front = shares.xxx;
    seen.of_back = shares.yyy;
    vec2 sides = sum_sides(rays, seen) + area_without_hit(seen, fragment) * shares * vec2(1.0, VXL_WEIGHT_OF_UNLIKELY);
    bool has_major_side = (sides.x > 0.0 && !is_minor.x) || (sides.y > 0.0 && !is_minor.y);
    seen.weight = sides.x + sides.y;
    seen.rank = has_major_side ? VXL_SEEN_FROM_OUTSIDE : seen.weight > 0.0 ? VXL_MINOR_SIDE_SEEN : VXL_UNSEEN;
    seen.is_reversed = is_only_back_seen(exposure) && sides.y > 0.0;
}

void see_from_neighbours(Rays rays, ivec3 cell, inout Seen seen) {
    for (uint axis = 0u; axis < 3u; axis++) {
        ivec3 forward = ivec3(on_axis(axis, 1u)) * (rays.normal[axis] > 0.0 ? 1 : -1);
        seen.of_front[axis] = openness_of(cell, forward);
        seen.of_back[axis] = openness_of(cell, -forward) * VXL_WEIGHT_OF_BACK;
    }
    vec2 sides = sum_sides(rays, seen);
    seen.weight = sides.x + sides.y;
    seen.rank = seen.weight > 0.0 ? VXL_SEEN_FROM_NEIGHBOUR : VXL_UNSEEN;
    seen.is_reversed = sides.x == 0.0;
}

#ifdef DOMINANT
#include "cast_votes.glsl"
#endif

Fragment fragment_in(uint triangle, ivec3 cell) {
    ivec4 a = corner_of(triangle, 0u);
    ivec3 corner = cell * VXL_FIXED_ONE;
    return estimate_fragment(frame_of(a.xyz - corner, corner_of(triangle, 1u).xyz - corner,
                                      corner_of(triangle, 2u).xyz - corner, intBitsToFloat(a.w)), vec3(0.0));
}

void run(uint index) {
    Item item = items[index];
    bool has_all_depths = totals.is_ranked != 0u && length_of(VXL_LAYERED_CELLS_LIST) > 0u;
    if (!has_all_depths || is_empty(item.mask))
        return;
    Cube brick = bricks[cube_indices[index] & CUBE_INDEX_MASK];
    uvec2 left = cells_with_layers(item, brick);
    if (is_empty(left))
        return;
    uint first_weight = append(VXL_WEIGHTS_LIST, count_bits(item.mask));
    if (first_weight == NO_ROOM)
        return;
    cube_indices[weights_start + index] = first_weight;
    uint triangle = triangle_of(item.address);
    uvec3 exposure = uvec3(0u);
    uint exposed_block = 0xFFFFFFFFu; // the one that has that exposure, by its first cell in the brick
    do {
        uint bit = take_bit(left), shared_cell = shared_cell_at(brick, bit);
        uint number = number_of(shared_cell), first_word = first_word_of(number);
        ivec3 cell = cell_at(item, bit);
        // bit / 64 is 0. It keeps compilers from holding the triangle's values in registers throughout the loop.
        Fragment fragment = fragment_in(triangle + bit / 64u, cell);
        Rays rays = rays_of(triangle + bit / 64u, VXL_LEAST_FACING);
        vec3 corner = corner_of_cell(rays, cell);
        Seen seen = cast_rays(rays, corner, first_word);
        ivec3 block = first_cell_of_block(cell), in_brick = max(block - cell_at(item, 0u), 0);
        uint own_block = uint(in_brick.x | in_brick.y << 2 | in_brick.z << 4);
        bool may_be_seen = has_visibility != 0u && (!seen.is_hit || (seen.from_above | seen.from_below) != uvec3(0u));
        bool is_new = may_be_seen && own_block != exposed_block;
        uvec3 found = exposure_of(triangle + bit / 64u, rays, block, seen, fragment.corners.yz, is_new);
        exposure = is_new ? found : exposure;
        exposed_block = is_new ? own_block : exposed_block;
        see_from_outside(rays, exposure, fragment, seen);
        if (seen.rank == VXL_UNSEEN)
            see_from_neighbours(rays, cell, seen);
        atomicMax(layers[shared_cell].ranked, number | seen.rank << 30);
        weights[first_weight + count_bits_below(item.mask, bit)] = weight_word(seen.rank, seen.is_reversed, seen.weight);
#ifdef DOMINANT
        cast_votes(triangle + bit / 64u, rays, corner, seen, fragment, first_word + VXL_CELL_RAYS);
#endif
    } while (!is_empty(left));
}
