/* Skins. Each of a skin's clusters is a bone, with the vertices that it holds and their weights. */
#include "import/fbx/fbx.h"

enum { NUMBERS_IN_BYTE = 256 }; /* about what deflate can reach with integers */

/* Connections can make a small file use one cluster or blend shape over and over. So the numbers that are
 * read for deformers are limited to as many as the file could hold, and some more for each vertex that is
 * made. */
vxl_status vxl_fbx_count_deformer_numbers(vxl_fbx *fbx, uint64_t count) {
    fbx->deformer_numbers += count;
    if (fbx->deformer_numbers >
        NUMBERS_IN_BYTE * (uint64_t)fbx->document.file->bytes + fbx->numbers_for_vertices)
        return VXL_FAIL(
            fbx->context, VXL_ERROR_LIMIT,
            "it uses the same skin weights or blend shapes over and over, and would take too long; "
            "export it again");
    return VXL_OK;
}

vxl_status vxl_fbx_read_deformer_array(vxl_fbx *fbx, vxl_fbx_array *array) {
    VXL_TRY(vxl_fbx_read_array(&fbx->document, array));
    return vxl_fbx_count_deformer_numbers(fbx, array->count);
}

typedef struct weight_list {
    vxl_fbx_array vertices, weights;
} weight_list;

typedef struct skin_reader {
    vxl_fbx *fbx;
    const vxl_fbx_geometry *geometry;
    VXL_LIST(weight_list) lists; /* one for each joint, then any of the shares of dual quaternion blending */
    uint32_t joint_count;
    vxl_affine bound_at; /* the mesh's node, in the world; zeros if that is not known */
    uint8_t *counts;     /* of each vertex's joints */
} skin_reader;

static bool is_deformer(const vxl_fbx_object *object, const char *type) {
    return object->class == VXL_FBX_DEFORMER && vxl_fbx_is(object->type, type);
}

static vxl_status find_skin(vxl_fbx *fbx, vxl_fbx_geometry *geometry) {
    const vxl_fbx_links inputs = geometry->object->sources;
    for (size_t i = 0; i < inputs.count; i++) {
        const vxl_fbx_object *input = inputs.at[i].other;
        if (!geometry->skin && is_deformer(input, "Skin") && input->sources.count > 0)
            geometry->skin = input;
        if (is_deformer(input, "VertexCacheDeformer") && !fbx->import->is_still)
            VXL_TRY(VXL_WARN_ONCE(fbx->import,
                                  "geometry caches are not read, so what one moves stays as saved; "
                                  "export the frame that you want"));
    }
    return VXL_OK;
}

/* In version 6 each instance has its own copy of the polygons, under one name, and only one has the skin. */
vxl_status vxl_fbx_find_skins(vxl_fbx *fbx) {
    vxl_fbx_index skinned = {0};
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < fbx->geometries.count; i++)
        VXL_TRY(find_skin(fbx, &fbx->geometries.at[i]));
    for (size_t i = 0; i < 2 * fbx->geometries.count && status == VXL_OK; i++) {
        vxl_fbx_geometry *geometry = &fbx->geometries.at[i % fbx->geometries.count];
        if (geometry->object->class != VXL_FBX_MODEL)
            continue;
        const vxl_word name =
            vxl_fbx_field(&fbx->document, geometry->object->record, "NodeAttributeName").text;
        const uint32_t other = vxl_fbx_index_get(&skinned, geometry->point_count, name);
        if (!geometry->skin && other != VXL_ABSENT)
            geometry->skin = fbx->geometries.at[other].skin;
        if (geometry->skin && name.length > strlen("Geometry::") && other == VXL_ABSENT)
            status = vxl_fbx_index_set(fbx->context, &skinned, geometry->point_count, name, (uint32_t)i);
    }
    free(skinned.entries);
    return status;
}

/* Elsewhere the bones alone place a skinned mesh. Maya adds how its node has moved since it was bound, unless
 * that is switched off for what it inherits. The file does not say, so this is kept to nodes without a
 * parent. */
bool vxl_fbx_moves_skin(const vxl_fbx *fbx, const vxl_fbx_use *use) {
    return fbx->is_from_maya && fbx->geometries.at[use->geometry].skin &&
           fbx->import->scene->nodes.at[use->node].parent == 0;
}

