/* The hierarchy, in doubles, and the instances that hang from it. */
#include "import/gltf/accessor.h"
#include "scene/animation.h"

static vxl_status read_placement(const vxl_gltf *gltf, const vxl_json *stated, vxl_node *node) {
    static const char *const keys[] = {"translation", "rotation", "scale"};
    for (uint32_t path = 0; path < VXL_PATH_WEIGHT; path++)
        VXL_TRY(vxl_gltf_numbers(gltf, stated, keys[path], vxl_path_width(path), node->parts.of[path]));
    node->to_parent = vxl_affine_of(&node->parts);
    if (!vxl_json_member(stated, "matrix"))
        return VXL_OK;
    double columns[4][4] = {{0}};
    VXL_TRY(vxl_gltf_numbers(gltf, stated, "matrix", 16, (double *)columns));
    for (int i = 0; i < 12; i++)
        node->to_parent.rows[i / 4][i % 4] = columns[i % 4][i / 4];
    return VXL_OK;
}

/* On a node without a mesh or children an unknown extension is most often a light or a sound, but it may be a
 * shape. */
static vxl_status note_unknown_extension(const vxl_gltf *gltf, const vxl_json *stated) {
    const vxl_json *extensions = vxl_json_member(stated, "extensions");
    for (size_t i = 0; i < vxl_json_member_count(extensions); i++) {
        if (vxl_gltf_is_unknown(gltf, extensions->children[i].key))
            return VXL_NOTE_ONCE(
                gltf->import,
                "the glTF extension %s is not supported, so whatever it adds to the scene is left out",
                extensions->children[i].key);
    }
    return VXL_OK;
}

/* A node that is not shown is added too, since it may be a joint. */
static vxl_status add_node(vxl_gltf *gltf, size_t index, uint32_t parent, int depth) {
    const vxl_json *stated = vxl_json_element(gltf->arrays[VXL_GLTF_NODES], index);
    VXL_TRY(vxl_check_node_depth(gltf->import, depth));
    const vxl_json *visible = vxl_json_member(vxl_gltf_extension(stated, "KHR_node_visibility"), "visible");
    gltf->shown[index] &= !vxl_json_is(visible, VXL_JSON_FALSE);
    /* An object without a name goes by its mesh's. */
    const vxl_json *mesh = vxl_gltf_peek(gltf, VXL_GLTF_MESHES, stated, "mesh");
    const char *name = vxl_gltf_text(*vxl_gltf_text(stated, "name") ? stated : mesh, "name");
    VXL_TRY(vxl_import_node(gltf->import, vxl_word_of(name), parent, &gltf->nodes[index]));
    VXL_TRY(read_placement(gltf, stated, &gltf->import->scene->nodes.at[gltf->nodes[index]]));
    const vxl_json *children = vxl_json_member(stated, "children");
    for (size_t i = 0; i < vxl_json_length(children); i++) {
        const size_t child = (size_t)vxl_json_natural(vxl_json_element(children, i));
        gltf->shown[child] |= gltf->shown[index];
        VXL_TRY(add_node(gltf, child, gltf->nodes[index], depth + 1));
    }
    if (gltf->shown[index] && (vxl_json_length(children) > 0 || mesh))
        return vxl_gltf_check_extensions(gltf, stated);
    return gltf->shown[index] ? note_unknown_extension(gltf, stated) : VXL_OK;
}

/* Marks each child with an entry in `nodes` that is not 0, and refuses one with two parents. */
static vxl_status mark_children(vxl_gltf *gltf, const vxl_json *nodes) {
    for (size_t i = 0; i < vxl_json_length(nodes); i++) {
        const vxl_json *children = vxl_json_member(vxl_json_element(nodes, i), "children");
        for (size_t k = 0; k < vxl_json_length(children); k++) {
            const size_t index = (size_t)vxl_json_natural(&children->children[k]);
            VXL_TRY(vxl_gltf_find(gltf, VXL_GLTF_NODES, &children->children[k], &(const vxl_json *){NULL}));
            if (gltf->nodes[index]++ > 0)
                return VXL_GLTF_FAIL(gltf, "nodes[%zu] has two parents, which glTF forbids", index);
        }
    }
    return VXL_OK;
}

