// Colours each item's cells. A cell that one triangle fills gets its leaf at once. Only a contested cell has
// sums: colour times weight, and weight, each in two words, so that millions of triangles may share it.
#include "common.glsl"
#include "colour.glsl"
#include "surface.glsl"
#if TEXTURED
#include "texture.glsl"
#endif

// vxl_triangle_paint
struct Paint {
    uvec4 colours; // linear, 16 bits each: red, green and blue of corners a and b, then red and green of c
    uint blue_of_c;
    uint first_texel;
    uint size;
    uint sampling;
    vec2 uvs[3];
    vec2 tap_step;
};

layout(std430, binding = 0) readonly buffer Shapes { ivec4 shapes[]; }; // vxl_triangle_shape
layout(std430, binding = 1) readonly buffer Paints { Paint paints[]; };
layout(std430, binding = 2) readonly buffer Items { Item items[]; };
layout(std430, binding = 3) readonly buffer Homes { uint homes[]; };
layout(std430, binding = 4) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 5) writeonly buffer Colours { uint colours[]; };
layout(std430, binding = 6) buffer Sums { uint sums[]; }; // for each cell, four low words and four high ones

void add_to_sum(uint word, uint low, uint high) {
    high += uint(atomicAdd(sums[word], low) + low < low);
    if (high != 0u)
        atomicAdd(sums[word + 4u], high);
}

mat3 corner_colours(Paint paint) {
    vec2 red = unpackUnorm2x16(paint.colours.x);
    vec2 green = unpackUnorm2x16(paint.colours.y);
    vec2 blue = unpackUnorm2x16(paint.colours.z);
    return mat3(red.x, green.x, blue.x, red.y, green.y, blue.y, unpackUnorm2x16(paint.colours.w),
                unpackUnorm2x16(paint.blue_of_c).x);
}

void main() {
    uint index;
    if (!take_element(index))
        return;
    Item item = items[index];
    if (is_empty(item.mask))
        return;
    Cube brick = bricks[homes[index]];
    uint triangle = triangle_of(item.address);
    ivec4 a = shapes[3u * triangle], b = shapes[3u * triangle + 1u], c = shapes[3u * triangle + 2u];
    ivec3 corner = ivec3(brick_of(item.address)) * 4 * VXL_FIXED_ONE;
    Surface surface = surface_of(a.xyz - corner, b.xyz - corner, c.xyz - corner, intBitsToFloat(a.w));
    Paint paint = paints[triangle];
    mat3 tints = corner_colours(paint);
#if TEXTURED
    mat3x2 uvs = mat3x2(paint.uvs[0], paint.uvs[1], paint.uvs[2]);
    Sampling sampling = Sampling(paint.first_texel, ivec2(paint.size & 0xFFFFu, paint.size >> 16),
                                 uvec2(paint.sampling, paint.sampling >> VXL_SAMPLING_WRAP_BITS) & 3u,
                                 min(paint.sampling >> 2u * VXL_SAMPLING_WRAP_BITS, VXL_MAX_TAPS),
                                 paint.tap_step, intBitsToFloat(ivec2(b.w, c.w)));
#endif

    while (!is_empty(item.mask)) {
        uint bit = take_bit(item.mask);
        Piece piece = estimate_piece(surface, vec3(child_at(bit)));
        vec3 linear = tints * piece.corners;
#if TEXTURED
        linear *= filtered(sampling, uvs * piece.corners, piece.width);
#endif
        uvec3 colour = quantize(linear);
        if (has_bit(contested_of(brick), bit)) {
            uint first = 8u * (brick.before.z + count_bits_below(contested_of(brick), bit));
            uint weight = max(uint(clamp(piece.area, 0.0, 2.0) * float(VXL_WEIGHT_OF_CELL_FACE)), 1u);
            uvec3 high, low;
            umulExtended(colour, uvec3(weight), high, low); // not with a constant 1: Mesa 22 miscompiles that
            add_to_sum(first, low.r, high.r);
            add_to_sum(first + 1u, low.g, high.g);
            add_to_sum(first + 2u, low.b, high.b);
            add_to_sum(first + 3u, weight, 0u);
        } else {
            colours[brick.before.x + count_bits_below(filled_of(brick), bit)] = leaf_of(colour);
        }
    }
}
