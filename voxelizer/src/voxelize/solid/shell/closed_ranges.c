/* Files nearly always list one body after another, so consecutive faces that form a closed surface are one
 * body. The edges of the faces so far are hashed so that two halves of an edge cancel. A closed range ends
 * where an earlier hash comes back. */
#include "voxelize/solid/shell/parts.h"

enum { COSINE_STEPS = 1024 };

/* A face that is in no closed range yet. */
typedef struct waiting_face {
    uint64_t hash_before;
    uint32_t face;
    uint32_t earlier; /* the last one before it in the same bucket, plus 1 */
} waiting_face;

static uint64_t mix(uint64_t bits) {
    bits *= 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return bits ^ bits >> 32;
}

/* A key for an edge's direction, whichever way it runs: its rounded cosines with two arbitrary directions. */
static uint64_t line_of(const vxl_shell_mesh *mesh, uint32_t from, uint32_t to) {
    static const double directions[2][3] = {{0.8147, 0.4621, 0.3503}, {-0.2719, 0.6931, -0.6676}};
    const vxl_point along = vxl_edge_vector(mesh, from, to);
    const double scale = COSINE_STEPS / sqrt(vxl_dot(along.at, along.at));
    return (uint64_t)(fabs(vxl_dot(along.at, directions[0])) * scale) << 16 |
           (uint64_t)(fabs(vxl_dot(along.at, directions[1])) * scale);
}

/* Hashes each edge's ends with its direction, so that it also cancels a chain of edges along it. */
static uint64_t hash_of_edges(const vxl_shell_mesh *mesh, const uint32_t corners[3]) {
    uint64_t hash = 0;
    for (int k = 0; k < 3; k++) {
        const uint32_t next = corners[(k + 1) % 3];
        const uint64_t line = line_of(mesh, corners[k], next) << 32;
        hash ^= mix(line | corners[k]) ^ mix(line | next);
    }
    return hash;
}

vxl_status vxl_find_closed_ranges(vxl_face_pairing *join) {
    const vxl_shell_mesh *mesh = join->mesh;
    size_t mask = 0;
    while (mask + 1 < mesh->faces.count)
        mask = 2 * mask + 1;
    free(join->ranges);
    join->ranges = vxl_large_zeros(mesh->faces.count, sizeof *join->ranges);
    waiting_face *stack = vxl_large_zeros(mesh->faces.count + 1, sizeof *stack);
    uint32_t *buckets = vxl_large_zeros(mask + 1, sizeof *buckets);
    vxl_status status = join->ranges && stack && buckets ? VXL_OK : VXL_OUT_OF_MEMORY(join->context);
    uint64_t hash = 0;
    uint32_t depth = 0;
    for (uint32_t face = 0; face < mesh->faces.count && status == VXL_OK; face++) {
        status = vxl_poll_at(join->context, face);
        join->ranges[face] = VXL_ABSENT;
        stack[depth] = (waiting_face){hash, face, buckets[hash & mask]};
        buckets[hash & mask] = ++depth;
        hash ^= hash_of_edges(mesh, mesh->faces.at[face].corners);
        uint32_t found = buckets[hash & mask];
        while (found != 0 && stack[found - 1].hash_before != hash)
            found = stack[found - 1].earlier;
        while (found != 0 && depth >= found) {
            const waiting_face *member = &stack[--depth];
            join->ranges[member->face] = face;
            buckets[member->hash_before & mask] = member->earlier;
        }
    }
    VXL_FREE_ALL(stack, buckets);
    return status;
}
