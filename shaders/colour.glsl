// Converts linear light and alpha to a voxel's colour word.

uvec3 quantize(vec3 linear) {
    return uvec3(clamp(linear, 0.0, 1.0) * float(VXL_LINEAR_ONE) + 0.5);
}

uvec3 with_emission(uvec3 colour, uvec3 emission) {
    return min(colour + emission, VXL_LINEAR_ONE);
}

// A filled voxel's alpha is never 0.
uint voxel_colour(uvec3 quantized, float alpha) {
    vec3 linear = vec3(quantized) / float(VXL_LINEAR_ONE);
    vec3 curved = 1.055 * pow(max(linear, 1e-6), vec3(1.0 / 2.4)) - 0.055;
    uvec3 bytes = uvec3(mix(curved, 12.92 * linear, lessThanEqual(linear, vec3(0.0031308))) * 255.0 + 0.5);
    uint alpha_byte = clamp(uint(alpha * float(VXL_ALPHA_ONE) + 0.5), 1u, VXL_ALPHA_ONE);
    return bytes.r | bytes.g << 8 | bytes.b << 16 | alpha_byte << 24;
}
