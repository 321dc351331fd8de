/* Kämpe, Sintorn and Assarsson, "High Resolution Sparse Voxel DAGs" (2013): from the last level up, a block
 * whose children have been given their numbers is the same as another exactly if its words are. Each level
 * numbers its blocks as they first come, so the result does not depend on how the volume is cut up. */
#include "octree/dag.h"

#include "octree/decoder.h"

#include "base/arrays.h"
#include "octree/node_reader.h"

enum { FIRST_TABLE_BITS = 10, BLOCKS_AT_ONCE = 64 };

/* One level's distinct blocks. Child indices count from the start of the level below. */
typedef struct block_set {
    VXL_LIST(uint32_t) nodes;
    /* A hash table. A slot is 0, or a block's number plus 1, with bits of its hash in the unused top bits. */
    uint32_t *slots;
    uint32_t bits;
} block_set;

typedef struct merger {
    vxl_context *context;
    vxl_chunk *counts;
    block_set sets[VXL_MAX_LEVELS];
    uint64_t block_count;
    bool has_warned;

    vxl_volume_cursor cursor;
    struct encoded_cube {
        uint64_t voxels;
        uint32_t node;
    } * of_keys; /* the cubes that were encoded already, by key */

    vxl_block_pattern *patterns;
    VXL_LIST(uint32_t) expanded; /* the chunk being added, as nodes */
    VXL_LIST(uint32_t) parents;  /* by a chunk's block: the node that now points to it */
} merger;

static uint64_t hash_of(const uint32_t *block) {
    static const uint64_t factors[4] = {0x9E3779B97F4A7C15U, 0xC2B2AE3D27D4EB4FU, 0xD6E8FEB86659FD93U,
                                        0xA0761D6478BD642FU};
    uint64_t pairs[4];
    memcpy(pairs, block, sizeof pairs);
    uint64_t hash = 0;
    for (int i = 0; i < 4; i++)
        hash += (pairs[i] ^ pairs[i] >> 29) * factors[i];
    return (hash ^ hash >> 32) * factors[0];
}

static uint32_t *first_slot(const block_set *set, uint64_t hash) {
    return &set->slots[hash >> (64 - set->bits)];
}

static uint32_t tag_of(const block_set *set, uint64_t hash) {
    return (uint32_t)hash >> set->bits << set->bits;
}

/* Returns the block's slot, or the free one that it would take. */
static inline uint32_t *slot_for(const block_set *set, const uint32_t *block, uint64_t hash) {
    const uint32_t last = (1U << set->bits) - 1;
    for (uint32_t *slot = first_slot(set, hash);; slot = &set->slots[(slot - set->slots + 1) & last]) {
        const uint32_t number = (*slot ^ tag_of(set, hash)) - 1;
        if (*slot == 0 || (number < last && memcmp(set->nodes.at + (size_t)number * VXL_BLOCK_NODES, block,
                                                   VXL_BLOCK_BYTES) == 0))
            return slot;
    }
}

/* Makes room for BLOCKS_AT_ONCE more blocks, in the list and in the hash table. */
static vxl_status make_room(vxl_context *context, block_set *set) {
    VXL_TRY(VXL_RESERVE(context, set->nodes, BLOCKS_AT_ONCE * VXL_BLOCK_NODES));
    const size_t count = set->nodes.count / VXL_BLOCK_NODES;
    if (set->slots && 2 * (count + BLOCKS_AT_ONCE) <= (size_t)1 << set->bits)
        return VXL_OK;
    free(set->slots);
    set->bits = set->bits ? set->bits + 1 : FIRST_TABLE_BITS;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, set->slots, (size_t)1 << set->bits));
    for (size_t number = 0; number < count; number++) {
        const uint32_t *block = set->nodes.at + number * VXL_BLOCK_NODES;
        const uint64_t hash = hash_of(block);
        *slot_for(set, block, hash) = tag_of(set, hash) | (uint32_t)(number + 1);
        VXL_TRY(vxl_poll_at(context, number));
    }
    return VXL_OK;
}

/* Gives each of at most BLOCKS_AT_ONCE blocks the node that points to it. Their slots are fetched together,
 * since a large table is not in the cache. */
