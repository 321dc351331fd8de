#include "voxelize/voxels.h"

#include "base/bits.h"
#include "octree/octree.h"
#include "voxelize/walk.h"

#include <stdlib.h>
#include <string.h>

/* Reading starts from the nearest of these marks, so that reading a list in small parts stays linear. */
enum { BRICKS_PER_MARK = 64 };

typedef struct mark {
    uint64_t voxel; /* in the whole list */
    size_t region;
    uint32_t brick, voxel_in_region;
} mark;

struct vxl_voxels {
    uint32_t size[3];
    vxl_lattice lattice;
    uint64_t count;
    VXL_LIST(vxl_packed_voxels) regions;
    VXL_LIST(mark) marks;
    vxl_octree *octree;     /* in place of those two */
    uint64_t *voxels_below; /* by its block */
};

void vxl_voxels_destroy(vxl_voxels *voxels) {
    if (!voxels)
        return;
    for (size_t i = 0; i < voxels->regions.count; i++) {
        free(voxels->regions.at[i].bricks);
        free(voxels->regions.at[i].colours);
    }
    free(voxels->regions.at);
    free(voxels->marks.at);
    vxl_octree_destroy(voxels->octree);
    free(voxels->voxels_below);
    free(voxels);
}

uint64_t vxl_voxels_count(const vxl_voxels *voxels) {
    return voxels ? voxels->count : 0;
}

static vxl_status add_region(vxl_walk *walk, const vxl_chunk *counts, vxl_voxels *voxels) {
    vxl_context *context = walk->context;
    const uint32_t bricks = vxl_brick_count(counts);
    VXL_TRY(VXL_RESERVE(context, voxels->regions, 1));
    VXL_TRY(VXL_RESERVE(context, voxels->marks, bricks / BRICKS_PER_MARK + 1));
    const size_t index = voxels->regions.count++;
    vxl_packed_voxels *region = &voxels->regions.at[index];
    *region =
        (vxl_packed_voxels){counts->cube, bricks, (uint32_t)counts->voxels, calloc(bricks, sizeof(vxl_brick)),
                            calloc(counts->voxels, sizeof(uint32_t))};
    if (!region->bricks || !region->colours)
        return VXL_OUT_OF_MEMORY(context);
    VXL_TRY(walk->backend->calls->get_voxels(context, walk->backend, region));

    uint32_t voxel = 0;
    for (uint32_t brick = 0; brick < bricks; brick++) {
        if (brick % BRICKS_PER_MARK == 0)
            voxels->marks.at[voxels->marks.count++] = (mark){voxels->count + voxel, index, brick, voxel};
        voxel += vxl_count_bits(vxl_brick_mask(&region->bricks[brick]));
    }
    voxels->count += voxel;
    return VXL_OK;
}

static vxl_status add_regions(vxl_walk *walk, vxl_voxels *voxels) {
    memcpy(voxels->size, walk->volume.size, sizeof voxels->size);
    voxels->lattice = walk->volume.lattice;
    for (;;) {
        vxl_chunk counts;
        VXL_TRY(vxl_walk_next(walk, VXL_VOXELS, &counts));
        if (counts.voxels == 0)
            return VXL_OK;
        VXL_TRY(add_region(walk, &counts, voxels));
    }
}

vxl_status vxl_voxels_collect(vxl_context *context, vxl_backend *backend, const vxl_subject *subject,
                              vxl_voxels **voxels) {
    vxl_voxels *list = calloc(1, sizeof *list);
    if (!list)
        return VXL_OUT_OF_MEMORY(context);
    vxl_walk walk;
    vxl_status status = vxl_walk_begin(context, backend, subject, &walk);
    if (status == VXL_OK)
        status = add_regions(&walk, list);
    vxl_walk_end(&walk);
    if (status == VXL_OK)
        *voxels = list;
    else
        vxl_voxels_destroy(list);
    return status;
}

vxl_status vxl_voxels_of_octree(vxl_context *context, vxl_octree *octree, vxl_voxels **voxels) {
    uint64_t *sums = NULL;
    const vxl_status status = vxl_sum_chunks(context, octree, VXL_SUM_VOXELS, &sums);
    *voxels = status == VXL_OK ? malloc(sizeof **voxels) : NULL;
    if (!*voxels) {
        free(sums);
        vxl_octree_destroy(octree);
        return VXL_OUT_OF_MEMORY(context);
    }
    **voxels = (vxl_voxels){.count = octree->tree.voxels, .octree = octree, .voxels_below = sums};
    return VXL_OK;
}

typedef struct tree_reader {
    const vxl_voxels *voxels;
    uint64_t to_skip;
    vxl_voxel *out, *end;
} tree_reader;

