// Which of 4x4x4 boxes a triangle enters, exactly: the separating-axis test in the form of Schwarz and Seidel,
// "Fast Parallel Surface and Solid Voxelization on GPUs" (2010), made strict.
//
// set_up_overlap() does the part that depends on the triangle alone. It evaluates each inequality in 64 bits at the
// box that holds a vertex, and divides it by the box side, which loses nothing since boxes step in whole sides.
// overlap_mask() steps from there to the boxes in question. Edges are under 2^25 long, so among those boxes an edge
// test fits 32 bits, and the plane test two 26-bit limbs.
//
// A thin surface is that paper's 6-separating one: the edges must reach a cell's diamond, and the plane the
// line through its centre along the axis that it faces most. Where the plane passes between two cells of that
// line, the one behind it is filled. The one in front is too if the triangle ends at their boundary, since it
// then does not enter the other. Needs wide.glsl and triangles.glsl.

struct Triangle {
    ivec3 a, b, c;
    ivec3 first_cell, last_cell; // of its bounds, within the region
};

Triangle load_triangle(uint index) {
    Triangle t;
    t.a = corner_of(index, 0u).xyz;
    t.b = corner_of(index, 1u).xyz;
    t.c = corner_of(index, 2u).xyz;
    t.first_cell = max(min(t.a, min(t.b, t.c)) >> VXL_FIXED_BITS, ivec3(first_x, first_y, first_z));
    t.last_cell = min(max(t.a, max(t.b, t.c)) - 1 >> VXL_FIXED_BITS, ivec3(last_x, last_y, last_z));
    return t;
}

// A triangle's inequalities, but for its edges' directions, which cost less to compute than to load.
struct Overlap {
    WideVector normal;
    // The box that lies d boxes from that of vertex a meets the plane if
    // normal . d + above >= 0 and normal . d + below < 0.
    uvec2 above, below;
    // The constants of the edges ab, bc and ca in each projection. See edge_constant().
    ivec3 xy, yz, xz;
    // For a thin surface, a bit for each axis along which `below` is one less in the triangle's rearmost layer.
    uint tie_axes;
};

// The mask bits of the four slabs along each axis. Along z, slabs 0 and 1 are in the low word.
const uvec4 X_SLABS = uvec4(0x00550055u, 0x00AA00AAu, 0x55005500u, 0xAA00AA00u);
const uvec4 Y_SLABS = uvec4(0x00003333u, 0x0000CCCCu, 0x33330000u, 0xCCCC0000u);
const uvec4 Z_SLABS = uvec4(0x0F0F0F0Fu, 0xF0F0F0F0u, 0x0F0F0F0Fu, 0xF0F0F0F0u);
const ivec4 STEPS = ivec4(0, 1, 2, 3);
const int LIMB_BITS = 26;

uint merge(uvec4 bits) {
    return bits.x | bits.y | bits.z | bits.w;
}

uvec2 merge_along_z(uvec4 slabs) {
    slabs &= Z_SLABS;
    return uvec2(slabs.x | slabs.y, slabs.z | slabs.w);
}

// All ones for each of the four slabs that is within a range.
uvec4 slabs_between(int first, int last) {
    return ~uvec4((STEPS - first | last - STEPS) >> 31);
}

uvec2 range_mask(ivec3 first, ivec3 last) {
    uint columns = merge(slabs_between(first.x, last.x) & X_SLABS) & merge(slabs_between(first.y, last.y) & Y_SLABS);
    return merge_along_z(slabs_between(first.z, last.z) & columns);
}

bvec3 is_not_negative(WideVector v) {
    return greaterThanEqual(ivec3(v.x.y, v.y.y, v.z.y), ivec3(0));
}

// The offset, within a box grown by `margin`, of the corner that lies farthest along a direction.
int farthest(bool positive, int margin) {
    return positive ? VXL_FIXED_ONE + margin : -margin;
}

ivec2 left_of(ivec2 edge) {
    return ivec2(-edge.y, edge.x);
}

