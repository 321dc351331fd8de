// Chooses the mipmap level and the taps that cover a cell's footprint in a texture. It gives the same bits as
// voxelize/footprint.c, which explains the choices. Needs snap.glsl and set_up_colours.glsl.

// A texture as one subtriangle uses it.
struct Footprint {
    uint mesh, map;
    uvec2 size; // of the full-size level
    vec2 uvs[3];
    double major, minor;
    dvec2 direction;
};

dvec3 gradient_of(dmat3 corners, dvec3 at_corners) {
    precise dvec3 ab = corners[1] - corners[0], ac = corners[2] - corners[0];
    dvec3 normal = cross_of(ab, ac);
    precise dvec3 mixed = (at_corners.y - at_corners.x) * ac - (at_corners.z - at_corners.x) * ab;
    precise dvec3 gradient = cross_of(mixed, normal);
    precise double filled_extent = 0.66lf * (greatest(at_corners) - least(at_corners));
    double scale = least(divided(1.0lf, dot_of(normal, normal)), divided(filled_extent, root_of(dot_of(gradient, gradient))));
    gradient *= scale;
    return is_finite(scale) ? gradient : dvec3(0.0lf);
}

Footprint footprint_of(Face face, Subtriangle sub, uint map) {
    Footprint cell;
    cell.mesh = face.mesh;
    cell.map = map;
    cell.size = uvec2(meshes[face.mesh].maps[map].width, meshes[face.mesh].maps[map].height);
    dvec3 along[2];
    for (uint axis = 0u; axis < 2u; axis++) {
        dvec3 own = read_corners(face, meshes[face.mesh].maps[map].uv_offset + axis);
        for (int k = 0; k < 3; k++)
            own[k] = clamped(own[k], -1e9lf, 1e9lf);
        precise dvec3 coordinates = at_subtriangle(own, sub);
        bool is_clamped = meshes[face.mesh].maps[map].wrap[axis] == VXL_SAMPLING_CLAMP;
        coordinates -= is_clamped ? 0.0lf : 2.0lf * double(int(coordinates.x * 0.5lf));
        for (int k = 0; k < 3; k++)
            cell.uvs[k][axis] = float(coordinates[k]);
        precise dvec3 texels = coordinates * double(cell.size[axis]);
        along[axis] = gradient_of(sub.corners, texels);
    }
    double uu = dot_of(along[0], along[0]), uv = dot_of(along[0], along[1]), vv = dot_of(along[1], along[1]);
    precise double mean = (uu + vv) * 0.5lf;
    precise double spread = root_of((uu - mean) * (uu - mean) + uv * uv);
    precise double largest = mean + spread, smallest = mean - spread;
    precise dvec2 axis = uu >= vv ? dvec2(largest - vv, uv) : dvec2(uv, largest - uu);
    precise double size = root_of(axis.x * axis.x + axis.y * axis.y);
    cell.major = root_of(largest);
    cell.minor = root_of(greatest(smallest, 0.0lf));
    cell.direction = size > 0.0lf ? dvec2(divided(axis.x, size), divided(axis.y, size)) : dvec2(1.0lf, 0.0lf);
    return cell;
}

struct Filter {
    uint level, taps;
    vec2 tap_step, sharpness;
};

// The coarsest level whose texels are at most this wide.
uint level_for(Footprint cell, double widest) {
    return uint(min(findMSB(uint(clamped(widest, 1.0lf, 65536.0lf))), findMSB(cell.size.x | cell.size.y)));
}

uvec2 size_of_level(Footprint cell, uint level) {
    return max(cell.size >> level, 1u);
}

Filter colour_filter(Footprint cell) {
    Filter chosen;
    precise double stretch = divided(cell.major, greatest(cell.minor, 1.0lf)) + 0.5lf;
    chosen.taps = uint(clamped(stretch, 1.0lf, double(VXL_MAX_TAPS)));
    chosen.level = level_for(cell, divided(greatest(cell.minor, divided(cell.major, double(chosen.taps))), 1.22lf));
    for (int axis = 0; axis < 2; axis++) {
        precise double tap_step = divided(cell.direction[axis] * cell.major, double(chosen.taps));
        precise double across = cell.direction[1 - axis] * cell.minor;
        precise double width = root_of(tap_step * tap_step + across * across) * double(size_of_level(cell, chosen.level)[axis]);
        width = divided(width, double(cell.size[axis]));
        chosen.tap_step[axis] = float(divided(tap_step, double(cell.size[axis])));
        chosen.sharpness[axis] = float(divided(1.0lf, clamped(width, 1.0lf / 1024.0lf, 1.0lf)));
    }
    return chosen;
}

Filter alpha_test_filter(Footprint cell) {
    const double per_sample = 1.0lf / double(VXL_ALPHA_TEST_SAMPLES);
    precise double two_steps = 1.99lf * cell.major * per_sample;
    precise double narrowest = two_steps * per_sample;
    return Filter(level_for(cell, clamped(cell.minor, narrowest, two_steps)), 0u, vec2(0.0), vec2(0.0));
}

// Finds the level's texels, or those of the finest level after it that the scene has.
Layer layer_of(Footprint cell, uint level) {
    while (meshes[cell.mesh].maps[cell.map].first_texel[level] == 0xFFFFFFFFu && level < 15u)
        level++;
    uvec2 size = size_of_level(cell, level);
    return Layer(cell.uvs, meshes[cell.mesh].maps[cell.map].first_texel[level], size.x | size.y << 16);
}

uint wraps_of(Footprint cell) {
    return meshes[cell.mesh].maps[cell.map].wrap[0] | meshes[cell.mesh].maps[cell.map].wrap[1] << VXL_SAMPLING_WRAP_BITS;
}
