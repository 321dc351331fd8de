#include "solid/shell/patches.h"

#include "base/sets.h"
#include "solid/shell/edges.h"

#include <stdlib.h>

void vxl_patches_free(vxl_patches *patches) {
    free(patches->all.at);
    free(patches->seams.at);
    free(patches->hems.at);
    free(patches->unmatched.at);
    free(patches->of_faces);
    *patches = (vxl_patches){0};
}

/* Whether two faces lie one upon the other, as doubled ones do around a hole. */
static bool is_fold(const vxl_shell_mesh *mesh, const vxl_face_side sides[2]) {
    double normals[2][3];
    const double areas = vxl_face_normal(mesh, vxl_face_of(sides[0]), normals[0]) *
                         vxl_face_normal(mesh, vxl_face_of(sides[1]), normals[1]);
    return ((sides[0] ^ sides[1]) & 1 ? -1 : 1) * vxl_dot(normals[0], normals[1]) > 0.9999 * areas;
}

static vxl_status add_seam(vxl_context *context, const vxl_shell_mesh *mesh, uint32_t low,
                           const vxl_face_side *sides, uint32_t count, vxl_patches *patches) {
    VXL_TRY(VXL_RESERVE(context, patches->seams, 1));
    VXL_TRY(VXL_RESERVE(context, patches->hems, count));
    for (uint32_t i = 0; i < count; i++)
        patches->hems.at[patches->hems.count++] =
            (vxl_hem){(uint32_t)patches->seams.count, sides[i] & 1 ? 1 : -1, vxl_face_of(sides[i])};
    const uint32_t *corners = mesh->faces.at[vxl_face_of(sides[0])].corners;
    const uint32_t high = vxl_higher_point(sides[0]);
    patches->seams.at[patches->seams.count++] = (vxl_seam){
        low, high, count, .apex = count > 1 ? VXL_ABSENT : corners[0] ^ corners[1] ^ corners[2] ^ low ^ high};
    return VXL_OK;
}

/* Where each face is listed with its double, a body's two are not neighbours but one apart. */
static void take_pair(const vxl_face_side *sides, uint32_t number, bool alternates, vxl_face_side pair[2]) {
    const uint32_t first = alternates ? 2 * number - number % 2 : 2 * number;
    pair[0] = sides[first];
    pair[1] = sides[first + 1 + alternates];
}

/* Neighbours run opposite ways along their edge. False if these cannot, as where a twisted band closes. */
static bool join(const vxl_shell_mesh *mesh, const vxl_edges *edges, vxl_joining joining,
                 const vxl_face_side *sides, uint32_t count, vxl_patches *patches) {
    if (count % 2 != 0 || (count > 2 && joining == VXL_JOIN_PAIRS))
        return false;
    const bool alternates = count % 4 == 0 && is_fold(mesh, sides) && is_fold(mesh, sides + 2);
    vxl_face_side pair[2];
    for (uint32_t i = 0; i < count / 2 && patches->is_tangled; i++) {
        take_pair(sides, i, alternates, pair);
        /* Where no edge is open, the winding is better evidence than the order. */
        if ((edges->is_closed_at_junctions && !((pair[0] ^ pair[1]) & 1)) || is_fold(mesh, pair))
            return false;
        /* Or an inner wall that ends at a hole would pass for the outside. */
        if (mesh->faces.at[vxl_face_of(pair[0])].is_two_sided !=
            mesh->faces.at[vxl_face_of(pair[1])].is_two_sided)
            return false;
    }
    bool is_joined = true;
    for (uint32_t i = 0; i < count / 2; i++) {
        take_pair(sides, i, alternates, pair);
        is_joined &= vxl_unite_opposed(patches->of_faces, (uint32_t)pair[0], (uint32_t)pair[1]);
    }
    return is_joined;
}

/* Neighbours' numbers lie far apart, so each would wait for memory. */
VXL_PREFETCHER void fetch_links_ahead(const vxl_shell_mesh *mesh, const vxl_edges *edges, size_t side,
                                      const uint32_t *links) {
    enum { SIDES_AHEAD = 48 };
    for (size_t i = side + SIDES_AHEAD; i < vxl_min_size(side + SIDES_AHEAD + 2, 3 * mesh->faces.count); i++)
        __builtin_prefetch(&links[vxl_face_of(edges->sides[i])]);
}

