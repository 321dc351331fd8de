// Signed 64-bit integers as (low, high), which core GLSL lacks. Results wrap modulo 2^64.

uvec2 wide(int value) {
    return uvec2(value, value >> 31);
}

uvec2 wide_add(uvec2 a, uvec2 b) {
    uint low = a.x + b.x;
    return uvec2(low, a.y + b.y + uint(low < a.x));
}

uvec2 wide_product(int a, int b) {
    int high, low;
    imulExtended(a, b, high, low);
    return uvec2(low, high);
}

uvec2 wide_scale(uvec2 a, int factor) {
    uint high, low;
    umulExtended(a.x, uint(factor), high, low);
    return uvec2(low, high + a.y * uint(factor) - (factor < 0 ? a.x : 0u));
}

uvec2 wide_size(uvec2 a) {
    return int(a.y) < 0 ? wide_add(~a, wide(1)) : a;
}

// Neither value may be negative.
uvec2 wide_larger(uvec2 a, uvec2 b) {
    return (a.y != b.y ? a.y > b.y : a.x > b.x) ? a : b;
}

// Rounds down. `bits` is from 1 to 31.
uvec2 wide_shift_down(uvec2 a, int bits) {
    return uvec2(a.x >> bits | a.y << 32 - bits, int(a.y) >> bits);
}

// Exact within +-2^30; beyond, only the sign survives.
int wide_saturate(uvec2 a) {
    const int bound = 1 << 30;
    bool fits = int(a.y) == int(a.x) >> 31;
    return fits ? clamp(int(a.x), -bound, bound) : (int(a.y) < 0 ? -bound : bound);
}

float wide_to_float(uvec2 a) {
    // With a signed low word, a small negative value is not the difference of two large floats.
    return float(int(a.y + (a.x >> 31))) * 4294967296.0 + float(int(a.x));
}

struct WideVector {
    uvec2 x, y, z;
};

WideVector wide_cross(ivec3 a, ivec3 b) {
    return WideVector(wide_add(wide_product(a.y, b.z), wide_product(-a.z, b.y)),
                      wide_add(wide_product(a.z, b.x), wide_product(-a.x, b.z)),
                      wide_add(wide_product(a.x, b.y), wide_product(-a.y, b.x)));
}

uvec2 wide_dot(WideVector a, ivec3 b) {
    return wide_add(wide_add(wide_scale(a.x, b.x), wide_scale(a.y, b.y)), wide_scale(a.z, b.z));
}
