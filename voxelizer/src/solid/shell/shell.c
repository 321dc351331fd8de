#include "solid/shell/shell.h"

#include "pipeline/snap.h"

#include <stdlib.h>

enum { BEYOND = INT32_MIN };

void vxl_shell_free(vxl_shell *shell) {
    free(shell->mesh.points.at);
    free(shell->mesh.faces.at);
    free(shell->mesh.rim.at);
    free(shell->fixed.at);
    free(shell->faces.at);
    vxl_clusters_free(&shell->caps);
    *shell = (vxl_shell){0};
}

static bool is_guarded(const double point[3]) {
    return vxl_min(point[0], vxl_min(point[1], point[2])) >= VXL_GUARD_LOW &&
           vxl_max(point[0], vxl_max(point[1], point[2])) <= VXL_GUARD_HIGH;
}

static vxl_fixed_corner fixed_of(const double point[3]) {
    const vxl_fixed_point fixed = vxl_snapped(&(vxl_wide_point){{point[0], point[1]}, {point[2]}});
    return (vxl_fixed_corner){{fixed[0], fixed[1], fixed[2]}};
}

/* The points move too, so that the caps' estimate jumps just where their count does. */
static vxl_status snap_points(vxl_context *context, vxl_shell *shell) {
    VXL_TRY(VXL_RESERVE(context, shell->fixed, shell->mesh.points.count));
    for (; shell->fixed.count < shell->mesh.points.count; shell->fixed.count++) {
        double *point = shell->mesh.points.at[shell->fixed.count].at;
        const vxl_fixed_corner fixed = is_guarded(point) ? fixed_of(point) : (vxl_fixed_corner){{BEYOND}};
        for (int axis = 0; axis < 3 && fixed.at[0] != BEYOND; axis++)
            point[axis] = (double)fixed.at[axis] / VXL_FIXED_ONE;
        shell->fixed.at[shell->fixed.count] = fixed;
    }
    return VXL_OK;
}

static vxl_status add_polygon(vxl_context *context, const vxl_polygon *polygon, vxl_shell_face face,
                              vxl_shell *shell) {
    vxl_shell_mesh *mesh = &shell->mesh;
    VXL_TRY(VXL_RESERVE(context, mesh->points, VXL_POLYGON_CORNERS));
    VXL_TRY(VXL_RESERVE(context, shell->fixed, VXL_POLYGON_CORNERS));
    VXL_TRY(VXL_RESERVE(context, mesh->faces, VXL_MAX_PIECES));
    VXL_TRY(VXL_RESERVE(context, shell->faces, VXL_MAX_PIECES));
    face.corners[0] = (uint32_t)mesh->points.count;
    for (int k = 0; k < polygon->count; k++) {
        double *point = mesh->points.at[mesh->points.count++].at;
        for (int axis = 0; axis < 3; axis++)
            point[axis] = vxl_clamp(polygon->corners[k].position[axis], VXL_GUARD_LOW, VXL_GUARD_HIGH);
        shell->fixed.at[shell->fixed.count++] = fixed_of(point);
        if (k < 2)
            continue;
        face.corners[1] = (uint32_t)mesh->points.count - 2;
        face.corners[2] = (uint32_t)mesh->points.count - 1;
        shell->faces.at[shell->faces.count++] = (uint32_t)mesh->faces.count;
        mesh->faces.at[mesh->faces.count++] = face;
    }
    return VXL_OK;
}

static vxl_status add_pieces(vxl_context *context, size_t face, vxl_shell *shell) {
    vxl_cell_triangle triangle;
    vxl_copy_corners(&shell->mesh, face, &triangle);
    vxl_polygon within;
    vxl_polygon_from(&triangle, &within);
    vxl_polygon_clip(&within, &(vxl_box){{-HUGE_VAL, VXL_GUARD_LOW, VXL_GUARD_LOW},
                                         {VXL_GUARD_HIGH, VXL_GUARD_HIGH, VXL_GUARD_HIGH}});
    const vxl_box bounds = vxl_polygon_bounds(&within);
    if (bounds.low[0] < VXL_GUARD_LOW) {
        vxl_polygon before = within;
        vxl_polygon_clip(&before,
                         &(vxl_box){{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, {VXL_GUARD_LOW, HUGE_VAL, HUGE_VAL}});
        VXL_TRY(add_polygon(context, &before, shell->mesh.faces.at[face], shell));
        vxl_polygon_clip(&within,
                         &(vxl_box){{VXL_GUARD_LOW, -HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL, HUGE_VAL}});
    }
    return add_polygon(context, &within, shell->mesh.faces.at[face], shell);
}

static vxl_status list_faces(vxl_context *context, vxl_shell *shell) {
    const size_t count = shell->mesh.faces.count;
    for (size_t face = 0; face < count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        const uint32_t *corners = shell->mesh.faces.at[face].corners;
        const vxl_fixed_corner *fixed = shell->fixed.at;
        if (fixed[corners[0]].at[0] == BEYOND || fixed[corners[1]].at[0] == BEYOND ||
            fixed[corners[2]].at[0] == BEYOND) {
            VXL_TRY(add_pieces(context, face, shell));
            continue;
        }
        if (shell->faces.count == shell->faces.capacity)
            VXL_TRY(VXL_RESERVE(context, shell->faces, count - face));
        shell->faces.at[shell->faces.count++] = (uint32_t)face;
    }
    return VXL_OK;
}

vxl_status vxl_shell_build(vxl_context *context, const vxl_placement *placement, bool fills_cavities,
                           vxl_shell *shell) {
    *shell = (vxl_shell){0};
    vxl_shell_mesh *mesh = &shell->mesh;
    VXL_TRY(vxl_weld(context, placement, mesh));
    VXL_TRY(vxl_orient(context, mesh));
    VXL_TRY(vxl_stitch(context, mesh));
    VXL_TRY(vxl_settle_parts(context, placement, fills_cavities, mesh));
    const size_t first_cap = mesh->faces.count;
    VXL_TRY(vxl_add_caps(context, mesh));
    VXL_TRY(snap_points(context, shell));
    VXL_TRY(vxl_clusters_build(context, mesh, first_cap, &shell->caps));
    return list_faces(context, shell);
}
