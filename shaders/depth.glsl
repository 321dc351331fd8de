// Keeps the nearest hit of each ray, from both sides, in the cells with layers.
#include "elements.glsl"
#include "triangles.glsl"
#include "wide.glsl"
#include "rays.glsl"
#include "layered_items.glsl"

layout(std430, binding = 5) buffer Depths { uint depths[]; };

#ifdef HAS_ALPHA
#include "fragment.glsl"
#include "texture.glsl"
#include "alpha_test.glsl"

// Whether the triangle stops the ray of this number, at the point with these barycentric weights.
bool is_hiding(uint triangle, vec3 corners, uint ray) {
    float alpha = 1.0 - dot(unpackUnorm4x8(load_shading(triangle).sampling).yzw, corners);
    AlphaTest alpha_test = load_alpha_test_if_any(triangle);
    if (alpha_test.rule == 0u)
        return alpha >= VXL_HIDING_ALPHA;
    float left = alpha_left(alpha_test, corners);
    bool blends = (alpha_test.rule & VXL_ALPHA_TEST_BLENDS) != 0u;
    return blends ? alpha * left >= VXL_HIDING_ALPHA : alpha >= VXL_HIDING_ALPHA && left > VXL_HIDING_SHARE(ray);
}

// A bit for each ray that passes through the triangle. It is a loop of its own, so that opaque triangles skip it.
uint passing_rays(uint triangle, AxisRays along) {
    uint passing = 0u;
    for (uint number = 0u, end = has_alpha(triangle) ? along.count : 0u; number < end; number++)
        passing |= uint(!is_hiding(triangle, corners_within_triangle(hit_of(along, number).xy), number)) << number;
    return passing;
}
#else
uint passing_rays(uint triangle, AxisRays along) {
    return 0u;
}
#endif

// Both depths share a word, which halves the memory, so no single atomic operation will do. Each try that fails has
// seen the word grow.
void keep_nearest(uint word, uvec2 own) {
    uint stored = 0u, expected;
    do {
        expected = stored;
        uvec2 nearest = max(own, unpack_depths(expected));
        uint wanted = nearest.x | nearest.y << 16;
        stored = wanted != expected ? atomicCompSwap(depths[word], expected, wanted) : expected;
    } while (stored != expected);
}

void run(uint index) {
    Item item = items[index];
    if (is_empty(item.mask))
        return;
    Cube brick = bricks[cube_indices[index] & CUBE_INDEX_MASK];
    uint triangle = triangle_of(item.address);
    Rays rays = rays_of(triangle, VXL_LEAST_FACING);
    for (uvec2 left = cells_with_layers(item, brick); !is_empty(left);) {
        uint bit = take_bit(left), first = first_word_of(number_of(shared_cell_at(brick, bit)));
        vec3 corner = corner_of_cell(rays, cell_at(item, bit));
        for (uint axis = 0u; axis < 3u; axis++) {
            AxisRays along = along_axis(rays, corner, axis);
            uint passing = passing_rays(triangle, along);
            for (uint number = 0u; number < along.count; number++) {
                vec3 hit = hit_of(along, number);
                if (is_hit(hit) && (passing >> number & 1u) == 0u)
                    keep_nearest(first + axis * VXL_RAYS + number, depths_of(along, hit));
            }
        }
    }
}
