/* Where a primitive's values are, whether it is compressed or not. */
#include "import/gltf/primitive.h"

#include <stdio.h>

static vxl_status find_values(vxl_gltf *gltf, const vxl_gltf_primitive *primitive, const vxl_json *member,
                              vxl_gltf_accessor *accessor) {
    VXL_TRY(vxl_gltf_accessor_at(gltf, member, accessor));
    /* Draco never holds morph targets. */
    if (primitive->draco && member == vxl_json_member(primitive->attributes, member->key))
        VXL_TRY(vxl_gltf_draco_attribute(gltf, primitive, member->key, accessor));
    return VXL_OK;
}

static vxl_status find_indices(vxl_gltf *gltf, vxl_gltf_primitive *primitive) {
    const vxl_json *index = vxl_json_member(primitive->json, "indices");
    vxl_gltf_accessor *indices = &primitive->indices;
    if (primitive->draco || !index) {
        *indices = primitive->draco ? vxl_gltf_draco_indices(primitive)
                                    : (vxl_gltf_accessor){.count = primitive->positions.count};
        return VXL_OK;
    }
    VXL_TRY(vxl_gltf_accessor_at(gltf, index, indices));
    if (indices->width != 1 || indices->type == VXL_GLTF_FLOAT)
        return VXL_GLTF_FAIL(gltf, "the indices of meshes[%zu] are not whole numbers",
                             vxl_gltf_mesh_number(gltf, primitive));
    return VXL_OK;
}

vxl_status vxl_gltf_find_geometry(vxl_gltf *gltf, vxl_gltf_primitive *primitive) {
    VXL_TRY(find_values(gltf, primitive, vxl_json_member(primitive->attributes, "POSITION"),
                        &primitive->positions));
    if (primitive->positions.width != 3)
        return VXL_GLTF_FAIL(gltf, "a POSITION of meshes[%zu] has the wrong type",
                             vxl_gltf_mesh_number(gltf, primitive));
    VXL_TRY(find_indices(gltf, primitive));
    VXL_TRY(vxl_gltf_check_zeros(gltf, &primitive->positions));
    return vxl_gltf_check_zeros(gltf, &primitive->indices);
}

vxl_status vxl_gltf_attribute(vxl_gltf *gltf, const vxl_gltf_primitive *primitive, const vxl_json *member,
                              size_t least_width, size_t most_width, vxl_gltf_accessor *accessor) {
    VXL_TRY(find_values(gltf, primitive, member, accessor));
    if (accessor->count != primitive->positions.count || accessor->width < least_width ||
        accessor->width > most_width)
        return VXL_GLTF_FAIL(gltf,
                             "a %s of meshes[%zu] has the wrong type, or another count than its POSITION",
                             member->key, vxl_gltf_mesh_number(gltf, primitive));
    return VXL_OK;
}

const vxl_json *vxl_gltf_attribute_set(const vxl_gltf_primitive *primitive, const char *prefix,
                                       uint32_t set) {
    char name[32];
    char *number = vxl_stpcpy(name, prefix);
    if (set == 0) /* nearly always, and printing would take longer than the search */
        memcpy(number, "0", sizeof "0");
    else
        snprintf(number, sizeof name - strlen(prefix), "%u", set);
    return vxl_json_member(primitive->attributes, name);
}

vxl_status vxl_gltf_make_room(vxl_gltf_builder *builder, vxl_float_list *list, size_t width,
                              vxl_attribute *described) {
    const size_t count = builder->vertices.count;
    list->count = 0;
    VXL_TRY(VXL_RESERVE(builder->gltf->context, *list, count * width));
    list->count = count * width;
    *described = vxl_floats(list->at, (uint32_t)count, width * sizeof(float), builder->faces);
    return VXL_OK;
}
