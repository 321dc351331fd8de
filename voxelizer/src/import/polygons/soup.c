/* A soup's storage. */
#include "import/polygons/soup.h"

#include "base/bits.h"

#include <stdlib.h>
#include <string.h>

vxl_status vxl_soup_make_pool(vxl_context *context, vxl_soup *soup, int pool, uint64_t count) {
    if (count > 4000000000U)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it has more than 4,000,000,000 vertices");
    soup->counts[pool] = (uint32_t)count;
    soup->values[pool] = vxl_large_zeros(count + 1, vxl_pool_width(pool) * sizeof(float));
    if (pool == VXL_POSITIONS)
        soup->points = vxl_large_zeros(count + 1, sizeof(double[3]));
    return soup->values[pool] && (pool != VXL_POSITIONS || soup->points) ? VXL_OK
                                                                         : VXL_OUT_OF_MEMORY(context);
}

vxl_status vxl_soup_make_pages(vxl_context *context, vxl_soup *soup, size_t count) {
    VXL_TRY(VXL_RESERVE(context, soup->pages, count));
    while (count-- > 0)
        soup->pages.at[soup->pages.count++] = (vxl_page){0};
    return VXL_OK;
}

vxl_status vxl_soup_lend_room(vxl_context *context, vxl_soup *soup) {
    size_t total = 0;
    for (size_t i = 0; i < soup->pages.count; i++)
        total += soup->pages.at[i].faces[0].capacity;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, soup->block, (total + 1) * vxl_count_bits(soup->indexed)));
    vxl_face *next = soup->block;
    for (vxl_page *page = soup->pages.at; page < VXL_END(soup->pages); page++) {
        page->is_borrowed = true;
        for (int pool = 0; pool < VXL_POOLS; pool++) {
            if (!(soup->indexed >> pool & 1))
                continue;
            page->faces[pool].at = next;
            next += page->faces[pool].capacity = page->faces[0].capacity;
        }
    }
    return VXL_OK;
}

vxl_status vxl_soup_add_run(vxl_context *context, vxl_soup *soup, vxl_run_of_faces run) {
    vxl_run_of_faces *last = soup->runs.count > 0 ? &soup->runs.at[soup->runs.count - 1] : NULL;
    if (last && last->node == run.node && last->material == run.material && last->pools == run.pools &&
        last->page == run.page) {
        last->face_count += run.face_count;
        return VXL_OK;
    }
    return run.face_count > 0 ? VXL_PUSH(context, soup->runs, run) : VXL_OK;
}

/* The scale is the one that most colours fit, so that a stray value cannot darken the rest. */
void vxl_soup_scale_colours(vxl_soup *soup, bool are_whole_numbers) {
    float *values = soup->values[VXL_COLOURS];
    const size_t count = 4 * (size_t)soup->counts[VXL_COLOURS];
    size_t shares = 0;
    size_t bytes = 0;
    size_t words = 0;
    for (size_t i = 0; i < count; i += 4) {
        const double brightest = vxl_max(values[i], vxl_max(values[i + 1], values[i + 2]));
        if (brightest > 0)
            ++*(brightest > 2 * UINT8_MAX                              ? &words
                : brightest > VXL_BRIGHTEST_SHARE || are_whole_numbers ? &bytes
                                                                       : &shares);
    }
    if (shares >= bytes + words)
        return;
    for (size_t i = 0; i < count; i++)
        values[i] /= words > bytes ? UINT16_MAX : UINT8_MAX;
}

static vxl_status move_out_of_block(vxl_page *page) {
    vxl_status status = VXL_OK;
    for (int pool = 0; pool < VXL_POOLS; pool++) {
        const vxl_face *borrowed = page->faces[pool].at;
        const size_t count = page->faces[pool].count;
        memset(&page->faces[pool], 0, sizeof page->faces[pool]);
        if (status == VXL_OK && count > 0 &&
            (status = VXL_RESERVE(NULL, page->faces[pool], 2 * count)) == VXL_OK) {
            memcpy(page->faces[pool].at, borrowed, count * sizeof *borrowed);
            page->faces[pool].count = count;
        }
    }
    page->is_borrowed = false;
    return status;
}

vxl_status vxl_page_reserve(vxl_page *page, unsigned indexed, size_t faces) {
    if (page->faces[0].count + faces > VXL_MAX_TRIANGLES)
        return VXL_ERROR_LIMIT;
    if (page->is_borrowed)
        VXL_TRY(move_out_of_block(page));
    /* The positions come last, since callers look only at their capacity. */
    for (int pool = VXL_POOLS - 1; pool >= 0; pool--)
        VXL_TRY(VXL_RESERVE(NULL, page->faces[pool], indexed >> pool & 1 ? faces : 0));
    return VXL_OK;
}

vxl_status vxl_page_failure(vxl_context *context, vxl_status status) {
    if (status == VXL_ERROR_LIMIT)
        return VXL_FAIL(
            context, status,
            "it has more than 1,000,000,000 triangles, or a concave polygon of more than 65,536 corners");
    return status == VXL_OK ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

void vxl_soup_free(vxl_soup *soup) {
    for (int pool = 0; pool < VXL_POOLS; pool++) {
        free(soup->values[pool]);
        for (size_t i = 0; i < soup->pages.count; i++)
            free(soup->pages.at[i].is_borrowed ? NULL : soup->pages.at[i].faces[pool].at);
    }
    for (size_t i = 0; i < soup->pages.count; i++)
        free(soup->pages.at[i].fans.at);
    VXL_FREE_ALL(soup->block, soup->points, soup->pages.at, soup->runs.at);
}
