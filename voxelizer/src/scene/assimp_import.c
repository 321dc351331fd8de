/* Model files through Assimp: meshes, and the node tree that places them. */
#include "base/file.h"
#include "base/srgb.h"
#include "scene/assimp_materials.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_NODE_DEPTH = 1024 };

static vxl_status read_file(vxl_import *import) {
    /* Assimp keeps one error string for the whole process. */
    static pthread_mutex_t error_string_lock = PTHREAD_MUTEX_INITIALIZER;

    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    pthread_mutex_lock(&error_string_lock);
    /* Assimp's other steps are slow, or merge vertices and delete UVs that matter. */
    import->source = aiImportFileExWithProperties(
        import->path, aiProcess_Triangulate | aiProcess_ValidateDataStructure, NULL, properties);
    const vxl_status status = import->source ? VXL_OK
                                             : VXL_FAIL(import->context, VXL_ERROR_DATA,
                                                        "not readable as a model: %s", aiGetErrorString());
    pthread_mutex_unlock(&error_string_lock);
    aiReleasePropertyStore(properties);
    return status;
}

/* The arrays that cannot be used as Assimp lays them out. */
typedef struct converted_arrays {
    VXL_LIST(vxl_face) faces;
    VXL_LIST(vxl_uv) uvs;
    VXL_LIST(vxl_colour) colours;
} converted_arrays;

static vxl_status convert_faces(vxl_context *context, const struct aiMesh *mesh, converted_arrays *arrays,
                                vxl_mesh_desc *desc) {
    VXL_TRY(VXL_RESERVE(context, arrays->faces, mesh->mNumFaces));
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        const unsigned *corners = mesh->mFaces[i].mIndices;
        if (mesh->mFaces[i].mNumIndices == 3)
            arrays->faces.at[desc->triangle_count++] = (vxl_face){{corners[0], corners[1], corners[2]}};
    }
    desc->indices.data = arrays->faces.at;
    return VXL_OK;
}

static vxl_status convert_uvs(vxl_context *context, const struct aiVector3D *uvs, converted_arrays *arrays,
                              vxl_mesh_desc *desc) {
    VXL_TRY(VXL_RESERVE(context, arrays->uvs, desc->vertex_count));
    for (unsigned i = 0; i < desc->vertex_count; i++)
        arrays->uvs.at[i] = (vxl_uv){{uvs[i].x, 1 - uvs[i].y}}; /* Assimp's v points up */
    desc->uvs.data = arrays->uvs.at;
    return VXL_OK;
}

static vxl_status convert_srgb_colours(vxl_context *context, const struct aiColor4D *colours,
                                       converted_arrays *arrays, vxl_mesh_desc *desc) {
    VXL_TRY(VXL_RESERVE(context, arrays->colours, desc->vertex_count));
    for (unsigned i = 0; i < desc->vertex_count; i++) {
        const float srgb[3] = {colours[i].r, colours[i].g, colours[i].b};
        for (int channel = 0; channel < 3; channel++)
            arrays->colours.at[i].rgb[channel] = (float)vxl_srgb_to_linear(srgb[channel]);
    }
    desc->colours.data = arrays->colours.at;
    return VXL_OK;
}

static vxl_status import_mesh(vxl_import *import, const struct aiMesh *mesh, converted_arrays *arrays) {
    vxl_context *context = import->context;
    vxl_import_material material;
    VXL_TRY(vxl_import_material_of(import, mesh, &material));
    vxl_mesh_desc desc = {.vertex_count = mesh->mNumVertices,
                          .positions = {mesh->mVertices, VXL_FLOAT, sizeof *mesh->mVertices},
                          .texture = material.texture,
                          .wrap_u = material.wrap[0],
                          .wrap_v = material.wrap[1]};
    VXL_TRY(convert_faces(context, mesh, arrays, &desc));
    if (material.texture)
        VXL_TRY(convert_uvs(context, mesh->mTextureCoords[material.uv_set], arrays, &desc));

    const struct aiColor4D *colours = mesh->mColors[0];
    if (material.gltf)
        desc.colours = (vxl_array){colours, VXL_FLOAT, sizeof *colours};
    else if (colours && !material.texture)
        VXL_TRY(convert_srgb_colours(context, colours, arrays, &desc));
    if (material.has_colour && (material.gltf || (!colours && !material.texture)))
        desc.colour = material.colour;
    const vxl_status status = vxl_scene_append_mesh(context, import->scene, &desc);
    return status == VXL_ERROR_ARGUMENT ? VXL_ERROR_DATA : status;
}