// The edge's value for the box that lies d boxes from that of `end`, either of its ends, is left_of(edge) . d plus
// this. Where the box reaches past the edge to its inner side, the value is negative if the triangle runs clockwise,
// and otherwise not negative.
int edge_constant(ivec2 edge, ivec2 end, bool anticlockwise, int margin, bool thin) {
    ivec2 inward = anticlockwise ? left_of(edge) : -left_of(edge);
    ivec2 offset = ivec2(farthest(inward.x > 0, margin), farthest(inward.y > 0, margin)) - (end & VXL_FIXED_ONE - 1);
    uvec2 reach = wide_add(wide_product(inward.x, offset.x), wide_product(inward.y, offset.y));
    int strictly = inward == ivec2(0) ? 0 : -1; // an edge seen end-on separates nothing
    int inset = thin ? min(abs(inward.x), abs(inward.y)) : 0;
    uvec2 allowance = inset > 0 ? wide_product(inset, -VXL_FIXED_HALF) : wide(strictly);
    int constant = int(wide_shift_down(wide_add(reach, allowance), VXL_FIXED_BITS).x);
    return anticlockwise ? constant : -1 - constant;
}

ivec3 edge_constants(ivec2 a, ivec2 b, ivec2 c, bool anticlockwise, int margin, bool thin) {
    return ivec3(edge_constant(b - a, a, anticlockwise, margin, thin),
                 edge_constant(c - b, b, anticlockwise, margin, thin),
                 edge_constant(a - c, a, anticlockwise, margin, thin));
}

// The axes along which the normal is longest.
bvec3 faced_axes(WideVector normal) {
    uvec2 x = wide_size(normal.x), y = wide_size(normal.y), z = wide_size(normal.z);
    uvec2 largest = wide_larger(x, wide_larger(y, z));
    return bvec3(x == largest, y == largest, z == largest);
}

// The boxes are grown by `margin` steps of fixed point on every side. A thin surface has no margin.
Overlap set_up_overlap(ivec3 a, ivec3 b, ivec3 c, int margin, bool thin) {
    Overlap o;
    o.normal = wide_cross(b - a, c - a);
    bvec3 positive = is_not_negative(o.normal);
    o.xy = edge_constants(a.xy, b.xy, c.xy, positive.z, margin, thin);
    o.yz = edge_constants(a.yz, b.yz, c.yz, positive.x, margin, thin);
    o.xz = edge_constants(a.xz, b.xz, c.xz, !positive.y, margin, thin);

    // The plane's value must be positive at the offset `top` in a box, and negative opposite it. It may be 0 at the
    // top for a thin surface, and at both for a triangle without area.
    ivec3 top = ivec3(farthest(positive.x, margin), farthest(positive.y, margin), farthest(positive.z, margin));
    bvec3 faced = faced_axes(o.normal);
    if (thin)
        top = mix(ivec3(VXL_FIXED_HALF), top, bvec3(faced.x, !faced.x && faced.y, !faced.x && !faced.y));
    int strictly = is_empty(o.normal.x | o.normal.y | o.normal.z) ? 0 : 1;
    ivec3 a_in_box = a & VXL_FIXED_ONE - 1;
    uvec2 at_top = wide_add(wide_dot(o.normal, top - a_in_box), wide(thin ? 0 : -strictly));
    uvec2 at_bottom = wide_add(wide_dot(o.normal, VXL_FIXED_ONE - top - a_in_box), wide(strictly - 1));
    o.above = wide_shift_down(at_top, VXL_FIXED_BITS);
    o.below = wide_shift_down(at_bottom, VXL_FIXED_BITS);

    // A tie is a value of exactly 0 at the bottom, and boxes step to that only from a multiple of their side.
    ivec3 back = mix(max(a, max(b, c)), min(a, min(b, c)), positive);
    uvec3 ties = uvec3(faced) & uvec3(equal((back | int(at_bottom.x)) & VXL_FIXED_ONE - 1, ivec3(0)));
    o.tie_axes = thin ? ties.x | ties.y << 1 | ties.z << 2 : 0u;
    return o;
}

