/* A Jansson object is such a table already. */
#include "base/table.h"

#include <jansson.h>

uint32_t vxl_table_get(const vxl_table *table, const void *key, size_t bytes) {
    const json_t *value = json_object_getn(table->entries, key, bytes);
    return value ? (uint32_t)json_integer_value(value) : VXL_ABSENT;
}

vxl_status vxl_table_set(vxl_context *context, vxl_table *table, const void *key, size_t bytes,
                         uint32_t value) {
    if (!table->entries)
        table->entries = json_object();
    return json_object_setn_new_nocheck(table->entries, key, bytes, json_integer(value)) == 0
               ? VXL_OK
               : VXL_OUT_OF_MEMORY(context);
}

void vxl_table_free(vxl_table *table) {
    json_decref(table->entries);
    table->entries = NULL;
}
