/* A primitive's skin and morph targets. */
#include "import/gltf/primitive.h"

enum { MAX_SETS = 64 }; /* each set has four joints and their weights */

/* A vertex's influences are pairs of a joint and its weight. Those in use come first. */
typedef struct influence {
    float joint, weight;
} influence;

static vxl_status count_sets(const vxl_gltf_builder *builder, uint32_t *count) {
    for (*count = 0;; ++*count) {
        const bool has_joints = vxl_gltf_attribute_set(builder->primitive, "JOINTS_", *count);
        const bool has_weights = vxl_gltf_attribute_set(builder->primitive, "WEIGHTS_", *count);
        if (has_joints != has_weights)
            return VXL_GLTF_FAIL(builder->gltf, "the JOINTS and WEIGHTS of meshes[%zu] do not pair up",
                                 vxl_gltf_mesh_number(builder->gltf, builder->primitive));
        if (!has_joints)
            return VXL_OK;
        if (*count == MAX_SETS)
            return VXL_FAIL(builder->gltf->context, VXL_ERROR_LIMIT,
                            "meshes[%zu] has more than 256 joints for each vertex; export it with fewer",
                            vxl_gltf_mesh_number(builder->gltf, builder->primitive));
    }
}

static vxl_status read_set(vxl_gltf_builder *builder, const char *prefix, uint32_t set, bool are_shares,
                           vxl_float_list *values) {
    vxl_gltf_accessor accessor;
    VXL_TRY(vxl_gltf_attribute(builder->gltf, builder->primitive,
                               vxl_gltf_attribute_set(builder->primitive, prefix, set), 4, 4, &accessor));
    accessor.normalized = are_shares;
    VXL_TRY(vxl_gltf_make_room(builder, values, 4, &(vxl_attribute){0}));
    return vxl_gltf_read_subset(builder->gltf, &accessor, &builder->vertices, values->at, 4);
}

/* Gathers `width` influences for each vertex, and the joints as the skin numbers them. */
static vxl_status gather_influences(vxl_gltf_builder *builder, uint32_t set_count, size_t width,
                                    size_t joint_count) {
    vxl_float_list *list = &builder->influences;
    VXL_TRY(vxl_gltf_make_room(builder, list, 2 * width, &builder->desc.slots[VXL_SLOT_INFLUENCES]));
    memset(list->at, 0, list->count * sizeof *list->at);
    bool lacks_joints = false;
    for (uint32_t set = 0; set < set_count; set++) {
        VXL_TRY(read_set(builder, "JOINTS_", set, false, &builder->joints));
        VXL_TRY(read_set(builder, "WEIGHTS_", set, true, &builder->weights));
        for (size_t i = 0; i < builder->joints.count; i++) {
            const influence stated = {builder->joints.at[i], builder->weights.at[i]};
            if (stated.joint >= 0 && stated.joint < (double)joint_count)
                vxl_add_influence(list->at + i / 4 * 2 * width, width, stated.joint, stated.weight);
            else
                lacks_joints = true;
        }
    }
    if (lacks_joints)
        VXL_WARN(builder->gltf->import, "meshes[%zu] names joints that its skin lacks, and they move nothing",
                 vxl_gltf_mesh_number(builder->gltf, builder->primitive));
    return VXL_OK;
}

/* `matrix` is by columns, or NULL for the identity. */
static vxl_status add_joint(const vxl_gltf *gltf, const vxl_json *index, const float *matrix) {
    const vxl_json *node = NULL;
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_NODES, index, &node));
    vxl_joint joint = {VXL_IDENTITY, gltf->nodes[vxl_gltf_number_of(gltf, VXL_GLTF_NODES, node)]};
    for (int i = 0; matrix && i < 12; i++)
        joint.from_mesh.rows[i / 4][i % 4] = matrix[i % 4 * 4 + i / 4];
    return VXL_APPEND(gltf->context, gltf->import->scene->joints, &joint, 1);
}

/* Adds the joints whose entry in `joint_numbers` is not 0, and stores their numbers in the mesh there. */
static vxl_status add_joints(vxl_gltf_builder *builder, const vxl_json *joints) {
    vxl_gltf *gltf = builder->gltf;
    const vxl_json *matrices = vxl_json_member(builder->primitive->skin, "inverseBindMatrices");
    vxl_gltf_accessor accessor;
    if (matrices) {
        VXL_TRY(vxl_gltf_accessor_at(gltf, matrices, &accessor));
        if (accessor.width != 16 || accessor.count < joints->count)
            return VXL_GLTF_FAIL(gltf, "a skin's inverseBindMatrices do not fit its joints");
        VXL_TRY(vxl_gltf_read_floats(gltf, &accessor, &builder->joints));
    }
    builder->desc.first_joint = (uint32_t)gltf->import->scene->joints.count;
    for (size_t i = 0; i < joints->count; i++) {
        if (!builder->joint_numbers.at[i])
            continue;
        VXL_TRY(add_joint(gltf, &joints->children[i], matrices ? builder->joints.at + 16 * i : NULL));
        builder->joint_numbers.at[i] = builder->desc.joint_count++;
    }
    return VXL_OK;
}

