#include "solid/shell/patches.h"

#include <stdlib.h>

void vxl_patches_free(vxl_patches *patches) {
    free(patches->all.at);
    free(patches->seams.at);
    free(patches->hems.at);
    free(patches->order);
    free(patches->notes);
    free(patches->across);
    *patches = (vxl_patches){0};
}

/* As its patch is wound. */
static bool rises(const vxl_shell_mesh *mesh, const vxl_patches *patches, uint32_t side) {
    return vxl_side_rises(mesh, side) != ((patches->notes[side / 3] & VXL_TURNED) != 0);
}

/* A twisted band has no one winding, and gets a seam where its two ends meet. */
static vxl_status cut_between(vxl_context *context, const vxl_shell_mesh *mesh, uint32_t side,
                              vxl_patches *patches) {
    const uint32_t ends[2] = {vxl_side_point(mesh, side, 0), vxl_side_point(mesh, side, 1)};
    VXL_TRY(VXL_RESERVE(context, patches->seams, 1));
    const uint32_t other = patches->across[side];
    patches->across[side] = patches->across[other] = VXL_AT_SEAM | (uint32_t)patches->seams.count;
    patches->seams.at[patches->seams.count++] =
        (vxl_seam){ends[ends[0] > ends[1]], ends[ends[0] < ends[1]], 2};
    return VXL_OK;
}

static vxl_status cross_side(vxl_context *context, const vxl_shell_mesh *mesh, uint32_t side,
                             vxl_patch *patch, vxl_patches *patches) {
    const bool own_rises = rises(mesh, patches, side);
    const uint32_t other = patches->across[side];
    if (!(other & VXL_AT_SEAM)) {
        const bool disagrees = rises(mesh, patches, other) == own_rises;
        if (!patches->notes[other / 3]) {
            patches->notes[other / 3] = disagrees ? VXL_FOUND | VXL_TURNED : VXL_FOUND;
            patches->order[patch->first_face + patch->face_count++] = other / 3;
            return VXL_OK;
        }
        if (!disagrees)
            return VXL_OK;
        VXL_TRY(cut_between(context, mesh, side, patches));
    }
    VXL_TRY(VXL_RESERVE(context, patches->hems, 1));
    patches->hems.at[patches->hems.count++] =
        (vxl_hem){patches->across[side] & ~VXL_AT_SEAM, own_rises ? 1 : -1};
    patch->hem_count++;
    return VXL_OK;
}

/* Breadth first, from its first face. Where the area does not decide its winding, it faces out. */
static vxl_status grow(vxl_context *context, const vxl_shell_mesh *mesh, vxl_patch *patch,
                       vxl_patches *patches) {
    double majority = 0;
    for (uint32_t i = patch->first_face; i < patch->first_face + patch->face_count; i++) {
        VXL_TRY(vxl_poll_at(context, i));
        const uint32_t face = patches->order[i];
        for (uint32_t k = 0; k < 3; k++)
            VXL_TRY(cross_side(context, mesh, 3 * face + k, patch, patches));
        const double sign = patches->notes[face] & VXL_TURNED ? -1 : 1;
        const double area = vxl_moments_add(&patch->moments, mesh, face, sign);
        if (mesh->faces.at[face].part != VXL_TWO_SIDED) {
            majority += sign * area;
            patch->is_two_sided = false;
        }
    }
    const bool is_tie = fabs(majority) <= 1e-6 * patch->moments.area;
    patch->sign = (is_tie ? vxl_fullness(&patch->moments) : majority) < 0 ? -1 : 1;
    return VXL_OK;
}

vxl_status vxl_find_patches(vxl_context *context, const vxl_shell_mesh *mesh, vxl_patches *patches) {
    *patches = (vxl_patches){0};
    VXL_TRY(vxl_find_edges(context, mesh, patches));
    patches->order = vxl_large_zeros(mesh->faces.count + 1, sizeof *patches->order);
    patches->notes = vxl_large_zeros(mesh->faces.count + 1, sizeof *patches->notes);
    if (!patches->order || !patches->notes)
        return VXL_OUT_OF_MEMORY(context);
    for (uint32_t face = 0, found = 0; face < mesh->faces.count; face++) {
        if (patches->notes[face])
            continue;
        VXL_TRY(VXL_RESERVE(context, patches->all, 1));
        vxl_patch *patch = &patches->all.at[patches->all.count++];
        *patch = (vxl_patch){found, 1, (uint32_t)patches->hems.count, .is_two_sided = true};
        patches->order[found] = face;
        patches->notes[face] = VXL_FOUND;
        VXL_TRY(grow(context, mesh, patch, patches));
        found += patch->face_count;
    }
    return VXL_OK;
}
