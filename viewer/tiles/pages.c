/* Tiles in pages of one node array, and the few blocks that join those on show into one tree. */
#include "tiles/parts.h"

#include <stdlib.h>
#include <string.h>

static void release_pages(page_store *pages, word_list *own) {
    for (size_t i = 0; i < own->count; i++)
        PUSH(pages->free_pages, own->at[i]);
    free(own->at);
    *own = (word_list){0};
}

static size_t pages_free(const page_store *pages) {
    return pages->free_pages.count + pages->most_pages - pages->pages_made;
}

static int compare_last_use(const void *a, const void *b) {
    const uint64_t one = ((const ranked_tile *)a)->at->wanted_at;
    const uint64_t other = ((const ranked_tile *)b)->at->wanted_at;
    return (one < other) - (one > other);
}

static void drop_last_tile(stream *tiles) {
    tile *own = tiles->resident.at[--tiles->resident.count].at;
    release_pages(&tiles->store, &own->pages);
    own->state = TILE_ABSENT;
}

void drop_all_tiles(stream *tiles) {
    while (tiles->resident.count > 0)
        drop_last_tile(tiles);
}

/* Frees `count` pages by dropping the least recently wanted tiles. It frees some more, since finding them
 * takes a sort. */
static bool make_room(stream *tiles, size_t count) {
    tile_list *resident = &tiles->resident;
    if (pages_free(&tiles->store) < count && resident->count > 0) {
        qsort(resident->at, resident->count, sizeof *resident->at, compare_last_use);
        while (pages_free(&tiles->store) < count + tiles->store.most_pages / 32 && resident->count > 0 &&
               resident->at[resident->count - 1].at->wanted_at != tiles->update) {
            drop_last_tile(tiles);
        }
    }
    return pages_free(&tiles->store) >= count;
}

static uint32_t take_page(page_store *pages) {
    const uint32_t page =
        pages->free_pages.count > 0 ? pages->free_pages.at[--pages->free_pages.count] : pages->pages_made++;
    pages->is_stale[page] = true;
    return page;
}

/* Moves a parent's index, or that of a leaf's record, to the tile's pages. */
static uint32_t in_pages(const load_result *loaded, uint32_t node) {
    const word_list *pages = &loaded->of->pages;
    const uint32_t index = node & ~VXL_NODE_PARENT;
    return node == 0 || (node == index && loaded->format.record_words == 0)
               ? node
               : (node & VXL_NODE_PARENT) | (pages->at[index / PAGE_NODES] * PAGE_NODES + index % PAGE_NODES);
}

bool store_tile(stream *tiles, const load_result *loaded) {
    tile *own = loaded->of;
    own->page_count = (uint32_t)(loaded->nodes.count / PAGE_NODES + 1);
    if (!make_room(tiles, own->page_count))
        return false;
    RESERVE(own->pages, own->page_count);
    while (own->pages.count < own->page_count)
        own->pages.at[own->pages.count++] = take_page(&tiles->store);
    for (size_t i = 0; i < loaded->nodes.count; i++)
        tiles->store.nodes[(size_t)own->pages.at[i / PAGE_NODES] * PAGE_NODES + i % PAGE_NODES] =
            i < loaded->block_words ? in_pages(loaded, loaded->nodes.at[i]) : loaded->nodes.at[i];
    own->root = in_pages(loaded, loaded->root);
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
        const uint32_t page = take_page(&tiles->store);
        PUSH(tiles->join_pages, page);
        work->next_node = page * PAGE_NODES;
    }
    work->next_node += BLOCK_NODES;
    return work->next_node - BLOCK_NODES;
}

/* Fills a block with the merged children of the nodes on the stack from `first` on. Where two tiles overlap,
 * the first leaf wins. */
static void fill_block(joiner *work, uint32_t block, size_t first) {
    uint32_t *nodes = work->tiles->store.nodes;
    const size_t end = work->stack.count;
    for (uint32_t child = 0; child < BLOCK_NODES; child++) {
        RESERVE(work->stack, end - first);
        uint32_t node = 0;
        for (size_t i = first; i < end && (node == 0 || node & VXL_NODE_PARENT); i++) {
            const uint32_t own = child_of_node(nodes, work->stack.at[i], child);
            if (own != 0)
                node = work->stack.at[work->stack.count++] = own;
        }
        const uint32_t merged = node & VXL_NODE_PARENT && work->stack.count > end + 1 ? new_block(work) : 0;
        if (merged != 0)
            fill_block(work, merged, end);
        nodes[block + child] = merged != 0 ? VXL_NODE_PARENT | merged : node;
        work->stack.count = end;
    }
}

bool join_shown_tiles(stream *tiles) {
    release_pages(&tiles->store, &tiles->join_pages);
    joiner work = {tiles, .next_node = BLOCK_NODES, .has_room = true};
    for (size_t i = 0; i < tiles->shown.count; i++)
        PUSH(work.stack, tiles->shown.at[i].at->root);
    tiles->store.is_stale[0] = true;
    fill_block(&work, 0, 0);
    free(work.stack.at);
    return work.has_room;
}
