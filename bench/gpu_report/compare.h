/* Compares a GPU's voxels with the CPU's. Every form of result is first unpacked into a list. */
#pragma once

#include <stddef.h>
#include <voxelizer/volume.h>

/* The normal, metallic, roughness and emission, which are numbered from VXL_CHANNEL_NORMAL. */
enum { SHADING_CHANNELS = 4 };

/* Voxels in Morton order. */
typedef struct voxel_list {
    vxl_voxel *at;
    uint32_t *ids; /* NULL if there are none */
    size_t count;
    uint32_t *shading[SHADING_CHANNELS]; /* NULL for a channel that it lacks */
} voxel_list;

/* A sample on a texel's very edge may fall to either side. So where a texture cuts surface away, one cell in
 * this many may be on one device only. */
enum { CELLS_PER_EDGE_DIFFERENCE = 2000 };

/* What the comparisons of one job have found. */
typedef struct verdict {
    bool has_cut_outs;        /* set by the caller */
    size_t unmatched_cells;   /* the most that this has excused in one comparison */
    char problem[400];        /* the first difference or error; empty if there is none */
    double colour_difference; /* the largest of the comparisons' means, from 0 to 255 */
} verdict;

/* Returns zeroed memory, or ends the program with status 2. */
void *allocate_or_exit(size_t count, size_t size);

/* Keeps the text unless the verdict has a problem already. Returns false. */
bool note_problem(verdict *found, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Returns whether a call succeeded, and notes the context's message if it did not. */
bool succeeded(verdict *found, const vxl_context *context, vxl_status status);

/* These two fill a list that the caller frees, also if they note a problem and return false. */
bool list_volume(vxl_context *context, const vxl_voxels *volume, voxel_list *list, verdict *found);
/* The nodes may be corrupt. They must hold exactly `voxels` voxels. */
bool list_octree(const uint32_t *nodes, size_t node_count, uint32_t levels, size_t voxels, voxel_list *list,
                 verdict *found);
void free_list(voxel_list *list);

/* Cells, but for the edges of cut-outs, and ids must be equal, and the mean differences in colour, in
 * alpha and in each further channel under 1. An empty list from the CPU is a problem too, since it would test
 * nothing. */
bool compare_with_cpu(const voxel_list *cpu, const voxel_list *gpu, verdict *found);
/* Whether the cells, the colours, and the further channels that both have are exactly equal. */
bool are_identical(const voxel_list *a, const voxel_list *b);
