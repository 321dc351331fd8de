/* The hierarchy, in doubles, and the instances that hang from it. */
#include "import/gltf/gltf.h"
#include "scene/animation.h"

#include <stdlib.h>
#include <string.h>

static vxl_status read_placement(const vxl_gltf *gltf, const json_t *stated, vxl_node *node) {
    static const char *const keys[] = {"translation", "rotation", "scale"};
    for (uint32_t path = 0; path < VXL_PATH_WEIGHT; path++)
        VXL_TRY(vxl_gltf_numbers(gltf, stated, keys[path], vxl_path_width(path), node->parts.of[path]));
    node->to_parent = vxl_affine_of(&node->parts);
    double columns[4][4] = {{0}};
    VXL_TRY(vxl_gltf_numbers(gltf, stated, "matrix", 16, (double *)columns));
    for (int i = 0; json_object_get(stated, "matrix") && i < 12; i++)
        node->to_parent.rows[i / 4][i % 4] = columns[i % 4][i / 4];
    return VXL_OK;
}

static vxl_status add_node(vxl_gltf *gltf, size_t index, uint32_t parent, int depth) {
    const json_t *stated = json_array_get(json_object_get(gltf->root, "nodes"), index);
    VXL_TRY(vxl_check_node_depth(gltf->import, depth));
    /* An object without a name goes by its mesh's. */
    const json_t *mesh = json_is_integer(json_object_get(stated, "mesh"))
                             ? json_array_get(json_object_get(gltf->root, "meshes"),
                                              (size_t)json_integer_value(json_object_get(stated, "mesh")))
                             : NULL;
    const char *name = vxl_gltf_text(*vxl_gltf_text(stated, "name") ? stated : mesh, "name");
    VXL_TRY(vxl_import_node(gltf->import, name, strlen(name), parent, &gltf->nodes[index]));
    VXL_TRY(read_placement(gltf, stated, &gltf->import->scene->nodes.at[gltf->nodes[index]]));
    const json_t *children = json_object_get(stated, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        const size_t child = (size_t)json_integer_value(json_array_get(children, i));
        gltf->shown[child] |= gltf->shown[index];
        VXL_TRY(add_node(gltf, child, gltf->nodes[index], depth + 1));
    }
    return VXL_OK;
}

/* For now, a child's entry in `nodes` is not 0. */
static vxl_status mark_children(vxl_gltf *gltf, const json_t *nodes) {
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *children = json_object_get(json_array_get(nodes, i), "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            json_t *child = NULL;
            VXL_TRY(vxl_gltf_item(gltf, "nodes", json_array_get(children, k), &child));
            const json_int_t index = json_integer_value(json_array_get(children, k));
            if (gltf->nodes[index]++ > 0)
                return VXL_GLTF_FAIL(gltf, "nodes[%lld] has two parents, which glTF forbids", index);
        }
    }
    return VXL_OK;
}

/* A document without scenes shows all of its nodes. */
static vxl_status mark_shown_roots(vxl_gltf *gltf, size_t count) {
    json_t *scene = json_array_get(json_object_get(gltf->root, "scenes"), 0);
    if (scene && json_object_get(gltf->root, "scene"))
        VXL_TRY(vxl_gltf_item(gltf, "scenes", json_object_get(gltf->root, "scene"), &scene));
    memset(gltf->shown, !scene, count);
    const json_t *roots = json_object_get(scene, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        json_t *root = NULL;
        VXL_TRY(vxl_gltf_item(gltf, "nodes", json_array_get(roots, i), &root));
        gltf->shown[json_integer_value(json_array_get(roots, i))] = true;
    }
    return VXL_OK;
}

