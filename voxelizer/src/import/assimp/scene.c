/* A whole Assimp scene: its hierarchy, and the meshes that hang in it. */
#include "import/assimp/assimp.h"

#include <stdlib.h>

typedef struct scene_reader {
    vxl_import *import;
    vxl_assimp_result result;
    vxl_table nodes;                             /* by name; of several, the first */
    VXL_LIST(const struct aiNode *) their_nodes; /* by our numbers */
    enum { OF_WHITE_OBJECTS, OF_A_COLOURED_OBJECT, COLOURED } * colouring; /* for each mesh */
    bool guessed_weights;
} scene_reader;

static vxl_trs parts_of(const struct aiMatrix4x4 *matrix) {
    struct aiVector3D scale;
    struct aiQuaternion turn;
    struct aiVector3D move;
    vxl_assimp.aiDecomposeMatrix(matrix, &scale, &turn, &move);
    return (vxl_trs){
        {{move.x, move.y, move.z}, {turn.x, turn.y, turn.z, turn.w}, {scale.x, scale.y, scale.z}}};
}

static vxl_status add_node(scene_reader *reader, const struct aiNode *theirs, uint32_t parent,
                           const vxl_affine *parent_to_world, int depth) {
    vxl_import *import = reader->import;
    VXL_TRY(vxl_check_node_depth(import, depth));
    const char *name = theirs->mName.data;
    uint32_t number = 0;
    VXL_TRY(vxl_import_node(import, vxl_word_of(name), parent, &number));
    VXL_TRY(VXL_PUSH(import->context, reader->their_nodes, theirs));
    if (vxl_assimp_find(&reader->nodes, &theirs->mName) == VXL_ABSENT)
        VXL_TRY(vxl_table_set(import->context, &reader->nodes, name, strlen(name), number));
    vxl_node *node = &import->scene->nodes.at[number];
    node->to_parent = vxl_assimp_affine(&theirs->mTransformation);
    node->parts = parts_of(&theirs->mTransformation);

    const double reach =
        vxl_max_abs(node->parts.of[VXL_PATH_TRANSLATION]) * cbrt(fabs(vxl_determinant(parent_to_world)));
    if (isnormal(reach) && (theirs->mNumMeshes > 0 || theirs->mNumChildren > 0))
        import->scene->origin.step = vxl_max(import->scene->origin.step, vxl_float_step(reach));
    const vxl_affine to_world = vxl_compose(parent_to_world, &node->to_parent);
    for (unsigned i = 0; i < theirs->mNumChildren; i++)
        VXL_TRY(add_node(reader, theirs->mChildren[i], number, &to_world, depth + 1));
    return VXL_OK;
}

static bool is_coloured(const struct aiMesh *mesh) {
    const struct aiColor4D *colours = vxl_assimp_colours(mesh);
    for (unsigned i = 0; colours && i < mesh->mNumVertices; i++) {
        if (colours[i].r < 1 || colours[i].g < 1 || colours[i].b < 1)
            return true;
    }
    return false;
}

/* An object has a mesh for each material. White vertex colours count if any of those has another colour. */
static void spread_colouring(scene_reader *reader, const struct aiNode *node) {
    bool has_colour = false;
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        has_colour |= reader->colouring[node->mMeshes[i]] == COLOURED;
    for (unsigned i = 0; has_colour && i < node->mNumMeshes; i++) {
        if (reader->colouring[node->mMeshes[i]] != COLOURED)
            reader->colouring[node->mMeshes[i]] = OF_A_COLOURED_OBJECT;
    }
}

static vxl_status add_meshes(scene_reader *reader) {
    vxl_import *import = reader->import;
    const struct aiScene *theirs = reader->result.scene;
    VXL_TRY(VXL_ALLOCATE(import->context, reader->colouring, theirs->mNumMeshes));
    for (unsigned i = 0; i < theirs->mNumMeshes; i++)
        reader->colouring[i] = is_coloured(theirs->mMeshes[i]) ? COLOURED : OF_WHITE_OBJECTS;
    for (size_t i = 0; i < reader->their_nodes.count; i++)
        spread_colouring(reader, reader->their_nodes.at[i]);
    for (unsigned i = 0; i < theirs->mNumMeshes; i++) {
        VXL_TRY(vxl_progress(import->context, VXL_STAGE_LOAD, 0.8 + 0.1 * i / theirs->mNumMeshes));
        VXL_TRY(vxl_assimp_mesh(import, theirs->mMeshes[i], reader->colouring[i] == OF_WHITE_OBJECTS,
                                &reader->nodes));
    }
    return VXL_OK;
}

