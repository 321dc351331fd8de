#include "import/fbx/index.h"

#include "import/fbx/document.h"

/* An entry is free if its name is NULL. */
typedef struct vxl_fbx_entry {
    uint64_t scope;
    const char *name;
    uint32_t length, value;
} vxl_fbx_entry;

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

static uint64_t hash_of(uint64_t scope, vxl_word name) {
    uint64_t hash = mix(0, scope);
    size_t done = 0;
    for (uint64_t word = 0; done + sizeof word <= name.length; done += sizeof word) {
        memcpy(&word, name.start + done, sizeof word);
        hash = mix(hash, word);
    }
    uint64_t rest = 0;
    for (; done < name.length; done++)
        rest = rest << 8 | (unsigned char)name.start[done];
    return mix(hash, rest);
}

/* The key's entry, or the free one where it belongs. */
static vxl_fbx_entry *find(const vxl_fbx_index *index, uint64_t scope, vxl_word name) {
    for (uint64_t place = hash_of(scope, name);; place++) {
        vxl_fbx_entry *entry = &index->entries[place & (index->capacity - 1)];
        if (!entry->name ||
            (entry->scope == scope && vxl_words_equal((vxl_word){entry->name, entry->length}, name)))
            return entry;
    }
}

uint32_t vxl_fbx_index_get(const vxl_fbx_index *index, uint64_t scope, vxl_word name) {
    const vxl_fbx_entry *entry = index->count > 0 ? find(index, scope, name) : NULL;
    return entry && entry->name ? entry->value : VXL_ABSENT;
}

vxl_status vxl_fbx_index_reserve(vxl_context *context, vxl_fbx_index *index, size_t more) {
    vxl_fbx_index grown = {.count = index->count, .capacity = vxl_max_size(index->capacity, 16)};
    while (index->count + more > grown.capacity / 4 * 3)
        grown.capacity *= 2;
    if (grown.capacity == index->capacity)
        return VXL_OK;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, grown.entries, grown.capacity));
    for (size_t i = 0; i < index->capacity; i++) {
        const vxl_fbx_entry *entry = &index->entries[i];
        if (entry->name)
            *find(&grown, entry->scope, (vxl_word){entry->name, entry->length}) = *entry;
    }
    free(index->entries);
    *index = grown;
    return VXL_OK;
}

vxl_status vxl_fbx_index_set(vxl_context *context, vxl_fbx_index *index, uint64_t scope, vxl_word name,
                             uint32_t value) {
    VXL_TRY(vxl_fbx_index_reserve(context, index, 1));
    vxl_fbx_entry *entry = find(index, scope, name);
    index->count += !entry->name;
    *entry = (vxl_fbx_entry){scope, name.start, (uint32_t)name.length, value};
    return VXL_OK;
}
