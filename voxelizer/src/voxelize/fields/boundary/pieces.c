/* A face is cut where others meet it. Each polygon that is not buried is then made short enough, and
 * triangulated. */
#include "voxelize/fields/boundary/pieces.h"

#include "voxelize/fields/boundary/patches.h"
#include "voxelize/fields/boundary/sides.h"
#include "voxelize/fields/boundary/voids.h"

/* In cells. Distances are found in floats, whose error grows with a piece's length, so a longer one near the
 * grid is halved. Pieces that may face a void are far shorter, since each is judged at one point. */
enum { LONGEST_PIECE = 4096, LONGEST_BESIDE_VOID = 8 };

typedef struct piece_maker {
    const vxl_piece_rules *rules;
    uint32_t face;
    vxl_piece_lists *lists;
} piece_maker;

/* Adds the sides on which the polygon faces a void. */
static uint8_t sides_with_voids(const piece_maker *own, const vxl_convex *polygon, uint8_t sides) {
    const vxl_piece_rules *rules = own->rules;
    const vxl_point point = vxl_point_within(polygon);
    if (!(sides & VXL_INSIDE_BEHIND) &&
        vxl_faces_void(rules->faces, rules->enclosed, own->face, point.at, -1))
        sides |= VXL_INSIDE_BEHIND;
    if (!(sides & VXL_INSIDE_IN_FRONT) &&
        vxl_faces_void(rules->faces, rules->enclosed, own->face, point.at, 1))
        sides |= VXL_INSIDE_IN_FRONT;
    return sides;
}

/* `own_sides` are those that are inside by the shell alone. */
static vxl_status triangulate(const piece_maker *own, const vxl_convex *polygon, uint8_t own_sides,
                              uint8_t sides) {
    const vxl_shell_face *face = &own->rules->faces->mesh->faces.at[own->face];
    const bool is_cap = face->instance == VXL_ABSENT;
    if ((sides == VXL_BURIED && own_sides != VXL_BURIED) || (sides == 0 && is_cap))
        return VXL_OK;
    const bool is_reversed = sides == VXL_INSIDE_IN_FRONT;
    vxl_pieces *pieces = sides == VXL_BURIED ? &own->lists->seams : &own->lists->boundary;
    if (pieces->capacity - pieces->count < VXL_CONVEX_CORNERS)
        VXL_TRY(VXL_RESERVE(NULL, *pieces, VXL_CONVEX_CORNERS));
    for (int k = 1; k + 1 < polygon->count; k++) {
        vxl_piece *piece = &pieces->at[pieces->count++];
        memcpy(piece->corners[0], polygon->corners[0], sizeof piece->corners[0]);
        memcpy(piece->corners[1], polygon->corners[k + is_reversed], sizeof piece->corners[1]);
        memcpy(piece->corners[2], polygon->corners[k + !is_reversed], sizeof piece->corners[2]);
        piece->face = is_cap ? own->rules->scene_faces[face->corners[0]] : own->face;
        piece->kind = sides == 0           ? VXL_PIECE_OF_SHEET
                      : sides == own_sides ? VXL_PIECE_OF_BODY
                                           : VXL_PIECE_OF_VOID;
    }
    return VXL_OK;
}

/* Halves the polygon until each part is short enough, or shorter than its distance from the grid. */
static vxl_status shorten(const piece_maker *own, const vxl_convex *polygon, uint8_t sides) {
    vxl_box box;
    double lengths[3];
    double gap = 0;
    int axis = 0;
    for (int i = 0; i < 3; i++) {
        vxl_span_of_convex(polygon, i, &box.low[i], &box.high[i]);
        gap = vxl_max(gap, vxl_max(-box.high[i], box.low[i] - own->rules->size[i]));
        lengths[i] = box.high[i] - box.low[i];
        axis = lengths[i] > lengths[axis] ? i : axis;
    }
    const bool is_near_void = own->rules->enclosed && vxl_is_near_void(own->rules->enclosed, &box);
    if (lengths[axis] <= vxl_max(gap, is_near_void ? LONGEST_BESIDE_VOID : LONGEST_PIECE))
        return triangulate(own, polygon, sides, is_near_void ? sides_with_voids(own, polygon, sides) : sides);
    vxl_convex halves[2];
    vxl_split_across(polygon, axis, box.low[axis] + lengths[axis] / 2, &halves[0], &halves[1]);
    VXL_TRY(shorten(own, &halves[0], sides));
    return shorten(own, &halves[1], sides);
}

