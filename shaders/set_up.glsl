// Sets up a batch's triangles from a resident scene: the same records, bit for bit, that vxl_prepare_triangles() makes
// on the host. Each face has the place of its number in the batch, and leaves it empty if it is of no use here.
#define APPENDS
#include "elements.glsl"
#include "lists.glsl"
#define WRITES_TRIANGLES
#include "triangles.glsl"
#include "doubles.glsl"
#include "faces.glsl"
#include "snap.glsl"
#ifdef COLOURED
#include "set_up_colours.glsl"
#endif
#ifdef TEXTURED
#include "footprint.glsl"
#include "set_up_textures.glsl"
#endif
#ifdef CHANNELS
#include "set_up_channels.glsl"
#endif

layout(std430, binding = 6) buffer Clipped { uint clipped[]; }; // numbers of faces in the batch

void store_shape(uint triangle, FixedTriangle t, vec3 floats_after) {
    uvec3 bits = floatBitsToUint(floats_after);
    triangle_units[VXL_SHAPE_UNITS * triangle] = uvec4(t.a, bits.x);
    triangle_units[VXL_SHAPE_UNITS * triangle + 1u] = uvec4(t.b, bits.y);
    triangle_units[VXL_SHAPE_UNITS * triangle + 2u] = uvec4(t.c, bits.z);
}

#ifdef COLOURED
// Stores the shading data and the alpha test, and returns the floats of the shape.
vec3 store_appearance(uint triangle, Face face, Subtriangle sub) {
    dvec3 normal = area_normal(sub.corners);
    vec3 floats_of_shape = vec3(float(root_of(dot_of(normal, normal))), 0.0, 0.0);
    Shading shading = untextured_shading(face, sub);
#ifdef TEXTURED
    Footprint cell = footprint_of(face, sub, 0u);
    floats_of_shape.yz = add_texture(cell, 0u, shading);
#endif
#ifdef HAS_ALPHA
    if (alpha_tests_start != 0u)
        store_alpha_test(triangle, alpha_test_of(face, sub, cell));
#endif
    if (shadings_start == 0u)
        return vec3(0.0);
    store_shading_at(shadings_start + VXL_SHADING_UNITS * triangle, shading);
#ifdef CHANNELS
    store_channels(triangle, face, sub);
#endif
    return floats_of_shape;
}
#endif

// Returns the triangle's shape, and stores its other records.
FixedTriangle set_up(uint triangle, Face face, Subtriangle sub, out vec3 floats_of_shape) {
#ifdef COLOURED
    floats_of_shape = store_appearance(triangle, face, sub);
#else
    floats_of_shape = vec3(0.0);
#endif
    if (ids_start != 0u)
        triangle_units[ids_start + triangle].x = face.id;
    FixedTriangle t = snap(sub, face.normal);
#ifdef COLOURED
    if (planes_start != 0u)
        triangle_units[planes_start + triangle] = floatBitsToUint(plane_of(face, sub, t.a));
#endif
    return t;
}

#ifndef CLIPS
void run(uint triangle) {
    Face face = load_face(first_number + triangle);
    dvec3 low = low_corner(face.corners), high = high_corner(face.corners);
    bool is_wanted = face.is_usable && all(lessThan(low, dvec3(last_x, last_y, last_z) + 2.0lf)) &&
                     all(greaterThan(high, dvec3(first_x, first_y, first_z) - 1.0lf));
#ifdef HAS_ALPHA
    is_wanted = is_wanted && !is_cut_away(face);
#endif
    FixedTriangle t = FixedTriangle(ivec3(0), ivec3(0), ivec3(0)); // which enters no cell
    vec3 floats_of_shape = vec3(0.0);
    if (is_wanted && (least(low) < double(VXL_GUARD_LOW) || greatest(high) > double(VXL_GUARD_HIGH)))
        clipped[append(batch_lists + VXL_CLIPPED_LIST, 1u)] = triangle; // that list has room for every face
    else if (is_wanted)
        t = set_up(triangle, face, with_longest_edge_first(face.corners, dmat3(1.0lf)), floats_of_shape);
    store_shape(triangle, t, floats_of_shape);
}
#endif