// The edge's value at a box (see edge_constant), or a number of the same sign if it is too large to change sign
// among 4x4 boxes.
int edge_value(ivec2 edge, int constant, ivec2 boxes) {
    // The products may wrap. The estimate, which is good to 2^22, tells whether their sum does. The constant and
    // three steps along each axis come to less than 2^29 - 2^22.
    const int bound = 1 << 29;
    float estimate = float(edge.x) * float(boxes.y) - float(edge.y) * float(boxes.x);
    int exact = edge.x * boxes.y - edge.y * boxes.x + constant;
    return abs(estimate) < float(bound) ? exact : estimate < 0.0 ? -bound : bound;
}

// For each of the four rows of a projection, the bits among `columns` that pass all three edges. No box fails all
// three, so a box passes if their values have one sign, whichever way the triangle runs.
uvec4 projection_rows(ivec2 a, ivec2 b, ivec2 c, ivec3 constants, ivec2 corner, uvec4 columns) {
    ivec2 ab = b - a, bc = c - b, ca = a - c;
    ivec2 from_a = corner - (a >> VXL_FIXED_BITS), from_b = corner - (b >> VXL_FIXED_BITS);
    ivec3 start = ivec3(edge_value(ab, constants[0], from_a), edge_value(bc, constants[1], from_b),
                        edge_value(ca, constants[2], from_a));
    uvec4 failed = uvec4(0u);
    for (int j = 0; j < 4; j++, start += ivec3(ab.x, bc.x, ca.x)) {
        ivec3 values = start;
        for (int i = 0; i < 4; i++, values -= ivec3(ab.y, bc.y, ca.y))
            failed[j] |= uint((values[0] ^ values[1] | values[1] ^ values[2]) >> 31) & columns[i];
    }
    return ~failed;
}

// Splits a value into its low 26 bits and the rest, which must fit a word.
ivec2 limbs(uvec2 value) {
    return ivec2(value.x & (1u << LIMB_BITS) - 1u, wide_shift_down(value, LIMB_BITS).x);
}

// Splits any value into limbs. If the high one is beyond +-2^30, it keeps only its sign.
ivec2 saturated_limbs(uvec2 value) {
    return ivec2(limbs(value).x, wide_saturate(wide_shift_down(value, LIMB_BITS)));
}

// Moves what the low limb has beyond its 26 bits to the high one, which then has the value's sign.
ivec2 carried(ivec2 value) {
    return ivec2(value.x & (1 << LIMB_BITS) - 1, value.y + (value.x >> LIMB_BITS));
}

// Returns those of the `candidates` that meet the plane. The first box lies `boxes` from that of vertex a. In the
// boxes of `ties`, `below` is one less.
uvec2 on_plane(Overlap o, ivec3 boxes, uvec2 candidates, uvec2 ties) {
    // The terms of this product may wrap, but their sum cannot: a brick is near the plane, and for larger cubes the
    // coordinates have been scaled down.
    uvec2 start = wide_dot(o.normal, boxes);
    ivec2 above = saturated_limbs(wide_add(start, o.above)), below = saturated_limbs(wide_add(start, o.below));
    ivec2 along_x = limbs(o.normal.x), along_y = limbs(o.normal.y), along_z = limbs(o.normal.z);

    // Each turn takes a slab along z. The loop ends with the candidates, which also keeps compilers from
    // unrolling it into code that takes more registers.
    uvec2 mask = uvec2(0u), slab = uvec2(Z_SLABS[0], 0u);
    do {
        uint slab_ties = ties.x & slab.x | ties.y & slab.y, meeting = 0u;
        ivec2 row_above = above, row_below = below;
        for (int j = 0; j < 4; j++, row_above += along_y, row_below += along_y) {
            ivec2 top = row_above, bottom = row_below;
            for (int i = 0; i < 4; i++, top += along_x, bottom += along_x) {
                uint column = X_SLABS[i] & Y_SLABS[j];
                ivec2 tie = ivec2((slab_ties & column) != 0u, 0);
                meeting |= uint((~carried(top).y & carried(bottom - tie).y) >> 31) & column;
            }
        }
        mask |= candidates & slab & meeting;
        candidates &= ~slab;
        slab = slab.x == Z_SLABS[1] ? uvec2(0u, Z_SLABS[2]) : slab << 4;
        above = carried(above + along_z);
        below = carried(below + along_z);
    } while (!is_empty(candidates));
    return mask;
}

