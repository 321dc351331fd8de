/* Distinct vertices, found by hashing their bytes. A batch of corners first proposes its vertices, and only
 * then gathers and looks them up, so that the cache misses of each step overlap. */
#include "scene/vertex_set.h"

#include "base/arrays.h"

#include <stdlib.h>

enum { MAX_ATTRIBUTES = 16 };

/* Most corners repeat the indices of a recent one, and so need no hashing. An entry, chosen by the first
 * index, is a vertex's number from 1 and then the indices that gave it. */
typedef struct recent_corners {
    uint32_t *entries;
    size_t mask;
} recent_corners;

static bool resize(vxl_vertex_set *set, size_t capacity) {
    struct vxl_vertex_slot *slots = vxl_large_zeros(capacity, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < set->capacity; i++) {
        if (!set->slots[i].number)
            continue;
        size_t place = set->slots[i].hash;
        while (slots[place & (capacity - 1)].number)
            place++;
        slots[place & (capacity - 1)] = set->slots[i];
    }
    free(set->slots);
    set->slots = slots;
    set->capacity = capacity;
    return true;
}

/* A vertex that may be new. Until that is known, it has the number and the place that it would then get. */
typedef struct candidate {
    uint32_t *entry;
    uint32_t hash, indices[MAX_ATTRIBUTES];
} candidate;

typedef struct deindexer {
    vxl_context *context;
    vxl_attribute attributes[MAX_ATTRIBUTES];
    uint32_t attribute_count;
    vxl_vertex_set set;
    recent_corners recent;
    candidate candidates[VXL_DEINDEX_BATCH];
    uint32_t candidate_count;
} deindexer;

static inline const char *value_at(const vxl_attribute *attribute, uint32_t index) {
    return (const char *)attribute->values + (size_t)index * attribute->stride;
}

static inline vxl_status propose(deindexer *work, uint32_t count, uint32_t *entry) {
    candidate *proposed = &work->candidates[work->candidate_count];
    for (uint32_t i = 0; i < count; i++) {
        const vxl_attribute *attribute = &work->attributes[i];
        if (entry[1 + i] >= attribute->value_count)
            return VXL_FAIL(work->context, VXL_ERROR_ARGUMENT,
                            "a corner uses value %u of attribute %u, which has %u", entry[1 + i], i,
                            attribute->value_count);
        proposed->indices[i] = entry[1 + i];
        __builtin_prefetch(value_at(attribute, entry[1 + i]));
    }
    proposed->entry = entry;
    entry[0] = work->set.count + ++work->candidate_count;
    return VXL_OK;
}

/* `count` is the number of attributes. It is a parameter so that the usual values get loops of their own. */
static inline vxl_status propose_batch(deindexer *work, uint32_t count, size_t first, size_t end,
                                       uint32_t *numbers) {
    const recent_corners recent = work->recent;
    const uint32_t *indices[MAX_ATTRIBUTES] = {NULL};
    for (uint32_t i = 0; i < count; i++)
        indices[i] = work->attributes[i].indices;
    for (size_t corner = first; indices[0] && corner < end; corner++)
        __builtin_prefetch(recent.entries + (indices[0][corner] & recent.mask) * (count + 1));
    for (size_t corner = first; corner < end; corner++) {
        uint32_t *entry =
            recent.entries + ((indices[0] ? indices[0][corner] : corner) & recent.mask) * (count + 1);
        bool is_recent = entry[0] != 0;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t index = indices[i] ? indices[i][corner] : (uint32_t)corner;
            is_recent &= entry[1 + i] == index;
            entry[1 + i] = index;
        }
        if (!is_recent)
            VXL_TRY(propose(work, count, entry));
        numbers[corner] = entry[0] - 1;
    }
    return VXL_OK;
}

/* The number, from 1, of the vertex that equals the one at `index`. It is added if there is none. */
static inline uint32_t look_up(vxl_vertex_set *set, uint32_t index, uint32_t hash) {
    struct vxl_vertex_slot *slot = vxl_find_slot(set, index, hash);
    if (!slot->number)
        *slot = (struct vxl_vertex_slot){hash, vxl_vertex_append(set, index)};
    return slot->number;
}

