/* The input is walked piece by piece. A piece is a leaf, or a branch that is no larger than a standard chunk.
 * The pieces that lie in one standard chunk are gathered by a builder. */
#include "volume/rechunk.h"

typedef struct vxl_open_block open_block;

static void open_branch(vxl_rechunker *chunks) {
    const size_t block = chunks->cursor.block[chunks->depth]++;
    chunks->path[chunks->depth] = (open_block){chunks->piece.cube, chunks->pulled.child_masks[block],
                                               vxl_leaf_mask_of(&chunks->pulled, chunks->depth, block)};
    chunks->depth++;
    chunks->piece_kind = VXL_PIECE_NONE;
}

static void take_child(vxl_rechunker *chunks) {
    open_block *block = &chunks->path[chunks->depth - 1];
    if (block->children_left == 0) {
        chunks->depth--;
        return;
    }
    const uint32_t child = vxl_lowest_bit(block->children_left);
    block->children_left &= block->children_left - 1;
    const vxl_cube cube = vxl_child_cube(&block->cube, child);
    chunks->piece = vxl_leaf_chunk(&cube, 0);
    chunks->piece_kind = block->leaf_mask >> child & 1 ? VXL_PIECE_LEAF : VXL_PIECE_BRANCH;
    if (chunks->piece_kind == VXL_PIECE_BRANCH)
        return;
    const size_t leaf = chunks->cursor.leaf[chunks->depth - 1]++;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        const vxl_values *values = &chunks->pulled.channels[channel];
        chunks->piece.channels[channel] = (vxl_values){NULL, vxl_value_of_leaf(values, leaf), values->runs};
    }
}

static vxl_status pull_input(vxl_rechunker *chunks) {
    VXL_TRY(chunks->pull(chunks->input, VXL_VOXELS, &chunks->pulled));
    chunks->piece = chunks->pulled;
    chunks->piece_kind = chunks->pulled.voxels == 0         ? VXL_PIECE_END
                         : vxl_is_one_leaf(&chunks->pulled) ? VXL_PIECE_LEAF
                                                            : VXL_PIECE_BRANCH;
    chunks->cursor = vxl_cursor_at_top(&chunks->pulled);
    return VXL_OK;
}

/* Moves on to the next piece, unless one is waiting already. */
static vxl_status find_piece(vxl_rechunker *chunks) {
    for (;;) {
        if (chunks->piece_kind == VXL_PIECE_BRANCH && chunks->piece.cube.levels > chunks->levels)
            open_branch(chunks);
        else if (chunks->piece_kind != VXL_PIECE_NONE)
            return VXL_OK;
        else if (chunks->depth > 0)
            take_child(chunks);
        else
            VXL_TRY(pull_input(chunks));
    }
}

static vxl_status gather_pieces(vxl_rechunker *chunks, vxl_chunk *chunk) {
    const vxl_cube cube = vxl_cube_around(chunks->piece.cube.corner, chunks->levels);
    const bool is_one_piece = chunks->piece.cube.levels == chunks->levels;
    vxl_builder *builder = &chunks->builder;
    vxl_builder_begin(chunks->context, &cube, builder);
    do {
        VXL_TRY(chunks->piece_kind == VXL_PIECE_LEAF
                    ? vxl_builder_add_chunk(builder, &chunks->piece)
                    : vxl_builder_add_branch(builder, &chunks->piece.cube, &chunks->cursor));
        chunks->piece_kind = VXL_PIECE_NONE;
        if (!is_one_piece)
            VXL_TRY(find_piece(chunks));
    } while (!is_one_piece && chunks->piece_kind != VXL_PIECE_END &&
             vxl_cube_holds(&cube, chunks->piece.cube.corner));
    if (vxl_builder_finish(builder) != VXL_OK)
        return VXL_OUT_OF_MEMORY(chunks->context);
    *chunk = builder->chunk;
    return VXL_OK;
}

vxl_status vxl_next_chunk(vxl_rechunker *chunks, vxl_chunk *chunk) {
    *chunk = (vxl_chunk){0};
    VXL_TRY(find_piece(chunks));
    if (chunks->piece_kind == VXL_PIECE_END)
        return VXL_OK;
    if (chunks->piece.cube.levels < chunks->levels ||
        (chunks->piece_kind == VXL_PIECE_BRANCH && chunks->depth > 0)) {
        VXL_TRY(gather_pieces(chunks, chunk));
    } else {
        *chunk = chunks->piece;
        chunks->piece_kind = VXL_PIECE_NONE;
    }
    chunks->voxels_done += chunk->voxels;
    const double all = (double)chunks->input->voxels;
    return all > 0 ? vxl_progress(chunks->context, chunks->stage, (double)chunks->voxels_done / all) : VXL_OK;
}

void vxl_rechunker_reset(vxl_rechunker *chunks) {
    chunks->voxels_done = chunks->depth = 0;
    chunks->piece_kind = VXL_PIECE_NONE;
}

vxl_status vxl_rechunker_rewind(vxl_rechunker *chunks) {
    vxl_rechunker_reset(chunks);
    return chunks->input->rewind(chunks->input);
}

vxl_rechunker vxl_rechunk(vxl_context *context, vxl_volume *input, vxl_stage stage) {
    return (vxl_rechunker){context, input, stage, vxl_chunk_levels(input->size), input->next};
}

void vxl_rechunker_free(vxl_rechunker *chunks) {
    vxl_builder_free(&chunks->builder);
}

vxl_status vxl_visit_chunks(vxl_context *context, vxl_volume *volume, vxl_stage stage,
                            vxl_status (*visit)(void *user, const vxl_chunk *chunk), void *user) {
    vxl_rechunker chunks = vxl_rechunk(context, volume, stage);
    vxl_status status = vxl_rechunker_rewind(&chunks);
    vxl_chunk chunk;
    while (status == VXL_OK && (status = vxl_next_chunk(&chunks, &chunk)) == VXL_OK && chunk.voxels > 0)
        status = visit(user, &chunk);
    vxl_rechunker_free(&chunks);
    return status;
}
