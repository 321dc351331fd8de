/* Sorts the bins, and bins the triangles of crowded chunks again into smaller ones. */
#include "voxelize/cpu/bins.h"

#include "base/arrays.h"

/* A chunk with more triangles would keep the other threads waiting, so it is cut into 8x8x8. */
enum { CROWDED_TRIANGLES = 1 << 16, FINER_LEVELS = 3 };

/* In Morton order the axis with the highest differing bit decides, and z before y before x. */
static int in_morton_order(const void *first, const void *second) {
    const uint32_t *a = ((const vxl_bin *)first)->cube.corner;
    const uint32_t *b = ((const vxl_bin *)second)->cube.corner;
    int deciding = 2;
    for (int axis = 1; axis >= 0; axis--) {
        const uint32_t so_far = a[deciding] ^ b[deciding];
        if (so_far < ((a[axis] ^ b[axis]) & ~so_far))
            deciding = axis;
    }
    return (a[deciding] > b[deciding]) - (a[deciding] < b[deciding]);
}

/* The end of the run of bins that have the same chunk as bin `first`. */
static size_t end_of_chunk(const vxl_bins *bins, size_t first, size_t end) {
    size_t next = first + 1;
    while (next < end && in_morton_order(&bins->all.at[first], &bins->all.at[next]) == 0)
        next++;
    return next;
}

static vxl_status add_bins(const vxl_binner *binner, const vxl_region *region, uint32_t chunk_levels);

/* If the chunk of these bins has too many triangles, empties them and appends bins for smaller chunks. */
static vxl_status split_if_crowded(const vxl_binner *binner, size_t first, size_t end) {
    vxl_bins *bins = binner->bins;
    vxl_region chunk = {bins->all.at[first].cube};
    for (size_t i = first; i < end; i++)
        chunk.triangles += bins->all.at[i].triangles;
    if (chunk.triangles <= CROWDED_TRIANGLES || chunk.cube.levels <= VXL_BRICK_LEVELS ||
        binner->context->threads == 1)
        return VXL_OK;
    vxl_status status = VXL_OK;
    for (size_t i = first; i < end && status == VXL_OK; i++) {
        status =
            VXL_APPEND(binner->context, chunk.spans, bins->all.at[i].spans.at, bins->all.at[i].spans.count);
        free(bins->all.at[i].spans.at);
        bins->all.at[i] = (vxl_bin){0};
    }
    const size_t levels = vxl_max_size(chunk.cube.levels, VXL_BRICK_LEVELS + FINER_LEVELS) - FINER_LEVELS;
    if (status == VXL_OK)
        status = add_bins(binner, &chunk, (uint32_t)levels);
    vxl_region_free(&chunk);
    return status;
}

static vxl_status add_bins(const vxl_binner *binner, const vxl_region *region, uint32_t chunk_levels) {
    vxl_bins *bins = binner->bins;
    const size_t start = bins->all.count;
    VXL_TRY(vxl_bin_triangles(binner, region, chunk_levels));
    const size_t end = bins->all.count;
    qsort(bins->all.at + start, end - start, sizeof(vxl_bin), in_morton_order);
    for (size_t first = start, next = 0; first < end; first = next) {
        next = end_of_chunk(bins, first, end);
        VXL_TRY(split_if_crowded(binner, first, next));
    }
    return VXL_OK;
}

static vxl_status list_chunks(vxl_context *context, vxl_bins *bins) {
    size_t count = 0;
    for (size_t i = 0; i < bins->all.count; i++) {
        if (bins->all.at[i].triangles > 0)
            bins->all.at[count++] = bins->all.at[i];
    }
    if (count < bins->all.count) /* smaller chunks came last */
        qsort(bins->all.at, count, sizeof(vxl_bin), in_morton_order);
    bins->all.count = count;
    VXL_TRY(VXL_RESERVE(context, bins->chunk_starts, count + 1));
    for (size_t first = 0; first < count; first = end_of_chunk(bins, first, count))
        bins->chunk_starts.at[bins->chunk_starts.count++] = (uint32_t)first;
    bins->chunk_starts.at[bins->chunk_starts.count++] = (uint32_t)count;
    return VXL_OK;
}

vxl_status vxl_bins_fill(const vxl_binner *binner, const vxl_region *region, uint32_t chunk_levels) {
    vxl_bins *bins = binner->bins;
    assert(bins->all.count == 0 && chunk_levels <= region->cube.levels);
    VXL_TRY(VXL_RESERVE(binner->context, bins->all, 1));
    if (chunk_levels == region->cube.levels) {
        bins->all.at[bins->all.count++] = (vxl_bin){region->cube, (uint32_t)region->triangles};
        VXL_TRY(VXL_APPEND(binner->context, bins->all.at[0].spans, region->spans.at, region->spans.count));
    } else {
        VXL_TRY(add_bins(binner, region, chunk_levels));
    }
    return list_chunks(binner->context, bins);
}

void vxl_bins_free(vxl_bins *bins) {
    for (size_t i = 0; i < bins->all.count; i++)
        free(bins->all.at[i].spans.at);
    VXL_FREE_ALL(bins->all.at, bins->chunk_starts.at);
    *bins = (vxl_bins){0};
}
