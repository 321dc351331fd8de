/* The hash table with which equal vertices are found. */
#pragma once

#include "base/context.h"

#include <string.h>
#include <voxelizer/deindex.h>

/* vxl_deindex() takes this many corners at a time, so its `vertices` needs room for only this many beyond the
 * distinct ones. The attributes may already lie interleaved in `vertices`, if all have `indices` as their
 * indices. Repeated and unused vertices are then removed, and the rest keep their order. */
enum { VXL_DEINDEX_BATCH = 256 };

/* A set of vertices with open addressing, at most three quarters full. */
typedef struct vxl_vertex_set {
    struct vxl_vertex_slot {
        uint32_t hash, number; /* counts from 1, so that zeroed slots are free */
    } * slots;
    size_t capacity;
    char *vertices;
    size_t vertex_bytes;
    uint32_t count;
} vxl_vertex_set;

static inline size_t vxl_power_of_two_from(size_t least) {
    size_t power = 16;
    while (power < least)
        power *= 2;
    return power;
}

static inline uint32_t vxl_hash_vertex(const char *bytes, size_t count) {
    const uint64_t golden = 0x9E3779B97F4A7C15U;
    uint64_t hash = 0;
    size_t done = 0;
    for (uint64_t pair = 0; done + sizeof pair <= count; done += sizeof pair) {
        memcpy(&pair, bytes + done, sizeof pair);
        hash = (hash ^ hash >> 29 ^ pair) * golden;
    }
    for (uint32_t word = 0; done + sizeof word <= count; done += sizeof word) {
        memcpy(&word, bytes + done, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * golden;
    }
    for (; done < count; done++)
        hash = (hash ^ hash >> 29 ^ (unsigned char)bytes[done]) * golden;
    return (uint32_t)((hash ^ hash >> 29) * golden >> 32);
}

static inline char *vxl_vertex_at(const vxl_vertex_set *set, size_t index) {
    return set->vertices + index * set->vertex_bytes;
}

/* The slot of the vertex that equals the one at `index`, or else the free slot where that belongs. */
static inline struct vxl_vertex_slot *vxl_find_slot(const vxl_vertex_set *set, uint32_t index,
                                                    uint32_t hash) {
    for (size_t place = hash;; place++) {
        struct vxl_vertex_slot *slot = &set->slots[place & (set->capacity - 1)];
        if (!slot->number ||
            (slot->hash == hash &&
             memcmp(vxl_vertex_at(set, slot->number - 1), vxl_vertex_at(set, index), set->vertex_bytes) == 0))
            return slot;
    }
}

/* Makes the vertex at `index` the set's last, and returns its number from 1. */
static inline uint32_t vxl_vertex_append(vxl_vertex_set *set, uint32_t index) {
    if (index != set->count)
        memcpy(vxl_vertex_at(set, set->count), vxl_vertex_at(set, index), set->vertex_bytes);
    return ++set->count;
}

/* Removes repeated and unused ones of the `count` vertices at `set->vertices`, keeps the order of the rest,
 * and renumbers the corners. The set must be empty. Free its slots whatever this returns. */
vxl_status vxl_merge_vertices(vxl_context *context, vxl_vertex_set *set, uint32_t count, uint32_t *corners,
                              uint32_t corner_count);
