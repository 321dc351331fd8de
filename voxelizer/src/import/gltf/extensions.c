/* A required extension that we do not know stops the load only if it could change what we read. */
#include "import/gltf/gltf.h"

/* A name that ends in an underscore stands for all that start with it. */
static const char *const known[] = {
    /* Those that we read. */
    VXL_GLTF_DRACO, "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing", "KHR_node_visibility", "KHR_texture_transform", "EXT_texture_webp",
    "MSFT_texture_dds", "KHR_animation_pointer",
    /* Those that leave shapes and base colours alone, wherever they are. */
    "KHR_materials_", "ADOBE_materials_", "EXT_materials_", "KHR_lights_", "EXT_lights_", "KHR_audio",
    "KHR_audio_", "MSFT_audio_emitter", "KHR_physics_", "KHR_implicit_shapes", "KHR_collision_shapes", "OMI_",
    "KHR_interactivity", "KHR_node_hoverability", "KHR_node_selectability", "KHR_xmp", "KHR_xmp_",
    "EXT_mesh_features", "EXT_instance_features", "EXT_structural_metadata", "EXT_mesh_manifold",
    "CESIUM_primitive_outline", "AGI_", "MSFT_lod", "MSFT_packing_"};

static bool is_known(const char *extension) {
    bool found = false;
    for (size_t i = 0; i < VXL_COUNT_OF(known); i++) {
        const size_t length = strlen(known[i]);
        found |=
            strncmp(extension, known[i], length) == 0 && (!extension[length] || known[i][length - 1] == '_');
    }
    return found && strcmp(extension, "KHR_materials_common") != 0;
}

static vxl_status refuse(const vxl_gltf *gltf, const char *extension) {
    return VXL_GLTF_FAIL(gltf, "it requires the glTF extension %s, which is not supported; export it without",
                         extension);
}

bool vxl_gltf_is_unknown(const vxl_gltf *gltf, const char *extension) {
    return vxl_table_get(&gltf->unknown_extensions, extension, strlen(extension)) != VXL_ABSENT;
}

vxl_status vxl_gltf_check_extensions(const vxl_gltf *gltf, const vxl_json *object) {
    if (!gltf->unknown_extensions.entries)
        return VXL_OK;
    const vxl_json *extensions = vxl_json_member(object, "extensions");
    if (vxl_json_member_count(extensions) > VXL_GLTF_MAX_EXTENSIONS)
        return VXL_FAIL(gltf->context, VXL_ERROR_LIMIT, "one of its parts has more than %d extensions",
                        VXL_GLTF_MAX_EXTENSIONS);
    for (size_t i = 0; i < vxl_json_member_count(extensions); i++) {
        if (vxl_gltf_is_unknown(gltf, extensions->children[i].key))
            return refuse(gltf, extensions->children[i].key);
    }
    return VXL_OK;
}

/* Sets the table's entry to 1 for each unknown extension that something within `parent` has. */
static vxl_status find_uses(vxl_gltf *gltf, const vxl_json *parent) {
    const size_t count = vxl_json_length(parent) + vxl_json_member_count(parent);
    for (size_t i = 0; i < count; i++) {
        const vxl_json *extensions = vxl_json_member(&parent->children[i], "extensions");
        for (size_t k = 0; k < vxl_json_member_count(extensions); k++) {
            const char *name = extensions->children[k].key;
            if (vxl_gltf_is_unknown(gltf, name))
                VXL_TRY(vxl_table_set(gltf->context, &gltf->unknown_extensions, name, strlen(name), 1));
        }
        VXL_TRY(find_uses(gltf, &parent->children[i]));
    }
    return VXL_OK;
}

/* Whether it holds only lists of objects, such as lights, which act only on parts that refer to them. */
static bool holds_only_definitions(const vxl_json *extension) {
    bool holds = vxl_json_member_count(extension) > 0;
    for (size_t i = 0; holds && i < extension->count; i++) {
        const vxl_json *list = &extension->children[i];
        holds = vxl_json_is(list, VXL_JSON_ARRAY) &&
                (list->count == 0 || vxl_json_is(list->children, VXL_JSON_OBJECT));
    }
    return holds;
}

vxl_status vxl_gltf_read_requirements(vxl_gltf *gltf) {
    const vxl_json *required = vxl_json_member(gltf->root, "extensionsRequired");
    for (size_t i = 0; i < vxl_json_length(required); i++) {
        const char *name = vxl_json_string(&required->children[i]);
        if (*name && !is_known(name))
            VXL_TRY(vxl_table_set(gltf->context, &gltf->unknown_extensions, name, strlen(name), 0));
    }
    if (gltf->unknown_extensions.entries)
        VXL_TRY(find_uses(gltf, gltf->root));
    for (size_t i = 0; i < vxl_json_length(required); i++) {
        const char *name = vxl_json_string(&required->children[i]);
        if (vxl_table_get(&gltf->unknown_extensions, name, strlen(name)) != 0)
            continue;
        /* One that no object has may affect them all, as KHR_mesh_quantization does. */
        if (!VXL_IS_ONE_OF(name, VXL_GLTF_KTX2, "EXT_texture_avif") &&
            !holds_only_definitions(vxl_gltf_extension(gltf->root, name)))
            return refuse(gltf, name);
        VXL_TRY(vxl_table_set(gltf->context, &gltf->unknown_extensions, name, strlen(name), 1));
    }
    return VXL_OK;
}
