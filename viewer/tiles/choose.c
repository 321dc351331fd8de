/* Which tiles a view needs. The one with the largest error on screen is refined first, while its children fit
 * in the budget. All tiles above a wanted one are wanted too, so there is always a coarser one to fall back
 * on. */
#include "tiles/parts.h"

#include <stdlib.h>

#define ALLOWED_PIXELS 2.0 /* the largest error on screen; a tile's error is its voxels' diagonal */
/* Outside the picture, a pixel counts as larger by this share of the distance from its border. So coarse
 * tiles are loaded there too, to cast shadows and to be ready when the camera turns. */
#define OUTSIDE_SLOPE (1.0F / 64)
enum { DEEPEST = 256 };

typedef struct chooser {
    stream *tiles;
    const frustum *eye;
    float height;
    tile_list heap;
    uint64_t pages_left;
} chooser;

static float beyond_border(const frustum *eye, vec3s centre, vec3s half_sides, vec3s outwards,
                           float half_view) {
    const vec3s normal = glms_vec3_muladds(eye->forward, -half_view * eye->perspective, outwards);
    return glms_vec3_dot(centre, normal) - glms_vec3_dot(half_sides, glms_vec3_abs(normal)) -
           half_view * (1 - eye->perspective);
}

static double error_in_pixels(const chooser *work, const tile *own) {
    const frustum *eye = work->eye;
    const vec3s centre = glms_vec3_sub(glms_vec3_center(own->cells.low, own->cells.high), eye->eye);
    const vec3s half_sides = glms_vec3_scale(glms_vec3_sub(own->cells.high, own->cells.low), 0.5F);
    const float distance =
        glms_vec3_norm(glms_vec3_maxv(glms_vec3_sub(glms_vec3_abs(centre), half_sides), glms_vec3_zero()));
    float outside = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        outside = fmaxf(outside, beyond_border(eye, centre, half_sides,
                                               glms_vec3_scale(eye->right, (float)sign), eye->half_width));
        outside = fmaxf(outside, beyond_border(eye, centre, half_sides, glms_vec3_scale(eye->up, (float)sign),
                                               eye->half_height));
    }
    const float pixel_side = 2 * eye->half_height / work->height * (eye->perspective > 0 ? distance : 1);
    return (double)own->error / fmax(pixel_side + OUTSIDE_SLOPE * outside, 1e-6);
}

static void push(tile_list *heap, ranked_tile added) {
    RESERVE(*heap, 1);
    size_t at = heap->count++;
    for (; at > 0 && heap->at[(at - 1) / 2].rank < added.rank; at = (at - 1) / 2)
        heap->at[at] = heap->at[(at - 1) / 2];
    heap->at[at] = added;
}

static ranked_tile pop(tile_list *heap) {
    const ranked_tile first = heap->at[0];
    const ranked_tile last = heap->at[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->at[child + 1].rank > heap->at[child].rank;
        if (heap->at[child].rank <= last.rank)
            break;
        heap->at[at] = heap->at[child];
    }
    heap->at[at] = last;
    return first;
}

/* Marks `count` tiles as wanted, or returns false if their pages do not fit. A link stands for its root, so
 * it is as urgent as the tile above it. */
static bool want(chooser *work, tile *first, uint32_t count, double urgency) {
    uint64_t pages = 0;
    for (const tile *own = first; own < first + count; own++)
        pages += own->page_count;
    if (pages > work->pages_left)
        return false;
    work->pages_left -= pages;
    for (tile *own = first; own < first + count; own++) {
        const double error = error_in_pixels(work, own);
        const bool is_link = own->info.content == VXL_TILE_LINK;
        own->wanted_at = work->tiles->update;
        PUSH(work->tiles->wanted, ((ranked_tile){own}));
        if (own->child_count > 0 && (is_link || error > ldexp(ALLOWED_PIXELS, work->tiles->state.coarseness)))
            push(&work->heap, (ranked_tile){own, is_link ? urgency + error : error});
    }
    return true;
}

void choose_tiles(stream *tiles, const frustum *eye, int height) {
    const uint32_t most = tiles->store.most_pages;
    chooser work = {tiles, eye, (float)height,
                    .pages_left = most > tiles->spare_pages ? most - tiles->spare_pages : 0};
    tiles->update++;
    tiles->wanted.count = 0;
    tiles->state.lacks_memory = !want(&work, tiles->files.at[0].tiles, 1, 0);
    while (work.heap.count > 0) {
        const ranked_tile next = pop(&work.heap);
        const bool fits = want(&work, next.at->children, next.at->child_count, next.rank);
        *(fits ? &next.at->refined_at : &next.at->blocked_at) = tiles->update;
        tiles->state.lacks_memory |= !fits;
    }
    free(work.heap.at);
}

static bool children_are_ready(const stream *tiles, const tile *own, int depth);

/* Whether a tile can be shown in its parent's place. A tile without voxels can if its children can, or if the
 * view needs none of them. */
static bool is_ready(const stream *tiles, const tile *own, int depth) {
    if (own->has_voxels)
        return own->state == TILE_READY;
    if (own->refined_at == tiles->update)
        return children_are_ready(tiles, own, depth);
    return own->info.content != VXL_TILE_LINK && own->blocked_at != tiles->update;
}

static bool children_are_ready(const stream *tiles, const tile *own, int depth) {
    bool are_ready = depth < DEEPEST;
    for (uint32_t i = 0; i < own->child_count && are_ready; i++)
        are_ready = is_ready(tiles, &own->children[i], depth + 1);
    return are_ready;
}

static void add_shown(const stream *tiles, tile *own, int depth, tile_list *shown) {
    if (own->wanted_at != tiles->update || (own->has_voxels && own->state != TILE_READY) || depth == DEEPEST)
        return;
    if (own->refined_at == tiles->update && (!own->has_voxels || children_are_ready(tiles, own, depth))) {
        for (uint32_t i = 0; i < own->child_count; i++)
            add_shown(tiles, &own->children[i], depth + 1, shown);
    } else if (own->has_voxels) {
        PUSH(*shown, ((ranked_tile){own}));
    }
}

void list_tiles_to_show(const stream *tiles, tile_list *shown) {
    add_shown(tiles, tiles->files.at[0].tiles, 0, shown);
}
