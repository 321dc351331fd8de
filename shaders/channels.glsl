// Turns the three parts of a normal, metallic, roughness or emission into its value, as cpu/kernels/channels.c does.
// Needs colour.glsl.

vec3 normal_of_parts(vec3 parts) {
    return parts / (0.5 * float(VXL_LINEAR_ONE)) - 1.0;
}

uint packed_normal(vec3 normal) {
    uvec3 bytes = uvec3(normalize(normal) * 127.0 + 256.5) & 0xFFu;
    return bytes.x | bytes.y << 8 | bytes.z << 16;
}

uint value_of(uint channel, uvec3 parts) {
    if (channel == VXL_NORMAL_CHANNEL)
        return packed_normal(normal_of_parts(vec3(parts)));
    if (channel == VXL_EMISSION_CHANNEL)
        return voxel_colour(parts, 1.0) & 0xFFFFFFu;
    return ((channel == VXL_ROUGHNESS_CHANNEL ? parts.g : parts.r) * 255u + VXL_LINEAR_ONE / 2u) / VXL_LINEAR_ONE;
}