static vxl_status add_list(skin_reader *reader, const vxl_fbx_record *record, const char *weights) {
    vxl_fbx *fbx = reader->fbx;
    const weight_list unread = {{vxl_fbx_child(record, "Indexes"), VXL_FBX_INTEGERS},
                                {vxl_fbx_child(record, weights), VXL_FBX_FLOATS}};
    VXL_TRY(VXL_APPEND(fbx->context, reader->lists, &unread, 1));
    weight_list *list = &reader->lists.at[reader->lists.count - 1];
    VXL_TRY(vxl_fbx_read_deformer_array(fbx, &list->vertices));
    VXL_TRY(vxl_fbx_read_deformer_array(fbx, &list->weights));
    if (list->vertices.count != list->weights.count)
        return VXL_FBX_DAMAGED(fbx->context, "a skin has %u weights for %u vertices", list->weights.count,
                               list->vertices.count);
    return vxl_poll(fbx->context);
}

/* Exporters leave weights behind for vertices that have been deleted. */
static bool holds(const skin_reader *reader, const weight_list *list, uint32_t i) {
    return list->weights.floats[i] > 0 &&
           (uint32_t)list->vertices.integers[i] < reader->geometry->point_count;
}

/* Reads a matrix that is stored column by column. `affine` stays as it is if there is none. */
static vxl_status read_matrix(vxl_fbx *fbx, const vxl_fbx_record *record, vxl_affine *affine) {
    vxl_fbx_array matrix = {record, VXL_FBX_DOUBLES};
    const vxl_status status = vxl_fbx_read_deformer_array(fbx, &matrix);
    for (int i = 0; status == VXL_OK && matrix.count == 16 && i < 12; i++)
        affine->rows[i % 3][i / 3] = matrix.doubles[i / 3 * 4 + i % 3];
    free(matrix.data);
    return status;
}

/* In the pose that they were bound in, `Transform` takes the mesh's node to the bone, and `TransformLink` the
 * bone to the world. */
static vxl_status add_joint(skin_reader *reader, const vxl_fbx_object *cluster) {
    vxl_fbx *fbx = reader->fbx;
    const vxl_fbx_object *bone = vxl_fbx_first_linked(cluster->sources, VXL_FBX_MODEL);
    vxl_joint joint = {.node = bone ? bone->number : 0};
    vxl_affine bone_to_world = {0};
    if (!vxl_fbx_child(cluster->record, "Weights"))
        return VXL_OK;
    VXL_TRY(read_matrix(fbx, vxl_fbx_child(cluster->record, "Transform"), &joint.from_mesh));
    if (!bone || vxl_determinant(&joint.from_mesh) == 0)
        return VXL_WARN_ONCE(fbx->import,
                             "a skin has weights without a bone or a bind pose, which move nothing");
    VXL_TRY(add_list(reader, cluster->record, "Weights"));
    if (reader->joint_count++ == 0) {
        VXL_TRY(read_matrix(fbx, vxl_fbx_child(cluster->record, "TransformLink"), &bone_to_world));
        reader->bound_at = vxl_compose(&bone_to_world, &joint.from_mesh);
    }
    return VXL_APPEND(fbx->context, fbx->import->scene->joints, &joint, 1);
}

static uint32_t most_influences(const skin_reader *reader) {
    uint32_t most = 0;
    for (const weight_list *list = reader->lists.at; list < reader->lists.at + reader->joint_count; list++) {
        for (uint32_t i = 0; i < list->weights.count; i++) {
            uint8_t *count = holds(reader, list, i) ? &reader->counts[list->vertices.integers[i]] : NULL;
            if (count && *count < VXL_MAX_INFLUENCES)
                most = (uint32_t)vxl_max_size(most, ++*count);
        }
    }
    return most;
}

/* A vertex has `width` floats, whose first `count` pairs are for joints. */
static void write_influences(const skin_reader *reader, size_t count, size_t width, float *influences) {
    for (uint32_t joint = 0; joint < reader->joint_count; joint++) {
        const weight_list *list = &reader->lists.at[joint];
        for (uint32_t i = 0; i < list->weights.count; i++) {
            if (holds(reader, list, i))
                vxl_add_influence(influences + width * (size_t)list->vertices.integers[i], count,
                                  (float)joint, list->weights.floats[i]);
        }
    }
}

