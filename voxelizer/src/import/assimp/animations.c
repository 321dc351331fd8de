/* Assimp's animations. It has sampled any curves, so all keys are joined by straight lines. */
#include "import/assimp/assimp.h"
#include "scene/animation.h"

enum { USUAL_TICKS_PER_SECOND = 25, MAX_MORPH_TARGETS = 1 << 20 };

typedef struct animation_reader {
    vxl_import *import;
    const vxl_table *nodes;
    double ticks_per_second;
} animation_reader;

static vxl_status add_motion(const animation_reader *reader, const struct aiNodeAnim *motion) {
    const uint32_t node = vxl_assimp_find(reader->nodes, &motion->mNodeName);
    const vxl_animation_channel channels[] = {
        {node, VXL_PATH_TRANSLATION, .key_count = motion->mNumPositionKeys},
        {node, VXL_PATH_SCALE, .key_count = motion->mNumScalingKeys},
        {node, VXL_PATH_ROTATION, .key_count = motion->mNumRotationKeys}};
    const struct aiVectorKey *const vectors[] = {motion->mPositionKeys, motion->mScalingKeys, NULL};
    for (size_t i = 0; node != VXL_ABSENT && i < VXL_COUNT_OF(channels); i++) {
        double *out = NULL;
        VXL_TRY(vxl_add_channel(reader->import->context, reader->import->scene, channels[i], &out));
        for (size_t key = 0; key < channels[i].key_count; key++) {
            if (channels[i].path == VXL_PATH_ROTATION) {
                const struct aiQuaternion q = motion->mRotationKeys[key].mValue;
                *out = motion->mRotationKeys[key].mTime / reader->ticks_per_second;
                out = vxl_mempcpy(out + 1, (double[]){q.x, q.y, q.z, q.w}, sizeof(double[4]));
            } else {
                const struct aiVector3D v = vectors[i][key].mValue;
                *out = vectors[i][key].mTime / reader->ticks_per_second;
                out = vxl_mempcpy(out + 1, (double[]){v.x, v.y, v.z}, sizeof(double[3]));
            }
        }
    }
    return VXL_OK;
}

/* Assimp's keys each hold some of the targets. Ours are by target: `places` counts them, then tracks each. */
static vxl_status add_weights(const animation_reader *reader, const struct aiMeshMorphAnim *morphing,
                              uint32_t node, size_t *places, uint32_t targets) {
    vxl_scene *scene = reader->import->scene;
    const struct aiMeshMorphKey *end = morphing->mKeys + morphing->mNumKeys;
    for (const struct aiMeshMorphKey *key = morphing->mKeys; key < end; key++) {
        for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
            places[key->mValues[i]]++;
    }
    for (uint32_t target = 0; target < targets; target++) {
        double *out = NULL;
        VXL_TRY(vxl_add_channel(
            reader->import->context, scene,
            (vxl_animation_channel){node, VXL_PATH_WEIGHT, target, .key_count = (uint32_t)places[target]},
            &out));
        places[target] = (size_t)(out - scene->numbers.at);
    }
    for (const struct aiMeshMorphKey *key = morphing->mKeys; key < end; key++) {
        for (unsigned i = 0; i < key->mNumValuesAndWeights; i++) {
            scene->numbers.at[places[key->mValues[i]]++] = key->mTime / reader->ticks_per_second;
            scene->numbers.at[places[key->mValues[i]]++] = key->mWeights[i];
        }
    }
    return VXL_OK;
}

static vxl_status add_morphing(const animation_reader *reader, const struct aiMeshMorphAnim *morphing) {
    const uint32_t node = vxl_assimp_find(reader->nodes, &morphing->mName);
    size_t targets = 0;
    for (unsigned k = 0; k < morphing->mNumKeys; k++) {
        for (unsigned i = 0; i < morphing->mKeys[k].mNumValuesAndWeights; i++)
            targets = vxl_max_size(targets, (size_t)morphing->mKeys[k].mValues[i] + 1);
    }
    if (node == VXL_ABSENT || targets == 0 || targets > MAX_MORPH_TARGETS)
        return VXL_OK;
    size_t *places = calloc(targets, sizeof *places);
    const vxl_status status = places ? add_weights(reader, morphing, node, places, (uint32_t)targets)
                                     : VXL_OUT_OF_MEMORY(reader->import->context);
    free(places);
    return status;
}

vxl_status vxl_assimp_animations(vxl_import *import, const struct aiScene *theirs, const vxl_table *nodes) {
    for (unsigned i = 0; i < theirs->mNumAnimations; i++) {
        const struct aiAnimation *animation = theirs->mAnimations[i];
        const animation_reader reader = {import, nodes,
                                         animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond
                                                                        : USUAL_TICKS_PER_SECOND};
        VXL_TRY(vxl_add_animation(import->context, import->scene, vxl_word_of(animation->mName.data)));
        for (unsigned k = 0; k < animation->mNumChannels; k++)
            VXL_TRY(add_motion(&reader, animation->mChannels[k]));
        for (unsigned k = 0; k < animation->mNumMorphMeshChannels; k++)
            VXL_TRY(add_morphing(&reader, animation->mMorphMeshChannels[k]));
        vxl_end_animation(import->scene);
    }
    return VXL_OK;
}
