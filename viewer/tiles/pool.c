/* Tiles in pages of one node array, and the few blocks that join those on show into one tree. */
#include "tiles/parts.h"

#include <stdlib.h>
#include <string.h>

static void give_back(pool *pages, word_list *own) {
    for (size_t i = 0; i < own->count; i++)
        PUSH(pages->free_pages, own->at[i]);
    free(own->at);
    *own = (word_list){0};
}

static size_t pages_free(const pool *pages) {
    return pages->free_pages.count + pages->most_pages - pages->pages_made;
}

static int compare_last_use(const void *a, const void *b) {
    const uint64_t one = ((const ranked_tile *)a)->at->wanted_at;
    const uint64_t other = ((const ranked_tile *)b)->at->wanted_at;
    return (one < other) - (one > other);
}

/* The longest unwanted go first, and some more than is needed, since finding them takes a sort. */
static bool make_room(stream *tiles, size_t count) {
    tile_list *resident = &tiles->resident;
    if (pages_free(&tiles->pool) < count && resident->count > 0) {
        qsort(resident->at, resident->count, sizeof *resident->at, compare_last_use);
        while (pages_free(&tiles->pool) < count + tiles->pool.most_pages / 32 && resident->count > 0 &&
               resident->at[resident->count - 1].at->wanted_at != tiles->update) {
            tile *own = resident->at[--resident->count].at;
            give_back(&tiles->pool, &own->pages);
            own->state = TILE_ABSENT;
        }
    }
    return pages_free(&tiles->pool) >= count;
}

static uint32_t take_page(pool *pages) {
    const uint32_t page =
        pages->free_pages.count > 0 ? pages->free_pages.at[--pages->free_pages.count] : pages->pages_made++;
    pages->is_stale[page] = true;
    return page;
}

static uint32_t in_pages(const word_list *pages, uint32_t node) {
    const uint32_t index = node & ~VXL_NODE_PARENT;
    return node == index
               ? node
               : VXL_NODE_PARENT | (pages->at[index / PAGE_NODES] * PAGE_NODES + index % PAGE_NODES);
}

bool store_tile(stream *tiles, const arrival *arrived) {
    tile *own = arrived->of;
    own->page_count = (uint32_t)(arrived->nodes.count / PAGE_NODES + 1);
    if (!make_room(tiles, own->page_count))
        return false;
    RESERVE(own->pages, own->page_count);
    while (own->pages.count < own->page_count)
        own->pages.at[own->pages.count++] = take_page(&tiles->pool);
    for (size_t i = 0; i < arrived->nodes.count; i++)
        tiles->pool.nodes[(size_t)own->pages.at[i / PAGE_NODES] * PAGE_NODES + i % PAGE_NODES] =
            in_pages(&own->pages, arrived->nodes.at[i]);
    own->root = in_pages(&own->pages, arrived->root);
    PUSH(tiles->resident, ((ranked_tile){own}));
    return true;
}

typedef struct joiner {
    stream *tiles;
    word_list stack; /* for each cube on the way down, the nodes that the tiles have there */
    uint32_t next_node;
    bool has_room;
} joiner;

static uint32_t new_block(joiner *work) {
    stream *tiles = work->tiles;
    if (work->next_node % PAGE_NODES == 0) {
        work->has_room = work->has_room && make_room(tiles, 1);
        if (!work->has_room)
            return 0;
        const uint32_t page = take_page(&tiles->pool);
        PUSH(tiles->joint_pages, page);
        work->next_node = page * PAGE_NODES;
    }
    work->next_node += BLOCK_NODES;
    return work->next_node - BLOCK_NODES;
}

/* Of the nodes on the stack from `first` on. Where two sources overlap, the first leaf wins. */
static void fill_block(joiner *work, uint32_t block, size_t first) {
    uint32_t *nodes = work->tiles->pool.nodes;
    const size_t end = work->stack.count;
    for (uint32_t child = 0; child < BLOCK_NODES; child++) {
        RESERVE(work->stack, end - first);
        uint32_t node = 0;
        for (size_t i = first; i < end && (node == 0 || node & VXL_NODE_PARENT); i++) {
            const uint32_t own = child_of_node(nodes, work->stack.at[i], child);
            if (own != 0)
                node = work->stack.at[work->stack.count++] = own;
        }
        const uint32_t joint = node & VXL_NODE_PARENT && work->stack.count > end + 1 ? new_block(work) : 0;
        if (joint != 0)
            fill_block(work, joint, end);
        nodes[block + child] = joint != 0 ? VXL_NODE_PARENT | joint : node;
        work->stack.count = end;
    }
}

bool join_shown_tiles(stream *tiles) {
    give_back(&tiles->pool, &tiles->joint_pages);
    joiner work = {tiles, .next_node = BLOCK_NODES, .has_room = true};
    for (size_t i = 0; i < tiles->shown.count; i++)
        PUSH(work.stack, tiles->shown.at[i].at->root);
    tiles->pool.is_stale[0] = true;
    fill_block(&work, 0, 0);
    free(work.stack.at);
    return work.has_room;
}
