// A triangle's texture and alpha test, as in voxelize/shading.c. Needs footprint.glsl.

// Adds the texture of the colour or another channel, if there is one, and returns the sharpness of its taps.
vec2 add_texture(Footprint cell, uint channel, inout Shading shading) {
    if (cell.size.x == 0u)
        return vec2(0.0);
    bool is_alpha_tested = channel == 0u && meshes[cell.mesh].needs_alpha_test != 0u;
    Filter chosen = is_alpha_tested ? alpha_test_filter(cell) : colour_filter(cell);
    if (colour_mode == VXL_MODE_DOMINANT && (varying_channels >> channel & 1u) == 0u)
        chosen = Filter(0u, uint(!is_alpha_tested), vec2(0.0), vec2(!is_alpha_tested));
    Layer layer = layer_of(cell, chosen.level);
    shading.uvs = layer.uvs;
    shading.first_texel = layer.first_texel;
    shading.size = layer.size;
    shading.sampling |= wraps_of(cell) | chosen.taps << 2u * VXL_SAMPLING_WRAP_BITS;
    shading.tap_step = chosen.tap_step;
    return chosen.sharpness;
}

void add_layer(Footprint cell, inout AlphaTest alpha_test) {
    uint alpha = meshes[cell.mesh].maps[cell.map].alpha;
    if (alpha == VXL_TEXTURE_OPAQUE)
        return;
    Layer layer = layer_of(cell, alpha_test_filter(cell).level);
    bool is_first = alpha_test.first.size == 0u;
    if (is_first)
        alpha_test.first = layer;
    else
        alpha_test.second = layer;
    alpha_test.rule |= wraps_of(cell) << (is_first ? 0u : 2u * VXL_SAMPLING_WRAP_BITS);
    alpha_test.rule |= alpha == VXL_TEXTURE_BLENDS && meshes[cell.mesh].cutoff == 0.0 ? VXL_ALPHA_TEST_BLENDS : 0u;
}

AlphaTest alpha_test_of(Face face, Subtriangle sub, Footprint of_colour) {
    const Layer none = Layer(vec2[](vec2(0.0), vec2(0.0), vec2(0.0)), 0u, 0u);
    AlphaTest alpha_test = AlphaTest(vec3(0.0), 0u, none, none);
    if (meshes[face.mesh].needs_alpha_test == 0u)
        return alpha_test;
    double cutoff = double(meshes[face.mesh].cutoff);
    precise dvec3 alphas = 1.0001lf * at_subtriangle(corner_colours(face, 3u), sub);
    for (int k = 0; k < 3; k++)
        alpha_test.alphas[k] = cutoff > 0.0lf ? float(least(divided(alphas[k], cutoff), double(VXL_WITHOUT_CUTOFF)))
                                              : VXL_WITHOUT_CUTOFF;
    alpha_test.rule = VXL_ALPHA_TEST_CUTS;
    add_layer(of_colour, alpha_test);
    if (meshes[face.mesh].maps[1].alpha != VXL_TEXTURE_OPAQUE)
        add_layer(footprint_of(face, sub, 1u), alpha_test);
    return alpha_test;
}
