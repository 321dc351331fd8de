/* A hash table from a number and a name to a number. Unlike vxl_table it copies no key and allocates nothing
 * for an entry, which matters for the hundreds of thousands of properties in a large scene. */
#pragma once

#include "base/table.h"
#include "base/text.h"

/* Zeroed, it is empty. Free `entries`. */
typedef struct vxl_fbx_index {
    struct vxl_fbx_entry *entries;
    size_t count, capacity;
} vxl_fbx_index;

#define VXL_FBX_NO_NAME ((vxl_word){"", 0})

/* The key's value, or VXL_ABSENT if there is no such key. */
uint32_t vxl_fbx_index_get(const vxl_fbx_index *index, uint64_t scope, vxl_word name);
/* The name's bytes must outlive the table. `context` may be NULL. */
vxl_status vxl_fbx_index_set(vxl_context *context, vxl_fbx_index *index, uint64_t scope, vxl_word name,
                             uint32_t value);
/* Makes room for that many more entries. */
vxl_status vxl_fbx_index_reserve(vxl_context *context, vxl_fbx_index *index, size_t more);