static vxl_status add_blocks(merger *dag, uint32_t level, const uint32_t *blocks, size_t count,
                             uint32_t *parents) {
    block_set *set = &dag->sets[level];
    VXL_TRY(make_room(dag->context, set));
    uint64_t hashes[BLOCKS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(blocks + i * VXL_BLOCK_NODES);
        __builtin_prefetch(first_slot(set, hashes[i]));
    }
    for (size_t i = 0; i < count; i++, blocks += VXL_BLOCK_NODES) {
        uint32_t *slot = slot_for(set, blocks, hashes[i]);
        if (*slot == 0) {
            memcpy(set->nodes.at + set->nodes.count, blocks, VXL_BLOCK_BYTES);
            set->nodes.count += VXL_BLOCK_NODES;
            *slot = tag_of(set, hashes[i]) | (uint32_t)(set->nodes.count / VXL_BLOCK_NODES);
            dag->block_count++;
        }
        parents[i] = VXL_NODE_PARENT | ((*slot ^ tag_of(set, hashes[i])) - 1) * VXL_BLOCK_NODES;
    }
    return dag->block_count * VXL_BLOCK_BYTES > VXL_MAX_OCTREE_BYTES ? vxl_octree_too_large(dag->context)
                                                                     : VXL_OK;
}

static vxl_status expand(merger *dag, const vxl_chunk *chunk) {
    VXL_TRY(VXL_RESERVE(dag->context, dag->expanded, vxl_node_bytes(chunk) / sizeof(uint32_t)));
    vxl_node_reader from = vxl_node_reader_for(chunk, dag->patterns);
    for (uint32_t level = 0; level < chunk->cube.levels; level++) {
        vxl_begin_level(&from, level, (uint32_t)from.block + chunk->blocks[level]);
        vxl_read_blocks(&from, chunk->blocks[level], dag->expanded.at + from.block * VXL_BLOCK_NODES);
    }
    return VXL_OK;
}

static vxl_status add_level(merger *dag, uint32_t level, const uint32_t *nodes, size_t first, size_t end) {
    const bool has_parents = level + 1 < dag->counts->cube.levels;
    uint32_t *parents = dag->parents.at;
    for (size_t block = first; block < end; block += BLOCKS_AT_ONCE) {
        const size_t count = vxl_min_size(end - block, BLOCKS_AT_ONCE);
        const uint32_t *own = nodes + block * VXL_BLOCK_NODES;
        uint32_t renumbered[BLOCKS_AT_ONCE * VXL_BLOCK_NODES];
        for (size_t i = 0; has_parents && i < count * VXL_BLOCK_NODES; i++) {
            const uint32_t if_parent = 0 - own[i] / VXL_NODE_PARENT; /* a branch would be mispredicted */
            renumbered[i] = (parents[(own[i] & if_parent & ~VXL_NODE_PARENT) / VXL_BLOCK_NODES] & if_parent) |
                            (own[i] & ~if_parent);
        }
        VXL_TRY(add_blocks(dag, level, has_parents ? renumbered : own, count, parents + block));
        VXL_TRY(vxl_poll_at(dag->context, block - first));
    }
    return VXL_OK;
}

/* `nodes` are the chunk's if it has been expanded already, and otherwise NULL. */
static vxl_status add_chunk(merger *dag, const vxl_chunk *chunk, const uint32_t *nodes, uint32_t *node) {
    dag->counts->voxels += chunk->voxels;
    *node = chunk->colour.uniform;
    if (vxl_is_one_leaf(chunk))
        return VXL_OK;
    const uint32_t top_level = dag->counts->cube.levels - chunk->cube.levels;
    size_t end = vxl_block_count(chunk);
    VXL_TRY(VXL_RESERVE(dag->context, dag->parents, end));
    dag->parents.at[0] = 0;
    if (!nodes)
        VXL_TRY(expand(dag, chunk));
    for (uint32_t level = chunk->cube.levels; level-- > 0; end -= chunk->blocks[level])
        VXL_TRY(add_level(dag, top_level + level, nodes ? nodes : dag->expanded.at,
                          end - chunk->blocks[level], end));
    *node = dag->parents.at[0];
    return VXL_OK;
}

static void warn_past_cap(merger *dag) {
    const size_t cap = dag->context->budget.cap;
    if (dag->has_warned || cap == 0 || dag->block_count * (VXL_BLOCK_BYTES + 3 * sizeof(uint32_t)) <= cap)
        return;
    dag->has_warned = true;
    vxl_log(dag->context, VXL_LOG_WARNING,
            "a DAG is built in memory, and this one needs "
            "more than " VXL_NAME("memory") " allows; without " VXL_NAME("dag") ", the job keeps to the cap");
}

