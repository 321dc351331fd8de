/* Runs the repair steps in order, and then snaps the closed mesh to fixed point within the guard band. */
#include "voxelize/solid/shell/shell.h"

#include "voxelize/snap.h"

#include <inttypes.h>
#include <stdlib.h>

/* The fixed-point x that marks a point outside the guard band. */
enum { UNGUARDED = INT32_MIN };

void vxl_shell_free(vxl_shell *shell) {
    const vxl_shell_mesh *mesh = &shell->mesh;
    VXL_FREE_ALL(mesh->points.at, mesh->faces.at, mesh->boundary.at, mesh->loop_ends.at, mesh->overlaps.at,
                 mesh->patches, mesh->holes.at, shell->fixed.at, shell->faces.at);
}

static vxl_fixed_corner fixed_of(const double point[3]) {
    const vxl_fixed_point fixed = vxl_snapped(&(vxl_wide_point){{point[0], point[1]}, {point[2]}});
    return (vxl_fixed_corner){{fixed[0], fixed[1], fixed[2]}};
}

static vxl_status snap_points(vxl_context *context, vxl_shell *shell) {
    VXL_TRY(VXL_RESERVE(context, shell->fixed, shell->mesh.points.count));
    for (const vxl_point *point = shell->mesh.points.at; point < VXL_END(shell->mesh.points); point++) {
        const double *at = point->at;
        const bool is_guarded = vxl_min(at[0], vxl_min(at[1], at[2])) >= VXL_GUARD_LOW &&
                                vxl_max(at[0], vxl_max(at[1], at[2])) <= VXL_GUARD_HIGH;
        shell->fixed.at[shell->fixed.count++] = is_guarded ? fixed_of(at) : (vxl_fixed_corner){{UNGUARDED}};
    }
    return VXL_OK;
}

/* Adds a clipped piece of `face` as a fan of triangles, clamped to the guard band. */
static vxl_status add_polygon(vxl_context *context, const vxl_polygon *polygon, vxl_shell_face face,
                              vxl_shell *shell) {
    vxl_shell_mesh *mesh = &shell->mesh;
    VXL_TRY(VXL_RESERVE(context, mesh->points, VXL_POLYGON_CORNERS));
    VXL_TRY(VXL_RESERVE(context, shell->fixed, VXL_POLYGON_CORNERS));
    VXL_TRY(VXL_RESERVE(context, mesh->faces, VXL_MAX_SUBTRIANGLES));
    VXL_TRY(VXL_RESERVE(context, shell->faces, VXL_MAX_SUBTRIANGLES));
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

/* Clips a face that leaves the guard band, and keeps also the piece on the band's low side in x. */
static vxl_status add_pieces(vxl_context *context, size_t face, vxl_shell *shell) {
    vxl_cell_triangle triangle;
    vxl_copy_corners(&shell->mesh, face, &triangle);
    vxl_polygon within;
    vxl_polygon_from(&triangle, &within);
    vxl_polygon_clip(&within, &(vxl_box){{-HUGE_VAL, VXL_GUARD_LOW, VXL_GUARD_LOW},
                                         {VXL_GUARD_HIGH, VXL_GUARD_HIGH, VXL_GUARD_HIGH}});
    if (vxl_polygon_bounds(&within).low[0] < VXL_GUARD_LOW) {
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
    const size_t count = shell->uncut_face_count = shell->mesh.faces.count;
    for (size_t face = 0; face < count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        if (shell->mesh.faces.at[face].weight == 0)
            continue;
        const uint32_t *corners = shell->mesh.faces.at[face].corners;
        const vxl_fixed_corner *fixed = shell->fixed.at;
        if (fixed[corners[0]].at[0] == UNGUARDED || fixed[corners[1]].at[0] == UNGUARDED ||
            fixed[corners[2]].at[0] == UNGUARDED) {
            VXL_TRY(add_pieces(context, face, shell));
            continue;
        }
        if (shell->faces.count == shell->faces.capacity)
            VXL_TRY(VXL_RESERVE(context, shell->faces, count - face));
        shell->faces.at[shell->faces.count++] = (uint32_t)face;
    }
    return VXL_OK;
}

/* Gives each face its part's weight, and drops the faces of sheets and of invisible parts. */
static vxl_status weight_faces(vxl_context *context, const vxl_placement *placement, uint32_t flags,
                               vxl_shell_mesh *mesh, vxl_shell_part *parts) {
    VXL_TRY(vxl_find_bodies(context, mesh, parts));
    for (const vxl_shell_face *face = mesh->faces.at; placement->has_alpha && face < VXL_END(mesh->faces);
         face++)
        parts[face->part].is_visible = parts[face->part].is_visible || vxl_is_visible(placement->scene, face);
    for (size_t part = 0; placement->has_alpha && part < mesh->part_count; part++)
        parts[part].weight = (int16_t)(parts[part].is_visible ? parts[part].weight : 0);
    VXL_TRY(vxl_find_cavities(context, mesh, flags & VXL_SHELL_FILLS_CAVITIES, parts));
    size_t kept = 0;
    for (size_t i = 0; i < mesh->faces.count; i++) {
        vxl_shell_face face = mesh->faces.at[i];
        face.weight = parts[face.part].weight;
        mesh->faces.at[kept] = face;
        kept += face.weight != 0 || flags & VXL_SHELL_KEEPS_SHEETS;
    }
    mesh->faces.count = kept;
    return VXL_OK;
}

static vxl_status classify_parts(vxl_context *context, const vxl_placement *placement, uint32_t flags,
                                 vxl_shell_mesh *mesh) {
    /* One closed part is filled whichever way it is wound. */
    if (mesh->part_count == 1 && mesh->holes.count == 0 && !placement->has_alpha)
        return VXL_OK;
    vxl_shell_part *parts = NULL;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, parts, mesh->part_count + 1));
    const vxl_status status = weight_faces(context, placement, flags, mesh, parts);
    free(parts);
    return status;
}

static vxl_status split_into_parts(vxl_context *context, const vxl_scene *scene, vxl_shell_mesh *mesh) {
    VXL_TRY(vxl_find_parts(context, scene, mesh));
    VXL_TRY(vxl_close_cracks(context, mesh));
    VXL_TRY(vxl_find_loops(context, mesh));
    return vxl_close_gaps(context, mesh);
}

vxl_status vxl_shell_build(vxl_context *context, const vxl_placement *placement, uint32_t flags,
                           vxl_shell *shell) {
    *shell = (vxl_shell){0};
    vxl_shell_mesh *mesh = &shell->mesh;
    VXL_TRY(vxl_weld(context, placement, mesh));
    VXL_TRY(split_into_parts(context, placement->scene, mesh));
    const uint64_t open_edges = mesh->open_edges;
    bool has_changed = false;
    VXL_TRY(vxl_orient_by_rays(context, mesh, &has_changed));
    if (has_changed) {
        VXL_TRY(split_into_parts(context, placement->scene, mesh));
        mesh->open_edges = open_edges;
    }
    VXL_TRY(vxl_add_caps(context, mesh));
    VXL_TRY(classify_parts(context, placement, flags, mesh));
    if (open_edges > 0)
        vxl_log(context, VXL_LOG_WARNING,
                "the mesh is not closed: it has %" PRIu64
                " open edge%s; holes in bodies are spanned, and sheets are not filled",
                open_edges, open_edges == 1 ? "" : "s");
    VXL_TRY(snap_points(context, shell));
    return list_faces(context, shell);
}
