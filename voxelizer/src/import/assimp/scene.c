/* A whole Assimp scene: its hierarchy, and the meshes that hang in it. */
#include "base/file.h"
#include "import/assimp/assimp.h"

#include <assimp/cimport.h>
#include <assimp/commonMetaData.h>
#include <stdlib.h>

typedef struct scene_reader {
    vxl_import *import;
    const struct aiScene *source;
    vxl_dialect dialect;
    vxl_table nodes;                              /* by name; of several, the first */
    VXL_LIST(const struct aiNode *) source_nodes; /* by our numbers */
    vxl_assimp_uses meshes;
    vxl_table fbx_weights;
    bool guessed_weights;
} scene_reader;

static const struct aiMetadataEntry *metadata(const struct aiScene *source, const char *key) {
    for (unsigned i = 0; source->mMetaData && i < source->mMetaData->mNumProperties; i++) {
        if (strcmp(source->mMetaData->mKeys[i].data, key) == 0)
            return &source->mMetaData->mValues[i];
    }
    return NULL;
}

double vxl_assimp_number(const struct aiScene *source, const char *key, double otherwise) {
    const struct aiMetadataEntry *entry = metadata(source, key);
    if (entry && entry->mType == AI_INT32)
        return *(const int32_t *)entry->mData;
    if (entry && entry->mType == AI_FLOAT)
        return *(const float *)entry->mData;
    return entry && entry->mType == AI_DOUBLE ? *(const double *)entry->mData : otherwise;
}

const char *vxl_assimp_importer_name(const struct aiScene *source) {
    const struct aiMetadataEntry *entry = metadata(source, AI_METADATA_SOURCE_FORMAT);
    return entry && entry->mType == AI_AISTRING ? ((const struct aiString *)entry->mData)->data : "";
}

static vxl_dialect dialect_of(const struct aiScene *source) {
    const char *reader = vxl_assimp_importer_name(source);
    if (strstr(reader, "FBX"))
        return VXL_FBX;
    if (strstr(reader, "3mf"))
        return VXL_3MF;
    return strstr(reader, "Collada") ? VXL_COLLADA : strstr(reader, "IFC") ? VXL_IFC : VXL_OTHER_FORMAT;
}

static vxl_parts parts_of(const struct aiMatrix4x4 *matrix) {
    struct aiVector3D scale;
    struct aiQuaternion turn;
    struct aiVector3D move;
    aiDecomposeMatrix(matrix, &scale, &turn, &move);
    return (vxl_parts){
        {{move.x, move.y, move.z}, {turn.x, turn.y, turn.z, turn.w}, {scale.x, scale.y, scale.z}}};
}

static vxl_status add_node(scene_reader *reader, const struct aiNode *source, uint32_t parent,
                           const vxl_affine *parent_to_world, int depth) {
    vxl_import *import = reader->import;
    VXL_TRY(vxl_check_node_depth(import, depth));
    const char *name = source->mName.data;
    uint32_t number = 0;
    VXL_TRY(vxl_import_node(import, name, strlen(name), parent, &number));
    VXL_TRY(VXL_RESERVE(import->context, reader->source_nodes, 1));
    reader->source_nodes.at[reader->source_nodes.count++] = source;
    if (vxl_assimp_find(&reader->nodes, &source->mName) == VXL_ABSENT)
        VXL_TRY(vxl_table_set(import->context, &reader->nodes, name, strlen(name), number));
    vxl_node *node = &import->scene->nodes.at[number];
    node->to_parent = vxl_assimp_affine(&source->mTransformation);
    node->parts = parts_of(&source->mTransformation);

    const double reach =
        vxl_max_abs(node->parts.of[VXL_PATH_TRANSLATION]) * cbrt(fabs(vxl_determinant(parent_to_world)));
    if (isnormal(reach) && (source->mNumMeshes > 0 || source->mNumChildren > 0))
        import->scene->origin.step = vxl_max(import->scene->origin.step, vxl_float_step(reach));
    const vxl_affine to_world = vxl_compose(parent_to_world, &node->to_parent);
    for (unsigned i = 0; i < source->mNumChildren; i++)
        VXL_TRY(add_node(reader, source->mChildren[i], number, &to_world, depth + 1));
    return VXL_OK;
}

