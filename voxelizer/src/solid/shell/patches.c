/* Until the patches are numbered, `of_faces` has an earlier face of the patch in place of its number. */
#include "solid/shell/patches.h"

#include "solid/shell/edges.h"

#include <stdlib.h>

void vxl_patches_free(vxl_patches *patches) {
    free(patches->all.at);
    free(patches->seams.at);
    free(patches->hems.at);
    free(patches->of_faces);
    *patches = (vxl_patches){0};
}

/* The first face of its patch so far << 1 | whether the side rises, were it wound as that one is. */
static uint32_t follow(uint32_t *links, vxl_face_side side) {
    uint32_t at = (uint32_t)side;
    while (links[at >> 1] >> 1 != at >> 1) {
        uint32_t *link = &links[at >> 1];
        *link = links[*link >> 1] ^ (*link & 1);
        at = *link ^ (at & 1);
    }
    return at;
}

/* Neighbours run opposite ways along their edge. False if these cannot, as where a twisted band closes. */
static bool join(uint32_t *links, const vxl_face_side sides[2]) {
    const uint32_t a = follow(links, sides[0]);
    const uint32_t b = follow(links, sides[1]);
    if (a >> 1 != b >> 1)
        links[(a > b ? a : b) >> 1] = ((a > b ? b : a) & ~1U) | (~(a ^ b) & 1);
    return a != b;
}

/* Whether two faces lie one upon the other, as doubled ones do around a hole. */
static bool is_fold(const vxl_shell_mesh *mesh, const vxl_face_side sides[2]) {
    double normals[2][3];
    const double areas = vxl_face_normal(mesh, vxl_face_of(sides[0]), normals[0]) *
                         vxl_face_normal(mesh, vxl_face_of(sides[1]), normals[1]);
    return ((sides[0] ^ sides[1]) & 1 ? -1 : 1) * vxl_dot(normals[0], normals[1]) > 0.9999 * areas;
}

static vxl_status add_seam(vxl_context *context, uint32_t low, const vxl_face_side *sides, uint32_t count,
                           vxl_patches *patches) {
    VXL_TRY(VXL_RESERVE(context, patches->seams, 1));
    VXL_TRY(VXL_RESERVE(context, patches->hems, count));
    for (uint32_t i = 0; i < count; i++)
        patches->hems.at[patches->hems.count++] =
            (vxl_hem){(uint32_t)patches->seams.count, sides[i] & 1 ? 1 : -1, vxl_face_of(sides[i])};
    patches->seams.at[patches->seams.count++] = (vxl_seam){low, vxl_higher_point(sides[0]), count};
    return VXL_OK;
}

static vxl_status join_faces(vxl_context *context, const vxl_shell_mesh *mesh, const vxl_edges *edges,
                             vxl_patches *patches) {
    patches->has_junctions = edges->has_junctions;
    for (uint32_t face = 0; face < mesh->faces.count; face++)
        patches->of_faces[face] = face << 1;
    for (uint32_t point = 0, first = 0; point < mesh->points.count; point++) {
        VXL_TRY(vxl_poll_at(context, point));
        for (uint32_t count = 0; first < edges->ends[point]; first += count) {
            const vxl_face_side *sides = edges->sides + first;
            for (count = 1; first + count < edges->ends[point] &&
                            vxl_higher_point(sides[count]) == vxl_higher_point(sides[0]);)
                count++;
            if (count != 2 || (edges->has_junctions && is_fold(mesh, sides)) ||
                !join(patches->of_faces, sides))
                VXL_TRY(add_seam(context, point, sides, count, patches));
        }
    }
    return VXL_OK;
}

/* `is_plain` gets whether every face is one-sided and agrees with its patch. */
static vxl_status number_patches(vxl_context *context, const vxl_shell_mesh *mesh, vxl_patches *patches,
                                 bool *is_plain) {
    uint32_t *own = patches->of_faces;
    *is_plain = true;
    for (uint32_t face = 0; face < mesh->faces.count; face++) {
        if (own[face] >> 1 == face) {
            VXL_TRY(VXL_RESERVE(context, patches->all, 1));
            own[face] = (uint32_t)patches->all.count << 1;
            patches->all.at[patches->all.count++] = (vxl_patch){.sign = 1};
        } else {
            own[face] = own[own[face] >> 1] ^ (own[face] & 1);
        }
        *is_plain &= !(own[face] & 1) && mesh->faces.at[face].part != VXL_TWO_SIDED;
    }
    return VXL_OK;
}

static vxl_status group_hems(vxl_context *context, vxl_patches *patches) {
    vxl_hem *grouped = calloc(patches->hems.count + 1, sizeof *grouped);
    if (!grouped)
        return VXL_OUT_OF_MEMORY(context);
    for (size_t i = 0; i < patches->hems.count; i++)
        patches->all.at[patches->of_faces[patches->hems.at[i].face] >> 1].hem_count++;
    for (uint32_t i = 0, end = 0; i < patches->all.count; i++)
        patches->all.at[i].first_hem = end += patches->all.at[i].hem_count;
    for (size_t i = 0; i < patches->hems.count; i++) {
        vxl_hem hem = patches->hems.at[i];
        hem.direction *= patches->of_faces[hem.face] & 1 ? -1 : 1;
        grouped[--patches->all.at[patches->of_faces[hem.face] >> 1].first_hem] = hem;
    }
    free(patches->hems.at);
    patches->hems.at = grouped;
    patches->hems.capacity = patches->hems.count;
    return VXL_OK;
}

/* Where the area does not decide a patch's winding, it faces out. */
static vxl_status weigh_patches(vxl_context *context, const vxl_shell_mesh *mesh,
                                const vxl_patches *patches) {
    for (size_t i = 0; i < patches->all.count; i++)
        patches->all.at[i].is_two_sided = true;
    for (uint32_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        vxl_patch *patch = &patches->all.at[patches->of_faces[face] >> 1];
        const double sign = patches->of_faces[face] & 1 ? -1 : 1;
        const double area = vxl_moments_add(&patch->moments, mesh, face, sign);
        if (mesh->faces.at[face].part != VXL_TWO_SIDED) {
            patch->majority += sign * area;
            patch->is_two_sided = false;
        }
    }
    for (size_t i = 0; i < patches->all.count; i++) {
        vxl_patch *patch = &patches->all.at[i];
        const bool is_tie = fabs(patch->majority) <= 1e-6 * patch->moments.area;
        patch->sign = (is_tie ? vxl_fullness(&patch->moments) : patch->majority) < 0 ? -1 : 1;
    }
    return VXL_OK;
}

vxl_status vxl_find_patches(vxl_context *context, const vxl_shell_mesh *mesh, vxl_patches *patches) {
    *patches = (vxl_patches){.of_faces = vxl_large_zeros(mesh->faces.count + 1, sizeof(uint32_t))};
    if (!patches->of_faces)
        return VXL_OUT_OF_MEMORY(context);
    vxl_edges edges;
    vxl_status status = vxl_find_edges(context, mesh, &edges);
    if (status == VXL_OK)
        status = join_faces(context, mesh, &edges, patches);
    vxl_edges_free(&edges);
    VXL_TRY(status);
    bool is_plain = false;
    VXL_TRY(number_patches(context, mesh, patches, &is_plain));
    VXL_TRY(group_hems(context, patches));
    return is_plain && !patches->has_junctions ? VXL_OK : weigh_patches(context, mesh, patches);
}
