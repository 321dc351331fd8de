/* Atlases for triangles whose layers do not lie alike. A page holds square charts of one size, a power of
 * two, so that its mipmaps keep them apart. */
#include "import/3mf/builder.h"

enum { LEAST_SIDE = 4, AMPLE_SIDE = 256, GREATEST_SIDE = 2048, PAGE_SIDE = 4096 };
#define MAX_COST ((uint64_t)1 << 26) /* by vxl_3mf_baking_cost(); beyond it, all charts shrink alike */
#define AMPLE_TEXELS (1U << 21)      /* for all charts */
#define MARGIN 0.25                  /* of a chart's side; with less, filtering reaches the next chart */

/* The triangle's longest edge, in the texels of its finest layer. */
static double texels_across(const vxl_3mf_stack *stack) {
    double longest = 0;
    for (const vxl_3mf_face_layer *layer = stack->layers; layer < stack->layers + stack->count; layer++) {
        for (int k = 0; k < 3; k++) {
            const float *from = layer->corners[k];
            const float *to = layer->corners[(k + 1) % 3];
            for (int axis = 0; layer->texture && axis < 2; axis++)
                longest = vxl_max(longest, fabs((double)to[axis] - from[axis]) * layer->size[axis]);
        }
    }
    return longest;
}

/* A chart asks for more texels than its layers have, since the two do not line up. */
vxl_status vxl_3mf_add_chart(vxl_3mf_builder *builder, const vxl_3mf_stack *stack, vxl_3mf_chart chart) {
    const double wanted = 3 * texels_across(stack);
    chart.traits = stack->traits;
    chart.order = (uint32_t)builder->charts.count;
    for (chart.side = LEAST_SIDE; chart.side < wanted && chart.side < GREATEST_SIDE;)
        chart.side *= 2;
    return VXL_APPEND(builder->context, builder->charts, &chart, 1);
}

/* Halves all charts if baking them would cost too much. Returns whether any shrank. */
static bool shrink_if_too_large(vxl_3mf_builder *builder) {
    uint64_t cost = 0;
    for (const vxl_3mf_chart *chart = builder->charts.at; chart < VXL_END(builder->charts); chart++)
        cost += vxl_3mf_baking_cost(&builder->document->groups.at[chart->group], chart->side, chart->side);
    bool has_shrunk = false;
    for (vxl_3mf_chart *chart = builder->charts.at; cost > MAX_COST && chart < VXL_END(builder->charts);
         chart++) {
        has_shrunk |= chart->side > LEAST_SIDE;
        chart->side = chart->side > LEAST_SIDE ? chart->side / 2 : LEAST_SIDE;
    }
    return has_shrunk;
}

static int compare_pages(const vxl_3mf_chart *a, const vxl_3mf_chart *b) {
    const int by_traits = memcmp(&a->traits, &b->traits, sizeof a->traits);
    return by_traits != 0 ? by_traits : (int)a->side - (int)b->side;
}

static int compare_charts(const void *first, const void *second) {
    const vxl_3mf_chart *a = first;
    const vxl_3mf_chart *b = second;
    const int by_page = compare_pages(a, b);
    return by_page != 0 ? by_page : vxl_compare_numbers(a->order, b->order);
}

typedef struct atlas_page {
    uint32_t *texels;
    uint32_t size[2];
    uint32_t material;
} atlas_page;

/* The triangle's corners lie at the chart's top left, top right and bottom left, in that order. */
static vxl_status bake_chart(vxl_3mf_builder *builder, const vxl_3mf_chart *chart, const atlas_page *page,
                             uint32_t number) {
    vxl_3mf *document = builder->document;
    const uint32_t side = chart->side;
    const uint32_t x = number % (page->size[0] / side) * side;
    const uint32_t y = number / (page->size[0] / side) * side;
    const double leg = (1 - 2 * MARGIN) * side;
    chart->look->material = page->material;
    for (int k = 0; k < 3; k++) {
        const vxl_3mf_uv uv = {{(float)((x + MARGIN * side + (k == 1) * leg) / page->size[0]),
                                (float)(1 - (y + MARGIN * side + (k == 2) * leg) / page->size[1])}};
        chart->look->values[k] = (uint32_t)document->uvs.count;
        VXL_TRY(VXL_APPEND(builder->context, document->uvs, &uv, 1));
    }
    vxl_3mf_stack stack;
    VXL_TRY(vxl_3mf_stack_of(builder, &document->groups.at[chart->group], chart->entries, &stack));
    const vxl_3mf_bake_target target = {.texels = page->texels + (size_t)y * page->size[0] + x,
                                        .stride = page->size[0],
                                        .size = {side, side},
                                        .origin = {-MARGIN * side / leg, -MARGIN * side / leg},
                                        .step = {1 / leg, 1 / leg},
                                        .is_triangle = true,
                                        .samples = texels_across(&stack) > leg ? 2 : 1};
    return vxl_3mf_bake(document, &stack, &target);
}

static vxl_status bake_page(vxl_3mf_builder *builder, const vxl_3mf_chart *charts, uint32_t count) {
    const uint32_t columns = (uint32_t)ceil(sqrt(count));
    atlas_page page = {.size = {columns * charts->side, (count + columns - 1) / columns * charts->side}};
    VXL_TRY(vxl_3mf_add_baked_material(builder, charts->traits, page.size, &page.texels, &page.material));
    vxl_map *map = &builder->import->materials.at[page.material].colour_map;
    map->wrap[0] = map->wrap[1] = VXL_WRAP_CLAMP;
    for (uint32_t i = 0; i < count; i++)
        VXL_TRY(bake_chart(builder, &charts[i], &page, i));
    return VXL_OK;
}

vxl_status vxl_3mf_bake_charts(vxl_3mf_builder *builder) {
    if (builder->charts.count == 0)
        return VXL_OK;
    /* If charts are few, all are made large enough for a gradient or a coarse texture's sharp edges. */
    uint32_t least = AMPLE_SIDE;
    while ((uint64_t)least * least * builder->charts.count > AMPLE_TEXELS)
        least /= 2;
    for (vxl_3mf_chart *chart = builder->charts.at; chart < VXL_END(builder->charts); chart++)
        chart->side = chart->side > least ? chart->side : least;
    while (shrink_if_too_large(builder))
        VXL_TRY(vxl_poll(builder->context));
    VXL_SORT(builder->charts, compare_charts);
    for (const vxl_3mf_chart *first = builder->charts.at; first < VXL_END(builder->charts);) {
        const uint32_t room = (PAGE_SIDE / first->side) * (PAGE_SIDE / first->side);
        uint32_t count = 1;
        while (count < room && first + count < VXL_END(builder->charts) &&
               compare_pages(first, first + count) == 0)
            count++;
        VXL_TRY(bake_page(builder, first, count));
        first += count;
    }
    return VXL_OK;
}
