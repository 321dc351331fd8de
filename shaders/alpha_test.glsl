// Samples a triangle's alpha on a grid within a cell. The alpha test and shading take the same samples, so a cell that
// is kept has surface to take its colour from. Needs fragment.glsl and texture.glsl.

const uint SAMPLES = VXL_ALPHA_TEST_SAMPLES * VXL_ALPHA_TEST_SAMPLES;

// The barycentric weights of a sample. The grid spans the part of the cell that is within the triangle's bounds,
// as seen along the axis that the triangle faces most. It is slightly turned, so that no two samples share a row
// or a column.
vec3 sample_corners(TriangleFrame frame, vec3 cell, uint number) {
    vec3 low = max(cell, frame.low) - frame.a, high = min(cell + 1.0, frame.high) - frame.a;
    float side = float(VXL_ALPHA_TEST_SAMPLES);
    vec2 place = vec2(number % VXL_ALPHA_TEST_SAMPLES, number / VXL_ALPHA_TEST_SAMPLES);
    vec2 share = (place + (vec2(place.y, side - 1.0 - place.x) + 0.5) / side) / side;
    vec3 facing = abs(frame.normal);
    bool faces_x = facing.x > max(facing.y, facing.z), faces_y = !faces_x && facing.y > facing.z;
    vec3 axis = vec3(faces_x, faces_y, !faces_x && !faces_y);
    vec3 point = mix(low, high, vec3(share.x, faces_x ? share.x : share.y, share.y));
    float slope = dot(axis, frame.normal);
    point = clamp(point - axis * dot(point, frame.normal) / (abs(slope) > 0.5 ? slope : 1.0), low, high);
    // Samples stay just inside the edges, on which a texture that repeats would show its other side.
    return mix(corner_weights(frame, along_and_up(frame, point)), vec3(1.0 / 3.0), 0.03 / max(frame.base, 0.3));
}

float alpha_of(Layer layer, uint wraps, vec3 corners) {
    vec2 uv = mat3x2(layer.uvs[0], layer.uvs[1], layer.uvs[2]) * corners;
    return nearest(sampling_of(layer.first_texel, layer.size, wraps), uv).a;
}

// The textures' alpha, or 0 where the surface is cut away.
float alpha_left(AlphaTest alpha_test, vec3 corners) {
    float alpha = alpha_of(alpha_test.first, alpha_test.rule, corners);
    if (alpha_test.second.size != 0u)
        alpha *= alpha_of(alpha_test.second, alpha_test.rule >> 2u * VXL_SAMPLING_WRAP_BITS, corners);
    return alpha * dot(alpha_test.alphas, corners) >= 1.0 ? alpha : 0.0;
}