/* `found` is from vxl_sides_of(). */
static vxl_status add_polygon(const piece_maker *own, const vxl_convex *polygon, uint8_t found) {
    const uint8_t sides = found & VXL_BURIED;
    const bool is_seam = found & VXL_DOUBLED && own->rules->faces->mesh->faces.at[own->face].weight != 0;
    const bool is_dropped = sides == VXL_BURIED ? !is_seam : found & VXL_REPEATED;
    return is_dropped ? VXL_OK : shorten(own, polygon, sides);
}

static vxl_status add_cut_polygon(void *user, const vxl_convex *polygon) {
    const piece_maker *own = user;
    return add_polygon(own, polygon, vxl_sides_of(own->rules->faces, own->face, polygon));
}

vxl_status vxl_add_pieces(const vxl_piece_rules *rules, uint32_t face, vxl_piece_lists *lists) {
    piece_maker own = {rules, face, lists};
    if (rules->sides[face] == VXL_IN_CONTACT)
        return vxl_cut_face(rules->faces, face, &lists->segments, add_cut_polygon, &own);
    const vxl_convex whole = vxl_convex_of_face(rules->faces, face);
    return add_polygon(&own, &whole, rules->sides[face]);
}

/* Scales a vector to unit length, and returns the length that it had. */
static double normalise(double vector[3]) {
    const double length = sqrt(vxl_dot(vector, vector));
    const double scale = length > 0 ? 1 / length : 0;
    for (int axis = 0; axis < 3; axis++)
        vector[axis] *= scale;
    return length;
}

void vxl_frame_piece(const vxl_piece *piece, vxl_framed_triangle *frame) {
    const double(*corners)[3] = piece->corners;
    int apex = 0;
    double longest = 0;
    for (int k = 0; k < 3; k++) {
        const double squared = vxl_squared_distance(corners[(k + 1) % 3], corners[(k + 2) % 3]);
        apex = squared > longest ? k : apex;
        longest = vxl_max(squared, longest);
    }
    double axes[3][3];
    double to_apex[3];
    vxl_subtract(corners[(apex + 2) % 3], corners[(apex + 1) % 3], axes[0]);
    vxl_subtract(corners[apex], corners[(apex + 1) % 3], to_apex);
    const double base = normalise(axes[0]);
    axes[0][0] = base > 0 ? axes[0][0] : 1;
    vxl_cross(axes[0], to_apex, axes[2]);
    const double height = normalise(axes[2]);
    if (height <= base * 1e-9) { /* any normal will do for a line */
        const bool is_along_x = fabs(axes[0][0]) > 0.5;
        vxl_cross(axes[0], (double[]){!is_along_x, is_along_x, 0}, axes[2]);
        normalise(axes[2]);
    }
    vxl_cross(axes[2], axes[0], axes[1]);
    memcpy(frame->apex, corners[apex], sizeof frame->apex);
    for (int i = 0; i < 9; i++)
        frame->axes[i / 3][i % 3] = (float)axes[i / 3][i % 3];
    frame->height = (float)height;
    const double left = vxl_clamp(vxl_dot(to_apex, axes[0]), 0, base);
    for (int side = 0; side < 2; side++) {
        const double width = side == 0 ? left : base - left;
        const double length = sqrt(width * width + height * height);
        frame->edges[side] =
            length > 0 ? (struct vxl_slanted_edge){(float)width, (float)length, (float)(width / length),
                                                   (float)(height / length)}
                       : (struct vxl_slanted_edge){.across = 1};
    }
}
