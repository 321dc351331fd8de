/* Atlases for triangles whose layers do not lie alike. A page holds square tiles of one size, a power of two,
 * so that its mipmaps keep them apart. */
#include "import/3mf/layers.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SIDE = 4, AMPLE_SIDE = 256, GREATEST_SIDE = 2048, PAGE_SIDE = 4096 };
#define MAX_COST ((uint64_t)1 << 26) /* by vxl_3mf_baking_cost(); beyond it, all tiles shrink alike */
#define AMPLE_TEXELS (1U << 21)      /* for all tiles */
#define MARGIN 0.25                  /* of a tile's side; with less, filtering reaches the next tile */

/* The triangle's longest edge, in the texels of its finest layer. */
static double texels_across(const vxl_3mf_stack *stack) {
    double longest = 0;
    for (const vxl_3mf_coat *coat = stack->coats; coat < stack->coats + stack->count; coat++) {
        for (int k = 0; k < 3; k++) {
            const float *from = coat->corners[k];
            const float *to = coat->corners[(k + 1) % 3];
            for (int axis = 0; coat->texture && axis < 2; axis++)
                longest = vxl_max(longest, fabs((double)to[axis] - from[axis]) * coat->size[axis]);
        }
    }
    return longest;
}

/* A tile asks for more texels than its layers have, since the two do not line up. */
vxl_status vxl_3mf_add_tile(vxl_3mf_builder *builder, const vxl_3mf_stack *stack, vxl_3mf_tile tile) {
    const double wanted = 3 * texels_across(stack);
    tile.finish = stack->finish;
    tile.order = (uint32_t)builder->tiles.count;
    for (tile.side = LEAST_SIDE; tile.side < wanted && tile.side < GREATEST_SIDE;)
        tile.side *= 2;
    return VXL_APPEND(builder->context, builder->tiles, &tile, 1);
}

/* Where tiles are few, all are made large enough for a gradient, or for the sharp edges of a coarse texture.
 */
static void enlarge_if_few(vxl_3mf_builder *builder) {
    uint32_t least = AMPLE_SIDE;
    while ((uint64_t)least * least * builder->tiles.count > AMPLE_TEXELS)
        least /= 2;
    for (vxl_3mf_tile *tile = builder->tiles.at; tile < VXL_END(builder->tiles); tile++)
        tile->side = tile->side > least ? tile->side : least;
}

/* Halves all tiles if baking them would cost too much. Returns whether any shrank. */
static bool shrink_if_too_large(vxl_3mf_builder *builder) {
    uint64_t cost = 0;
    for (const vxl_3mf_tile *tile = builder->tiles.at; tile < VXL_END(builder->tiles); tile++)
        cost += vxl_3mf_baking_cost(&builder->document->groups.at[tile->group], tile->side, tile->side);
    bool has_shrunk = false;
    for (vxl_3mf_tile *tile = builder->tiles.at; cost > MAX_COST && tile < VXL_END(builder->tiles); tile++) {
        has_shrunk |= tile->side > LEAST_SIDE;
        tile->side = tile->side > LEAST_SIDE ? tile->side / 2 : LEAST_SIDE;
    }
    return has_shrunk;
}

static int compare_pages(const vxl_3mf_tile *a, const vxl_3mf_tile *b) {
    const int by_finish = memcmp(&a->finish, &b->finish, sizeof a->finish);
    return by_finish != 0 ? by_finish : (int)a->side - (int)b->side;
}

static int compare_tiles(const void *first, const void *second) {
    const vxl_3mf_tile *a = first;
    const vxl_3mf_tile *b = second;
    const int by_page = compare_pages(a, b);
    return by_page != 0 ? by_page : vxl_compare_numbers(a->order, b->order);
}

typedef struct atlas_page {
    uint32_t *texels;
    uint32_t size[2];
    uint32_t material;
} atlas_page;

/* The triangle's first corner lies at the tile's top left, its second at the top right, and its third below.
 */
static vxl_status bake_tile(vxl_3mf_builder *builder, const vxl_3mf_tile *tile, const atlas_page *page,
                            uint32_t number) {
    vxl_3mf *document = builder->document;
    const uint32_t side = tile->side;
    const uint32_t x = number % (page->size[0] / side) * side;
    const uint32_t y = number / (page->size[0] / side) * side;
    const double leg = (1 - 2 * MARGIN) * side;
    tile->look->material = page->material;
    for (int k = 0; k < 3; k++) {
        const vxl_3mf_uv uv = {{(float)((x + MARGIN * side + (k == 1) * leg) / page->size[0]),
                                (float)(1 - (y + MARGIN * side + (k == 2) * leg) / page->size[1])}};
        tile->look->values[k] = (uint32_t)document->uvs.count;
        VXL_TRY(VXL_APPEND(builder->context, document->uvs, &uv, 1));
    }
    vxl_3mf_stack stack;
    VXL_TRY(vxl_3mf_stack_of(builder, &document->groups.at[tile->group], tile->entries, &stack));
    const vxl_3mf_patch patch = {.texels = page->texels + (size_t)y * page->size[0] + x,
                                 .stride = page->size[0],
                                 .size = {side, side},
                                 .origin = {-MARGIN * side / leg, -MARGIN * side / leg},
                                 .step = {1 / leg, 1 / leg},
                                 .is_triangle = true,
                                 .samples = texels_across(&stack) > leg ? 2 : 1};
    return vxl_3mf_bake(document, &stack, &patch);
}

static vxl_status bake_page(vxl_3mf_builder *builder, const vxl_3mf_tile *tiles, uint32_t count) {
    const uint32_t columns = (uint32_t)ceil(sqrt(count));
    atlas_page page = {.size = {columns * tiles->side, (count + columns - 1) / columns * tiles->side}};
    VXL_TRY(vxl_3mf_add_baked_material(builder, tiles->finish, page.size, &page.texels, &page.material));
    vxl_map *map = &builder->import->materials.at[page.material].colour_map;
    map->wrap[0] = map->wrap[1] = VXL_WRAP_CLAMP;
    for (uint32_t i = 0; i < count; i++)
        VXL_TRY(bake_tile(builder, &tiles[i], &page, i));
    return VXL_OK;
}

vxl_status vxl_3mf_bake_tiles(vxl_3mf_builder *builder) {
    if (builder->tiles.count == 0)
        return VXL_OK;
    enlarge_if_few(builder);
    while (shrink_if_too_large(builder))
        VXL_TRY(vxl_poll(builder->context));
    VXL_SORT(builder->tiles, compare_tiles);
    for (const vxl_3mf_tile *first = builder->tiles.at; first < VXL_END(builder->tiles);) {
        const uint32_t room = (PAGE_SIDE / first->side) * (PAGE_SIDE / first->side);
        uint32_t count = 1;
        while (count < room && first + count < VXL_END(builder->tiles) &&
               compare_pages(first, first + count) == 0)
            count++;
        VXL_TRY(bake_page(builder, first, count));
        first += count;
    }
    return VXL_OK;
}
