/* From the hierarchy, the skins and the morph targets to placed triangles. */
#include "scene/animation.h"
#include "scene/instances.h"
#include "scene/morphs.h"
#include "scene/skinning.h"

typedef struct node_pose {
    vxl_trs parts;
    double undone_scale[3]; /* zeros for none */
    vxl_affine to_world;
    bool is_animated;
    uint32_t last_weight_channel; /* within the animation, or VXL_ABSENT */
} node_pose;

typedef struct poser {
    vxl_context *context;
    vxl_scene *scene;
    const vxl_animation_channel *channels;
    double seconds;
    node_pose *nodes; /* NULL if the instances are only measured, where they are */
    vxl_mesh_memo *memos;
    VXL_LIST(vxl_totals) measures;     /* of the instances that are being placed */
    uint32_t *earlier_weight_channels; /* for each channel, the one before it on the same node */
    VXL_LIST(double) weights;
    VXL_LIST(vxl_affine) joints;
    VXL_LIST(vxl_dual_joint) dual_joints;
    VXL_LIST(double) positions, normals;
} poser;

static vxl_status pose_nodes(poser *pose, uint32_t channel_count) {
    const vxl_scene *scene = pose->scene;
    VXL_TRY(VXL_ALLOCATE(pose->context, pose->nodes, scene->nodes.count + 1));
    VXL_TRY(VXL_ALLOCATE(pose->context, pose->earlier_weight_channels, (size_t)channel_count + 1));
    for (size_t i = 0; i < scene->nodes.count; i++)
        pose->nodes[i] = (node_pose){.parts = scene->nodes.at[i].parts, .last_weight_channel = VXL_ABSENT};
    for (uint32_t i = 0; i < channel_count; i++) {
        const vxl_animation_channel *channel = &pose->channels[i];
        node_pose *node = &pose->nodes[channel->node];
        if (channel->path == VXL_PATH_WEIGHT) {
            pose->earlier_weight_channels[i] = node->last_weight_channel;
            node->last_weight_channel = i;
        } else if (vxl_undoes_scale(channel)) {
            vxl_channel_value(scene, channel, pose->seconds, node->undone_scale);
        } else {
            vxl_channel_value(scene, channel, pose->seconds, node->parts.of[channel->path]);
            node->is_animated = true;
        }
    }
    for (size_t i = 0; i < scene->nodes.count; i++) {
        const vxl_node *saved = &scene->nodes.at[i];
        node_pose *node = &pose->nodes[i];
        vxl_affine local = node->is_animated ? vxl_affine_of(&node->parts) : saved->to_parent;
        vxl_undo_scale(&local, node->undone_scale);
        node->to_world =
            saved->parent == VXL_ABSENT ? local : vxl_compose(&pose->nodes[saved->parent].to_world, &local);
    }
    return VXL_OK;
}

static void find_weights(poser *pose, const vxl_instance *instance, uint32_t count) {
    for (uint32_t morph = 0; morph < count; morph++)
        pose->weights.at[morph] = pose->scene->numbers.at[instance->first_weight + morph];
    for (uint32_t i = pose->nodes[instance->node].last_weight_channel; i != VXL_ABSENT;
         i = pose->earlier_weight_channels[i]) {
        const vxl_animation_channel *channel = &pose->channels[i];
        if (channel->morph < count)
            vxl_channel_value(pose->scene, channel, pose->seconds, &pose->weights.at[channel->morph]);
    }
}

static void skin_vertices(poser *pose, const vxl_mesh *rest, const vxl_affine *node_to_world,
                          double *normals) {
    const vxl_scene *scene = pose->scene;
    for (uint32_t i = 0; i < rest->joint_count; i++) {
        const vxl_joint *joint = &scene->joints.at[rest->first_joint + i];
        pose->joints.at[i] = vxl_compose(&pose->nodes[joint->node].to_world, &joint->from_mesh);
    }
    vxl_skin(scene, rest, (vxl_skeleton){pose->joints.at, pose->dual_joints.at, node_to_world},
             pose->positions.at, normals);
}

