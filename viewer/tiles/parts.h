/* What a stream's parts share. */
#pragma once

#include "tiles/list.h"
#include "tiles/stream.h"

#include <thread_pool.h>
#include <voxelizer/tileset.h>

enum { MOST_LOADERS = 4, BLOCK_NODES = 8 };

typedef enum tile_state { TILE_ABSENT, TILE_READY, TILE_FAILED } tile_state;

/* A link's only child is the root of its file. */
typedef struct tile {
    vxl_tile_info facts;
    box cells;
    float error; /* in cells */
    struct tile *children;
    uint32_t child_count;
    bool has_voxels; /* that can be shown */

    tile_state state;
    bool is_asked_for;
    uint32_t page_count; /* a guess until it has been loaded once */
    word_list pages;
    uint32_t root; /* a node for the whole tree, with only this tile in it */

    uint64_t wanted_at, refined_at, blocked_at; /* updates, by number */
} tile;

typedef struct ranked_tile {
    tile *at;
    double rank;
} ranked_tile;

typedef struct tile_list {
    ranked_tile *at;
    size_t count, capacity;
} tile_list;

/* Where the tree lies. */
typedef struct tree_place {
    double corner[3], cell_size;
    uint32_t levels;
} tree_place;

/* A loader's result: a file, nodes that count from their own first, or a failure. */
typedef struct arrival {
    tile *of;
    vxl_tileset *file;
    word_list nodes;
    uint32_t root;
    char *failure;
} arrival;

typedef struct arrival_list {
    arrival *at;
    size_t count, capacity;
} arrival_list;

typedef struct loaders {
    const tree_place *place;
    vxl_pool pool;
    vxl_context *contexts[MOST_LOADERS]; /* one for each thread */
    vxl_mutex lock;                      /* guards all below, and each tile's `is_asked_for` */
    tile_list requests;                  /* the most urgent first */
    size_t next_request, waiting_nodes;
    size_t asked_for; /* how many tiles are being loaded, or have arrived and were not yet taken */
    arrival_list arrivals;
} loaders;

/* The nodes, in pages. The first is for the joined tree's root. */
typedef struct pool {
    uint32_t *nodes;
    uint8_t *is_stale;
    uint32_t most_pages, pages_made;
    word_list free_pages;
} pool;

typedef struct tile_file {
    vxl_tileset *tileset;
    tile *tiles;
} tile_file;

struct stream {
    vxl_context *context;
    stream_state state;
    tree_place place;
    uint32_t finest_level; /* whose cells are the tree's */
    struct {
        tile_file *at;
        size_t count, capacity;
    } files;          /* the first has the root */
    void *identities; /* of those, for tsearch() */
    pool pool;
    loaders loaders;

    uint64_t update;
    tile_list wanted;   /* by urgency: the tiles to show, all above them, and the links between */
    tile_list resident; /* those that have pages */
    tile_list shown;
    word_list joint_pages;
    uint32_t spare_pages; /* kept free of tiles, for the blocks that join them */

    const tile *probed;
    vxl_octree *probed_octree;
};

static inline uint32_t child_of_node(const uint32_t *nodes, uint32_t node, uint32_t child) {
    return node & VXL_NODE_PARENT ? nodes[(node & ~VXL_NODE_PARENT) + child] : node;
}

/* hierarchy.c */
/* Takes the tileset. False, with a message, if it was added before. */
bool add_tile_file(stream *tiles, const char *path, vxl_tileset *tileset);
void free_tile_files(stream *tiles);

/* choose.c */
void choose_tiles(stream *tiles, const lens *eye, int height);
/* Of the wanted ones, the finest that leave no hole. */
void list_tiles_to_show(const stream *tiles, tile_list *shown);

/* loaders.c */
bool start_loaders(loaders *all, const tree_place *place);
void stop_loaders(loaders *all);
/* Moves them to `arrived`. */
void take_arrivals(loaders *all, arrival_list *arrived);
/* In place of the earlier requests. Returns whether anything is still to come. */
bool request_tiles(loaders *all, const tile_list *wanted);

/* replant.c */
/* In the octree's own cells from the tree's corner. Rounding moves only the coarse tiles of several solids,
 * by less than a pixel. */
double corner_in_tree(const tree_place *place, const vxl_octree_info *octree, int axis);
/* False if the tree has no level with such cells. */
bool replant(const tree_place *place, const vxl_octree_info *octree, arrival *result);

/* pool.c */
/* False if there is no room, even without the tiles that are not wanted. */
bool store_tile(stream *tiles, const arrival *arrived);
bool join_shown_tiles(stream *tiles);