/* Writes the shares into each vertex's last pair. Without a list the share is 1. */
static void write_dual_quaternion_shares(const skin_reader *reader, size_t width, float *influences) {
    const weight_list *list =
        reader->lists.count > reader->joint_count ? &reader->lists.at[reader->joint_count] : NULL;
    for (size_t vertex = 0; !list && vertex < reader->geometry->point_count; vertex++)
        influences[width * (vertex + 1) - 1] = 1;
    for (uint32_t i = 0; list && i < list->weights.count; i++) {
        if (holds(reader, list, i))
            influences[width * ((size_t)list->vertices.integers[i] + 1) - 1] = list->weights.floats[i];
    }
}

/* The bones' transforms end in the root's turn upright, which is not in the bind pose. */
static vxl_status add_moving_joint(const skin_reader *reader, const vxl_fbx_use *use, vxl_file_mesh *desc) {
    vxl_scene *scene = reader->fbx->import->scene;
    const vxl_affine upright = vxl_compose(&scene->nodes.at[0].to_parent, &reader->bound_at);
    if (!vxl_fbx_moves_skin(reader->fbx, use) || !vxl_keeps_volume(&upright))
        return VXL_OK;
    const vxl_joint joint = {vxl_inverse(&upright), use->node, VXL_MOVES_SKIN};
    desc->joint_count++;
    return VXL_APPEND(reader->fbx->context, scene->joints, &joint, 1);
}

static vxl_status read_skin(skin_reader *reader, const vxl_fbx_use *use, vxl_file_mesh *desc,
                            float **influences) {
    vxl_fbx *fbx = reader->fbx;
    const vxl_fbx_object *skin = reader->geometry->skin;
    desc->first_joint = (uint32_t)fbx->import->scene->joints.count;
    VXL_TRY(vxl_fbx_count_deformer_numbers(fbx, VXL_FBX_NUMBERS_FOR_A_LINK * (uint64_t)skin->sources.count));
    for (size_t i = 0; i < skin->sources.count; i++) {
        if (is_deformer(skin->sources.at[i].other, "Cluster"))
            VXL_TRY(add_joint(reader, skin->sources.at[i].other));
    }
    const vxl_word method = vxl_fbx_field(&fbx->document, skin->record, "SkinningType").text;
    if (vxl_fbx_is(method, "Blend") && vxl_fbx_child(skin->record, "BlendWeights"))
        VXL_TRY(add_list(reader, skin->record, "BlendWeights"));
    const bool has_shares = vxl_fbx_is(method, "DualQuaternion") || reader->lists.count > reader->joint_count;
    VXL_TRY(VXL_ALLOCATE(fbx->context, reader->counts, reader->geometry->point_count));
    const uint32_t count = reader->joint_count > 0 ? most_influences(reader) : 0;
    if (count == 0)
        return VXL_OK;

    desc->joint_count = reader->joint_count;
    desc->influence_count = count + has_shares;
    const size_t width = 2 * (size_t)desc->influence_count;
    VXL_TRY(VXL_ALLOCATE(fbx->context, *influences, reader->geometry->vertex_count * width));
    write_influences(reader, count, width, *influences);
    VXL_TRY(add_moving_joint(reader, use, desc));
    if (has_shares) {
        write_dual_quaternion_shares(reader, width, *influences);
        VXL_END(fbx->import->scene->joints)[-1].flags |= VXL_HAS_DUAL_SHARES;
    }
    return VXL_OK;
}

vxl_status vxl_fbx_read_skin(vxl_fbx *fbx, const vxl_fbx_use *use, vxl_file_mesh *desc, float **influences) {
    skin_reader reader = {fbx, &fbx->geometries.at[use->geometry]};
    const vxl_status status = reader.geometry->skin ? read_skin(&reader, use, desc, influences) : VXL_OK;
    for (size_t i = 0; i < reader.lists.count; i++)
        VXL_FREE_ALL(reader.lists.at[i].vertices.data, reader.lists.at[i].weights.data);
    VXL_FREE_ALL(reader.lists.at, reader.counts);
    return status;
}
