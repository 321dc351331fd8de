/* A part is a set of faces that join at their edges. Plain edges are joined first, so that what they connect
 * can decide the forks. */
#include "base/sets.h"
#include "voxelize/solid/shell/back_faces.h"
#include "voxelize/solid/shell/closed_ranges.h"
#include "voxelize/solid/shell/pairing.h"

#include <stdlib.h>

/* A closed part of so few faces may be a polygon and its back. */
enum { FEW_FACES = 8 };

/* Neighbours' numbers lie far apart, so each would wait for memory. */
VXL_PREFETCHER void fetch_links_ahead(const vxl_face_pairing *join, size_t half) {
    enum { HALVES_AHEAD = 48 };
    const size_t end = vxl_min_size(half + HALVES_AHEAD + 2, 3 * join->mesh->faces.count);
    for (size_t i = half + HALVES_AHEAD; i < end; i++)
        __builtin_prefetch(&join->links[vxl_face_of(join->edges.halves[i])]);
}

/* Joins either at the forks or at the plain edges, as neighbours.h defines them. Unless the mesh `may_fold`,
 * two faces that are wound alike are joined without a look at their positions. */
static vxl_status join_at_edges(vxl_face_pairing *join, bool at_branches, bool may_fold) {
    const vxl_edges *edges = &join->edges;
    for (uint32_t point = 0, first = 0; point < join->mesh->points.count; point++) {
        VXL_TRY(vxl_poll_at(join->context, point));
        for (uint32_t count = 0; first < edges->ends[point]; first += count) {
            fetch_links_ahead(join, first);
            const vxl_half_edge *halves = edges->halves + first;
            count = vxl_edge_valence(edges, point, first);
            const bool is_plain = !may_fold && count == 2 && (halves[0] ^ halves[1]) & 1;
            if (is_plain && vxl_unite_opposed(join->links, (uint32_t)halves[0], (uint32_t)halves[1]))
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
    mesh->patches = vxl_large_zeros(mesh->faces.count, sizeof *mesh->patches);
    if (!mesh->patches)
        return VXL_OUT_OF_MEMORY(join->context);
    for (uint32_t face = 0; face < mesh->faces.count; face++)
        mesh->patches[face] = vxl_signed_root_of(join->links, face << 1) >> 1;
    return VXL_OK;
}

/* Leaves each face's part, and whether it is to be turned, in the links. */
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
    uint32_t *sizes = calloc(mesh->part_count + 1, sizeof *sizes);
    if (!sizes)
        return VXL_OUT_OF_MEMORY(join->context);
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
    if (!join->edges.is_non_manifold)
        return VXL_OK;
    free(join->ranges);
    join->ranges = vxl_large_zeros(join->mesh->faces.count, sizeof *join->ranges);
    return join->ranges ? vxl_find_closed_ranges(join->context, join->mesh, join->ranges)
                        : VXL_OUT_OF_MEMORY(join->context);
}

static vxl_status find_parts(vxl_face_pairing *join) {
    vxl_shell_mesh *mesh = join->mesh;
    const size_t fronts = mesh->faces.count;
    VXL_TRY(index_edges(join));
    if (join->edges.is_non_manifold && join->edges.is_on_odd_edge)
        VXL_TRY(vxl_add_back_faces(join->context, &join->edges, join->ranges, mesh));
    if (mesh->faces.count > fronts)
        VXL_TRY(index_edges(join));
    join->links = vxl_large_zeros(mesh->faces.count + 1, sizeof *join->links);
    if (!join->links)
        return VXL_OUT_OF_MEMORY(join->context);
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
    for (vxl_boundary_edge *edge = mesh->boundary.at; edge < VXL_END(mesh->boundary); edge++)
        vxl_move_boundary_edge(edge, join->links[edge->part]);
    return VXL_OK;
}

vxl_status vxl_find_parts(vxl_context *context, const vxl_scene *scene, vxl_shell_mesh *mesh) {
    vxl_face_pairing join = {context, scene, mesh};
    const vxl_status status = find_parts(&join);
    vxl_edges_free(&join.edges);
    free(join.links);
    free(join.ranges);
    return status;
}
