// Which of 4x4x4 boxes a triangle enters, exactly and without a branch: the separating-axis test in the form
// of Schwarz and Seidel, "Fast Parallel Surface and Solid Voxelization on GPUs" (2010), made strict.
//
// Each inequality is set up in 64 bits and divided by the box side, which loses nothing since boxes step in
// whole sides. Edges are under 2^25 long, so edge tests then fit 32 bits, and the plane test two 26-bit limbs.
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

uvec4 where_not_negative(ivec4 values) {
    return ~uvec4(values >> 31);
}

uvec2 range_mask(ivec3 first, ivec3 last) {
    uvec4 x = where_not_negative(STEPS - first.x | last.x - STEPS);
    uvec4 y = where_not_negative(STEPS - first.y | last.y - STEPS);
    uvec4 z = where_not_negative(STEPS - first.z | last.z - STEPS);
    return merge_along_z(z & merge(x & X_SLABS) & merge(y & Y_SLABS));
}

// The offset, within a box grown by `margin`, of the corner that lies farthest along a direction.
int farthest(bool positive, int margin) {
    return positive ? VXL_FIXED_ONE + margin : -margin;
}

// Box (i, j) reaches past the edge, to its inner side, where x * i + y * j + z >= 0.
ivec3 edge_test(ivec2 from, ivec2 to, bool clockwise, int margin) {
    ivec2 along = clockwise ? from - to : to - from;
    ivec2 inward = ivec2(-along.y, along.x);
    uvec2 reach = wide_add(wide_product(inward.x, farthest(inward.x > 0, margin) - from.x),
                           wide_product(inward.y, farthest(inward.y > 0, margin) - from.y));
    int strictly = inward == ivec2(0) ? 0 : -1; // an edge seen end-on separates nothing
    uvec2 allowance = wide(strictly);
#ifdef THIN
    int inset = min(abs(inward.x), abs(inward.y));
    allowance = inset > 0 ? wide_product(inset, -VXL_FIXED_HALF) : allowance;
#endif
    return ivec3(inward, wide_saturate(wide_shift_down(wide_add(reach, allowance), VXL_FIXED_BITS)));
}

// For each of the four rows of a projection, the bits among `columns` that pass all three edges.
uvec4 projection_rows(ivec2 a, ivec2 b, ivec2 c, bool clockwise, int margin, uvec4 columns) {
    ivec3 ab = edge_test(a, b, clockwise, margin);
    ivec3 bc = edge_test(b, c, clockwise, margin);
    ivec3 ca = edge_test(c, a, clockwise, margin);
    uvec4 rows = uvec4(0u);
    for (int i = 0; i < 4; i++) {
        ivec4 any_sign = ab.x * i + ab.y * STEPS + ab.z | bc.x * i + bc.y * STEPS + bc.z |
                         ca.x * i + ca.y * STEPS + ca.z;
        rows |= where_not_negative(any_sign) & columns[i];
    }
    return rows;
}

ivec2 limbs(uvec2 value) {
    return ivec2(value.x & (1u << LIMB_BITS) - 1u, wide_saturate(wide_shift_down(value, LIMB_BITS)));
}

// Only the sign of the result means anything. It is that of along_z * k + start, for k from 0 to 3.
ivec4 limb_signs(ivec2 along_z, ivec2 start) {
    return along_z.y * STEPS + start.y + (along_z.x * STEPS + start.x >> LIMB_BITS);
}