static vxl_status add_meshes(scene_reader *reader) {
    struct aiMesh *const *meshes = reader->source->mMeshes;
    VXL_TRY(VXL_RESERVE(reader->import->context, reader->meshes, reader->source->mNumMeshes));
    for (unsigned i = 0; i < reader->source->mNumMeshes; i++)
        reader->meshes.at[reader->meshes.count++] = (vxl_assimp_use){meshes[i], meshes[i]->mMaterialIndex};
    return vxl_assimp_meshes(reader->import, &reader->meshes, &reader->nodes);
}

/* Assimp turns COLLADA's weight of 0 into 1. One that is lost is taken as 0, which most are. */
static double saved_weight(scene_reader *reader, const struct aiAnimMesh *target) {
    double weight = target->mWeight;
    if (reader->dialect == VXL_FBX)
        weight = vxl_fbx_weight(&reader->fbx_weights, &target->mName);
    const bool is_lost = isnan(weight) || (reader->dialect == VXL_COLLADA && weight == 1);
    reader->guessed_weights |= is_lost;
    return is_lost ? 0 : weight;
}

static vxl_status attach_meshes(scene_reader *reader, uint32_t node) {
    const struct aiNode *source = reader->source_nodes.at[node];
    for (unsigned i = 0; i < source->mNumMeshes; i++) {
        const struct aiMesh *mesh = reader->source->mMeshes[source->mMeshes[i]];
        double *weights = NULL;
        VXL_TRY(vxl_import_attach(reader->import, node, source->mMeshes[i], &weights));
        for (unsigned k = 0; k < mesh->mNumAnimMeshes; k++)
            weights[k] = saved_weight(reader, mesh->mAnimMeshes[k]);
    }
    return VXL_OK;
}

static vxl_status read_scene(scene_reader *reader) {
    vxl_import *import = reader->import;
    const struct aiScene *source = reader->source;
    if (!source->mRootNode || source->mNumMeshes == 0 || source->mNumMaterials == 0)
        return VXL_OK;
    reader->dialect = dialect_of(source);
    VXL_TRY(add_node(reader, source->mRootNode, VXL_ABSENT, &VXL_IDENTITY, 1));
    VXL_TRY(vxl_assimp_units(import, source, reader->dialect));
    VXL_TRY(vxl_assimp_materials(import, source, reader->dialect));
    VXL_TRY(add_meshes(reader));
    if (reader->dialect == VXL_FBX && import->scene->morphs.count > 0)
        VXL_TRY(vxl_find_fbx_weights(import, &reader->fbx_weights));
    for (uint32_t node = 0; node < reader->source_nodes.count; node++)
        VXL_TRY(attach_meshes(reader, node));
    if (reader->guessed_weights)
        vxl_log(import->context, VXL_LOG_NOTE,
                "%s: Assimp loses the saved weights of some of its morph targets, so they are 0 unless an "
                "animation sets them; glTF keeps them",
                import->path);
    return vxl_assimp_animations(import, source, &reader->nodes);
}

vxl_status vxl_read_with_assimp(vxl_import *import) {
    scene_reader reader = {import};
    vxl_status status = vxl_path_ends_in(import->path, ".stl")
                            ? vxl_assimp_open_stl(import, &reader.source)
                            : vxl_assimp_open(import, NULL, 0, &reader.source);
    if (status == VXL_OK)
        status = read_scene(&reader);
    aiReleaseImport(reader.source);
    vxl_table_free(&reader.nodes);
    vxl_table_free(&reader.fbx_weights);
    free(reader.source_nodes.at);
    free(reader.meshes.at);
    return status;
}