// Returns those of the `candidates` that pass the inequalities `o` of the triangle a, b, c. They are among the 4x4x4
// boxes that start at box number `corner` of the grid.
uvec2 overlap_mask(Overlap o, ivec3 a, ivec3 b, ivec3 c, ivec3 corner, uvec2 candidates) {
    uvec2 ties = uvec2(0u);
#ifdef THIN
    ivec3 back = mix(max(a, max(b, c)) - 1, min(a, min(b, c)), is_not_negative(o.normal));
    back = mix((back >> VXL_FIXED_BITS) - corner, ivec3(-1), equal(o.tie_axes & uvec3(1u, 2u, 4u), uvec3(0u)));
    ties = merge_along_z(slabs_between(back.z, back.z)) |
           merge(slabs_between(back.x, back.x) & X_SLABS | slabs_between(back.y, back.y) & Y_SLABS);
#endif
    candidates &= merge(projection_rows(a.xy, b.xy, c.xy, o.xy, corner.xy, X_SLABS) & Y_SLABS);
    candidates &= merge_along_z(projection_rows(a.yz, b.yz, c.yz, o.yz, corner.yz, Y_SLABS));
    candidates &= merge_along_z(projection_rows(a.xz, b.xz, c.xz, o.xz, corner.xz, X_SLABS));
    return on_plane(o, corner - (a >> VXL_FIXED_BITS), candidates, ties);
}

// The cells that the triangle fills in the brick that starts at the cell `corner`. `o` is set up without a margin.
uvec2 cell_mask(Triangle t, Overlap o, ivec3 corner) {
    return overlap_mask(o, t.a, t.b, t.c, corner, range_mask(t.first_cell - corner, t.last_cell - corner));
}

// The cubes that the triangle may enter among 4x4x4 of 2^shift cells a side, which start at cube number `corner` of
// the grid. The vertices lose bits and the cubes grow to match, so the mask may hold a few cubes too many.
uvec2 cube_mask(Triangle t, ivec3 corner, int shift) {
    ivec3 a = t.a >> shift, b = t.b >> shift, c = t.c >> shift;
    uvec2 in_bounds = range_mask((t.first_cell >> shift) - corner, (t.last_cell >> shift) - corner);
    return overlap_mask(set_up_overlap(a, b, c, 1, false), a, b, c, corner, in_bounds);
}

// The first round of splitting sets each triangle up, and stores the result for all of its items.
#ifdef WRITES_OVERLAPS
layout(std430, binding = 4) writeonly buffer Overlaps { uvec4 overlap_units[]; };

void store_overlap(uint triangle, Overlap o) {
    uint at = VXL_OVERLAP_UNITS * triangle;
    overlap_units[at] = uvec4(o.normal.x, o.normal.y);
    overlap_units[at + 1u] = uvec4(o.normal.z, o.above);
    overlap_units[at + 2u] = uvec4(o.xy, o.below.x);
    overlap_units[at + 3u] = uvec4(o.yz, o.below.y);
    overlap_units[at + 4u] = uvec4(o.xz, o.tie_axes);
}
#else
layout(binding = VXL_OVERLAPS_TEXTURE) uniform usamplerBuffer overlap_texture;

Overlap load_overlap(uint triangle) {
    uvec4 units[VXL_OVERLAP_UNITS];
    for (uint i = 0u; i < VXL_OVERLAP_UNITS; i++)
        units[i] = texelFetch(overlap_texture, int(VXL_OVERLAP_UNITS * triangle + i));
    return Overlap(WideVector(units[0].xy, units[0].zw, units[1].xy), units[1].zw, uvec2(units[2].w, units[3].w),
                   ivec3(units[2]), ivec3(units[3]), ivec3(units[4]), units[4].w);
}
#endif