static vxl_status import_meshes(vxl_import *import) {
    converted_arrays arrays = {0};
    vxl_status status = VXL_OK;
    for (unsigned i = 0; i < import->source->mNumMeshes && status == VXL_OK; i++) {
        status = vxl_progress(import->context, VXL_STAGE_LOAD, 0.5 + 0.5 * i / import->source->mNumMeshes);
        if (status == VXL_OK)
            status = import_mesh(import, import->source->mMeshes[i], &arrays);
    }
    free(arrays.faces.at);
    free(arrays.uvs.at);
    free(arrays.colours.at);
    return status;
}

typedef struct node_totals {
    uint64_t instances, triangles;
} node_totals;

static vxl_status count_instances(vxl_import *import, const struct aiNode *node, int depth,
                                  node_totals *totals) {
    if (depth > MAX_NODE_DEPTH)
        return VXL_FAIL(import->context, VXL_ERROR_LIMIT, "its nodes nest more than 1,024 deep");
    totals->instances += node->mNumMeshes;
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        totals->triangles += import->scene->meshes.at[node->mMeshes[i]].listed_face_count;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        VXL_TRY(count_instances(import, node->mChildren[i], depth + 1, totals));
    return VXL_OK;
}

static void place_instances(vxl_scene *scene, const struct aiNode *node, const vxl_affine *parent) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    const vxl_affine local = {
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
    const vxl_affine to_world = vxl_compose(parent, &local);
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        vxl_scene_place(scene, node->mMeshes[i], &to_world);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        place_instances(scene, node->mChildren[i], &to_world);
}

static vxl_status import_scene(vxl_import *import) {
    vxl_context *context = import->context;
    VXL_TRY(vxl_scene_create(context, &import->scene));
    VXL_TRY(read_file(import));
    const struct aiNode *root = import->source->mRootNode;
    if (root && import->source->mNumMeshes > 0 && import->source->mNumMaterials > 0) {
        node_totals totals = {0};
        VXL_TRY(import_meshes(import));
        VXL_TRY(count_instances(import, root, 1, &totals));
        VXL_TRY(vxl_scene_reserve_instances(context, import->scene, totals.instances, totals.triangles));
        place_instances(import->scene, root, &VXL_IDENTITY);
    }
    vxl_scene_warn_not_finite(context, import->path, import->scene->not_finite_triangles);
    if (import->scene->usable_triangles == 0)
        return VXL_FAIL(context, VXL_ERROR_EMPTY,
                        "it has no triangle with an area; points and lines are not voxelized");
    return vxl_progress(context, VXL_STAGE_LOAD, 1);
}

/* Assimp reports every fault of the file itself as "unable to open", and waits on a pipe. */
static vxl_status check_readable(vxl_context *context, const char *path) {
    int descriptor = -1;
    uint64_t bytes = 0;
    VXL_TRY(vxl_file_open(context, path, &descriptor, &bytes));
    close(descriptor);
    return bytes > 0 ? VXL_OK : VXL_FAIL(context, VXL_ERROR_DATA, "%s: the file is empty", path);
}

vxl_status vxl_scene_load(vxl_context *context, const char *path, vxl_scene **scene) {
    VXL_REQUIRE_TO_CREATE(context, scene, path);
    VXL_TRY(vxl_progress(context, VXL_STAGE_LOAD, 0));
    VXL_TRY(check_readable(context, path));
    vxl_import import = {.context = context, .path = path};
    const vxl_status status = import_scene(&import);
    aiReleaseImport(import.source);
    vxl_import_forget_textures(&import);
    if (status != VXL_OK) {
        vxl_scene_destroy(import.scene);
        return VXL_FAIL(context, status, "%s: %s", path, context->message);
    }
    *scene = import.scene;
    return VXL_OK;
}
