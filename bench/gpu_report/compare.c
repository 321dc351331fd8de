#include "compare.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LEVELS = 16 };

static const struct {
    const char *name;
    int bytes;
    uint32_t signs; /* flipping these bits makes signed bytes compare as unsigned ones */
} shading_types[SHADING_CHANNELS] = {
    {"normals", 3, 0x808080}, {"metallic values", 1}, {"roughness values", 1}, {"emissions", 3}};

void *allocate_or_exit(size_t count, size_t size) {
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
    list->at = allocate_or_exit(info.voxels, sizeof *list->at);
    list->count = vxl_voxels_read(volume, 0, info.voxels, list->at);
    for (uint32_t channel = VXL_CHANNEL_ID; channel < VXL_CHANNEL_NORMAL + SHADING_CHANNELS; channel++) {
        if (!(info.channels >> channel & 1))
            continue;
        uint32_t **values =
            channel == VXL_CHANNEL_ID ? &list->ids : &list->shading[channel - VXL_CHANNEL_NORMAL];
        *values = allocate_or_exit(list->count, sizeof **values);
        if (!succeeded(found, context,
                       vxl_voxels_read_sparse(context, volume, channel, 0, list->count, NULL, *values)))
            return false;
    }
    return true;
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
    *list = (voxel_list){allocate_or_exit(voxels, sizeof *list->at)};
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
    for (int channel = 0; channel < SHADING_CHANNELS; channel++)
        free(list->shading[channel]);
    *list = (voxel_list){0};
}

static uint64_t difference_in_byte(uint32_t a, uint32_t b, int byte) {
    return (uint64_t)abs((int)(a >> 8 * byte & 255) - (int)(b >> 8 * byte & 255));
}

static uint64_t morton_code(vxl_voxel voxel) {
    uint64_t code = 0;
    for (int bit = 0; bit < MAX_LEVELS; bit++)
        code |= (uint64_t)((voxel.x >> bit & 1) | (voxel.y >> bit & 1) << 1 | (voxel.z >> bit & 1) << 2)
                << 3 * bit;
    return code;
}

static bool is_same_cell(vxl_voxel a, vxl_voxel b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

typedef struct differences {
    size_t both, only_cpu, only_gpu, other_ids;
    vxl_voxel first_unmatched;
    uint64_t colour_sum, alpha_sum, shading_sums[SHADING_CHANNELS]; /* over the cells in both */
} differences;

/* Adds the differences between the CPU's voxel i and the GPU's voxel k, which are the same cell. */
static void add_differences(const voxel_list *cpu, size_t i, const voxel_list *gpu, size_t k,
                            differences *sums) {
    for (int byte = 0; byte < 3; byte++)
        sums->colour_sum += difference_in_byte(cpu->at[i].colour, gpu->at[k].colour, byte);
    sums->alpha_sum += difference_in_byte(cpu->at[i].colour, gpu->at[k].colour, 3);
    sums->other_ids += (cpu->ids ? cpu->ids[i] : 0) != (gpu->ids ? gpu->ids[k] : 0);
    for (int channel = 0; channel < SHADING_CHANNELS; channel++) {
        const uint32_t signs = shading_types[channel].signs;
        for (int byte = 0; byte < 3 && cpu->shading[channel] && gpu->shading[channel]; byte++)
            sums->shading_sums[channel] +=
                difference_in_byte(cpu->shading[channel][i] ^ signs, gpu->shading[channel][k] ^ signs, byte);
    }
    sums->both++;
}

static differences find_differences(const voxel_list *cpu, const voxel_list *gpu) {
    differences sums = {0};
    size_t i = 0;
    size_t k = 0;
    while (i < cpu->count || k < gpu->count) {
        if (i < cpu->count && k < gpu->count && is_same_cell(cpu->at[i], gpu->at[k])) {
            add_differences(cpu, i++, gpu, k++, &sums);
            continue;
        }
        const bool is_cpus =
            k == gpu->count || (i < cpu->count && morton_code(cpu->at[i]) < morton_code(gpu->at[k]));
        const vxl_voxel unmatched = is_cpus ? cpu->at[i++] : gpu->at[k++];
        if (sums.only_cpu + sums.only_gpu == 0)
            sums.first_unmatched = unmatched;
        sums.only_cpu += is_cpus;
        sums.only_gpu += !is_cpus;
    }
    return sums;
}

static bool compare_shading(const voxel_list *cpu, const voxel_list *gpu, const differences *sums,
                            verdict *found) {
    for (int channel = 0; channel < SHADING_CHANNELS; channel++) {
        const char *name = shading_types[channel].name;
        const double mean =
            (double)sums->shading_sums[channel] / shading_types[channel].bytes / (double)sums->both;
        if (!cpu->shading[channel] != !gpu->shading[channel])
            return note_problem(found, "only the %s has %s", cpu->shading[channel] ? "CPU" : "GPU", name);
        if (mean >= 1)
            return note_problem(found, "%s differ by a mean of %.2f", name, mean);
    }
    return true;
}

bool compare_with_cpu(const voxel_list *cpu, const voxel_list *gpu, verdict *found) {
    const differences sums = find_differences(cpu, gpu);
    const size_t unmatched = sums.only_cpu + sums.only_gpu;
    const vxl_voxel first = sums.first_unmatched;
    if (unmatched > (found->has_cut_outs ? sums.both / CELLS_PER_EDGE_DIFFERENCE : 0))
        return note_problem(
            found, "cells differ: %zu only on the CPU and %zu only on the GPU, the first at (%d, %d, %d)",
            sums.only_cpu, sums.only_gpu, first.x, first.y, first.z);
    if (sums.both == 0)
        return note_problem(found, "neither device filled a cell, so nothing was compared");
    if (sums.other_ids > 0)
        return note_problem(found, "ids differ in %zu of the cells", sums.other_ids);
    const double colour = (double)sums.colour_sum / 3 / (double)sums.both;
    const double alpha = (double)sums.alpha_sum / (double)sums.both;
    if (colour > found->colour_difference)
        found->colour_difference = colour;
    if (unmatched > found->unmatched_cells)
        found->unmatched_cells = unmatched;
    if (colour >= 1 || alpha >= 1)
        return note_problem(found, "colours differ by a mean of %.2f, and alphas by %.2f", colour, alpha);
    return compare_shading(cpu, gpu, &sums, found);
}

bool are_identical(const voxel_list *a, const voxel_list *b) {
    if (a->count != b->count || a->count == 0)
        return a->count == b->count;
    for (int channel = 0; channel < SHADING_CHANNELS; channel++) {
        const uint32_t *one = a->shading[channel];
        const uint32_t *other = b->shading[channel];
        if (one && other && memcmp(one, other, a->count * sizeof *one) != 0)
            return false;
    }
    return memcmp(a->at, b->at, a->count * sizeof *a->at) == 0;
}