vxl_status vxl_gltf_nodes(vxl_gltf *gltf) {
    const json_t *nodes = json_object_get(gltf->root, "nodes");
    const size_t count = json_array_size(nodes);
    gltf->nodes = calloc(count + 1, sizeof *gltf->nodes);
    gltf->shown = calloc(count + 1, sizeof *gltf->shown);
    if (!gltf->nodes || !gltf->shown)
        return VXL_OUT_OF_MEMORY(gltf->import->context);
    VXL_TRY(mark_children(gltf, nodes));
    VXL_TRY(mark_shown_roots(gltf, count));
    /* A child that is added gets a number above its root's, so it still is not 0. */
    for (size_t i = 0; i < count; i++) {
        if (gltf->nodes[i] == 0)
            VXL_TRY(add_node(gltf, i, VXL_ABSENT, 1));
    }
    return gltf->import->scene->nodes.count == count ? VXL_OK : VXL_GLTF_FAIL(gltf, "its nodes form a cycle");
}

typedef struct attachment {
    uint32_t first_mesh, mesh_count;
    const json_t *weights;
} attachment;

static vxl_status attach_to(const vxl_gltf *gltf, uint32_t node, const attachment *meshes) {
    for (uint32_t mesh = meshes->first_mesh; mesh < meshes->first_mesh + meshes->mesh_count; mesh++) {
        double *weights = NULL;
        VXL_TRY(vxl_import_attach(gltf->import, node, mesh, &weights));
        for (size_t i = 0; i < gltf->import->scene->meshes.at[mesh].morph_count; i++)
            weights[i] = json_number_value(json_array_get(meshes->weights, i));
    }
    return VXL_OK;
}

/* EXT_mesh_gpu_instancing: each copy becomes a child. */
static vxl_status attach_copies(vxl_gltf *gltf, uint32_t parent, const attachment *meshes,
                                const json_t *attributes, vxl_float_list values[VXL_PATH_WEIGHT]) {
    static const char *const keys[] = {"TRANSLATION", "ROTATION", "SCALE"};
    size_t copies = 0;
    for (uint32_t path = 0; path < VXL_PATH_WEIGHT; path++) {
        vxl_gltf_accessor accessor;
        if (!json_object_get(attributes, keys[path]))
            continue;
        VXL_TRY(vxl_gltf_accessor_at(gltf, json_object_get(attributes, keys[path]), &accessor));
        if (accessor.width != vxl_path_width(path) || (copies > 0 && accessor.count != copies))
            return VXL_GLTF_FAIL(gltf, "the %s of its instances does not fit them", keys[path]);
        copies = accessor.count;
        VXL_TRY(vxl_gltf_read_floats(gltf, &accessor, &values[path]));
    }
    for (size_t copy = 0; copy < copies; copy++) {
        uint32_t number = 0;
        VXL_TRY(vxl_import_node(gltf->import, "", 0, parent, &number));
        vxl_node *node = &gltf->import->scene->nodes.at[number];
        for (uint32_t path = 0; path < VXL_PATH_WEIGHT; path++) {
            for (size_t i = 0; values[path].count > 0 && i < vxl_path_width(path); i++)
                node->parts.of[path][i] = values[path].at[copy * vxl_path_width(path) + i];
        }
        node->to_parent = vxl_affine_of(&node->parts);
        VXL_TRY(attach_to(gltf, number, meshes));
    }
    return VXL_OK;
}

vxl_status vxl_gltf_attach(vxl_gltf *gltf, size_t node, uint32_t first_mesh, uint32_t count) {
    const json_t *stated = json_array_get(json_object_get(gltf->root, "nodes"), node);
    json_t *mesh = NULL;
    VXL_TRY(vxl_gltf_item(gltf, "meshes", json_object_get(stated, "mesh"), &mesh));
    const attachment meshes = {
        first_mesh, count, json_object_get(json_object_get(stated, "weights") ? stated : mesh, "weights")};
    const json_t *copies =
        json_object_get(vxl_gltf_extension(stated, "EXT_mesh_gpu_instancing"), "attributes");
    if (!copies)
        return attach_to(gltf, gltf->nodes[node], &meshes);
    vxl_float_list values[VXL_PATH_WEIGHT] = {{0}};
    const vxl_status status = attach_copies(gltf, gltf->nodes[node], &meshes, copies, values);
    for (int path = 0; path < VXL_PATH_WEIGHT; path++)
        free(values[path].at);
    return status;
}