/* A document without scenes shows all of its nodes. */
static vxl_status mark_shown_roots(vxl_gltf *gltf, size_t count) {
    const vxl_json *scene = vxl_json_element(gltf->arrays[VXL_GLTF_SCENES], 0);
    if (scene && vxl_json_member(gltf->root, "scene"))
        VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_SCENES, vxl_json_member(gltf->root, "scene"), &scene));
    VXL_TRY(vxl_gltf_check_extensions(gltf, scene));
    for (size_t i = 0; !scene && i < count; i++)
        gltf->shown[i] = gltf->nodes[i] == 0;
    const vxl_json *roots = vxl_json_member(scene, "nodes");
    for (size_t i = 0; i < vxl_json_length(roots); i++) {
        VXL_TRY(vxl_gltf_find(gltf, VXL_GLTF_NODES, &roots->children[i], &(const vxl_json *){NULL}));
        gltf->shown[vxl_json_natural(&roots->children[i])] = true;
    }
    return VXL_OK;
}

vxl_status vxl_gltf_nodes(vxl_gltf *gltf) {
    const vxl_json *nodes = gltf->arrays[VXL_GLTF_NODES];
    const size_t count = vxl_json_length(nodes);
    VXL_TRY(VXL_ALLOCATE(gltf->context, gltf->nodes, count + 1));
    VXL_TRY(VXL_ALLOCATE(gltf->context, gltf->shown, count + 1));
    VXL_TRY(VXL_ALLOCATE(gltf->context, gltf->copies, count + 1));
    VXL_TRY(VXL_RESERVE(gltf->context, gltf->import->scene->nodes, count));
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
    const vxl_json *weights;
} attachment;

static vxl_status attach_to(const vxl_gltf *gltf, uint32_t node, const attachment *meshes) {
    for (uint32_t mesh = meshes->first_mesh; mesh < meshes->first_mesh + meshes->mesh_count; mesh++) {
        double *weights = NULL;
        VXL_TRY(vxl_import_attach(gltf->import, node, mesh, &weights));
        for (size_t i = 0; i < gltf->import->scene->meshes.at[mesh].morph_count; i++) {
            const double weight = vxl_json_number(vxl_json_element(meshes->weights, i));
            weights[i] = isnan(weight) ? 0 : weight;
        }
    }
    return VXL_OK;
}

/* EXT_mesh_gpu_instancing: each copy becomes a child. */
static vxl_status attach_copies(vxl_gltf *gltf, size_t parent, const attachment *meshes,
                                const vxl_json *attributes, vxl_float_list values[VXL_PATH_WEIGHT]) {
    static const char *const keys[] = {"TRANSLATION", "ROTATION", "SCALE"};
    size_t copies = 0;
    for (uint32_t path = 0; path < VXL_PATH_WEIGHT; path++) {
        vxl_gltf_accessor accessor;
        if (!vxl_json_member(attributes, keys[path]))
            continue;
        VXL_TRY(vxl_gltf_accessor_at(gltf, vxl_json_member(attributes, keys[path]), &accessor));
        if (accessor.width != vxl_path_width(path) || (copies > 0 && accessor.count != copies))
            return VXL_GLTF_FAIL(gltf, "the %s of its instances does not fit them", keys[path]);
        copies = accessor.count;
        VXL_TRY(vxl_gltf_read_floats(gltf, &accessor, &values[path]));
    }
    if (copies == 0) /* it gives them only other values, such as IDs, so they lie on one another */
        return attach_to(gltf, gltf->nodes[parent], meshes);
    gltf->copies[parent] = (vxl_gltf_copies){(uint32_t)gltf->import->scene->nodes.count, (uint32_t)copies};
    for (size_t copy = 0; copy < copies; copy++) {
        uint32_t number = 0;
        VXL_TRY(vxl_import_node(gltf->import, vxl_word_of(""), gltf->nodes[parent], &number));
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
    const vxl_json *stated = vxl_json_element(gltf->arrays[VXL_GLTF_NODES], node);
    const vxl_json *mesh = NULL;
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_MESHES, vxl_json_member(stated, "mesh"), &mesh));
    const attachment meshes = {
        first_mesh, count, vxl_json_member(vxl_json_member(stated, "weights") ? stated : mesh, "weights")};
    const vxl_json *copies =
        vxl_json_member(vxl_gltf_extension(stated, "EXT_mesh_gpu_instancing"), "attributes");
    if (!copies)
        return attach_to(gltf, gltf->nodes[node], &meshes);
    vxl_float_list values[VXL_PATH_WEIGHT] = {{0}};
    const vxl_status status = attach_copies(gltf, node, &meshes, copies, values);
    VXL_FREE_ALL(values[0].at, values[1].at, values[2].at);
    return status;
}
