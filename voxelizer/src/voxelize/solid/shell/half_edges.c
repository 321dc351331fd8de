/* A counting sort orders the half-edges by their lower point. Each point's are then sorted by the higher. */
#include "voxelize/solid/shell/half_edges.h"

#include "base/task_queue.h"

#include <stdlib.h>

enum { FEW_KEYS = 24, POINTS_PER_SLICE = 1 << 14 };

static void sort_keys(uint64_t *keys, size_t count) {
    if (count > FEW_KEYS) {
        qsort(keys, count, sizeof *keys, vxl_compare_keys);
        return;
    }
    /* Distinct keys can be placed by rank. Without branches, that is several times faster on so few. */
    uint64_t sorted[FEW_KEYS];
    for (size_t i = 0; i < count; i++) {
        size_t rank = 0;
        for (size_t k = 0; k < count; k++)
            rank += keys[k] < keys[i];
        sorted[rank] = keys[i];
    }
    for (size_t i = 0; i < count; i++)
        keys[i] = sorted[i];
}

static vxl_status sort_by_lower_point(vxl_context *context, const vxl_shell_mesh *mesh,
                                      const vxl_edges *edges) {
    for (size_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        const uint32_t *corners = mesh->faces.at[face].corners;
        for (int k = 0; k < 3; k++)
            edges->ends[vxl_min_size(corners[k], corners[(k + 1) % 3]) + 1]++;
    }
    for (size_t point = 1; point < mesh->points.count; point++)
        edges->ends[point] += edges->ends[point - 1];
    for (size_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        const uint32_t *corners = mesh->faces.at[face].corners;
        for (size_t k = 0; k < 3; k++) {
            const size_t low = vxl_min_size(corners[k], corners[(k + 1) % 3]);
            edges->halves[edges->ends[low]++] =
                (uint64_t)(corners[k] ^ corners[(k + 1) % 3] ^ low) << 32 | face << 1 | (corners[k] == low);
        }
    }
    return VXL_OK;
}

typedef struct sorting {
    const vxl_edges *edges;
    size_t point_count;
    atomic_bool is_non_manifold, has_odd_edges;
} sorting;

static vxl_status sort_by_higher_point(void *argument, size_t slice, const vxl_pool_thread *thread) {
    (void)thread;
    sorting *sort = argument;
    const vxl_edges *edges = sort->edges;
    bool is_non_manifold = false;
    bool has_odd_edges = false;
    for (size_t point = slice * POINTS_PER_SLICE;
         point < vxl_min_size((slice + 1) * POINTS_PER_SLICE, sort->point_count); point++) {
        const size_t first = point > 0 ? edges->ends[point - 1] : 0;
        sort_keys(edges->halves + first, edges->ends[point] - first);
        for (size_t i = first + 2; i < edges->ends[point]; i++)
            is_non_manifold |= vxl_higher_point(edges->halves[i]) == vxl_higher_point(edges->halves[i - 2]);
        has_odd_edges |= (edges->ends[point] - first) % 2 != 0;
        for (size_t i = first + 1; i < edges->ends[point]; i += 2)
            has_odd_edges |= vxl_higher_point(edges->halves[i]) != vxl_higher_point(edges->halves[i - 1]);
    }
    if (is_non_manifold)
        sort->is_non_manifold = true;
    if (has_odd_edges)
        sort->has_odd_edges = true;
    return VXL_OK;
}

static vxl_status mark_odd_edges(vxl_context *context, const vxl_shell_mesh *mesh, vxl_edges *edges) {
    VXL_TRY(VXL_ALLOCATE(context, edges->is_on_odd_edge, mesh->points.count));
    bool *is_odd = edges->is_on_odd_edge;
    for (uint32_t point = 0, first = 0; point < mesh->points.count; point++) {
        for (uint32_t count = 0; first < edges->ends[point]; first += count) {
            count = vxl_edge_valence(edges, point, first);
            if (count % 2 != 0)
                is_odd[point] = is_odd[vxl_higher_point(edges->halves[first])] = true;
        }
    }
    return VXL_OK;
}

vxl_status vxl_find_edges(vxl_context *context, const vxl_shell_mesh *mesh, vxl_edges *edges) {
    *edges = (vxl_edges){0};
    VXL_TRY(VXL_ALLOCATE_LARGE(context, edges->halves, 3 * mesh->faces.count + 1));
    VXL_TRY(VXL_ALLOCATE_LARGE(context, edges->ends, mesh->points.count + 1));
    VXL_TRY(sort_by_lower_point(context, mesh, edges));
    sorting sort = {edges, mesh->points.count};
    VXL_TRY(vxl_run_tasks(context, sort_by_higher_point, &sort, mesh->points.count / POINTS_PER_SLICE + 1,
                          context->threads));
    edges->is_non_manifold = sort.is_non_manifold;
    return sort.has_odd_edges ? mark_odd_edges(context, mesh, edges) : VXL_OK;
}

uint32_t vxl_faces_between(const vxl_edges *edges, uint32_t a, uint32_t b) {
    const uint32_t low = a < b ? a : b;
    const uint32_t high = a < b ? b : a;
    size_t first = low > 0 ? edges->ends[low - 1] : 0;
    first += vxl_count_below(edges->halves + first, edges->ends[low] - first, (uint64_t)high << 32);
    uint32_t count = 0;
    while (count < 3 && first + count < edges->ends[low] &&
           vxl_higher_point(edges->halves[first + count]) == high)
        count++;
    return count;
}

void vxl_edges_free(vxl_edges *edges) {
    VXL_FREE_ALL(edges->halves, edges->ends, edges->is_on_odd_edge);
}
