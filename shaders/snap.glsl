// Snaps a triangle to fixed point, with the rules for those that lie in cell boundaries. It gives the same integers as
// voxelize/triangles.c, which explains the rules. Needs faces.glsl.

// One triangle of the fan that covers a clipped face. An unclipped face is its own only one.
struct Subtriangle {
    dmat3 corners;
    dmat3 weights; // of each corner, in the face
};

struct FixedTriangle {
    ivec3 a, b, c;
};

dmat3 starting_at(int first, dmat3 columns) {
    dvec3 a = columns[0], b = columns[1], c = columns[2];
    return dmat3(first == 0 ? a : first == 1 ? b : c, first == 0 ? b : first == 1 ? c : a,
                 first == 0 ? c : first == 1 ? a : b);
}

Subtriangle with_longest_edge_first(dmat3 corners, dmat3 weights) {
    precise dmat3 edges = starting_at(1, corners) - corners;
    dvec3 lengths = dvec3(dot_of(edges[0], edges[0]), dot_of(edges[1], edges[1]), dot_of(edges[2], edges[2]));
    int first = lengths.z > greatest(lengths.y, lengths.x) ? 2 : int(lengths.y > lengths.x);
    return Subtriangle(starting_at(first, corners), starting_at(first, weights));
}

ivec3 snapped(dvec3 cell) {
    precise dvec3 reversed = (double(VXL_SNAP_OFFSET) + 0.5lf) - cell * double(VXL_FIXED_ONE);
    return VXL_SNAP_OFFSET - ivec3(reversed);
}

int step_off(int axis, int boundary, bool downward) {
    uint cut = totals.cut_borders >> axis;
    if (boundary == grid_low[axis] * VXL_FIXED_ONE && (cut & 1u) == 0u)
        return boundary + 1;
    if (boundary == grid_high[axis] * VXL_FIXED_ONE && (cut & 8u) == 0u)
        return boundary - 1;
    return downward ? boundary - 1 : boundary + 1;
}

// The middle of the cell that holds the centroid, `mean`, which is in fixed point but unrounded.
ivec3 middle_of_cell_at(dvec3 mean, FixedTriangle t) {
    ivec3 low = min(t.a, min(t.b, t.c)), high = max(t.a, max(t.b, t.c));
    ivec3 within = max(min(ivec3(floor(mean)), high - 1), low);
    return (within & -VXL_FIXED_ONE) + VXL_FIXED_HALF;
}

FixedTriangle snap(Subtriangle sub, dvec3 normal) {
    FixedTriangle t = FixedTriangle(snapped(sub.corners[0]), snapped(sub.corners[1]), snapped(sub.corners[2]));
    bvec3 lies_in_boundary = equal(t.a & VXL_FIXED_ONE - 1 | t.a ^ t.b | t.a ^ t.c, ivec3(0));
    if (!any(lies_in_boundary))
        return t;
    bool has_collapsed = cross_of(dvec3(t.b - t.a), dvec3(t.c - t.a)) == dvec3(0.0lf); // the products are exact
    bool enters_no_cell = false;
    precise dvec3 mean = sub.corners[0] + sub.corners[1] + sub.corners[2];
    for (int axis = 0; axis < 3; axis++) {
        mean[axis] = divided(mean[axis], 3.0lf) * double(VXL_FIXED_ONE);
        bool faces_it = !has_collapsed || abs(normal[axis]) == greatest(abs(normal));
        bool downward = faces_it ? normal[axis] > 0.0lf : mean[axis] < double(t.a[axis]);
        if (lies_in_boundary[axis]) {
            enters_no_cell = enters_no_cell || !faces_it;
            t.a[axis] = t.b[axis] = t.c[axis] = step_off(axis, t.a[axis], downward);
        }
    }
    if (enters_no_cell)
        t.a = t.b = t.c = middle_of_cell_at(mean, t);
    return t;
}
