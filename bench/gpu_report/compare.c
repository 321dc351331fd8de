#include "compare.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LEVELS = 16 };

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count > 0 ? count : 1, size);
    if (!memory) {
        fputs("gpu-report: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

bool note_problem(verdict *found, const char *format, ...) {
    if (found->problem[0])
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(found->problem, sizeof found->problem, format, arguments);
    va_end(arguments);
    return false;
}

bool succeeded(verdict *found, const vxl_context *context, vxl_status status) {
    return status == VXL_OK || note_problem(found, "%s", vxl_message(context));
}

bool list_volume(vxl_context *context, const vxl_voxels *volume, voxel_list *list, verdict *found) {
    *list = (voxel_list){0};
    vxl_voxels_info info = {sizeof info};
    if (!succeeded(found, context, vxl_voxels_get_info(context, volume, &info)))
        return false;
    list->at = allocate(info.voxels, sizeof *list->at);
    list->count = vxl_voxels_read(volume, 0, info.voxels, list->at);
    if (!(info.channels & 1U << VXL_CHANNEL_ID))
        return true;
    list->ids = allocate(list->count, sizeof *list->ids);
    return succeeded(
        found, context,
        vxl_voxels_read_sparse(context, volume, VXL_CHANNEL_ID, 0, list->count, NULL, list->ids));
}

typedef struct octree_walk {
    const uint32_t *nodes;
    size_t node_count, capacity;
    voxel_list *list;
} octree_walk;

/* Appends the voxels of a node whose cube is 2^levels cells a side. Returns false if it is corrupt. A parent
 * with no voxel counts as corrupt, which also bounds the work by the list's capacity. */
static bool append_node(const octree_walk *walk, uint32_t node, uint32_t levels, vxl_voxel corner) {
    voxel_list *list = walk->list;
    const bool is_parent = node & VXL_NODE_PARENT;
    if (levels == 0) {
        if (is_parent || list->count == walk->capacity)
            return false;
        corner.colour = node;
        list->at[list->count++] = corner;
        return true;
    }
    const size_t first_child = node & ~VXL_NODE_PARENT;
    if (is_parent && first_child + 8 > walk->node_count)
        return false;
    const size_t count_before = list->count;
    for (uint32_t i = 0; i < 8; i++) {
        const uint32_t child = is_parent ? walk->nodes[first_child + i] : node;
        const vxl_voxel child_corner = {(uint16_t)(corner.x | (i & 1) << (levels - 1)),
                                        (uint16_t)(corner.y | (i >> 1 & 1) << (levels - 1)),
                                        (uint16_t)(corner.z | (i >> 2) << (levels - 1))};
        if (child != 0 && !append_node(walk, child, levels - 1, child_corner))
            return false;
    }
    return list->count > count_before;
}

bool list_octree(const uint32_t *nodes, size_t node_count, uint32_t levels, size_t voxels, voxel_list *list,
                 verdict *found) {
    *list = (voxel_list){allocate(voxels, sizeof *list->at)};
    const octree_walk walk = {nodes, node_count, voxels, list};
    if (voxels == 0 || (levels >= 1 && levels <= MAX_LEVELS &&
                        append_node(&walk, VXL_NODE_PARENT, levels, (vxl_voxel){0}) && list->count == voxels))
        return true;
    return note_problem(found, "the octree is corrupt, or does not hold the %zu voxels that were counted",
                        voxels);
}

void free_list(voxel_list *list) {
    free(list->at);
    free(list->ids);
    *list = (voxel_list){0};
}

static uint64_t difference_in_byte(uint32_t a, uint32_t b, int byte) {
    return (uint64_t)abs((int)(a >> 8 * byte & 255) - (int)(b >> 8 * byte & 255));
}

bool compare_with_cpu(const voxel_list *cpu, const voxel_list *gpu, verdict *found) {
    if (cpu->count != gpu->count)
        return note_problem(found, "cells differ: the GPU has %zu voxels, and the CPU %zu", gpu->count,
                            cpu->count);
    if (cpu->count == 0)
        return note_problem(found, "neither device filled a cell, so nothing was compared");
    if (!cpu->ids != !gpu->ids)
        return note_problem(found, "ids differ: only one device gave any");
    uint64_t colour_sum = 0;
    uint64_t alpha_sum = 0;
    for (size_t i = 0; i < cpu->count; i++) {
        const vxl_voxel a = cpu->at[i];
        const vxl_voxel b = gpu->at[i];
        if (a.x != b.x || a.y != b.y || a.z != b.z)
            return note_problem(
                found, "cells differ: voxel %zu is at (%d, %d, %d) on the GPU, and not at (%d, %d, %d)", i,
                b.x, b.y, b.z, a.x, a.y, a.z);
        if (cpu->ids && cpu->ids[i] != gpu->ids[i])
            return note_problem(found,
                                "ids differ: (%d, %d, %d) has %" PRIu32 " on the GPU, and not %" PRIu32, a.x,
                                a.y, a.z, gpu->ids[i], cpu->ids[i]);
        for (int byte = 0; byte < 3; byte++)
            colour_sum += difference_in_byte(a.colour, b.colour, byte);
        alpha_sum += difference_in_byte(a.colour, b.colour, 3);
    }
    const double colour = (double)colour_sum / 3 / (double)cpu->count;
    const double alpha = (double)alpha_sum / (double)cpu->count;
    if (colour > found->colour_difference)
        found->colour_difference = colour;
    return (colour < 1 && alpha < 1) ||
           note_problem(found, "colours differ by a mean of %.2f, and alphas by %.2f", colour, alpha);
}

bool are_identical(const voxel_list *a, const voxel_list *b) {
    return a->count == b->count && (a->count == 0 || memcmp(a->at, b->at, a->count * sizeof *a->at) == 0);
}
