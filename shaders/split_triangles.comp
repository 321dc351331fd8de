// The first round of splitting, which takes the triangles.
#include "split.glsl"

// The level of the smallest cube that covers the triangle, though that cube need not be aligned.
uint covering_level(Triangle t) {
    uint level = 1u;
    for (int shift = 2; shift < 14; shift += 2)
        level += uint(any(greaterThan((t.last_cell >> shift) - (t.first_cell >> shift), ivec3(3))));
    return level;
}

void run(uint triangle) {
    Triangle t = load_triangle(triangle);
    if (all(lessThanEqual(t.first_cell, t.last_cell)))
        split(triangle, t, covering_level(t), t.first_cell);
}
