#include "import/gltf/accessor.h"

static size_t width_of(const char *shape) {
    if (strncmp(shape, "VEC", 3) == 0)
        return shape[3] >= '2' && shape[3] <= '4' && !shape[4] ? (size_t)(shape[3] - '0') : 0;
    return strcmp(shape, "SCALAR") == 0 ? 1 : strcmp(shape, "MAT4") == 0 ? 16 : 0;
}

/* Sets `data` from `owner`'s "bufferView" and "byteOffset". The accessor's other fields must be set. */
static vxl_status find_data(vxl_gltf *gltf, const vxl_json *owner, vxl_gltf_accessor *accessor) {
    const size_t element_bytes = accessor->width * vxl_gltf_component_bytes(accessor->type);
    const vxl_json *view = NULL;
    vxl_gltf_bytes bytes;
    size_t offset = 0;
    accessor->stride = 0;
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_VIEWS, vxl_json_member(owner, "bufferView"), &view));
    VXL_TRY(vxl_gltf_locate_view(gltf, view, &bytes));
    VXL_TRY(vxl_gltf_count(gltf, view, "byteStride", &accessor->stride));
    VXL_TRY(vxl_gltf_count(gltf, owner, "byteOffset", &offset));
    accessor->stride = accessor->stride ? accessor->stride : element_bytes;
    if (element_bytes == 0 || accessor->stride < element_bytes ||
        (accessor->count > 0 &&
         (offset + element_bytes > bytes.count ||
          accessor->count - 1 > (bytes.count - offset - element_bytes) / accessor->stride)))
        return VXL_GLTF_FAIL(gltf, "an accessor does not fit bufferViews[%zu]",
                             vxl_gltf_number_of(gltf, VXL_GLTF_VIEWS, view));
    accessor->data = bytes.data + vxl_min_size(offset, bytes.count);
    accessor->unfetched = bytes.unfetched;
    return VXL_OK;
}

vxl_status vxl_gltf_accessor_at(vxl_gltf *gltf, const vxl_json *index, vxl_gltf_accessor *accessor) {
    const vxl_json *json = NULL;
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_ACCESSORS, index, &json));
    *accessor =
        (vxl_gltf_accessor){.json = json,
                            .sparse = vxl_json_member(json, "sparse"),
                            .width = width_of(vxl_gltf_text(json, "type")),
                            .normalized = vxl_json_is(vxl_json_member(json, "normalized"), VXL_JSON_TRUE)};
    VXL_TRY(vxl_gltf_count(gltf, json, "count", &accessor->count));
    VXL_TRY(vxl_gltf_count(gltf, json, "componentType", &accessor->type));
    if (accessor->width == 0 || vxl_gltf_component_bytes(accessor->type) == 0 || accessor->count > UINT32_MAX)
        return VXL_GLTF_FAIL(gltf, "accessors[%zu] has no valid type or count",
                             vxl_gltf_number_of(gltf, VXL_GLTF_ACCESSORS, json));
    return vxl_json_member(json, "bufferView") ? find_data(gltf, json, accessor) : VXL_OK;
}

vxl_status vxl_gltf_check_zeros(const vxl_gltf *gltf, const vxl_gltf_accessor *accessor) {
    if (!accessor->data && accessor->count * accessor->width > gltf->zeros_allowed)
        return VXL_GLTF_FAIL(gltf,
                             "an accessor without data announces far more values than the file could need");
    return VXL_OK;
}

vxl_status vxl_gltf_fetch_accessor(const vxl_gltf *gltf, const vxl_gltf_accessor *accessor) {
    return vxl_lazy_fetch(gltf->context, accessor->unfetched, accessor->data,
                          vxl_gltf_span(accessor, accessor->count));
}

/* Checks a sparse accessor's indices. That is done only once, since many primitives may share it. */
static vxl_status check_elements(vxl_gltf *gltf, const vxl_gltf_accessor *accessor,
                                 vxl_gltf_replacements *found) {
    vxl_gltf_content *known = NULL;
    VXL_TRY(vxl_gltf_content_of(gltf, VXL_GLTF_ACCESSORS, accessor->json, &known));
    if (known->sparse_indices == VXL_GLTF_UNCHECKED) {
        bool is_rising = true;
        for (size_t i = 0; i < found->elements.count; i++) {
            const uint32_t element = vxl_gltf_index_at(&found->elements, i);
            if (element >= accessor->count)
                return VXL_GLTF_FAIL(gltf, "a sparse accessor's index is out of range");
            is_rising &= i == 0 || vxl_gltf_index_at(&found->elements, i - 1) < element;
        }
        known->sparse_indices = is_rising ? VXL_GLTF_RISING : VXL_GLTF_UNORDERED;
    }
    found->is_rising = known->sparse_indices == VXL_GLTF_RISING;
    return VXL_OK;
}

vxl_status vxl_gltf_find_replacements(vxl_gltf *gltf, const vxl_gltf_accessor *accessor,
                                      vxl_gltf_replacements *found) {
    assert(accessor->sparse);
    *found = (vxl_gltf_replacements){{.width = 1}, *accessor};
    const vxl_json *indices = vxl_json_member(accessor->sparse, "indices");
    VXL_TRY(vxl_gltf_count(gltf, accessor->sparse, "count", &found->elements.count));
    found->values.count = found->elements.count;
    VXL_TRY(vxl_gltf_count(gltf, indices, "componentType", &found->elements.type));
    VXL_TRY(find_data(gltf, indices, &found->elements));
    VXL_TRY(find_data(gltf, vxl_json_member(accessor->sparse, "values"), &found->values));
    VXL_TRY(vxl_gltf_fetch_accessor(gltf, &found->elements));
    VXL_TRY(vxl_gltf_fetch_accessor(gltf, &found->values));
    return check_elements(gltf, accessor, found);
}
