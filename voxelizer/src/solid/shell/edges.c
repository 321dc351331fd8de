/* Sides are sorted by their lower point, by counting, and then by their higher, so an edge's lie together. */
#include "solid/shell/patches.h"

#include <stdlib.h>

enum { FEW_SIDES = 24 };

typedef struct sorted_sides {
    uint32_t *ends; /* by lower point */
    uint64_t *keys; /* the higher point << 32 | the side */
} sorted_sides;

static int by_key(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void sort_keys(uint64_t *keys, size_t count) {
    if (count > FEW_SIDES) {
        qsort(keys, count, sizeof *keys, by_key);
        return;
    }
    /* Ranking has no branch to mispredict, which makes it several times faster on so few. */
    uint64_t sorted[FEW_SIDES];
    for (size_t i = 0; i < count; i++) {
        size_t rank = 0;
        for (size_t k = 0; k < count; k++)
            rank += keys[k] < keys[i];
        sorted[rank] = keys[i];
    }
    for (size_t i = 0; i < count; i++)
        keys[i] = sorted[i];
}

static vxl_status sort_sides(vxl_context *context, const vxl_shell_mesh *mesh, const sorted_sides *sides) {
    for (size_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        const uint32_t *corners = mesh->faces.at[face].corners;
        for (int k = 0; k < 3; k++)
            sides->ends[vxl_min_size(corners[k], corners[(k + 1) % 3]) + 1]++;
    }
    for (size_t point = 1; point < mesh->points.count; point++)
        sides->ends[point] += sides->ends[point - 1];
    for (size_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        const uint32_t *corners = mesh->faces.at[face].corners;
        for (size_t k = 0; k < 3; k++) {
            const size_t low = vxl_min_size(corners[k], corners[(k + 1) % 3]);
            sides->keys[sides->ends[low]++] =
                (uint64_t)(corners[k] ^ corners[(k + 1) % 3] ^ low) << 32 | (3 * face + k);
        }
    }
    for (size_t point = 0, first = 0; point < mesh->points.count; first = sides->ends[point++]) {
        VXL_TRY(vxl_poll_at(context, point));
        sort_keys(sides->keys + first, sides->ends[point] - first);
    }
    return VXL_OK;
}

static bool has_junctions(const vxl_shell_mesh *mesh, const sorted_sides *sides) {
    bool found = false;
    for (size_t point = 0, first = 0; point < mesh->points.count; first = sides->ends[point++]) {
        for (size_t i = first + 2; i < sides->ends[point]; i++)
            found |= sides->keys[i] >> 32 == sides->keys[i - 2] >> 32;
    }
    return found;
}

/* Whether two faces lie one upon the other, as doubled ones do around a hole. */
static bool is_fold(const vxl_shell_mesh *mesh, uint32_t side, uint32_t other) {
    double normals[2][3];
    const double areas =
        vxl_face_normal(mesh, side / 3, normals[0]) * vxl_face_normal(mesh, other / 3, normals[1]);
    const double sign = vxl_side_rises(mesh, side) == vxl_side_rises(mesh, other) ? 1 : -1;
    return sign * vxl_dot(normals[0], normals[1]) > 0.9999 * areas;
}

static vxl_status add_edge(vxl_context *context, const vxl_shell_mesh *mesh, uint32_t low,
                           const uint64_t *keys, size_t count, vxl_patches *patches) {
    if (count == 2 && !(patches->has_junctions && is_fold(mesh, (uint32_t)keys[0], (uint32_t)keys[1]))) {
        patches->across[(uint32_t)keys[0]] = (uint32_t)keys[1];
        patches->across[(uint32_t)keys[1]] = (uint32_t)keys[0];
        return VXL_OK;
    }
    VXL_TRY(VXL_RESERVE(context, patches->seams, 1));
    for (size_t i = 0; i < count; i++)
        patches->across[(uint32_t)keys[i]] = VXL_AT_SEAM | (uint32_t)patches->seams.count;
    patches->seams.at[patches->seams.count++] = (vxl_seam){low, (uint32_t)(keys[0] >> 32), (uint32_t)count};
    return VXL_OK;
}

static vxl_status add_edges(vxl_context *context, const vxl_shell_mesh *mesh, const sorted_sides *sides,
                            vxl_patches *patches) {
    VXL_TRY(sort_sides(context, mesh, sides));
    patches->has_junctions = has_junctions(mesh, sides);
    for (uint32_t point = 0, first = 0; point < mesh->points.count; point++) {
        VXL_TRY(vxl_poll_at(context, point));
        for (uint32_t end = first; first < sides->ends[point]; first = end) {
            while (end < sides->ends[point] && sides->keys[end] >> 32 == sides->keys[first] >> 32)
                end++;
            VXL_TRY(add_edge(context, mesh, point, sides->keys + first, end - first, patches));
        }
    }
    return VXL_OK;
}

vxl_status vxl_find_edges(vxl_context *context, const vxl_shell_mesh *mesh, vxl_patches *patches) {
    const size_t count = 3 * mesh->faces.count + 1;
    const sorted_sides sides = {vxl_large_zeros(mesh->points.count + 1, sizeof(uint32_t)),
                                vxl_large_zeros(count, sizeof(uint64_t))};
    patches->across = vxl_large_zeros(count, sizeof *patches->across);
    const vxl_status status = sides.ends && sides.keys && patches->across
                                  ? add_edges(context, mesh, &sides, patches)
                                  : VXL_OUT_OF_MEMORY(context);
    free(sides.ends);
    free(sides.keys);
    return status;
}
