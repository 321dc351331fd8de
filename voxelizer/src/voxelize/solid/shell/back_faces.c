/* Rooms that share walls of no thickness cannot all be closed by faces that count once. With a back face
 * added to every face, each room and the outside have a closed surface of their own. */
#include "base/sets.h"
#include "voxelize/solid/shell/parts.h"

/* A surface with more faces than this for each odd junction is a flawed body, and stays single-sided. */
enum { MOST_FACES_PER_JUNCTION = 64 };

/* An odd junction is an edge at which three, five or more different faces meet. */
typedef struct surface_counts {
    uint32_t faces, junctions, open_edges;
} surface_counts;

/* Puts the edge's faces in one set, and counts the edge at one of them. */
static void take_edge(const vxl_shell_mesh *mesh, uint32_t low_point, const vxl_half_edge *halves,
                      uint32_t count, const uint32_t *ranges, uint32_t *sets, surface_counts *counts) {
    const vxl_half_edge *last = NULL;
    uint32_t different = 0;
    for (const vxl_half_edge *half = halves; half < halves + count; half++) {
        if (ranges[vxl_face_of(*half)] != VXL_ABSENT)
            continue;
        different += !last || vxl_apex_of(mesh, low_point, *last) != vxl_apex_of(mesh, low_point, *half);
        if (last)
            vxl_unite(sets, vxl_face_of(*last), vxl_face_of(*half));
        last = half;
    }
    if (different == 1)
        counts[vxl_face_of(*last)].open_edges++;
    else if (different % 2 != 0)
        counts[vxl_face_of(*last)].junctions++;
}

static vxl_status add_back_faces(const vxl_face_pairing *join, uint32_t *sets, surface_counts *counts) {
    vxl_shell_mesh *mesh = join->mesh;
    const uint32_t fronts = (uint32_t)mesh->faces.count;
    for (uint32_t face = 0; face < fronts; face++)
        sets[face] = face;
    for (uint32_t point = 0, first = 0; point < mesh->points.count; point++) {
        VXL_TRY(vxl_poll_at(join->context, point));
        for (uint32_t count = 0; first < join->edges.ends[point]; first += count) {
            count = vxl_edge_valence(&join->edges, point, first);
            take_edge(mesh, point, join->edges.halves + first, count, join->ranges, sets, counts);
        }
    }
    for (uint32_t face = 0; face < fronts; face++) {
        surface_counts *all = &counts[vxl_root_of(sets, face)];
        all->faces++;
        all->junctions += all != &counts[face] ? counts[face].junctions : 0;
        all->open_edges += all != &counts[face] ? counts[face].open_edges : 0;
    }
    for (uint32_t face = 0; face < fronts; face++) {
        const surface_counts *all = &counts[vxl_root_of(sets, face)];
        if (all->junctions <= all->open_edges || all->junctions < all->faces / MOST_FACES_PER_JUNCTION)
            continue;
        vxl_shell_face back = mesh->faces.at[face];
        back.corners[1] = mesh->faces.at[face].corners[2];
        back.corners[2] = mesh->faces.at[face].corners[1];
        VXL_TRY(VXL_APPEND(join->context, mesh->faces, &back, 1));
    }
    return VXL_OK;
}

vxl_status vxl_add_back_faces(const vxl_face_pairing *join) {
    uint32_t *sets = vxl_large_zeros(join->mesh->faces.count, sizeof *sets);
    surface_counts *counts = vxl_large_zeros(join->mesh->faces.count, sizeof *counts);
    const vxl_status status =
        sets && counts ? add_back_faces(join, sets, counts) : VXL_OUT_OF_MEMORY(join->context);
    VXL_FREE_ALL(sets, counts);
    return status;
}