/* Sorts influences by joint, so that vertices which move alike have the same bytes. */
static void sort_influences(influence *influences, size_t count) {
    for (size_t i = 1; i < count && influences[i].weight > 0; i++) {
        const influence moved = influences[i];
        size_t place = i;
        for (; place > 0 && influences[place - 1].joint > moved.joint; place--)
            influences[place] = influences[place - 1];
        influences[place] = moved;
    }
}

/* A joint that holds no vertex is left out. */
static vxl_status keep_used_joints(vxl_gltf_builder *builder, const vxl_json *joints, size_t width) {
    influence *influences = (influence *)builder->influences.at;
    const size_t count = builder->vertices.count * width;
    VXL_TRY(VXL_RESERVE(builder->gltf->context, builder->joint_numbers, joints->count));
    uint32_t *numbers = memset(builder->joint_numbers.at, 0, joints->count * sizeof *numbers);
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        if (influences[i].weight > 0) {
            numbers[(size_t)influences[i].joint] = 1;
            most = vxl_max_size(most, i % width + 1);
        }
    }
    VXL_TRY(add_joints(builder, joints));
    for (size_t i = 0; i < count; i++)
        influences[i].joint = influences[i].weight > 0 ? (float)numbers[(size_t)influences[i].joint] : 0;
    for (size_t i = 0; i < count; i += width)
        sort_influences(influences + i, width);
    builder->desc.influence_count = (uint32_t)most;
    if (most == 0)
        builder->desc.slots[VXL_SLOT_INFLUENCES] = (vxl_attribute){0};
    return VXL_OK;
}

vxl_status vxl_gltf_read_skin(vxl_gltf_builder *builder) {
    const vxl_json *joints = vxl_json_member(builder->primitive->skin, "joints");
    uint32_t set_count = 0;
    VXL_TRY(count_sets(builder, &set_count));
    if (set_count == 0 || vxl_json_length(joints) == 0)
        return VXL_OK;
    const size_t width = vxl_min_size(4 * (size_t)set_count, VXL_MAX_INFLUENCES);
    VXL_TRY(gather_influences(builder, set_count, width, joints->count));
    return keep_used_joints(builder, joints, width);
}

/* A target that only turns normals moves nothing, and counts as an accessor without data. */
static vxl_status find_deltas(vxl_gltf_builder *builder, const vxl_json *target, vxl_gltf_accessor *deltas) {
    const vxl_json *member = vxl_json_member(target, "POSITION");
    *deltas = (vxl_gltf_accessor){.count = builder->vertices.count, .width = 3};
    return member ? vxl_gltf_attribute(builder->gltf, builder->primitive, member, 3, 3, deltas) : VXL_OK;
}

/* Reads one target's changes to the normals, which are zeros if it has none that can be used. */
static vxl_status read_normal_deltas(vxl_gltf_builder *builder, const vxl_json *target, float *deltas,
                                     size_t step) {
    vxl_gltf_accessor normals;
    VXL_TRY(vxl_gltf_directions(builder, vxl_json_member(target, "NORMAL"), 3, &normals));
    if (normals.width == 0)
        normals = (vxl_gltf_accessor){.count = builder->vertices.count, .width = 3};
    return vxl_gltf_read_subset(builder->gltf, &normals, &builder->vertices, deltas, step);
}

vxl_status vxl_gltf_read_morph_targets(vxl_gltf_builder *builder) {
    const vxl_json *targets = vxl_json_member(builder->primitive->json, "targets");
    const size_t count = vxl_json_length(targets);
    if (count == 0)
        return VXL_OK;
    const vxl_json *names =
        vxl_json_member(vxl_json_member(builder->primitive->mesh, "extras"), "targetNames");
    bool has_normals = false;
    for (size_t i = 0; i < count; i++) {
        VXL_TRY(find_deltas(builder, &targets->children[i], &(vxl_gltf_accessor){0}));
        has_normals |=
            vxl_wants_normals(builder->gltf->import) && vxl_json_member(&targets->children[i], "NORMAL");
    }
    /* Each target takes as much room as the positions, however little it has in the file. */
    if (count > builder->gltf->zeros_allowed / (3 * builder->vertices.count))
        return VXL_FAIL(
            builder->gltf->context, VXL_ERROR_LIMIT,
            "the morph targets of meshes[%zu] would take over 1,024 times the size of its buffers; "
            "export it with fewer",
            vxl_gltf_mesh_number(builder->gltf, builder->primitive));
    const size_t width = has_normals ? 6 : 3;
    VXL_TRY(vxl_gltf_make_room(builder, &builder->deltas, width * count, &builder->desc.deltas));
    builder->desc.morphs_have_normals = has_normals;
    builder->desc.morph_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        vxl_gltf_accessor deltas;
        VXL_TRY(find_deltas(builder, &targets->children[i], &deltas));
        float *first = builder->deltas.at + width * i;
        VXL_TRY(vxl_gltf_read_subset(builder->gltf, &deltas, &builder->vertices, first, width * count));
        if (has_normals)
            VXL_TRY(read_normal_deltas(builder, &targets->children[i], first + 3, width * count));
        VXL_TRY(vxl_import_morph(builder->gltf->import,
                                 vxl_word_of(vxl_json_string(vxl_json_element(names, i)))));
        VXL_TRY(vxl_poll(builder->gltf->context));
    }
    return VXL_OK;
}
