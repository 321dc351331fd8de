/* Joins faces at their edges into parts. Simple edges are joined first, so that what they connect can decide
 * how the faces pair up at branches. */
#include "voxelize/solid/shell/parts.h"

#include "base/sets.h"

#include <stdlib.h>

/* A closed part of so few faces may be a polygon and its back. */
enum { FEW_FACES = 8 };

/* Neighbouring faces lie far apart in the list, so each lookup would miss the cache. */
VXL_ALWAYS_INLINE void fetch_links_ahead(const vxl_face_pairing *join, size_t half) {
    enum { HALVES_AHEAD = 48 };
    const size_t end = vxl_min_size(half + HALVES_AHEAD + 2, 3 * join->mesh->faces.count);
    for (size_t i = half + HALVES_AHEAD; i < end; i++)
        __builtin_prefetch(&join->links[vxl_face_of(join->edges.halves[i])]);
}

/* Joins faces either at the branches or at the simple edges. Unless faces `may_fold` onto each other, two
 * that are oriented alike are joined without a look at their positions. */
static vxl_status join_at_edges(vxl_face_pairing *join, bool at_branches, bool may_fold) {
    const vxl_edges *edges = &join->edges;
    for (uint32_t point = 0, first = 0; point < join->mesh->points.count; point++) {
        VXL_TRY(vxl_poll_at(join->context, point));
        for (uint32_t count = 0; first < edges->ends[point]; first += count) {
            fetch_links_ahead(join, first);
            const vxl_half_edge *halves = edges->halves + first;
            count = vxl_edge_valence(edges, point, first);
            const bool is_simple = !may_fold && count == 2 && (halves[0] ^ halves[1]) & 1;
            if (is_simple && vxl_unite_opposed(join->links, (uint32_t)halves[0], (uint32_t)halves[1]))
                continue;
            if (count > 2 || !at_branches)
                VXL_TRY(vxl_pair_faces(join, point, halves, count, at_branches));
        }
    }
    return VXL_OK;
}

static vxl_status note_patches(const vxl_face_pairing *join) {
    vxl_shell_mesh *mesh = join->mesh;
    free(mesh->patches);
    VXL_TRY(VXL_ALLOCATE_LARGE(join->context, mesh->patches, mesh->faces.count));
    for (uint32_t face = 0; face < mesh->faces.count; face++)
        mesh->patches[face] = vxl_signed_root_of(join->links, face << 1) >> 1;
    return VXL_OK;
}

/* Afterwards `links` has each face's part << 1 | whether it must be flipped. */
static vxl_status join_faces(vxl_face_pairing *join, bool may_fold) {
    vxl_shell_mesh *mesh = join->mesh;
    mesh->boundary.count = mesh->overlaps.count = 0;
    vxl_separate_signed(join->links, mesh->faces.count);
    VXL_TRY(join_at_edges(join, false, may_fold));
    if (mesh->overlaps.count > 0)
        VXL_TRY(note_patches(join));
    if (join->has_branches)
        VXL_TRY(join_at_edges(join, true, true));
    mesh->part_count = vxl_number_signed_sets(join->links, mesh->faces.count);
    return VXL_OK;
}

static vxl_status look_for_small_closed_part(const vxl_face_pairing *join, bool *found) {
    const vxl_shell_mesh *mesh = join->mesh;
    uint32_t *sizes = NULL;
    VXL_TRY(VXL_ALLOCATE(join->context, sizes, mesh->part_count + 1));
    for (size_t face = 0; face < mesh->faces.count; face++)
        sizes[join->links[face] >> 1]++;
    for (size_t i = 0; i < mesh->boundary.count; i++)
        sizes[join->links[mesh->boundary.at[i].part] >> 1] = FEW_FACES + 1;
    for (size_t part = 0; part < mesh->part_count; part++)
        *found |= sizes[part] <= FEW_FACES;
    free(sizes);
    return VXL_OK;
}

static vxl_status index_edges(vxl_face_pairing *join) {
    vxl_edges_free(&join->edges);
    VXL_TRY(vxl_find_edges(join->context, join->mesh, &join->edges));
    return join->edges.is_non_manifold ? vxl_find_closed_ranges(join) : VXL_OK;
}

static vxl_status find_parts(vxl_face_pairing *join) {
    vxl_shell_mesh *mesh = join->mesh;
    const size_t fronts = mesh->faces.count;
    VXL_TRY(index_edges(join));
    if (join->edges.is_non_manifold && join->edges.is_on_odd_edge)
        VXL_TRY(vxl_add_back_faces(join));
    if (mesh->faces.count > fronts)
        VXL_TRY(index_edges(join));
    VXL_TRY(VXL_ALLOCATE_LARGE(join->context, join->links, mesh->faces.count + 1));
    bool may_fold = join->edges.is_non_manifold;
    if (!may_fold) {
        VXL_TRY(join_faces(join, false));
        if (mesh->part_count > 1 || mesh->faces.count <= FEW_FACES)
            VXL_TRY(look_for_small_closed_part(join, &may_fold));
    }
    if (may_fold)
        VXL_TRY(join_faces(join, true));
    for (size_t face = 0; face < mesh->faces.count; face++)
        vxl_move_face(&mesh->faces.at[face], join->links[face]);
    vxl_move_boundary(mesh, join->links);
    return VXL_OK;
}

vxl_status vxl_find_parts(vxl_context *context, const vxl_scene *scene, vxl_shell_mesh *mesh) {
    vxl_face_pairing join = {context, scene, mesh};
    const vxl_status status = find_parts(&join);
    vxl_edges_free(&join.edges);
    VXL_FREE_ALL(join.links, join.ranges);
    return status;
}
