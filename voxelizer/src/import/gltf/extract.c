#include "import/gltf/extract.h"

#include <stdlib.h>
#include <string.h>

/* Assimp crashes on a skin without these matrices, though glTF allows it. */
static vxl_status inverse_binds_of(vxl_gltf_extract *extract, const json_t *skin, json_t **index) {
    const size_t joints = json_array_size(json_object_get(skin, "joints"));
    *index = json_object_get(skin, "inverseBindMatrices");
    vxl_gltf_accessor accessor = {.count = joints, .width = 16};
    if (*index)
        VXL_TRY(vxl_gltf_accessor_at(extract->gltf, *index, &accessor));
    if (accessor.width != 16 || accessor.count < joints)
        return VXL_GLTF_FAIL(extract->gltf, "a skin's inverseBindMatrices do not fit its joints");
    const size_t first = extract->floats.count;
    VXL_TRY(vxl_gltf_read_floats(extract->gltf, &accessor, &extract->floats));
    for (size_t i = 0; !*index && i < 16 * joints; i++)
        extract->floats.at[first + i] = i % 16 % 5 == 0;
    *index = vxl_gltf_add_accessor(extract, first, accessor.count, "MAT4", VXL_GLTF_FLOAT);
    return VXL_OK;
}

/* In the extract the document's nodes keep their numbers. */
static vxl_status add_skin(vxl_gltf_extract *extract, const json_t *index, size_t first_piece,
                           json_t *carrier) {
    json_t *skin = NULL;
    VXL_TRY(vxl_gltf_item(extract->gltf, "skins", index, &skin));
    json_t *joints = json_object_get(skin, "joints");
    if (json_array_size(joints) == 0)
        return VXL_OK;
    for (size_t i = 0; i < json_array_size(joints); i++) {
        json_t *joint = NULL;
        VXL_TRY(vxl_gltf_item(extract->gltf, "nodes", json_array_get(joints, i), &joint));
    }
    for (size_t i = first_piece; i < extract->pieces.count; i++) {
        if (extract->pieces.at[i].joints > json_array_size(joints))
            vxl_log(extract->gltf->import->context, VXL_LOG_WARNING,
                    "%s: meshes[%zu] names joints that its skin lacks, and they move nothing",
                    extract->gltf->import->path, extract->pieces.at[i].mesh);
    }
    json_t *matrices = NULL;
    VXL_TRY(inverse_binds_of(extract, skin, &matrices));
    VXL_JSON_TRY(extract, json_array_append_new(extract->skins, json_pack("{sO so}", "joints", joints,
                                                                          "inverseBindMatrices", matrices)));
    VXL_JSON_TRY(extract, json_object_set_new(carrier, "skin",
                                              json_integer((json_int_t)json_array_size(extract->skins) - 1)));
    return VXL_OK;
}

static vxl_status add_carrier(vxl_gltf_extract *extract, const json_t *node, const json_t *mesh) {
    const json_t *stated = json_object_get(mesh, "primitives");
    vxl_gltf_carrier carrier = {(uint32_t)extract->pieces.count};
    json_t *primitives = json_array();
    json_t *names = json_object_get(json_object_get(mesh, "extras"), "targetNames");
    VXL_JSON_TRY(extract,
                 json_array_append_new(extract->meshes,
                                       json_pack("{so so*}", "primitives", primitives, "extras",
                                                 names ? json_pack("{sO}", "targetNames", names) : NULL)));
    for (size_t i = 0; i < json_array_size(stated); i++)
        VXL_TRY(vxl_gltf_extract_primitive(extract, json_array_get(stated, i),
                                           (size_t)json_integer_value(json_object_get(node, "mesh")),
                                           primitives));
    carrier.piece_count = (uint32_t)extract->pieces.count - carrier.first_piece;
    json_t *made = carrier.piece_count > 0 ? json_pack("{sI}", "mesh", (json_int_t)extract->carriers.count)
                                           : json_object();
    VXL_JSON_TRY(extract, json_array_append_new(extract->nodes, made));
    if (carrier.piece_count > 0 && json_object_get(node, "skin"))
        VXL_TRY(add_skin(extract, json_object_get(node, "skin"), carrier.first_piece, made));
    VXL_TRY(VXL_RESERVE(extract->gltf->import->context, extract->carriers, 1));
    extract->carriers.at[extract->carriers.count++] = carrier;
    return VXL_OK;
}

