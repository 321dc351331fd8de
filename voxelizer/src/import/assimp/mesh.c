/* From Assimp's meshes, with their bones and morph targets, to the scene's. */
#include "import/assimp/assimp.h"

/* The arrays that cannot be used as Assimp lays them out. */
typedef struct converter {
    vxl_import *import;
    const struct aiMesh *mesh;
    vxl_file_mesh desc;
    vxl_face *faces;
    float *tangents, *influences, *deltas;
} converter;

vxl_affine vxl_assimp_affine(const struct aiMatrix4x4 *matrix) {
    const struct aiMatrix4x4 m = *matrix;
    return (vxl_affine){{{m.a1, m.a2, m.a3, m.a4}, {m.b1, m.b2, m.b3, m.b4}, {m.c1, m.c2, m.c3, m.c4}}};
}

const struct aiVector3D *vxl_assimp_uvs(const struct aiMesh *mesh) {
    int set = 0;
    while (set + 1 < AI_MAX_NUMBER_OF_TEXTURECOORDS && !mesh->mTextureCoords[set])
        set++;
    return mesh->mTextureCoords[set];
}

const struct aiColor4D *vxl_assimp_colours(const struct aiMesh *mesh) {
    int set = 0;
    while (set + 1 < AI_MAX_NUMBER_OF_COLOR_SETS && !mesh->mColors[set])
        set++;
    return mesh->mColors[set];
}

static vxl_attribute attribute_of(const converter *work, const void *values, size_t stride) {
    return vxl_floats(values, work->mesh->mNumVertices, stride, work->faces);
}

/* Points and lines survive triangulation. */
static vxl_status convert_faces(converter *work) {
    const struct aiMesh *mesh = work->mesh;
    VXL_TRY(vxl_import_faces(work->import, mesh->mNumFaces, &work->faces));
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        const unsigned *corners = mesh->mFaces[i].mIndices;
        if (mesh->mFaces[i].mNumIndices != 3)
            continue;
        if (corners[0] >= mesh->mNumVertices || corners[1] >= mesh->mNumVertices ||
            corners[2] >= mesh->mNumVertices)
            return VXL_FAIL(work->import->context, VXL_ERROR_DATA,
                            "a face's index is out of range in mesh '%s'", mesh->mName.data);
        work->faces[work->desc.triangle_count++] = (vxl_face){{corners[0], corners[1], corners[2]}};
    }
    return VXL_OK;
}

static vxl_status make_floats(const converter *work, size_t each_vertex, float **floats) {
    return VXL_ALLOCATE(work->import->context, *floats, ((size_t)work->mesh->mNumVertices + 1) * each_vertex);
}

static vxl_status convert_tangents(converter *work) {
    const struct aiMesh *mesh = work->mesh;
    if (!mesh->mTangents || !mesh->mBitangents || !mesh->mNormals || work->import->for_voxels_only)
        return VXL_OK;
    VXL_TRY(make_floats(work, 4, &work->tangents));
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        const struct aiVector3D n = mesh->mNormals[i];
        const struct aiVector3D t = mesh->mTangents[i];
        const struct aiVector3D b = mesh->mBitangents[i];
        double expected[3];
        vxl_cross((double[]){n.x, n.y, n.z}, (double[]){t.x, t.y, t.z}, expected);
        memcpy(work->tangents + 4 * i,
               (float[]){t.x, t.y, t.z, vxl_dot(expected, (double[]){b.x, b.y, b.z}) < 0 ? -1 : 1},
               sizeof(float[4]));
    }
    work->desc.slots[VXL_SLOT_TANGENT] = attribute_of(work, work->tangents, sizeof(float[4]));
    return VXL_OK;
}

static bool holds(const struct aiMesh *mesh, const struct aiVertexWeight *weight) {
    return weight->mWeight > 0 && weight->mVertexId < mesh->mNumVertices;
}

static vxl_status count_influences(converter *work) {
    const struct aiMesh *mesh = work->mesh;
    uint8_t *counts = NULL;
    VXL_TRY(VXL_ALLOCATE(work->import->context, counts, (size_t)mesh->mNumVertices + 1));
    for (unsigned i = 0; i < mesh->mNumBones; i++) {
        for (unsigned k = 0; k < mesh->mBones[i]->mNumWeights; k++) {
            const struct aiVertexWeight *weight = &mesh->mBones[i]->mWeights[k];
            if (holds(mesh, weight) && counts[weight->mVertexId] < VXL_MAX_INFLUENCES)
                work->desc.influence_count =
                    (uint32_t)vxl_max_size(work->desc.influence_count, ++counts[weight->mVertexId]);
        }
    }
    free(counts);
    return VXL_OK;
}