/* Adds all that the cube holds, and gives its node. The root is a block even if it is empty. */
static vxl_status add_cube(merger *dag, const vxl_cube *cube, uint32_t *node) {
    const uint32_t level = dag->counts->cube.levels - cube->levels;
    const uint32_t key = vxl_key_of(dag->cursor.volume, cube);
    *node = key ? dag->of_keys[key].node : 0;
    if (*node != 0) {
        dag->counts->voxels += dag->of_keys[key].voxels;
        return VXL_OK;
    }
    const uint64_t voxels_before = dag->counts->voxels;
    vxl_content content = VXL_CUBE_EMPTY;
    VXL_TRY(vxl_volume_enter(&dag->cursor, cube, &content));
    if (content == VXL_CUBE_IN_CHUNK) {
        VXL_TRY(add_chunk(dag, &dag->cursor.chunk, NULL, node));
        warn_past_cap(dag);
    } else if (content == VXL_CUBE_DIVIDED || level == 0) {
        uint32_t block[VXL_BLOCK_NODES];
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            const vxl_cube inner = vxl_child_cube(cube, child);
            VXL_TRY(add_cube(dag, &inner, &block[child]));
        }
        VXL_TRY(add_blocks(dag, level, block, 1, node));
    }
    if (key)
        dag->of_keys[key] = (struct encoded_cube){dag->counts->voxels - voxels_before, *node};
    return VXL_OK;
}

static vxl_status put_levels(const merger *dag, vxl_node_sink *sink) {
    enum { NODES_AT_ONCE = 1 << 20 };
    vxl_chunk *counts = dag->counts;
    for (uint32_t level = 0; level < counts->cube.levels; level++)
        counts->blocks[level] = (uint32_t)(dag->sets[level].nodes.count / VXL_BLOCK_NODES);
    VXL_TRY(sink->begin(sink, counts));
    size_t start = 0;
    for (const block_set *set = dag->sets; set < dag->sets + counts->cube.levels;
         start += set++->nodes.count) {
        const uint32_t first_child = (uint32_t)(start + set->nodes.count);
        for (size_t done = 0; done < set->nodes.count; done += NODES_AT_ONCE) {
            VXL_TRY(vxl_progress(dag->context, VXL_STAGE_WRITE,
                                 (double)(start + done) / VXL_BLOCK_NODES / (double)dag->block_count));
            uint32_t *nodes = set->nodes.at + done;
            const size_t count = vxl_min_size(set->nodes.count - done, NODES_AT_ONCE);
            for (size_t i = 0; i < count; i++)
                nodes[i] += nodes[i] & VXL_NODE_PARENT ? first_child : 0;
            VXL_TRY(sink->put(sink, start + done, nodes, count));
        }
    }
    return vxl_progress(dag->context, VXL_STAGE_WRITE, 1);
}

static vxl_status encode(merger *dag, vxl_volume *volume, vxl_node_sink *sink) {
    const vxl_octree *octree = vxl_octree_of(volume);
    if (octree) { /* which need not be decoded */
        VXL_TRY(add_chunk(dag, &octree->counts, octree->nodes, &(uint32_t){0}));
        warn_past_cap(dag);
        return put_levels(dag, sink);
    }
    VXL_TRY(VXL_ALLOCATE(dag->context, dag->of_keys, (size_t)volume->key_count + 1));
    VXL_TRY(vxl_volume_begin(volume, &dag->cursor));
    VXL_TRY(add_cube(dag, &dag->counts->cube, &(uint32_t){0}));
    /* Reading on to the end finds any fault in a file. */
    VXL_TRY(vxl_volume_seek(&dag->cursor, vxl_cells_in(dag->counts->cube.levels)));
    return put_levels(dag, sink);
}

vxl_status vxl_encode_dag(vxl_context *context, vxl_volume *volume, vxl_node_sink *sink, vxl_chunk *counts) {
    *counts = (vxl_chunk){.cube.levels = vxl_levels_for(volume->size)};
    merger dag = {context, counts, .patterns = vxl_make_block_patterns()};
    const vxl_status status = dag.patterns ? encode(&dag, volume, sink) : VXL_OUT_OF_MEMORY(context);
    for (uint32_t level = 0; level < VXL_MAX_LEVELS; level++)
        VXL_FREE_ALL(dag.sets[level].nodes.at, dag.sets[level].slots);
    VXL_FREE_ALL(dag.of_keys, dag.patterns, dag.expanded.at, dag.parents.at);
    return status;
}
