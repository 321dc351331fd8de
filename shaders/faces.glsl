// Reads the faces of a resident scene, and places them in cell space, as voxelize/triangle_cursor.c does on the host.
// Needs common.glsl and doubles.glsl.

// A mesh's use of a texture. This and the next three structs are those of gl/resident.c.
struct Map {
    uint uv_offset;
    uint width, height; // 0 if there is no texture
    uint alpha;         // a vxl_alpha_mode
    uint wrap[2];
    uint first_texel[16];
};

// A factor of metallic, roughness or emission, as in a vxl_channel_shading.
struct Factor {
    uint parts[3];
    float gain;
};

struct Mesh {
    uint first_float, stride, colour_offset, normal_offset;
    uint has_vertex_alpha, needs_alpha_test;
    float cutoff;
    uint unused[3];
    float colour[4];
    Factor factors[3];
    Map maps[5]; // the colour's, the mask, and those of the three factors
};

// Consecutive faces of one instance. All the spans' faces are numbered in a row.
struct Span {
    uint first_number, first_face, instance, mesh, id;
};

layout(std430, binding = 1) readonly buffer Vertices { float floats[]; };
layout(std430, binding = 2) readonly buffer Faces { uint face_corners[]; };
layout(std430, binding = 3) readonly buffer Transforms { dvec4 transform_rows[]; };
layout(std430, binding = 4) readonly buffer Meshes { Mesh meshes[]; };
layout(std430, binding = 5) readonly buffer Spans { Span spans[]; };

// The pass's values are the set_up_values of gl/set_up.c.
#define OWN_DOUBLE(index) packDouble2x32(uvec2(OWN_VALUE(2 * (index)), OWN_VALUE(2 * (index) + 1)))
#define OWN_ROW(row) dvec4(OWN_DOUBLE(4 * row), OWN_DOUBLE(4 * row + 1), OWN_DOUBLE(4 * row + 2), OWN_DOUBLE(4 * row + 3))
dmat3x4 world_to_cell = dmat3x4(OWN_ROW(0), OWN_ROW(1), OWN_ROW(2)); // by rows
ivec3 grid_low = ivec3(OWN_VALUE(24), OWN_VALUE(25), OWN_VALUE(26));
ivec3 grid_high = ivec3(OWN_VALUE(27), OWN_VALUE(28), OWN_VALUE(29));
uint span_count = OWN_VALUE(30);
uint first_number = OWN_VALUE(31); // of the batch's faces

struct Face {
    uint instance, mesh, id;
    uvec3 vertices; // where each corner's floats start
    dmat3 corners;
    dvec3 normal;   // outward
    bool is_usable; // it is finite and has an area, both in its mesh and here
};

Span span_holding(uint number) {
    uint low = 0u, count = span_count;
    do {
        uint lower_half = count / 2u;
        low += spans[low + lower_half].first_number <= number ? lower_half : 0u;
        count -= lower_half;
    } while (count > 1u);
    return spans[low];
}

// The rows of the instance's transform to cell space.
dmat3x4 to_cell_of(uint instance) {
    dvec4 x = transform_rows[3u * instance], y = transform_rows[3u * instance + 1u], z = transform_rows[3u * instance + 2u];
    precise dmat3x4 rows;
    for (int row = 0; row < 3; row++) {
        dvec4 outer = world_to_cell[row];
        rows[row] = outer.x * x + outer.y * y + outer.z * z;
        rows[row].w += outer.w;
    }
    return rows;
}

// The cofactor matrix transforms an area normal. A mirror reverses the winding, so the sign is then flipped.
dvec3 normal_in_cells(dmat3x4 rows, dvec3 own) {
    dvec3 across = cross_of(rows[0].xyz, rows[1].xyz);
    dvec3 normal = dvec3(dot_of(cross_of(rows[1].xyz, rows[2].xyz), own), dot_of(cross_of(rows[2].xyz, rows[0].xyz), own),
                         dot_of(across, own));
    return dot_of(across, rows[2].xyz) < 0.0lf ? -normal : normal;
}

Face load_face(uint number) {
    Span span = span_holding(number);
    uint at = 3u * (span.first_face + number - span.first_number);
    Face face;
    face.instance = span.instance;
    face.mesh = span.mesh;
    face.id = span.id;
    face.vertices = meshes[span.mesh].first_float +
                    meshes[span.mesh].stride * uvec3(face_corners[at], face_corners[at + 1u], face_corners[at + 2u]);
    dmat3x4 rows = to_cell_of(span.instance);
    dmat3 own;
    precise dmat3 corners;
    for (int k = 0; k < 3; k++) {
        own[k] = dvec3(floats[face.vertices[k]], floats[face.vertices[k] + 1u], floats[face.vertices[k] + 2u]);
        for (int axis = 0; axis < 3; axis++)
            corners[k][axis] = dot_of(rows[axis].xyz, own[k]) + rows[axis].w;
    }
    face.corners = corners;
    face.normal = normal_in_cells(rows, area_normal(own));
    precise double area = sum_of(abs(face.normal));
    face.is_usable = is_finite(sum_of(corners[0] + corners[1] + corners[2])) && is_finite(area) && area > 0.0lf;
    return face;
}

dvec3 low_corner(dmat3 corners) {
    return min(corners[0], min(corners[1], corners[2]));
}

dvec3 high_corner(dmat3 corners) {
    return max(corners[0], max(corners[1], corners[2]));
}