static void store_positions(const poser *pose, const vxl_mesh *rest, vxl_mesh *posed, bool mirrored) {
    vxl_scene *scene = pose->scene;
    const vxl_face *faces = scene->faces.at + rest->first_face;
    vxl_bounds bounds = VXL_NO_BOUNDS;
    for (size_t face = 0; face < rest->listed_face_count; face++) {
        const uint32_t *corners = faces[face].corners;
        scene->faces.at[posed->first_face + face] =
            (vxl_face){{corners[0], corners[1 + mirrored], corners[2 - mirrored]}};
        for (int k = 0; k < 3; k++) {
            const double *position = pose->positions.at + 3 * (size_t)corners[k];
            if (isfinite(vxl_sum_abs(position)))
                vxl_bounds_extend(&bounds, position);
        }
    }
    vxl_choose_centre(&bounds, posed->centre);
    for (size_t vertex = 0; vertex < posed->vertex_count; vertex++) {
        for (size_t axis = 0; axis < 3; axis++)
            vxl_vertex_of(scene, posed, vertex)[axis] =
                (float)(pose->positions.at[3 * vertex + axis] - posed->centre[axis]);
    }
    vxl_mesh_measure(pose->context, scene, posed);
}

/* The faces of a mirrored mesh are turned over, and so are its normals, so that the two still agree. */
static void store_normals(const vxl_scene *scene, const double *normals, const vxl_mesh *posed,
                          bool mirrored) {
    for (size_t vertex = 0; vertex < posed->vertex_count; vertex++) {
        const double *normal = normals + 3 * vertex;
        const double length = sqrt(vxl_dot(normal, normal));
        const double scale = isnormal(length) ? (mirrored ? -1 : 1) / length : 0;
        float *stored = vxl_vertex_of(scene, posed, vertex) + posed->offsets[VXL_SLOT_NORMAL];
        for (size_t axis = 0; axis < 3; axis++)
            stored[axis] = scale != 0 ? (float)(scale * normal[axis]) : 0;
    }
}

/* A skin takes its mesh all the way to the world, which leaves nothing for `to_world` to do. */
static vxl_status deform(poser *pose, const vxl_instance *instance, vxl_affine *to_world) {
    const vxl_mesh *rest = &pose->scene->meshes.at[instance->rest_mesh];
    VXL_TRY(VXL_RESERVE(pose->context, pose->weights, rest->morph_count));
    VXL_TRY(VXL_RESERVE(pose->context, pose->joints, rest->joint_count));
    VXL_TRY(VXL_RESERVE(pose->context, pose->dual_joints, rest->joint_count));
    VXL_TRY(VXL_RESERVE(pose->context, pose->positions, 3 * (size_t)rest->vertex_count));
    vxl_mesh *posed = &pose->scene->meshes.at[instance->mesh];
    const bool has_normals = posed->offsets[VXL_SLOT_NORMAL];
    VXL_TRY(VXL_RESERVE(pose->context, pose->normals, has_normals ? 3 * (size_t)rest->vertex_count : 0));
    double *normals = has_normals ? pose->normals.at : NULL;
    find_weights(pose, instance, rest->morph_count);
    VXL_TRY(
        vxl_morph_vertices(pose->context, pose->scene, rest, pose->weights.at, pose->positions.at, normals));
    if (rest->joint_count > 0) {
        skin_vertices(pose, rest, to_world, normals);
        *to_world = VXL_IDENTITY;
    }
    const bool mirrored = rest->joint_count > 0 && vxl_determinant(&pose->joints.at[0]) < 0;
    store_positions(pose, rest, posed, mirrored);
    if (normals)
        store_normals(pose->scene, normals, posed, mirrored);
    return VXL_OK;
}

static vxl_status follow_node(poser *pose, vxl_instance *instance) {
    vxl_affine to_world = pose->nodes[instance->node].to_world;
    if (instance->rest_mesh != VXL_ABSENT)
        VXL_TRY(deform(pose, instance, &to_world));
    instance->to_world = vxl_uncentred(&to_world, &pose->scene->meshes.at[instance->mesh]);
    return VXL_OK;
}

