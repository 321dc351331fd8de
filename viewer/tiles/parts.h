/* The types and functions that the files in this folder share. */
#pragma once

#include "list.h"
#include "platform/file.h"
#include "tiles/stream.h"

#include <thread_pool.h>
#include <voxelizer/tileset.h>

enum { MOST_LOADERS = 4, BLOCK_NODES = 8 };

/* A node of a digital search tree, in which the bits of a file's number, lowest first, choose the way down.
 */
typedef struct identity {
    vxl_file_id id;
    size_t children[2]; /* places in the list, whose first is the root; 0 for none */
} identity;

typedef enum tile_state { TILE_ABSENT, TILE_READY, TILE_FAILED } tile_state;

/* A link's only child is the root of its file. */
typedef struct tile {
    vxl_tile_info info;
    box cells;
    float error; /* in cells */
    struct tile *children;
    uint32_t child_count;
    bool has_voxels; /* it has voxels of a level that the tree can show */

    tile_state state;
    bool is_asked_for;   /* a loader has started on it, and the result has not been taken yet */
    uint32_t page_count; /* a guess until it has been loaded once */
    word_list pages;
    uint32_t root; /* a node for the whole tree, with only this tile in it */

    /* The last update in which it was wanted, was refined, or had no room to be refined. */
    uint64_t wanted_at, refined_at, blocked_at;
} tile;

typedef struct ranked_tile {
    tile *at;
    double rank;
} ranked_tile;

typedef struct tile_list {
    ranked_tile *at;
    size_t count, capacity;
} tile_list;

/* The cube of the joined tree, in the tileset's coordinates. */
typedef struct tree_place {
    double corner[3], cell_size;
    uint32_t levels;
} tree_place;

/* What loading a tile gave: a linked tileset, nodes whose child indices are into `nodes`, or an error
 * message. */
typedef struct load_result {
    tile *of;
    vxl_tileset *file;
    word_list nodes;    /* the blocks, and after them any records, none of which lies in two pages */
    size_t block_words; /* how many of the words are blocks */
    uint32_t root;
    bool has_ids;
    leaf_format format;
    char *failure;
} load_result;

typedef struct load_result_list {
    load_result *at;
    size_t count, capacity;
} load_result_list;

typedef struct loaders {
    const tree_place *place;
    vxl_pool pool;
    vxl_context *contexts[MOST_LOADERS]; /* one for each thread */
    vxl_mutex lock;                      /* guards all below, and each tile's `is_asked_for` */
    tile_list requests;                  /* the most urgent first */
    leaf_format format;                  /* that the requests are for */
    size_t next_request, waiting_nodes;
    size_t asked_for; /* how many tiles have `is_asked_for` set */
    load_result_list results;
} loaders;

/* The joined tree's nodes, in pages of PAGE_NODES. The first page holds its root. */
typedef struct page_store {
    uint32_t *nodes;
    uint8_t *is_stale;
    uint32_t most_pages, pages_made;
    word_list free_pages;
} page_store;

typedef struct tile_file {
    vxl_tileset *tileset;
    tile *tiles;
} tile_file;

struct stream {
    vxl_context *context;
    stream_state state;
    tree_place place;
    uint32_t finest_level; /* the tileset's level whose cells are the joined tree's */
    struct {
        tile_file *at;
        size_t count, capacity;
    } files; /* the first file has the root tile */
    struct {
        identity *at;
        size_t count, capacity;
    } identities; /* of the files, to notice one that is linked to twice */
    page_store store;
    loaders loaders;

    uint64_t update;
    tile_list wanted;   /* by urgency: the tiles to show, all above them, and the links between */
    tile_list resident; /* the tiles that have pages */
    tile_list shown;
    word_list join_pages;
    uint32_t spare_pages; /* kept free of tiles, for the blocks that join them */

    const tile *picked_tile;
    voxel_tree picked_tree;
};

static inline uint32_t child_of_node(const uint32_t *nodes, uint32_t node, uint32_t child) {
    return node & VXL_NODE_PARENT ? nodes[(node & ~VXL_NODE_PARENT) + child] : node;
}

/* hierarchy.c */
/* Takes ownership of the tileset. Returns false, with a message, if the file was added before. */
bool add_tile_file(stream *tiles, const char *path, vxl_tileset *tileset);
void free_tile_files(stream *tiles);

/* choose.c */
void choose_tiles(stream *tiles, const frustum *eye, int height);
/* Lists the finest of the wanted tiles that are loaded and leave no hole. */
void list_tiles_to_show(const stream *tiles, tile_list *shown);

/* loaders.c */
bool start_loaders(loaders *all, const tree_place *place);
void stop_loaders(loaders *all);
/* Moves the results that are waiting to `loaded`. */
void take_results(loaders *all, load_result_list *loaded);
/* Replaces the earlier requests. Returns whether any result is still to come. */
bool request_tiles(loaders *all, const tile_list *wanted, leaf_format format);

/* regrid.c */
/* How far the octree's corner is from the tree's, in the octree's cells. Rounding moves only the coarse tiles
 * of several solids, by less than a pixel. */
double corner_in_tree(const tree_place *place, const vxl_octree_info *octree, int axis);
/* Rebuilds a tile's octree on the joined tree's cubes. Returns false if the tree has no level with its cell
 * size. */
bool regrid_tile(const tree_place *place, const vxl_octree_info *octree, load_result *result);

/* Copies the records that the result's leaves have in the octree's array to the result's own. */
void take_records(const tree_place *place, const vxl_octree_info *octree, load_result *result);

/* pages.c */
/* Frees the pages of all tiles. The tree must be joined again before it is used. */
void drop_all_tiles(stream *tiles);
/* Both return false if there is no room, even after dropping the tiles that are not wanted. */
bool store_tile(stream *tiles, const load_result *loaded);
bool join_shown_tiles(stream *tiles);
