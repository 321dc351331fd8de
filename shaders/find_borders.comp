// Finds the borders of the grid beyond which a resident scene goes on. The host cannot, once the scene has moved.
#include "elements.glsl"
#include "doubles.glsl"
#include "faces.glsl"

void run(uint number) {
    Face face = load_face(number);
    const double noise = double(VXL_BORDER_NOISE) / double(1000 * VXL_FIXED_ONE);
    uvec3 borders = uvec3(lessThan(low_corner(face.corners), dvec3(grid_low) - noise)) * uvec3(1, 2, 4) |
                    uvec3(greaterThan(high_corner(face.corners), dvec3(grid_high) + noise)) * uvec3(8, 16, 32);
    uint found = borders.x | borders.y | borders.z;
    if (face.is_usable && (found & ~totals.cut_borders) != 0u)
        atomicOr(totals.cut_borders, found);
}