static vxl_status carrier_for(vxl_gltf_extract *extract, const json_t *node, uint32_t *carrier) {
    json_t *mesh = NULL;
    VXL_TRY(vxl_gltf_item(extract->gltf, "meshes", json_object_get(node, "mesh"), &mesh));
    const json_t *skin = json_object_get(node, "skin");
    const json_int_t key[2] = {json_integer_value(json_object_get(node, "mesh")),
                               skin ? json_integer_value(skin) : -1};
    *carrier = vxl_table_get(&extract->carried, key, sizeof key);
    if (*carrier != VXL_ABSENT)
        return VXL_OK;
    *carrier = (uint32_t)extract->carriers.count;
    VXL_TRY(add_carrier(extract, node, mesh));
    return vxl_table_set(extract->gltf->import->context, &extract->carried, key, sizeof key, *carrier);
}

static vxl_status list_roots_and_buffers(const vxl_gltf_extract *extract, json_t *roots, json_t *buffers) {
    const vxl_gltf *gltf = extract->gltf;
    const size_t carrier_count = extract->carriers.count;
    const size_t node_count = json_array_size(extract->nodes) - carrier_count;
    for (size_t i = 0; i < carrier_count + node_count; i++)
        VXL_JSON_TRY(extract, json_array_append_new(
                                  roots, json_integer((json_int_t)(i < carrier_count ? node_count + i
                                                                                     : i - carrier_count))));
    for (size_t i = 0; i <= gltf->buffers.count; i++) {
        const size_t bytes =
            i < gltf->buffers.count ? gltf->buffers.at[i].count : extract->floats.count * sizeof(float);
        VXL_JSON_TRY(extract,
                     json_array_append_new(buffers, json_pack("{so sI}", "uri", json_sprintf("%zu", i + 1),
                                                              "byteLength", (json_int_t)bytes)));
    }
    return VXL_OK;
}

vxl_status vxl_gltf_write_extract(vxl_gltf_extract *extract) {
    const json_t *root = extract->gltf->root;
    json_t *roots = json_array();
    json_t *buffers = json_array();
    json_t *document =
        json_pack("{s{ss} s[s] s[{so}] so sO* sO* sO sO sO}", "asset", "version", "2.0", "extensionsUsed",
                  VXL_GLTF_DRACO, "scenes", "nodes", roots, "buffers", buffers, "bufferViews",
                  json_object_get(root, "bufferViews"), "accessors", json_object_get(root, "accessors"),
                  "meshes", extract->meshes, "nodes", extract->nodes, "skins", extract->skins);
    if (document && list_roots_and_buffers(extract, roots, buffers) == VXL_OK)
        extract->text = vxl_json_print(document, JSON_COMPACT);
    json_decref(document);
    return extract->text ? VXL_OK : VXL_OUT_OF_MEMORY(extract->gltf->import->context);
}

vxl_status vxl_gltf_make_extract(vxl_gltf_extract *extract) {
    const vxl_gltf *gltf = extract->gltf;
    const json_t *nodes = json_object_get(gltf->root, "nodes");
    const size_t count = json_array_size(nodes);
    extract->meshes = json_array();
    extract->nodes = json_array();
    extract->skins = json_array();
    VXL_TRY(VXL_RESERVE(gltf->import->context, extract->carrier_of_node, count));
    /* One even without skins, since Assimp gives a lone root no parent. */
    for (size_t i = 0; i < (json_object_get(gltf->root, "skins") ? count : 1); i++)
        VXL_JSON_TRY(extract, json_array_append_new(extract->nodes,
                                                    json_pack("{so}", "name", json_sprintf("%zu", i))));
    for (size_t i = 0; i < count; i++) {
        uint32_t carrier = VXL_ABSENT;
        if (gltf->shown[i] && json_object_get(json_array_get(nodes, i), "mesh"))
            VXL_TRY(carrier_for(extract, json_array_get(nodes, i), &carrier));
        extract->carrier_of_node.at[extract->carrier_of_node.count++] = carrier;
    }
    return VXL_OK;
}

void vxl_gltf_free_extract(vxl_gltf_extract *extract) {
    free(extract->pieces.at);
    free(extract->carriers.at);
    free(extract->carrier_of_node.at);
    free(extract->text);
    free(extract->floats.at);
    json_decref(extract->meshes);
    json_decref(extract->nodes);
    json_decref(extract->skins);
    vxl_table_free(&extract->carried);
    vxl_table_free(&extract->widened);
}
