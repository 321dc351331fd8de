#include "volume/labels.h"

#include "volume/rechunk.h"

/* Replaces the chunk's runs by one id, if all its cells have that. */
static bool take_uniform_id(vxl_chunk *chunk) {
    const vxl_cell_range cells = vxl_cells_of(&chunk->cube);
    const vxl_runs runs = chunk->id.runs = vxl_runs_meeting(chunk->id.runs, cells);
    const uint32_t id = runs.count > 0 ? runs.at->value : 0;
    uint64_t next = cells.first;
    for (size_t i = 0; i < runs.count; next = runs.at[i++].last + 1) {
        if (runs.at[i].value != id || (id != 0 && runs.at[i].first > next))
            return false;
    }
    if (id != 0 && next < cells.end)
        return false;
    chunk->id = (vxl_values){.uniform = id};
    return true;
}

static vxl_status add_leaf(vxl_builder *builder, vxl_chunk leaf) {
    if (take_uniform_id(&leaf))
        return vxl_builder_add_chunk(builder, &leaf);
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++)
        VXL_TRY(add_leaf(builder, vxl_part_of_leaf(leaf, 1, child)));
    return VXL_OK;
}

static vxl_status rebuild(vxl_labeller *labeller, const vxl_chunk *chunk) {
    const vxl_channel_set others = ((1U << VXL_CHANNEL_COUNT) - 1) & ~(vxl_channel_set)VXL_WITH_ID;
    const vxl_listed_chunk *listed = &labeller->listed;
    VXL_TRY(vxl_list_chunk(labeller->context, chunk, others, VXL_BY_LEAF, &labeller->listed));
    vxl_builder_begin(labeller->context, &chunk->cube, &labeller->builder);
    for (size_t i = 0; i < listed->leaves.count; i++) {
        const vxl_cube cube = vxl_cube_of_leaf(&listed->leaves, &listed->leaves.at[i]);
        vxl_chunk leaf = vxl_leaf_chunk(&cube, 0);
        for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
            leaf.channels[channel].uniform = vxl_listed_value(listed, channel, i);
        leaf.id = chunk->id;
        VXL_TRY(add_leaf(&labeller->builder, leaf));
    }
    if (vxl_builder_finish(&labeller->builder) != VXL_OK)
        return VXL_OUT_OF_MEMORY(labeller->context);
    return labeller->take(labeller->user, &labeller->builder.chunk);
}

vxl_status vxl_label_leaves(vxl_labeller *labeller, const vxl_chunk *chunk) {
    vxl_chunk plain = *chunk;
    if (take_uniform_id(&plain))
        return labeller->take(labeller->user, &plain);
    if (plain.cube.levels > VXL_CHUNK_LEVELS) {
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            const vxl_chunk part = vxl_part_of_leaf(plain, 1, child);
            VXL_TRY(vxl_label_leaves(labeller, &part));
        }
        return vxl_poll(labeller->context);
    }
    if (vxl_count_leaves(&plain) < plain.voxels)
        return rebuild(labeller, &plain);
    VXL_TRY(vxl_list_chunk(labeller->context, &plain, VXL_WITH_ID, VXL_BY_LEAF, &labeller->listed));
    plain.id = labeller->listed.channels[VXL_CHANNEL_ID];
    return labeller->take(labeller->user, &plain);
}

void vxl_labeller_free(vxl_labeller *labeller) {
    vxl_listed_chunk_free(&labeller->listed);
    vxl_builder_free(&labeller->builder);
}