/* Places the instances from `*next` on, until it is time to report progress. */
static vxl_status place_some_instances(poser *pose, size_t *next) {
    enum { MOST_INSTANCES = 2048, TRIANGLES_BETWEEN_REPORTS = 1 << 22 };
    vxl_scene *scene = pose->scene;
    const size_t first = *next;
    const size_t end = vxl_min_size(first + MOST_INSTANCES, scene->instances.count);
    for (size_t triangles = 0; *next < end && triangles < TRIANGLES_BETWEEN_REPORTS; ++*next) {
        vxl_instance *instance = &scene->instances.at[*next];
        if (pose->nodes && instance->node != VXL_ABSENT)
            VXL_TRY(follow_node(pose, instance));
        triangles += scene->meshes.at[instance->mesh].listed_face_count;
    }
    VXL_TRY(VXL_RESERVE(pose->context, pose->measures, *next - first));
    vxl_instances_measure(pose->context, scene, first, *next - first, pose->memos, pose->measures.at);
    for (size_t i = first; i < *next; i++) {
        const uint32_t node = scene->instances.at[i].node;
        if (node != VXL_ABSENT)
            vxl_bounds_include(&scene->nodes.at[node].bounds, &pose->measures.at[i - first].bounds);
    }
    return VXL_OK;
}

static vxl_status place_instances(poser *pose) {
    vxl_scene *scene = pose->scene;
    VXL_TRY(VXL_ALLOCATE(pose->context, pose->memos, scene->meshes.count + 1));
    scene->totals = (vxl_totals){.bounds = VXL_NO_BOUNDS, .float_step = scene->origin.step};
    vxl_clouds_include(&scene->clouds, &scene->totals);
    for (size_t i = 0; i < scene->nodes.count; i++)
        scene->nodes.at[i].bounds = VXL_NO_BOUNDS;
    for (size_t next = 0; next < scene->instances.count;) {
        if (next > 0)
            VXL_TRY(vxl_progress(pose->context, VXL_STAGE_LOAD,
                                 0.9 + 0.05 * (double)next / (double)scene->instances.count));
        VXL_TRY(place_some_instances(pose, &next));
    }
    for (size_t i = scene->nodes.count; i-- > 0;) {
        const vxl_node *node = &scene->nodes.at[i];
        if (node->parent != VXL_ABSENT)
            vxl_bounds_include(&scene->nodes.at[node->parent].bounds, &node->bounds);
    }
    return VXL_OK;
}

/* Places the instances if `status` is VXL_OK, and frees the poser. Returns the final status. */
static vxl_status finish_pose(poser *pose, vxl_status status) {
    if (status == VXL_OK)
        status = place_instances(pose);
    for (size_t i = 0; pose->memos && i < pose->scene->meshes.count; i++)
        vxl_extremes_free(&pose->memos[i].extremes);
    VXL_FREE_ALL(pose->memos, pose->measures.at, pose->nodes, pose->earlier_weight_channels, pose->weights.at,
                 pose->joints.at, pose->dual_joints.at, pose->positions.at, pose->normals.at);
    return status;
}

vxl_status vxl_scene_pose(vxl_context *context, vxl_scene *scene, const vxl_animation *animation,
                          double seconds) {
    const uint32_t channel_count = animation ? animation->channel_count : 0;
    poser pose = {context, scene, channel_count ? scene->channels.at + animation->first_channel : NULL,
                  seconds};
    return finish_pose(&pose, pose_nodes(&pose, channel_count));
}

vxl_status vxl_scene_measure(vxl_context *context, vxl_scene *scene) {
    return finish_pose(&(poser){context, scene}, VXL_OK);
}

vxl_status vxl_scene_transform(vxl_context *context, vxl_scene *scene, const vxl_affine *transform) {
    VXL_TRY(vxl_clouds_transform(context, &scene->clouds, transform));
    for (vxl_node *node = scene->nodes.at; node != VXL_END(scene->nodes); node++) {
        if (node->parent == VXL_ABSENT)
            node->to_parent = vxl_compose(transform, &node->to_parent);
    }
    for (vxl_instance *instance = scene->instances.at; instance != VXL_END(scene->instances); instance++)
        instance->to_world = vxl_compose(transform, &instance->to_world);
    /* The joints before one that moves the skin already end in the transform, which must not count twice. */
    const vxl_affine back = vxl_inverse(transform);
    for (vxl_joint *joint = scene->joints.at; joint != VXL_END(scene->joints); joint++) {
        if (joint->flags & VXL_MOVES_SKIN)
            joint->from_mesh = vxl_compose(&joint->from_mesh, &back);
    }
    return vxl_scene_measure(context, scene);
}