/* Assimp turns COLLADA's weight of 0 into 1. One that is lost is taken as 0, which most are. */
static double saved_weight(scene_reader *reader, const struct aiAnimMesh *target) {
    const bool is_lost = isnan(target->mWeight) || (reader->result.is_collada && target->mWeight == 1);
    reader->guessed_weights |= is_lost;
    return is_lost ? 0 : target->mWeight;
}

static vxl_status attach_meshes(scene_reader *reader, uint32_t node) {
    const struct aiNode *theirs = reader->their_nodes.at[node];
    for (unsigned i = 0; i < theirs->mNumMeshes; i++) {
        const struct aiMesh *mesh = reader->result.scene->mMeshes[theirs->mMeshes[i]];
        double *weights = NULL;
        VXL_TRY(vxl_import_attach(reader->import, node, theirs->mMeshes[i], &weights));
        for (unsigned k = 0; k < mesh->mNumAnimMeshes; k++)
            weights[k] = saved_weight(reader, mesh->mAnimMeshes[k]);
    }
    return VXL_OK;
}

/* A model that is smaller than the floats' step there would seem to have only points and lines. */
static vxl_status refuse_if_collapsed(const vxl_import *import) {
    const vxl_scene *scene = import->scene;
    double reach = 0;
    for (const vxl_mesh *mesh = scene->meshes.at; mesh != VXL_END(scene->meshes); mesh++) {
        if (mesh->face_count > 0)
            return VXL_OK;
        for (int axis = 0; axis < 3 && mesh->listed_face_count > 0 && mesh->not_finite_face_count == 0;
             axis++)
            reach = vxl_max(fabsf(vxl_vertex_of(scene, mesh, 0)[axis]), reach);
    }
    if (scene->conversion.rounding != VXL_PARTS_ROUNDED || reach < VXL_FAR_FROM_ORIGIN)
        return VXL_OK;
    return VXL_FAIL(import->context, VXL_ERROR_LIMIT,
                    "it lies so far from its origin that Assimp's floats lack the precision for any of its "
                    "triangles; move it to the origin before exporting it, or export it as OBJ");
}

static vxl_status read_scene(scene_reader *reader) {
    vxl_import *import = reader->import;
    const struct aiScene *theirs = reader->result.scene;
    if (!theirs->mRootNode || theirs->mNumMeshes == 0 || theirs->mNumMaterials == 0)
        return VXL_OK;
    VXL_TRY(add_node(reader, theirs->mRootNode, VXL_ABSENT, &VXL_IDENTITY, 1));
    vxl_assimp_units(import, &reader->result);
    VXL_TRY(vxl_assimp_materials(import, &reader->result));
    VXL_TRY(add_meshes(reader));
    VXL_TRY(refuse_if_collapsed(import));
    for (uint32_t node = 0; node < reader->their_nodes.count; node++)
        VXL_TRY(attach_meshes(reader, node));
    if (reader->guessed_weights)
        VXL_NOTE(import, "Assimp loses the saved weights of some of its morph targets, so they are 0 unless "
                         "an animation sets them; glTF keeps them");
    return vxl_assimp_animations(import, theirs, &reader->nodes);
}

vxl_status vxl_read_with_assimp(vxl_import *import, const void *job) {
    scene_reader reader = {import, {job}};
    vxl_status status = vxl_assimp_open(import, &reader.result);
    if (status == VXL_OK)
        status = read_scene(&reader);
    vxl_assimp.aiReleaseImport(reader.result.scene);
    vxl_table_free(&reader.nodes);
    free(reader.their_nodes.at);
    free(reader.colouring);
    return status;
}
