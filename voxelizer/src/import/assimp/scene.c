/* A whole Assimp scene: its unit and up axis, its hierarchy, and the meshes that hang in it. */
#include "import/assimp/assimp.h"
#include "scene/axes.h"

static int main_axis(const double row[3]) {
    const int axis = fabs(row[0]) == vxl_max_abs(row) ? 0 : fabs(row[1]) == vxl_max_abs(row) ? 1 : 2;
    return row[axis] < 0 ? -axis - 1 : axis + 1;
}

static vxl_conversion turn_in(const vxl_affine *root) {
    const vxl_conversion turn = vxl_turn_upright(main_axis(root->rows[1]), main_axis(root->rows[2]));
    return vxl_is_conversion(&turn) ? turn : (vxl_conversion){0};
}

/* `name` is a unit's name and then a quotation mark. Returns 0 for an unknown unit. */
static double metres_in(const char *name) {
    const vxl_word word = {name, strcspn(name, "\"'")};
    return vxl_word_is(word, "feet")   ? 0.3048
           : vxl_word_is(word, "yard") ? 0.9144
                                       : vxl_metres_in_xml_unit(word);
}

/* Finds an AMF's unit, which Assimp ignores. Without one it is a millimetre. */
static double unit_of_amf(const char *head) {
    const char *at = strstr(head, "<amf");
    if (!at)
        return 0;
    for (; *at && *at != '>'; at++) {
        if (!vxl_ends_word(*at) || strncmp(at + 1, "unit", 4) != 0)
            continue;
        const char *sign = vxl_skip_space(at + 5);
        const char *quote = *sign == '=' ? vxl_skip_space(sign + 1) : "";
        if (*quote)
            return metres_in(quote + 1);
    }
    return *at ? metres_in("millimeter") : 0;
}

/* Which units Assimp converts depends on its version. Placements in IFC are rigid, so any scale in the root
 * is Assimp's, and the file's own unit takes its place. */
static void scale_ifc_to_metres(vxl_scene *scene, double metres) {
    vxl_affine *root = &scene->nodes.at[0].to_parent;
    const double applied = cbrt(fabs(vxl_determinant(root)));
    const double lacking = (metres > 0 ? metres : 1) / applied;
    scene->origin.metres_per_unit = metres > 0;
    scene->conversion.scale = applied;
    if (!isnormal(lacking) || fabs(lacking - 1) < 1e-6)
        return;
    const vxl_affine scaling = vxl_conversion_affine(&(vxl_conversion){.scale = lacking});
    *root = vxl_compose(&scaling, root);
    scene->conversion.scale = metres;
    scene->origin.step *= lacking;
}

/* The binary formats that are left to Assimp hold floats or less. */
static vxl_rounding rounding_of(const vxl_import *import, const vxl_assimp_result *result) {
    const bool is_text = !memchr(import->head, 0, vxl_min_size(import->file.bytes, VXL_HEAD_BYTES));
    if (result->is_ifc)
        return VXL_MAP_ROUNDED;
    return is_text || result->is_collada ? VXL_PARTS_ROUNDED : VXL_NOT_ROUNDED;
}

/* Sets the scene's unit, and records what Assimp did to its coordinates. */
static void set_units(vxl_import *import, const vxl_assimp_result *result) {
    vxl_scene *scene = import->scene;
    vxl_conversion *done = &scene->conversion;
    const vxl_affine *root = &scene->nodes.at[0].to_parent;
    /* In these formats the root's only rotation is the one with which Assimp turns them upright. */
    static const char *const turned[] = {"Collada", "3DS",   "ASE Importer", "(DXF)",
                                         "MD5",     "Quake", "Wolfenstein"};
    for (size_t i = 0; i < VXL_COUNT_OF(turned); i++) {
        if (strstr(result->importer, turned[i]))
            *done = turn_in(root);
    }
    if (result->is_collada) {
        done->scale = vxl_max_abs(root->rows[0]);
        scene->origin.metres_per_unit = 1;
    } else if (result->is_ifc) {
        *done = VXL_FROM_Z_UP;
        scale_ifc_to_metres(scene, result->job->metres);
    } else if (strstr(result->importer, "(AMF)")) {
        scene->origin.metres_per_unit = unit_of_amf(import->head);
    }
    done->scale = isnormal(done->scale) && done->scale != 1 ? done->scale : 0;
    scene->conversion.rounding = (uint8_t)rounding_of(import, result);
}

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
    set_units(import, &reader->result);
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
    VXL_FREE_ALL(reader.their_nodes.at, reader.colouring);
    return status;
}
