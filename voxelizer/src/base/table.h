/* A hash table from runs of bytes to numbers. */
#pragma once

#include "base/context.h"

#define VXL_ABSENT UINT32_MAX

/* Zeroed, it is empty. */
typedef struct vxl_table {
    struct json_t *entries;
} vxl_table;

/* Returns the key's value, or VXL_ABSENT. */
uint32_t vxl_table_get(const vxl_table *table, const void *key, size_t bytes);
vxl_status vxl_table_set(vxl_context *context, vxl_table *table, const void *key, size_t bytes,
                         uint32_t value);
void vxl_table_free(vxl_table *table);
