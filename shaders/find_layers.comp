// Finds and numbers the shared cells that are not one smooth sheet, by the rule of cpu/kernels/layers.c. A cell's
// coverage has a bit for each ray that a triangle has covered, then four sets of three for the axes that a triangle
// faces, and last HAS_LAYERS.
#define APPENDS
#include "elements.glsl"
#include "lists.glsl"
#include "triangles.glsl"
#include "wide.glsl"
#include "rays.glsl"
#include "layered_items.glsl"

const uint FACES_UP = 16u, FACES_DOWN = 19u, FACES_SQUARELY = 22u, FACES_HARDLY = 25u, HAS_LAYERS = 0x80000000u;

uint bits_of(bvec3 by_axis) {
    return uint(by_axis.x) | uint(by_axis.y) << 1 | uint(by_axis.z) << 2;
}

uvec2 covered_rays(Rays rays, vec3 corner) {
    uvec2 covered = uvec2(0u);
    for (uint axis = 0u; axis < 3u; axis++) {
        AxisRays along = along_axis(rays, corner, axis);
        for (uint number = 0u; number < along.count; number++)
            covered |= least_weight(hit_of(along, number)) > VXL_EDGE_NOISE ? mask_of_bit(axis * VXL_RAYS + number) : uvec2(0u);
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
    uint facing = up << FACES_UP | down << FACES_DOWN | squarely << FACES_SQUARELY | hardly << FACES_HARDLY;
    uint opposite = down << FACES_UP | up << FACES_DOWN | hardly << FACES_SQUARELY | squarely << FACES_HARDLY;
    bool has_every_cell = colour_mode == VXL_MODE_DOMINANT;
    for (uvec2 left = item.mask & shared_cells_of(brick); !is_empty(left);) {
        uint bit = take_bit(left), cell = shared_cell_at(brick, bit);
        uvec2 covered = covered_rays(rays, corner_of_cell(rays, cell_at(item, bit)));
        uvec2 before = uvec2(atomicOr(layers[cell].coverage[0], covered.x), atomicOr(layers[cell].coverage[1], covered.y | facing));
        bool has_layers = has_every_cell || !is_empty(before & (covered | uvec2(0u, opposite)));
        if (has_layers && before.y < HAS_LAYERS && atomicOr(layers[cell].coverage[1], HAS_LAYERS) < HAS_LAYERS)
            layers[cell].number = append(VXL_LAYERED_CELLS_LIST, 1u) + 1u;
    }
}
