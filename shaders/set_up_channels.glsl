// A triangle's records for the channels other than the colour, as in voxelize/shading.c. Needs set_up_textures.glsl.

// A vertex without a usable normal gets the face's. Normals that point behind the face are reversed.
void add_normals(Face face, Subtriangle sub, inout Shading shading) {
    uint offset = meshes[face.mesh].normal_offset;
    dvec3 of_face = face.normal;
    normalise(of_face);
    dmat3x4 rows = to_cell_of(face.instance);
    dmat3 normals;
    precise double facing = 0.0lf;
    for (int k = 0; k < 3; k++) {
        uint at = face.vertices[k] + offset;
        dvec3 own = normal_in_cells(rows, dvec3(floats[at], floats[at + 1u], floats[at + 2u]));
        normals[k] = normalise(own) && offset != 0u ? own : of_face;
        facing += dot_of(normals[k], of_face);
    }
    normals = transpose(normals);
    uvec3 parts[3];
    for (int axis = 0; axis < 3; axis++) {
        precise dvec3 shares = 0.5lf + (facing < 0.0lf ? -0.5lf : 0.5lf) * at_subtriangle(normals[axis], sub);
        parts[axis] = in_steps(shares, 65535.0lf);
    }
    set_corner_colours(parts[0], parts[1], parts[2], shading);
}

void store_channels(uint triangle, Face face, Subtriangle sub) {
    const uint normal_bit = 1u << VXL_NORMAL_CHANNEL;
    if ((sampled_channels & normal_bit) != 0u) {
        ChannelShading record = ChannelShading(NO_SHADING, vec2(0.0), 1.0);
        add_normals(face, sub, record.shading);
        store_channel(triangle, VXL_NORMAL_CHANNEL, record);
    }
    for (uint left = sampled_channels & ~normal_bit; left != 0u; left &= left - 1u) {
        uint channel = uint(findLSB(left)), number = channel - VXL_METALLIC_CHANNEL;
        Factor factor = meshes[face.mesh].factors[number];
        ChannelShading record = ChannelShading(NO_SHADING, vec2(0.0), factor.gain);
        set_corner_colours(uvec3(factor.parts[0]), uvec3(factor.parts[1]), uvec3(factor.parts[2]), record.shading);
        record.sharpness = add_texture(footprint_of(face, sub, 2u + number), channel, record.shading);
        store_channel(triangle, channel, record);
    }
}
