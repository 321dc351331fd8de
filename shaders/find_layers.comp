// Finds and numbers the shared cells that are not one smooth sheet, by the rule of cpu/kernels/layers.c.
#define APPENDS
#include "elements.glsl"
#include "lists.glsl"
#include "triangles.glsl"
#include "wide.glsl"
#include "rays.glsl"
#include "layered_items.glsl"

uint bits_of(bvec3 by_axis) {
    return uint(by_axis.x) | uint(by_axis.y) << 1 | uint(by_axis.z) << 2;
}

uint covered_rays(Rays rays, vec3 corner) {
    uint covered = 0u;
    for (uint axis = 0u; axis < 3u; axis++) {
        AxisRays along = along_axis(rays, corner, axis);
        for (uint ray = 0u; ray < VXL_COVERAGE_RAYS; ray++) {
            vec3 hit = hit_at(along, vec2(VXL_COVERAGE_RAY_U(ray), VXL_COVERAGE_RAY_V(ray)), 1.0);
            covered |= uint(along.count > 0u && least_weight(hit) > VXL_EDGE_NOISE) << axis * VXL_COVERAGE_RAYS + ray;
        }
    }
    return covered;
}

void run(uint index) {
    Item item = items[index];
    if (totals.is_ranked == 0u || is_empty(item.mask))
        return;
    Cube brick = bricks[cube_indices[index] & CUBE_INDEX_MASK];
    Rays rays = rays_of(triangle_of(item.address), VXL_LEAST_FACING_OF_LAYER);
    uint axes = bits_of(notEqual(rays.per_area, vec3(0.0))), hardly = axes != 0u ? ~axes & 7u : 0u;
    uint up = axes & bits_of(greaterThan(rays.normal, vec3(0.0))), down = axes & ~up;
    uint squarely = axes & bits_of(greaterThanEqual(abs(rays.normal), vec3(VXL_SQUARE_FACING)));
    uint facing = up << VXL_FACES_UP | down << VXL_FACES_DOWN | squarely << VXL_FACES_SQUARELY | hardly << VXL_FACES_HARDLY;
    uint opposite = down << VXL_FACES_UP | up << VXL_FACES_DOWN | hardly << VXL_FACES_SQUARELY | squarely << VXL_FACES_HARDLY;
    bool has_every_cell = colour_mode == VXL_MODE_DOMINANT;
    for (uvec2 left = item.mask & shared_cells_of(brick); !is_empty(left);) {
        uint bit = take_bit(left), cell = shared_cell_at(brick, bit);
        uint covered = covered_rays(rays, corner_of_cell(rays, cell_at(item, bit)));
        uint before = atomicOr(layers[cell].coverage, covered | facing);
        bool has_layers = has_every_cell || (before & (covered | opposite)) != 0u;
        if (has_layers && before < VXL_HAS_LAYERS && atomicOr(layers[cell].coverage, VXL_HAS_LAYERS) < VXL_HAS_LAYERS)
            layers[cell].ranked = append(VXL_LAYERED_CELLS_LIST, 1u) + 1u;
    }
}
