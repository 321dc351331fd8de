/* Closed bodies are set aside first, so that mending the rest cannot harm them. */
#include "solid/shell/seamless.h"

#include <stdlib.h>

typedef struct orienter {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    vxl_patches patches;
    VXL_LIST(uint32_t) parts;        /* by patch: what its faces are to have */
    VXL_LIST(vxl_shell_face) bodies; /* their parts count from 0 */
    uint32_t body_count;
} orienter;

static vxl_status find_patches(orienter *work, vxl_joining joining) {
    vxl_patches_free(&work->patches);
    VXL_TRY(vxl_find_patches(work->context, work->mesh, joining, &work->patches));
    return VXL_RESERVE(work->context, work->parts, work->patches.all.count + 1);
}

static const vxl_patch *patch_of(const orienter *work, size_t face) {
    return &work->patches.all.at[work->patches.of_faces[face] >> 1];
}

/* Wound as its patch is. `parts` is by patch, or NULL while they are not known. */
static vxl_shell_face settled_face(const orienter *work, const uint32_t *parts, size_t face) {
    vxl_shell_face own = work->mesh->faces.at[face];
    own.part = parts ? parts[work->patches.of_faces[face] >> 1] : 0;
    own.is_two_sided = patch_of(work, face)->is_two_sided;
    if ((patch_of(work, face)->sign < 0) != (work->patches.of_faces[face] & 1))
        vxl_turn_face(&own);
    return own;
}

static void settle_faces(const orienter *work, const uint32_t *parts) {
    vxl_shell_mesh *mesh = work->mesh;
    size_t kept = 0;
    for (size_t face = 0; face < mesh->faces.count; face++) {
        mesh->faces.at[kept] = settled_face(work, parts, face);
        kept += patch_of(work, face)->sign != 0;
    }
    mesh->faces.count = kept;
}

static vxl_status set_bodies_aside(orienter *work) {
    size_t body_faces = 0;
    for (size_t i = 0; i < work->patches.all.count; i++) {
        const vxl_patch *patch = &work->patches.all.at[i];
        const bool is_body =
            patch->hem_count == 0 && fabs(vxl_fullness(&patch->moments)) > VXL_LEAST_BODY_FULLNESS;
        work->parts.at[i] = is_body ? work->body_count++ : VXL_ABSENT;
        body_faces += is_body ? patch->face_count : 0;
    }
    VXL_TRY(VXL_RESERVE(work->context, work->bodies, body_faces));
    vxl_shell_mesh *mesh = work->mesh;
    size_t kept = 0;
    for (size_t face = 0; face < mesh->faces.count; face++) {
        const vxl_shell_face own = settled_face(work, work->parts.at, face);
        if (own.part != VXL_ABSENT)
            work->bodies.at[work->bodies.count++] = own;
        else
            mesh->faces.at[kept++] = mesh->faces.at[face];
    }
    mesh->faces.count = kept;
    return VXL_OK;
}

static vxl_status move_to_bodies(orienter *work, const uint32_t *bodies_of_points) {
    vxl_shell_mesh *mesh = work->mesh;
    VXL_TRY(VXL_RESERVE(work->context, work->bodies, mesh->faces.count));
    size_t kept = 0;
    for (size_t face = 0; face < mesh->faces.count; face++) {
        vxl_shell_face own = mesh->faces.at[face];
        own.part = bodies_of_points[own.corners[0]];
        if (own.part != VXL_ABSENT)
            work->bodies.at[work->bodies.count++] = own;
        else
            mesh->faces.at[kept++] = mesh->faces.at[face];
    }
    mesh->faces.count = kept;
    return find_patches(work, VXL_JOIN_BODIES);
}

static vxl_status set_seamless_bodies_aside(orienter *work) {
    uint32_t *bodies = NULL;
    vxl_status status =
        vxl_find_seamless_bodies(work->context, work->mesh, &work->patches, &bodies, &work->body_count);
    if (status == VXL_OK && work->body_count > 0)
        status = move_to_bodies(work, bodies);
    free(bodies);
    return status;
}

static vxl_status untangle(orienter *work) {
    VXL_TRY(set_bodies_aside(work));
    VXL_TRY(find_patches(work, VXL_JOIN_PAIRS));
    bool has_twins = false;
    VXL_TRY(vxl_merge_twins(work->context, &work->patches, &has_twins));
    if (!has_twins)
        return VXL_OK;
    settle_faces(work, NULL);
    return find_patches(work, VXL_JOIN_PAIRS);
}

static vxl_status find_rim(const orienter *work) {
    vxl_shell_mesh *mesh = work->mesh;
    for (size_t i = 0; i < work->patches.seams.count; i++) {
        const vxl_seam *seam = &work->patches.seams.at[i];
        const bool rises = seam->excess > 0;
        VXL_TRY(VXL_RESERVE(work->context, mesh->rim, (size_t)abs(seam->excess)));
        for (int32_t k = 0; k < abs(seam->excess); k++)
            mesh->rim.at[mesh->rim.count++] =
                (vxl_rim_edge){rises ? seam->low : seam->high, rises ? seam->high : seam->low,
                               work->parts.at[seam->some_patch], seam->apex, k > 0};
    }
    return VXL_OK;
}

static vxl_status orient(orienter *work) {
    vxl_shell_mesh *mesh = work->mesh;
    VXL_TRY(find_patches(work, VXL_JOIN_BODIES));
    VXL_TRY(set_seamless_bodies_aside(work));
    if (work->patches.is_tangled)
        VXL_TRY(untangle(work));
    VXL_TRY(vxl_balance(work->context, &work->patches));
    const uint32_t first_body = vxl_number_parts(&work->patches, work->parts.at);
    VXL_TRY(find_rim(work));
    settle_faces(work, work->parts.at);
    for (size_t i = 0; i < work->bodies.count; i++) {
        work->bodies.at[i].part += first_body;
        mesh->faces.at[mesh->faces.count++] = work->bodies.at[i];
    }
    mesh->part_count = first_body + work->body_count;
    return VXL_OK;
}

vxl_status vxl_orient(vxl_context *context, vxl_shell_mesh *mesh) {
    orienter work = {context, mesh};
    const vxl_status status = orient(&work);
    vxl_patches_free(&work.patches);
    free(work.parts.at);
    free(work.bodies.at);
    return status;
}
