// Clips the few faces that pass the guard band, as voxelize/polygon.c does, and sets up the fans that are left. A fan's
// first triangle has its face's place in the batch, and the others go at the end.
#define COLOURED
#define TEXTURED
#define HAS_ALPHA
#define CHANNELS
#define CLIPS
#include "set_up.glsl"

struct Corner {
    dvec3 position, weights;
};

Corner polygon[VXL_POLYGON_CORNERS];
int corner_count = 3;

// The point where an edge crosses the plane, measured from the nearer end.
Corner crossing(Corner inside, Corner outside, int axis, double plane) {
    precise dvec2 distances = abs(dvec2(inside.position[axis], outside.position[axis]) - plane);
    Corner near = distances.x <= distances.y ? inside : outside, far = distances.x <= distances.y ? outside : inside;
    precise double share = divided(plane - near.position[axis], far.position[axis] - near.position[axis]);
    precise dvec3 position = near.position + share * (far.position - near.position);
    precise dvec3 weights = near.weights + share * (far.weights - near.weights);
    position[axis] = plane;
    return Corner(position, weights);
}

bool is_inside(Corner corner, int axis, bool is_low) {
    return is_low ? corner.position[axis] >= double(VXL_GUARD_LOW) : corner.position[axis] <= double(VXL_GUARD_HIGH);
}

void clip_to_plane(int axis, bool is_low) {
    Corner kept[VXL_POLYGON_CORNERS];
    int count = 0;
    for (int k = 0; k < corner_count; k++) {
        Corner from = polygon[k], to = polygon[k + 1 < corner_count ? k + 1 : 0];
        bool starts_inside = is_inside(from, axis, is_low);
        if (starts_inside && count < VXL_POLYGON_CORNERS)
            kept[count++] = from;
        if (starts_inside != is_inside(to, axis, is_low) && count < VXL_POLYGON_CORNERS)
            kept[count++] = crossing(starts_inside ? from : to, starts_inside ? to : from, axis,
                                     double(is_low ? VXL_GUARD_LOW : VXL_GUARD_HIGH));
    }
    for (corner_count = 0; corner_count < count; corner_count++)
        polygon[corner_count] = kept[corner_count];
}

void run(uint index) {
    uint triangle = clipped[index];
    Face face = load_face(first_number + triangle);
    for (int k = 0; k < 3; k++)
        polygon[k] = Corner(face.corners[k], dmat3(1.0lf)[k]);
    for (int plane = 0; plane < 6 && corner_count > 0; plane++)
        clip_to_plane(plane / 2, plane % 2 == 0);
    for (int last = 2; last < corner_count; last++) {
        if (last > 2)
            triangle = append(batch_lists + VXL_TRIANGLES_LIST, 1u);
        if (triangle == NO_ROOM)
            continue;
        Corner a = polygon[0], b = polygon[last - 1], c = polygon[last];
        Subtriangle sub = with_longest_edge_first(dmat3(a.position, b.position, c.position),
                                                  dmat3(a.weights, b.weights, c.weights));
        vec3 floats_of_shape;
        FixedTriangle t = set_up(triangle, face, sub, floats_of_shape);
        store_shape(triangle, t, floats_of_shape);
    }
}
