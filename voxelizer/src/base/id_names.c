#include "base/id_names.h"

#include "base/arrays.h"

vxl_status vxl_add_id_name(vxl_context *context, vxl_id_names *names, uint32_t id, const char *name) {
    assert(names->all.count == 0 || id > names->all.at[names->all.count - 1].id);
    const vxl_id_name entry = {id, (uint32_t)names->text.count};
    VXL_TRY(VXL_APPEND(context, names->text, name, strlen(name) + 1));
    return VXL_APPEND(context, names->all, &entry, 1);
}

vxl_status vxl_take_named_ids(vxl_context *context, const vxl_named_id *given, uint64_t count,
                              vxl_id_names *names) {
    for (uint64_t i = 0, last = 0; i < count; last = given[i++].id) {
        if (!given || given[i].id <= last || !given[i].name)
            return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                            "vxl_named_id: names need ids that rise from 1 or more, and a text");
        VXL_TRY(vxl_struct_refuse(context, "vxl_named_id", given[i].reserved));
        VXL_TRY(vxl_add_id_name(context, names, given[i].id, given[i].name));
    }
    return VXL_OK;
}

vxl_status vxl_copy_id_names(vxl_context *context, const vxl_id_names *names, vxl_id_names *copy) {
    if (!names)
        return VXL_OK;
    VXL_TRY(VXL_APPEND(context, copy->text, names->text.at, names->text.count));
    return VXL_APPEND(context, copy->all, names->all.at, names->all.count);
}

static int compare_with_name(const void *id, const void *name) {
    return vxl_compare_numbers(*(const uint32_t *)id, ((const vxl_id_name *)name)->id);
}

const vxl_id_name *vxl_find_id_name(const vxl_id_names *names, uint32_t id) {
    return names->all.count > 0
               ? bsearch(&id, names->all.at, names->all.count, sizeof(vxl_id_name), compare_with_name)
               : NULL;
}

const char *vxl_name_of_id(const vxl_id_names *names, uint32_t id) {
    const vxl_id_name *name = vxl_find_id_name(names, id);
    return name ? names->text.at + name->text : NULL;
}

void vxl_id_names_free(vxl_id_names *names) {
    free(names->all.at);
    free(names->text.at);
    *names = (vxl_id_names){0};
}