static vxl_status join_faces(vxl_context *context, const vxl_shell_mesh *mesh, const vxl_edges *edges,
                             vxl_joining joining, vxl_patches *patches) {
    patches->is_tangled = edges->has_junctions || joining == VXL_JOIN_PAIRS;
    vxl_separate_signed(patches->of_faces, mesh->faces.count);
    for (uint32_t point = 0, first = 0; point < mesh->points.count; point++) {
        VXL_TRY(vxl_poll_at(context, point));
        for (uint32_t count = 0; first < edges->ends[point]; first += count) {
            fetch_links_ahead(mesh, edges, first, patches->of_faces);
            count = vxl_sides_of_edge(edges, point, first);
            const int32_t excess = vxl_excess_of(edges->sides + first, count);
            if (excess != 0) {
                VXL_TRY(VXL_RESERVE(context, patches->unmatched, 1));
                patches->unmatched.at[patches->unmatched.count++] =
                    (vxl_unmatched_edge){point, vxl_higher_point(edges->sides[first]), excess};
            }
            if (!join(mesh, edges, joining, edges->sides + first, count, patches))
                VXL_TRY(add_seam(context, mesh, point, edges->sides + first, count, patches));
        }
    }
    return VXL_OK;
}

/* `all_agree` gets whether every face is wound as its patch's first is. */
static vxl_status list_patches(vxl_context *context, const vxl_shell_mesh *mesh, vxl_patches *patches,
                               bool *all_agree) {
    const uint32_t count = vxl_number_signed_sets(patches->of_faces, mesh->faces.count);
    VXL_TRY(VXL_RESERVE(context, patches->all, count + 1));
    while (patches->all.count < count)
        patches->all.at[patches->all.count++] = (vxl_patch){.sign = 1};
    *all_agree = true;
    for (uint32_t face = 0; face < mesh->faces.count; face++) {
        patches->all.at[patches->of_faces[face] >> 1].face_count++;
        *all_agree &= !(patches->of_faces[face] & 1);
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
    for (uint32_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        vxl_patch *patch = &patches->all.at[patches->of_faces[face] >> 1];
        const double sign = patches->of_faces[face] & 1 ? -1 : 1;
        patch->majority += sign * vxl_moments_add(&patch->moments, mesh, face, sign);
        patch->is_two_sided = mesh->faces.at[face].is_two_sided;
    }
    for (size_t i = 0; i < patches->all.count; i++) {
        vxl_patch *patch = &patches->all.at[i];
        const bool is_tie = patch->is_two_sided || fabs(patch->majority) <= 1e-6 * patch->moments.area;
        patch->sign = (is_tie ? vxl_fullness(&patch->moments) : patch->majority) < 0 ? -1 : 1;
    }
    return VXL_OK;
}

vxl_status vxl_find_patches(vxl_context *context, const vxl_shell_mesh *mesh, vxl_joining joining,
                            vxl_patches *patches) {
    *patches = (vxl_patches){.of_faces = vxl_large_zeros(mesh->faces.count + 1, sizeof(uint32_t))};
    if (!patches->of_faces)
        return VXL_OUT_OF_MEMORY(context);
    vxl_edges edges;
    vxl_status status = vxl_find_edges(context, mesh, &edges);
    if (status == VXL_OK)
        status = join_faces(context, mesh, &edges, joining, patches);
    vxl_edges_free(&edges);
    VXL_TRY(status);
    bool all_agree = false;
    VXL_TRY(list_patches(context, mesh, patches, &all_agree));
    VXL_TRY(group_hems(context, patches));
    /* A lone triangle or quad and its back close each other, without a junction. */
    for (size_t i = 0; i < patches->all.count; i++)
        patches->is_tangled |= patches->all.at[i].hem_count == 0 && patches->all.at[i].face_count <= 4;
    return all_agree && !patches->is_tangled ? VXL_OK : weigh_patches(context, mesh, patches);
}
