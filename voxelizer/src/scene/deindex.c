/* Distinct vertices, found by hashing their bytes. */
#include "base/list.h"

#include <stdlib.h>
#include <string.h>
#include <voxelizer/deindex.h>

enum { MAX_ATTRIBUTES = 16 };

/* With open addressing, at most half full. */
typedef struct vertex_set {
    struct vertex_slot {
        uint32_t hash, number; /* counts from 1, so that zeroed slots are free */
    } * slots;
    size_t capacity;
    char *vertices;
    size_t vertex_bytes;
    uint32_t count;
} vertex_set;

/* Most corners repeat the indices of a recent one, and so need no hashing. An entry, chosen by the first
 * index, is a vertex's number from 1 and then the indices that gave it. */
typedef struct recent_corners {
    uint32_t *entries;
    size_t mask;
} recent_corners;

static size_t power_of_two_from(size_t least) {
    size_t power = 16;
    while (power < least)
        power *= 2;
    return power;
}

static inline uint32_t hash_of(const char *bytes, size_t count) {
    const uint64_t golden = 0x9E3779B97F4A7C15U;
    uint64_t hash = 0;
    size_t done = 0;
    for (uint32_t word = 0; done + sizeof word <= count; done += sizeof word) {
        memcpy(&word, bytes + done, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * golden;
    }
    for (; done < count; done++)
        hash = (hash ^ hash >> 29 ^ (unsigned char)bytes[done]) * golden;
    return (uint32_t)((hash ^ hash >> 29) * golden >> 32);
}

static bool resize(vertex_set *set, size_t capacity) {
    struct vertex_slot *slots = calloc(capacity, sizeof *slots);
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

/* The candidate lies after the last vertex, and stays there if it is new. Returns 0 if memory runs out. */
static inline uint32_t number_candidate(vertex_set *set) {
    if (set->count >= set->capacity / 2 && !resize(set, 4 * set->capacity))
        return 0;
    const char *candidate = set->vertices + set->count * set->vertex_bytes;
    const uint32_t hash = hash_of(candidate, set->vertex_bytes);
    for (size_t place = hash;; place++) {
        struct vertex_slot *slot = &set->slots[place & (set->capacity - 1)];
        if (!slot->number) {
            *slot = (struct vertex_slot){hash, ++set->count};
            return set->count;
        }
        if (slot->hash == hash &&
            memcmp(set->vertices + (slot->number - 1) * set->vertex_bytes, candidate, set->vertex_bytes) == 0)
            return slot->number;
    }
}

static inline vxl_status write_candidate(vxl_context *context, const vxl_attribute *attributes,
                                         uint32_t count, const uint32_t *indices, const vertex_set *set) {
    char *out = set->vertices + set->count * set->vertex_bytes;
    for (uint32_t i = 0; i < count; i++) {
        const vxl_attribute *attribute = &attributes[i];
        if (indices[i] >= attribute->value_count)
            return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                            "a corner uses value %u of attribute %u, which has %u", indices[i], i,
                            attribute->value_count);
        out = mempcpy(out, (const char *)attribute->values + (size_t)indices[i] * attribute->stride,
                      attribute->value_bytes);
    }
    return VXL_OK;
}

static vxl_status number_corners(vxl_context *context, const vxl_attribute *attributes, uint32_t count,
                                 uint32_t corner_count, vertex_set *set, recent_corners recent,
                                 uint32_t *numbers) {
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        const uint32_t first = attributes[0].indices ? attributes[0].indices[corner] : corner;
        uint32_t *entry = recent.entries + (first & recent.mask) * (count + 1);
        bool is_recent = entry[0] != 0;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t index = attributes[i].indices ? attributes[i].indices[corner] : corner;
            is_recent &= entry[1 + i] == index;
            entry[1 + i] = index;
        }
        if (!is_recent) {
            VXL_TRY(write_candidate(context, attributes, count, entry + 1, set));
            entry[0] = number_candidate(set);
            if (!entry[0])
                return VXL_OUT_OF_MEMORY(context);
        }
        numbers[corner] = entry[0] - 1;
    }
    return VXL_OK;
}

/* The caller's elements are as far apart as the first says that it is long. */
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
    vxl_attribute checked[MAX_ATTRIBUTES];
    VXL_TRY(read_attributes(context, attributes, attribute_count, checked));
    vertex_set set = {.vertices = vertices};
    for (uint32_t i = 0; i < attribute_count; i++)
        set.vertex_bytes += checked[i].value_bytes;

    const size_t entries =
        power_of_two_from(checked[0].indices ? vxl_min_size(checked[0].value_count, corner_count) : 1);
    const recent_corners recent = {calloc(entries, (attribute_count + 1) * sizeof(uint32_t)), entries - 1};
    /* A closed mesh has about a vertex for each six corners. */
    const vxl_status status =
        recent.entries && resize(&set, power_of_two_from(corner_count / 3 + 64))
            ? number_corners(context, checked, attribute_count, corner_count, &set, recent, indices)
            : VXL_OUT_OF_MEMORY(context);
    free(recent.entries);
    free(set.slots);
    *vertex_count = status == VXL_OK ? set.count : 0;
    return status;
}
