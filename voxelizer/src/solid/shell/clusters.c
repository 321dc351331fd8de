/* A binary tree over faces, each cluster cut across the middle of its longest side. */
#include "solid/shell/field.h"

#include <stdlib.h>

/* From here on a cluster is just halved, which bounds the depth. */
enum { DEEPEST_CUT = 48 };

typedef struct placed_face {
    double middle[3];
    uint32_t face;
} placed_face;

void vxl_clusters_free(vxl_clusters *clusters) {
    free(clusters->all.at);
    *clusters = (vxl_clusters){0};
}

static vxl_cluster cluster_of_face(const vxl_shell_mesh *mesh, const placed_face *own) {
    double normal[3];
    vxl_cluster made = {.area = (float)vxl_face_normal(mesh, own->face, normal),
                        .link = VXL_ONE_FACE | own->face};
    double reach = 0;
    for (int i = 0; i < 3; i++) {
        made.centre[i] = own->middle[i];
        made.normal[i] = (float)normal[i];
        reach = vxl_max(reach, vxl_squared_distance(own->middle, vxl_corner_of(mesh, own->face, i)));
    }
    made.radius = (float)sqrt(reach);
    made.area = made.area > 0 ? made.area : made.radius; /* a line pulls on a centre by its length */
    return made;
}

/* Spheres around spheres grow loose, which the bounds of both check. */
static vxl_cluster joined(const vxl_cluster *a, const vxl_cluster *b, const vxl_box *bounds) {
    double to_corner[3];
    vxl_cluster made = {.area = a->area + b->area};
    const double share = vxl_clamp((double)b->area / made.area, 0, 1);
    for (int axis = 0; axis < 3; axis++) {
        made.centre[axis] = a->centre[axis] + share * (b->centre[axis] - a->centre[axis]);
        made.normal[axis] = a->normal[axis] + b->normal[axis];
        to_corner[axis] =
            vxl_max(bounds->high[axis] - made.centre[axis], made.centre[axis] - bounds->low[axis]);
    }
    const double apart = sqrt(vxl_squared_distance(a->centre, b->centre));
    made.radius = (float)vxl_min(vxl_max(a->radius + share * apart, b->radius + (1 - share) * apart),
                                 sqrt(vxl_dot(to_corner, to_corner)));
    return made;
}

/* Returns how many come first. */
static size_t cut(placed_face *faces, size_t count) {
    vxl_bounds bounds = VXL_NO_BOUNDS;
    for (size_t i = 0; i < count; i++)
        vxl_bounds_extend(&bounds, faces[i].middle);
    double sides[3];
    vxl_subtract(bounds.high, bounds.low, sides);
    const int axis = sides[0] == vxl_max_abs(sides) ? 0 : sides[1] >= sides[2] ? 1 : 2;
    size_t lower = 0;
    for (size_t i = 0; i < count; i++) {
        const placed_face own = faces[i];
        faces[i] = faces[lower];
        faces[lower] = own;
        lower += own.middle[axis] < bounds.low[axis] + sides[axis] / 2;
    }
    return lower > 0 && lower < count ? lower : count / 2;
}

static vxl_status add_cluster(vxl_context *context, placed_face *faces, size_t count, int depth,
                              vxl_clusters *clusters, vxl_box *bounds) {
    vxl_cluster *own = &clusters->all.at[clusters->all.count++];
    VXL_TRY(vxl_poll_at(context, clusters->all.count));
    if (count == 1) {
        *own = cluster_of_face(clusters->mesh, faces);
        vxl_cell_triangle triangle;
        vxl_copy_corners(clusters->mesh, faces->face, &triangle);
        *bounds = vxl_triangle_bounds(&triangle);
        return VXL_OK;
    }
    const size_t lower = depth < DEEPEST_CUT ? cut(faces, count) : count / 2;
    VXL_TRY(add_cluster(context, faces, lower, depth + 1, clusters, bounds));
    vxl_box other;
    const size_t second = clusters->all.count;
    VXL_TRY(add_cluster(context, faces + lower, count - lower, depth + 1, clusters, &other));
    for (int axis = 0; axis < 3; axis++) {
        bounds->low[axis] = vxl_min(bounds->low[axis], other.low[axis]);
        bounds->high[axis] = vxl_max(bounds->high[axis], other.high[axis]);
    }
    *own = joined(own + 1, &clusters->all.at[second], bounds);
    own->link = (uint32_t)second;
    return VXL_OK;
}

static vxl_status build(vxl_context *context, const vxl_shell_mesh *mesh, size_t first_face, bool takes_lines,
                        vxl_clusters *clusters) {
    *clusters = (vxl_clusters){mesh};
    VXL_TRY(VXL_RESERVE(context, clusters->all, 2 * (mesh->faces.count - first_face)));
    placed_face *faces = vxl_large_zeros(mesh->faces.count - first_face + 1, sizeof *faces);
    if (!faces)
        return VXL_OUT_OF_MEMORY(context);
    size_t count = 0;
    for (size_t face = first_face; face < mesh->faces.count; face++) {
        double normal[3];
        if (takes_lines || vxl_face_normal(mesh, face, normal) > 0)
            faces[count++] = (placed_face){{vxl_face_middle(mesh, face, 0), vxl_face_middle(mesh, face, 1),
                                            vxl_face_middle(mesh, face, 2)},
                                           (uint32_t)face};
    }
    const vxl_status status =
        count > 0 ? add_cluster(context, faces, count, 0, clusters, &(vxl_box){0}) : VXL_OK;
    free(faces);
    return status;
}

vxl_status vxl_clusters_build(vxl_context *context, const vxl_shell_mesh *mesh, size_t first_face,
                              vxl_clusters *clusters) {
    return build(context, mesh, first_face, false, clusters);
}

vxl_status vxl_clusters_of_lines(vxl_context *context, const vxl_shell_mesh *lines, vxl_clusters *clusters) {
    return build(context, lines, 0, true, clusters);
}
