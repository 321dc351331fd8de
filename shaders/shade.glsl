// Colours each item's cells. A cell that one triangle fills gets its leaf at once. Only a contested cell has
// sums: colour times weight, and weight, each in two words, so that millions of triangles may share it.
// The weight is area times alpha. In a scene with alpha, the rest of the area is summed too, after all of those.
#include "common.glsl"
#include "colour.glsl"
#include "surface.glsl"
#if TEXTURED
#include "texture.glsl"
#endif
#if HAS_ALPHA
#include "stencil.glsl"
#endif

// vxl_triangle_paint
struct Paint {
    uvec4 colours; // linear, 16 bits each: red, green and blue of corners a and b, then red and green of c
    uint blue_of_c;
    uint first_texel;
    uint size;
    uint sampling; // in the low byte, then the corners' transparencies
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

void add_to_sum(uint word, uint to_high_word, uint low, uint high) {
    high += uint(atomicAdd(sums[word], low) + low < low);
    if (high != 0u)
        atomicAdd(sums[word + to_high_word], high);
}

uint weight_of(float area) {
    return uint(clamp(area, 0.0, 2.0) * float(VXL_WEIGHT_OF_CELL_FACE));
}

#if HAS_ALPHA
layout(location = 1) uniform uint first_clear_word; // two for each cell
layout(location = 2) uniform uint has_stencils;

// Takes the texture's colour, and the surface's area and alpha, from the samples that are not cut away.
void apply_stencil(Stencil stencil, Surface surface, vec3 cell, Sampling sampling, mat3x2 uvs, inout vec3 linear,
                   inout float area, inout float alpha) {
    vec4 sum = vec4(0.0);
    float hits = 0.0;
    for (uint i = 0u; i < (stencil.rule != 0u ? SAMPLES : 0u); i++) {
        vec3 corners = sample_corners(surface, cell, i);
        float left = alpha_left(stencil, corners);
        sum += max(left, 1e-9) * vec4(nearest(sampling, uvs * corners).rgb, 1.0);
        hits += left > 0.0 ? 1.0 : 1e-9;
    }
    if (stencil.rule == 0u)
        return;
    bool blends = (stencil.rule & VXL_STENCIL_BLENDS) != 0u;
    linear *= sum.rgb / sum.a;
    area *= (blends ? hits : sum.a) / float(SAMPLES);
    alpha *= blends ? sum.a / hits : 1.0;
}
#endif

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
    index += (homes[index] >> HOME_BITS) - gl_LocalInvocationID.x;
    Item item = items[index];
    if (is_empty(item.mask))
        return;
    Cube brick = bricks[homes[index] & HOME_MASK];
    uint triangle = triangle_of(item.address);
    ivec4 a = shapes[3u * triangle], b = shapes[3u * triangle + 1u], c = shapes[3u * triangle + 2u];
    ivec3 corner = ivec3(brick_of(item.address)) * 4 * VXL_FIXED_ONE;
    Surface surface = surface_of(a.xyz - corner, b.xyz - corner, c.xyz - corner, intBitsToFloat(a.w));
    Paint paint = paints[triangle];
    mat3 tints = corner_colours(paint);
#if TEXTURED
    mat3x2 uvs = mat3x2(paint.uvs[0], paint.uvs[1], paint.uvs[2]);
    Sampling sampling = sampling_of(paint.first_texel, paint.size, paint.sampling);
    sampling.taps = min((paint.sampling & 0xFFu) >> 2u * VXL_SAMPLING_WRAP_BITS, VXL_MAX_TAPS);
    sampling.tap_step = paint.tap_step;
    sampling.sharpness = intBitsToFloat(ivec2(b.w, c.w));
#endif
#if HAS_ALPHA
    Stencil stencil = stencils[has_stencils != 0u ? triangle : 0u];
    stencil.rule = has_stencils != 0u ? stencil.rule : 0u;
#endif

    do {
        uint bit = take_bit(item.mask);
        Piece piece = estimate_piece(surface, vec3(child_at(bit)));
        vec3 linear = tints * piece.corners;
#if TEXTURED
        linear *= filtered(sampling, uvs * piece.corners, piece.width);
#endif
        float alpha = 1.0;
#if HAS_ALPHA
        alpha -= dot(unpackUnorm4x8(paint.sampling).yzw, piece.corners);
        apply_stencil(stencil, surface, vec3(child_at(bit)), sampling, uvs, linear, piece.area, alpha);
#endif
        uvec3 colour = quantize(linear);
        if (has_bit(contested_of(brick), bit)) {
            uint cell = brick.before.z + count_bits_below(contested_of(brick), bit);
            // A piece whose area is estimated as none must still be able to tell its alpha.
            float area = alpha < 1.0 ? max(piece.area, 256.0 / float(VXL_WEIGHT_OF_CELL_FACE)) : piece.area;
            uint weight = max(weight_of(area * alpha), 1u);
            uvec3 high, low;
            umulExtended(colour, uvec3(weight), high, low); // not with a constant 1: Mesa 22 miscompiles that
            add_to_sum(8u * cell, 4u, low.r, high.r);
            add_to_sum(8u * cell + 1u, 4u, low.g, high.g);
            add_to_sum(8u * cell + 2u, 4u, low.b, high.b);
            add_to_sum(8u * cell + 3u, 4u, weight, 0u);
#if HAS_ALPHA
            if (alpha < 1.0)
                add_to_sum(first_clear_word + 2u * cell, 1u, weight_of(area * (1.0 - alpha)), 0u);
#endif
        } else {
            colours[brick.before.x + count_bits_below(filled_of(brick), bit)] = leaf_of(colour, alpha);
        }
    } while (!is_empty(item.mask));
}
