/* Where all parts face out, no winding number is negative. So a part with a negative one in front of it is
 * inside out, and would cancel its neighbours where they overlap. A cavity has 0 in front of it. */
#include "solid/shell/field.h"

#include <stdlib.h>

/* A part is tried at its outermost faces, and at about this many others. */
enum { SPREAD_SAMPLES = 16 };

/* Far above what rounding gives a flat part. */
#define LEAST_FULLNESS 1e-5

typedef struct part {
    vxl_moments moments;
    uint32_t face_count, faces_passed;
    uint32_t outermost[3][2];
    bool is_seen, is_open;
    bool faces_negative, faces_other; /* at some sample */
    bool turns;
} part;

static void measure(const vxl_shell_mesh *mesh, uint32_t face, part *own) {
    vxl_moments_add(&own->moments, mesh, face, 1);
    for (int axis = 0; axis < 3; axis++) {
        uint32_t *ends = own->outermost[axis];
        const double middle = vxl_face_middle(mesh, face, axis);
        if (own->face_count == 0 || middle < vxl_face_middle(mesh, ends[0], axis))
            ends[0] = face;
        if (own->face_count == 0 || middle > vxl_face_middle(mesh, ends[1], axis))
            ends[1] = face;
    }
    own->face_count++;
}

static bool is_inverted(const part *own) {
    return vxl_fullness(&own->moments) < -LEAST_FULLNESS;
}

static bool is_sample(part *own, uint32_t face) {
    bool is_outermost = false;
    for (int i = 0; i < 6; i++)
        is_outermost |= own->outermost[i / 2][i % 2] == face;
    return own->faces_passed++ % (own->face_count / SPREAD_SAMPLES + 1) == 0 || is_outermost;
}

static void try_sample(const vxl_clusters *clusters, uint32_t face, part *own) {
    double normal[3];
    double point[3];
    const double area = vxl_face_normal(clusters->mesh, face, normal);
    if (area == 0)
        return;
    for (int axis = 0; axis < 3; axis++)
        point[axis] = vxl_face_middle(clusters->mesh, face, axis) +
                      normal[axis] / area * vxl_min(1e-3 * sqrt(area), 1.0 / 64);
    const double in_front = vxl_winding_at(clusters, point);
    own->faces_negative |= in_front < -0.75;
    own->faces_other |= in_front > -0.25;
    /* Two parts that overlap, one inside out, both face some of each. */
    own->turns = own->faces_negative && (!own->faces_other || is_inverted(own));
}

/* Either those that look inverted, or the others. */
static vxl_status try_parts(vxl_context *context, const vxl_clusters *clusters, bool inverted, part *parts,
                            bool *any_turns) {
    const vxl_shell_mesh *mesh = clusters->mesh;
    for (uint32_t face = 0; face < mesh->faces.count; face++) {
        part *own = &parts[mesh->faces.at[face].part];
        if (is_inverted(own) != inverted || (inverted ? own->turns : own->faces_other) ||
            !is_sample(own, face))
            continue;
        try_sample(clusters, face, own);
        *any_turns |= own->turns;
        VXL_TRY(vxl_poll(context));
    }
    return VXL_OK;
}

static vxl_status find_inside_out(vxl_context *context, const vxl_shell_mesh *mesh, part *parts) {
    size_t seen = 0;
    size_t inverted = 0;
    for (size_t i = 0; i < mesh->part_count; i++) {
        parts[i].turns = parts[i].is_seen && is_inverted(&parts[i]);
        seen += parts[i].is_seen;
        inverted += parts[i].turns;
    }
    if (inverted == 0 || inverted == seen)
        return VXL_OK;
    for (size_t i = 0; i < mesh->part_count; i++)
        parts[i].turns = false;
    vxl_clusters clusters;
    bool any_turns = false;
    vxl_status status = vxl_clusters_build(context, mesh, 0, &clusters);
    if (status == VXL_OK)
        status = try_parts(context, &clusters, true, parts, &any_turns);
    if (status == VXL_OK && any_turns)
        status = try_parts(context, &clusters, false, parts, &any_turns);
    vxl_clusters_free(&clusters);
    return status;
}

static void drop_unseen(const vxl_scene *scene, part *parts, vxl_shell_mesh *mesh) {
    for (const vxl_shell_face *face = mesh->faces.at; face < mesh->faces.at + mesh->faces.count; face++)
        parts[face->part].is_seen = parts[face->part].is_seen || vxl_is_seen(scene, face);
    size_t kept = 0;
    for (size_t face = 0; face < mesh->faces.count; face++) {
        if (parts[mesh->faces.at[face].part].is_seen)
            mesh->faces.at[kept++] = mesh->faces.at[face];
    }
    mesh->faces.count = kept;
    kept = 0;
    for (size_t i = 0; i < mesh->rim.count; i++) {
        if (parts[mesh->rim.at[i].part].is_seen)
            mesh->rim.at[kept++] = mesh->rim.at[i];
    }
    mesh->rim.count = kept;
}

static vxl_status settle(vxl_context *context, const vxl_placement *placement, bool fills_cavities,
                         part *parts, vxl_shell_mesh *mesh) {
    drop_unseen(placement->scene, parts, mesh);
    for (uint32_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        measure(mesh, face, &parts[mesh->faces.at[face].part]);
    }
    VXL_TRY(find_inside_out(context, mesh, parts));
    for (size_t i = 0; i < mesh->rim.count; i++) {
        vxl_rim_edge *edge = &mesh->rim.at[i];
        parts[edge->part].is_open = true;
        if (parts[edge->part].turns)
            *edge = (vxl_rim_edge){edge->to, edge->from, edge->part, edge->is_repeat};
    }
    for (size_t face = 0; face < mesh->faces.count; face++) {
        const part *own = &parts[mesh->faces.at[face].part];
        if (fills_cavities && !own->is_open ? is_inverted(own) : own->turns)
            vxl_turn_face(&mesh->faces.at[face]);
    }
    return VXL_OK;
}

vxl_status vxl_settle_parts(vxl_context *context, const vxl_placement *placement, bool fills_cavities,
                            vxl_shell_mesh *mesh) {
    if (mesh->faces.count == 0 || (mesh->part_count == 1 && !placement->has_alpha))
        return VXL_OK;
    part *parts = vxl_large_zeros(mesh->part_count + 1, sizeof *parts);
    const vxl_status status =
        parts ? settle(context, placement, fills_cavities, parts, mesh) : VXL_OUT_OF_MEMORY(context);
    free(parts);
    return status;
}