static void read_node(tree_reader *from, uint32_t node, const vxl_cube *cube) {
    const bool is_parent = node & VXL_NODE_PARENT;
    const uint32_t first_child = node & ~VXL_NODE_PARENT;
    const uint64_t count = is_parent ? from->voxels->voxels_below[first_child / VXL_BLOCK_NODES]
                                     : (uint64_t)(node != 0) << 3 * cube->levels;
    if (from->to_skip >= count) {
        from->to_skip -= count;
        return;
    }
    if (cube->levels == 0)
        *from->out++ = (vxl_voxel){(uint16_t)cube->corner[0], (uint16_t)cube->corner[1],
                                   (uint16_t)cube->corner[2], .colour = node};
    for (uint32_t child = 0; cube->levels > 0 && child < VXL_BLOCK_NODES && from->out < from->end; child++) {
        const vxl_cube inner = vxl_child_cube(cube, child);
        read_node(from, is_parent ? from->voxels->octree->tree.nodes[first_child + child] : node, &inner);
    }
}

static vxl_voxel voxel_at(const vxl_brick *brick, int bit, uint32_t colour) {
    uint16_t cell[3];
    for (int axis = 0; axis < 3; axis++)
        cell[axis] = (uint16_t)((int)vxl_brick_corner(brick, axis) + vxl_cell_of_bit(bit, axis));
    return (vxl_voxel){.x = cell[0], .y = cell[1], .z = cell[2], .colour = colour};
}

static mark mark_before(const vxl_voxels *voxels, uint64_t voxel) {
    size_t low = 0;
    size_t high = voxels->marks.count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(voxels->marks.at[middle].voxel <= voxel ? &low : &high) = middle;
    }
    return voxels->marks.at[low];
}

uint64_t vxl_voxels_read(const vxl_voxels *voxels, uint64_t first, uint64_t count, vxl_voxel *out) {
    if (!voxels || !out || first >= voxels->count)
        return 0;
    const uint64_t end = first + vxl_min_size(count, voxels->count - first);
    if (voxels->octree) {
        read_node(&(tree_reader){voxels, first, out, out + (end - first)}, VXL_NODE_PARENT,
                  &voxels->octree->tree.cube);
        return end - first;
    }
    for (mark at = mark_before(voxels, first); at.voxel < end;) {
        const vxl_packed_voxels *region = &voxels->regions.at[at.region];
        const vxl_brick *brick = &region->bricks[at.brick];
        for (uint64_t mask = vxl_brick_mask(brick); mask != 0;
             mask &= mask - 1, at.voxel++, at.voxel_in_region++) {
            if (at.voxel >= first && at.voxel < end)
                out[at.voxel - first] =
                    voxel_at(brick, (int)vxl_lowest_bit(mask), region->colours[at.voxel_in_region]);
        }
        if (++at.brick == region->brick_count)
            at = (mark){.voxel = at.voxel, .region = at.region + 1};
    }
    return end - first;
}

typedef struct list_volume {
    vxl_volume volume;
    vxl_context *context;
    vxl_backend *backend;
    const vxl_voxels *voxels;
    size_t next_region;
} list_volume;

static vxl_status rewind_list(vxl_volume *volume) {
    ((list_volume *)volume)->next_region = 0;
    return VXL_OK;
}

static bool list_is_spent(const vxl_volume *volume) {
    const list_volume *list = (const list_volume *)volume;
    return list->next_region == list->voxels->regions.count;
}

static vxl_status next_of_list(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    list_volume *list = (list_volume *)volume;
    *chunk = (vxl_chunk){0};
    if (list_is_spent(volume))
        return VXL_OK;
    const vxl_backend_calls *calls = list->backend->calls;
    VXL_TRY(vxl_progress(list->context, detail == VXL_COUNTS ? VXL_STAGE_COUNT : VXL_STAGE_BUILD,
                         (double)list->next_region / (double)list->voxels->regions.count));
    VXL_TRY(calls->restore(list->context, list->backend, &list->voxels->regions.at[list->next_region++],
                           chunk));
    return detail == VXL_COUNTS ? VXL_OK : calls->get_tree(list->context, list->backend, chunk);
}

vxl_status vxl_voxels_build(vxl_context *context, vxl_backend *backend, const vxl_voxels *voxels,
                            vxl_octree **octree) {
    if (voxels->octree) {
        vxl_stored_volume stored = vxl_octree_as_volume(voxels->octree);
        return vxl_octree_from_volume(context, &stored.volume, octree);
    }
    VXL_TRY(backend->calls->ready(context, backend));
    list_volume list = {.volume = {.lattice = voxels->lattice,
                                   .bytes_to_hold = voxels->regions.count > 1 ? UINT64_MAX : 0,
                                   .rewind = rewind_list,
                                   .next = next_of_list,
                                   .is_spent = list_is_spent},
                        .context = context,
                        .backend = backend,
                        .voxels = voxels};
    memcpy(list.volume.size, voxels->size, sizeof voxels->size);
    return vxl_octree_from_volume(context, &list.volume, octree);
}
