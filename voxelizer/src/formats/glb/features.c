#include "formats/glb/features.h"

#include "base/arrays.h"

#include <stdio.h>

enum { ALIGNMENT = 8 };

static size_t aligned(size_t bytes) {
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

uint32_t vxl_row_of_id(const vxl_features *features, uint32_t id) {
    const uint32_t row = vxl_table_get(&features->rows, &id, sizeof id);
    return row == VXL_ABSENT ? (uint32_t)features->ids.count : row;
}

vxl_status vxl_add_feature(vxl_context *context, vxl_features *features, uint32_t id, uint32_t primitive) {
    if (id == 0)
        return VXL_OK;
    const uint32_t row = vxl_row_of_id(features, id);
    if (row == features->ids.count) {
        VXL_TRY(vxl_table_set(context, &features->rows, &id, sizeof id, row));
        VXL_TRY(VXL_APPEND(context, features->ids, &id, 1));
        VXL_TRY(VXL_APPEND(context, features->primitives, &(uint8_t){0}, 1));
    }
    features->primitives.at[row] |= (uint8_t)(1U << primitive);
    return VXL_OK;
}

static vxl_status append_zeros(vxl_context *context, vxl_bytes *data, size_t end) {
    VXL_TRY(VXL_RESERVE(context, *data, end - data->count));
    memset(data->at + data->count, 0, end - data->count);
    data->count = end;
    return VXL_OK;
}

/* The table's strings must be UTF-8, as those of JSON must. */
static vxl_status append_name(vxl_context *context, vxl_bytes *data, const vxl_id_names *names, uint32_t id) {
    char number[sizeof "4294967295"];
    snprintf(number, sizeof number, "%u", id);
    const char *name = names ? vxl_name_of_id(names, id) : NULL;
    json_t *text = vxl_json_text(name ? name : number);
    const vxl_status status =
        text ? VXL_APPEND(context, *data, json_string_value(text), json_string_length(text))
             : VXL_OUT_OF_MEMORY(context);
    json_decref(text);
    return status;
}

/* The columns are the ids, the offsets of the names and the names. */
static size_t start_of_offsets(const vxl_features *features) {
    return aligned(features->ids.count * sizeof(uint32_t));
}

static size_t start_of_names(const vxl_features *features) {
    return start_of_offsets(features) + aligned((features->ids.count + 1) * sizeof(uint32_t));
}

vxl_status vxl_pack_features(vxl_context *context, vxl_features *features, const vxl_id_names *names) {
    vxl_bytes *data = &features->data;
    if (features->ids.count == 0)
        return VXL_OK;
    VXL_TRY(append_zeros(context, data, start_of_names(features)));
    memcpy(data->at, features->ids.at, features->ids.count * sizeof(uint32_t));
    for (size_t row = 0; row < features->ids.count; row++) {
        VXL_TRY(append_name(context, data, names, features->ids.at[row]));
        features->name_bytes = data->count - start_of_names(features);
        memcpy(data->at + start_of_offsets(features) + (row + 1) * sizeof(uint32_t),
               &(uint32_t){(uint32_t)features->name_bytes}, sizeof(uint32_t));
    }
    return append_zeros(context, data, aligned(data->count));
}

void vxl_features_free(vxl_features *features) {
    vxl_table_free(&features->rows);
    VXL_FREE_ALL(features->ids.at, features->primitives.at, features->data.at);
}

/* The rows come first, since that is the set that CesiumJS picks by unless it is told another. */
json_t *vxl_describe_feature_ids(const vxl_features *features, uint32_t primitive) {
    int count = 0;
    for (size_t row = 0; row < features->ids.count; row++)
        count += features->primitives.at[row] >> primitive & 1;
    count += count == 0; /* which the extension does not allow */
    json_t *sets = features->ids.count == 0
                       ? json_array()
                       : json_pack("[{si si sI si}]", "featureCount", count, "attribute", 1, "nullFeatureId",
                                   (json_int_t)features->ids.count, "propertyTable", 0);
    sets = vxl_json_longer(sets, json_pack("{si si si ss}", "featureCount", count, "attribute", 0,
                                           "nullFeatureId", 0, "label", "id"));
    return json_pack("{s{so}}", "EXT_mesh_features", "featureIds", sets);
}

/* Returns the new view's number, or NULL if memory ran out. */
static json_t *add_view(json_t *document, json_int_t offset, size_t bytes) {
    json_t *views = json_object_get(document, "bufferViews");
    json_t *view =
        json_pack("{si sI sI}", "buffer", 0, "byteOffset", offset, "byteLength", (json_int_t)bytes);
    return json_array_append_new(views, view) == 0 ? json_integer((json_int_t)json_array_size(views) - 1)
                                                   : NULL;
}

/* A view may not be empty, so if all names are, they are left to the schema's default. */
static json_t *describe_columns(json_t *document, const vxl_features *features, json_int_t offset) {
    const size_t count = features->ids.count;
    json_t *columns =
        json_pack("{s{so}}", "id", "values", add_view(document, offset, count * sizeof(uint32_t)));
    if (features->name_bytes == 0)
        return columns;
    json_t *offsets =
        add_view(document, offset + (json_int_t)start_of_offsets(features), (count + 1) * sizeof(uint32_t));
    json_t *names = add_view(document, offset + (json_int_t)start_of_names(features), features->name_bytes);
    return vxl_json_with(columns, "name", json_pack("{so so}", "values", names, "stringOffsets", offsets));
}

bool vxl_describe_features(json_t *document, const vxl_features *features, json_int_t offset) {
    static const char metadata[] = "EXT_structural_metadata";
    json_t *used = json_pack("[s]", "EXT_mesh_features");
    if (features->ids.count == 0)
        return json_object_set_new(document, "extensionsUsed", used) == 0;
    if (json_object_set_new(document, "extensionsUsed", vxl_json_longer(used, json_string(metadata))) != 0)
        return false;
    json_t *schema = json_pack("{ss s{s{s{s{ss ss sb} s{ss ss}}}}}", "id", "voxelizer", "classes", "object",
                               "properties", "id", "type", "SCALAR", "componentType", "UINT32", "required",
                               true, "name", "type", "STRING", "default", "");
    json_t *table = json_pack("{ss sI so}", "class", "object", "count", (json_int_t)features->ids.count,
                              "properties", describe_columns(document, features, offset));
    return json_object_set_new(
               document, "extensions",
               json_pack("{s{so s[o]}}", metadata, "schema", schema, "propertyTables", table)) == 0;
}
