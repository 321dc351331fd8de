// The first round of splitting, which takes the triangles. It also sets each one up for rasterizing.
#define WRITES_OVERLAPS
#include "split.glsl"

bool is_thin = OWN_VALUE(1) != 0u;

// The level of the smallest cube that covers the triangle, though that cube need not be aligned.
uint covering_level(Triangle t) {
    uint level = 1u;
    for (int shift = 2; shift < 14; shift += 2)
        level += uint(any(greaterThan((t.last_cell >> shift) - (t.first_cell >> shift), ivec3(3))));
    return level;
}

void run(uint triangle) {
    Triangle t = load_triangle(triangle);
    if (any(greaterThan(t.first_cell, t.last_cell)))
        return;
    store_overlap(triangle, set_up_overlap(t.a, t.b, t.c, 0, is_thin));
    split(triangle, t, covering_level(t), t.first_cell);
}
