// A triangle's colours from its material and its vertices, as in voxelize/shading.c. Needs snap.glsl.

// The float at this offset in each corner's vertex.
dvec3 read_corners(Face face, uint offset) {
    return dvec3(floats[face.vertices.x + offset], floats[face.vertices.y + offset], floats[face.vertices.z + offset]);
}

dvec3 at_subtriangle(dvec3 at_face, Subtriangle sub) {
    return dvec3(dot_of(at_face, sub.weights[0]), dot_of(at_face, sub.weights[1]), dot_of(at_face, sub.weights[2]));
}

// Each corner's linear red, green, blue or alpha (0 to 3): the material's times the vertex's.
dvec3 corner_colours(Face face, uint component) {
    uint offset = meshes[face.mesh].colour_offset;
    bool varies = (component == 3u ? meshes[face.mesh].has_vertex_alpha : offset) != 0u;
    dvec3 of_vertices = read_corners(face, varies ? offset + component : 0u);
    precise dvec3 colours = double(meshes[face.mesh].colour[component]) * (varies ? of_vertices : dvec3(1.0lf));
    return colours;
}

bool is_cut_away(Face face) {
    double most = greatest(abs(corner_colours(face, 3u)));
    return most == 0.0lf || most < double(meshes[face.mesh].cutoff);
}

uvec3 in_steps(dvec3 shares, double steps) {
    precise dvec3 rounded = 0.5lf + steps * dvec3(clamped(shares.x, 0.0lf, 1.0lf), clamped(shares.y, 0.0lf, 1.0lf),
                                                  clamped(shares.z, 0.0lf, 1.0lf));
    return uvec3(rounded);
}

uvec3 quantized_colours(Face face, Subtriangle sub, uint component, double steps) {
    return in_steps(at_subtriangle(corner_colours(face, component), sub), steps);
}

// Each argument is by corner.
void set_corner_colours(uvec3 r, uvec3 g, uvec3 b, inout Shading shading) {
    shading.colours = uvec4(r.x | g.x << 16, b.x | r.y << 16, g.y | b.y << 16, r.z | g.z << 16);
    shading.blue_of_c = b.z;
}

// Shading data without a texture.
Shading untextured_shading(Face face, Subtriangle sub) {
    Shading shading = NO_SHADING;
    set_corner_colours(quantized_colours(face, sub, 0u, 65535.0lf), quantized_colours(face, sub, 1u, 65535.0lf),
                       quantized_colours(face, sub, 2u, 65535.0lf), shading);
    uvec3 clear = meshes[face.mesh].cutoff > 0.0 ? uvec3(0u) : 255u - quantized_colours(face, sub, 3u, 255.0lf);
    shading.sampling = clear.x << 8 | clear.y << 16 | clear.z << 24;
    return shading;
}

// vxl_triangle_plane, for a triangle whose first corner was snapped to `a`.
vec4 plane_of(Face face, Subtriangle sub, ivec3 a) {
    dvec3 normal = face.normal;
    precise dvec3 snapping = sub.corners[0] - dvec3(a) * (1.0lf / double(VXL_FIXED_ONE));
    return normalise(normal) ? vec4(normal, dot_of(normal, snapping)) : vec4(0.0);
}