static void settle_batch(deindexer *work, size_t first, size_t end, uint32_t *numbers) {
    vxl_vertex_set *set = &work->set;
    const uint32_t known = set->count;
    for (uint32_t i = 0; i < work->candidate_count; i++) {
        char *out = vxl_vertex_at(set, known + i);
        for (uint32_t k = 0; k < work->attribute_count; k++)
            out = vxl_mempcpy(out, value_at(&work->attributes[k], work->candidates[i].indices[k]),
                              work->attributes[k].value_bytes);
    }
    for (uint32_t i = 0; i < work->candidate_count; i++) {
        work->candidates[i].hash = vxl_hash_vertex(vxl_vertex_at(set, known + i), set->vertex_bytes);
        __builtin_prefetch(&set->slots[work->candidates[i].hash & (set->capacity - 1)]);
    }
    uint32_t settled[VXL_DEINDEX_BATCH] = {0};
    for (uint32_t i = 0; i < work->candidate_count; i++) {
        settled[i] = look_up(set, known + i, work->candidates[i].hash);
        if (work->candidates[i].entry[0] == known + i + 1)
            work->candidates[i].entry[0] = settled[i];
    }
    for (size_t corner = first; set->count != known + work->candidate_count && corner < end; corner++)
        numbers[corner] = numbers[corner] < known ? numbers[corner] : settled[numbers[corner] - known] - 1;
    work->candidate_count = 0;
}

static vxl_status number_corners(deindexer *work, uint32_t corner_count, uint32_t *numbers) {
    const uint32_t count = work->attribute_count;
    for (size_t first = 0; first < corner_count; first += VXL_DEINDEX_BATCH) {
        const size_t end = vxl_min_size(first + VXL_DEINDEX_BATCH, corner_count);
        if (work->set.count + (end - first) > work->set.capacity / 4 * 3 &&
            !resize(&work->set, 4 * work->set.capacity))
            return VXL_OUT_OF_MEMORY(work->context);
        VXL_TRY(count == 1 ? propose_batch(work, 1, first, end, numbers)
                           : propose_batch(work, count, first, end, numbers));
        settle_batch(work, first, end, numbers);
    }
    return VXL_OK;
}

static vxl_status gather(deindexer *work, uint32_t corner_count, uint32_t *indices) {
    const vxl_attribute *first = &work->attributes[0];
    const size_t entries =
        vxl_power_of_two_from(first->indices ? vxl_min_size(first->value_count, corner_count) : 1);
    work->recent = (recent_corners){vxl_large_zeros(entries, (work->attribute_count + 1) * sizeof(uint32_t)),
                                    entries - 1};
    /* A closed mesh has about a vertex for each six corners. */
    const size_t slots =
        vxl_power_of_two_from(corner_count / 4 + 2 * vxl_min_size(corner_count, VXL_DEINDEX_BATCH));
    return work->recent.entries && resize(&work->set, slots) ? number_corners(work, corner_count, indices)
                                                             : VXL_OUT_OF_MEMORY(work->context);
}

/* Whether the attributes already lie interleaved where the vertices are to go, and have those indices. */
static bool is_in_place(const deindexer *work, const uint32_t *indices) {
    size_t offset = 0;
    bool found = true;
    for (const vxl_attribute *part = work->attributes;
         found && part < work->attributes + work->attribute_count; part++) {
        found = part->values == work->set.vertices + offset && part->stride == work->set.vertex_bytes &&
                part->indices == indices && part->value_count == work->attributes[0].value_count;
        offset += part->value_bytes;
    }
    return found;
}

/* Copies the caller's attributes, which lie as far apart as the first one's `struct_size` says. */
static vxl_status read_attributes(vxl_context *context, const vxl_attribute *theirs, uint32_t count,
                                  vxl_attribute *ours) {
    if (count == 0 || count > MAX_ATTRIBUTES)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_deindex takes 1 to 16 attributes");
    for (size_t i = 0; i < count; i++) {
        vxl_attribute *attribute = &ours[i];
        VXL_TRY(vxl_struct_read(context, "vxl_attribute", (const char *)theirs + i * theirs->struct_size,
                                attribute, sizeof *attribute));
        if (attribute->stride == 0)
            attribute->stride = attribute->value_bytes;
        if (!attribute->values || attribute->value_bytes == 0 || attribute->stride < attribute->value_bytes)
            return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                            "vxl_attribute needs values, their size in bytes, and a stride that spans one");
    }
    return VXL_OK;
}

vxl_status vxl_deindex(vxl_context *context, const vxl_attribute *attributes, uint32_t attribute_count,
                       uint32_t corner_count, void *vertices, uint32_t *indices, uint32_t *vertex_count) {
    VXL_REQUIRE(context, attributes && vertices && indices && vertex_count);
    deindexer work = {.context = context, .attribute_count = attribute_count, .set.vertices = vertices};
    VXL_TRY(read_attributes(context, attributes, attribute_count, work.attributes));
    for (uint32_t i = 0; i < attribute_count; i++)
        work.set.vertex_bytes += work.attributes[i].value_bytes;

    const vxl_status status =
        is_in_place(&work, indices)
            ? vxl_merge_vertices(context, &work.set, work.attributes[0].value_count, indices, corner_count)
            : gather(&work, corner_count, indices);
    free(work.recent.entries);
    free(work.set.slots);
    *vertex_count = status == VXL_OK ? work.set.count : 0;
    return status;
}