// The boxes in which the plane's value is at least `least` at the offset `top`, and at most `most` opposite it.
uvec2 plane_mask(WideVector normal, ivec3 point, ivec3 top, int least, int most) {
    ivec3 bottom = VXL_FIXED_ONE - top;

    // The whole product can need 76 bits. Split like this, its terms may wrap but their sum cannot: a brick
    // is near the plane, and for larger cubes the coordinates have been scaled down.
    uvec2 whole_boxes = wide_dot(normal, -point >> VXL_FIXED_BITS);
    ivec3 rest = -point & VXL_FIXED_ONE - 1;
    uvec2 to_top = wide_add(wide_dot(normal, rest + top), wide(-least));
    uvec2 to_bottom = wide_add(wide_dot(normal, rest + bottom), wide(-most - 1));
    ivec2 above = limbs(wide_add(whole_boxes, wide_shift_down(to_top, VXL_FIXED_BITS)));
    ivec2 below = limbs(wide_add(whole_boxes, wide_shift_down(to_bottom, VXL_FIXED_BITS)));

    ivec2 along_x = limbs(normal.x), along_y = limbs(normal.y), along_z = limbs(normal.z);
    uvec4 slabs = uvec4(0u);
    for (int j = 0; j < 4; j++) {
        uvec4 row = uvec4(0u);
        for (int i = 0; i < 4; i++) {
            ivec2 column = along_x * i + along_y * j;
            ivec4 misses = limb_signs(along_z, above + column) | ~limb_signs(along_z, below + column);
            row |= where_not_negative(misses) & X_SLABS[i];
        }
        slabs |= row & (0x3333u << 2 * (j & 1) + 16 * (j >> 1)); // Y_SLABS[j], without a lookup
    }
    return merge_along_z(slabs);
}

uvec2 on_plane(WideVector normal, ivec3 a, ivec3 b, ivec3 c, int margin) {
    bvec3 positive = bvec3(int(normal.x.y) >= 0, int(normal.y.y) >= 0, int(normal.z.y) >= 0);
    int strictly = is_empty(normal.x | normal.y | normal.z) ? 0 : 1;
#ifdef THIN
    uvec2 x = wide_size(normal.x), y = wide_size(normal.y), z = wide_size(normal.z);
    uvec2 largest = wide_larger(x, wide_larger(y, z));
    bvec3 faced = bvec3(x == largest, y == largest, z == largest);
    ivec3 along = faced.x ? ivec3(1, 0, 0) : faced.y ? ivec3(0, 1, 0) : ivec3(0, 0, 1);
    ivec3 top = VXL_FIXED_HALF + along * mix(ivec3(-VXL_FIXED_HALF), ivec3(VXL_FIXED_HALF), positive);

    ivec3 back = mix(max(a, max(b, c)), min(a, min(b, c)), positive);
    ivec3 layers = (back >> VXL_FIXED_BITS) - ivec3(not(positive));
    uvec2 keeps_ties = uvec2(0u);
    for (int axis = 0; axis < 3; axis++) {
        bvec3 own = equal(ivec3(axis), ivec3(0, 1, 2));
        uvec2 layer = range_mask(mix(ivec3(0), layers, own), mix(ivec3(3), layers, own));
        keeps_ties |= faced[axis] && (back[axis] & VXL_FIXED_ONE - 1) == 0 ? layer : uvec2(0u);
    }
    return plane_mask(normal, a, top, 0, -strictly) | plane_mask(normal, a, top, 0, 0) & keeps_ties;
#else
    ivec3 top = ivec3(farthest(positive.x, margin), farthest(positive.y, margin), farthest(positive.z, margin));
    return plane_mask(normal, a, top, strictly, -strictly);
#endif
}

// The boxes are 2^shift cells a side, and the first is box number `corner` of the grid. With shift 0 the
// answer is exact. Otherwise vertices lose bits and the boxes grow to match, so it may hold a few boxes more.
uvec2 overlap_mask(Triangle t, ivec3 corner, int shift) {
    ivec3 a = (t.a >> shift) - corner * VXL_FIXED_ONE;
    ivec3 b = (t.b >> shift) - corner * VXL_FIXED_ONE;
    ivec3 c = (t.c >> shift) - corner * VXL_FIXED_ONE;
    int margin = min(shift, 1);
    WideVector normal = wide_cross(b - a, c - a);

    uvec4 xy = projection_rows(a.xy, b.xy, c.xy, int(normal.z.y) < 0, margin, X_SLABS);
    uvec4 yz = projection_rows(a.yz, b.yz, c.yz, int(normal.x.y) < 0, margin, Y_SLABS);
    uvec4 xz = projection_rows(a.xz, b.xz, c.xz, int(normal.y.y) >= 0, margin, X_SLABS);
    return merge(xy & Y_SLABS) & merge_along_z(yz & xz) & on_plane(normal, a, b, c, margin) &
           range_mask((t.first_cell >> shift) - corner, (t.last_cell >> shift) - corner);
}