/* A bone that holds no vertex is left out, and so is one that the hierarchy lacks. */
static vxl_status convert_bone(converter *work, const struct aiBone *bone, const vxl_table *nodes) {
    vxl_scene *scene = work->import->scene;
    const size_t count = work->desc.influence_count;
    const uint32_t node = vxl_assimp_find(nodes, &bone->mName);
    if (node == VXL_ABSENT) {
        VXL_WARN(work->import, "bone '%s' is not in its hierarchy, and moves nothing", bone->mName.data);
        return VXL_OK;
    }
    bool is_used = false;
    for (const struct aiVertexWeight *weight = bone->mWeights; weight < bone->mWeights + bone->mNumWeights;
         weight++) {
        if (holds(work->mesh, weight)) {
            vxl_add_influence(work->influences + 2 * count * weight->mVertexId, count,
                              (float)work->desc.joint_count, weight->mWeight);
            is_used = true;
        }
    }
    if (!is_used)
        return VXL_OK;
    VXL_TRY(VXL_PUSH(work->import->context, scene->joints,
                     (vxl_joint){vxl_assimp_affine(&bone->mOffsetMatrix), node}));
    work->desc.joint_count++;
    return VXL_OK;
}

static vxl_status convert_skin(converter *work, const vxl_table *nodes) {
    if (work->mesh->mNumBones > 0)
        VXL_TRY(count_influences(work));
    const size_t width = 2 * (size_t)work->desc.influence_count;
    if (width == 0)
        return VXL_OK;
    VXL_TRY(make_floats(work, width, &work->influences));
    work->desc.first_joint = (uint32_t)work->import->scene->joints.count;
    for (unsigned i = 0; i < work->mesh->mNumBones; i++)
        VXL_TRY(convert_bone(work, work->mesh->mBones[i], nodes));
    work->desc.slots[VXL_SLOT_INFLUENCES] = attribute_of(work, work->influences, width * sizeof(float));
    return VXL_OK;
}

static vxl_status convert_morphs(converter *work) {
    const struct aiMesh *mesh = work->mesh;
    const size_t count = work->desc.morph_count = mesh->mNumAnimMeshes;
    if (count == 0)
        return VXL_OK;
    VXL_TRY(make_floats(work, 3 * count, &work->deltas));
    for (size_t i = 0; i < count; i++) {
        const struct aiAnimMesh *target = mesh->mAnimMeshes[i];
        if (target->mNumVertices != mesh->mNumVertices)
            return VXL_FAIL(work->import->context, VXL_ERROR_DATA, "morph target '%s' does not fit its mesh",
                            target->mName.data);
        VXL_TRY(vxl_import_morph(work->import, vxl_word_of(target->mName.data)));
        for (size_t vertex = 0; target->mVertices && vertex < mesh->mNumVertices; vertex++) {
            const struct aiVector3D to = target->mVertices[vertex];
            const struct aiVector3D from = mesh->mMethod == aiMorphingMethod_MORPH_RELATIVE
                                               ? (struct aiVector3D){0}
                                               : mesh->mVertices[vertex];
            memcpy(work->deltas + 3 * (vertex * count + i),
                   (float[]){to.x - from.x, to.y - from.y, to.z - from.z}, sizeof(float[3]));
        }
    }
    work->desc.deltas = attribute_of(work, work->deltas, count * sizeof(float[3]));
    return VXL_OK;
}

/* A set that the mesh lacks gives way to the first. */
static vxl_attribute uvs_for(const converter *work, const vxl_map *map) {
    struct aiVector3D *const *sets = work->mesh->mTextureCoords;
    const bool has_set = map->uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS && sets[map->uv_set];
    return attribute_of(work, has_set ? sets[map->uv_set] : vxl_assimp_uvs(work->mesh), sizeof **sets);
}

/* Adding 0 makes -0 the same vertex. */
static vxl_attribute without_negative_zeros(const converter *work, struct aiVector3D *vectors) {
    for (size_t i = 0; vectors && i < work->mesh->mNumVertices; i++)
        vectors[i] = (struct aiVector3D){vectors[i].x + 0.0F, vectors[i].y + 0.0F, vectors[i].z + 0.0F};
    return attribute_of(work, vectors, sizeof *vectors);
}

static vxl_status convert(converter *work, const vxl_table *nodes) {
    const struct aiMesh *mesh = work->mesh;
    const vxl_file_material *material = &work->import->materials.at[mesh->mMaterialIndex];
    vxl_file_mesh *desc = &work->desc;
    VXL_TRY(convert_faces(work));
    desc->slots[VXL_SLOT_POSITION] = without_negative_zeros(work, mesh->mVertices);
    desc->slots[VXL_SLOT_NORMAL] = without_negative_zeros(work, mesh->mNormals);
    VXL_EACH_MAP_SLOT (slot)
        desc->slots[slot] = uvs_for(work, vxl_map_in(material, slot));
    desc->slots[VXL_SLOT_COLOUR] = attribute_of(work, vxl_assimp_colours(mesh), sizeof(struct aiColor4D));
    VXL_TRY(convert_tangents(work));
    VXL_TRY(convert_skin(work, nodes));
    VXL_TRY(convert_morphs(work));
    work->import->scene->origin.vertices += desc->triangle_count > 0 ? mesh->mNumVertices : 0;
    return vxl_import_mesh(work->import, desc);
}

vxl_status vxl_assimp_mesh(vxl_import *import, const struct aiMesh *mesh, bool is_all_white,
                           const vxl_table *nodes) {
    converter work = {import, mesh, {.material = mesh->mMaterialIndex, .is_all_white = is_all_white}};
    const vxl_status status = convert(&work, nodes);
    VXL_FREE_ALL(work.tangents, work.influences, work.deltas);
    return status;
}
