/* Appends each of the model's arrays to the assembly's, and then shifts the indices in the copies. */
#include "scene/assembly.h"

#include "scene/texture.h"

/* Where the model's copy starts in each of the assembly's arrays. */
typedef struct array_starts {
#define DECLARE_START(type, name) size_t name; // NOLINT(bugprone-macro-parentheses)
    VXL_SCENE_ARRAYS(DECLARE_START)
#undef DECLARE_START
} array_starts;

static void shift(uint32_t *index, size_t start) {
    *index += *index == VXL_ABSENT ? 0 : (uint32_t)start;
}

static void shift_name(uint32_t *name, const array_starts *starts) {
    *name += *name == 0 ? 0 : (uint32_t)starts->text;
}

static vxl_status check_limits(vxl_context *context, const vxl_scene *assembly, const vxl_scene *model) {
    const uint64_t counts[] = {assembly->totals.listed_triangles + model->totals.listed_triangles,
                               assembly->faces.count + model->faces.count,
                               assembly->meshes.count + model->meshes.count,
                               assembly->nodes.count + model->nodes.count + model->instances.count,
                               assembly->instances.count + model->instances.count,
                               assembly->numbers.count + model->numbers.count,
                               assembly->text.count + model->text.count};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        if (counts[i] > VXL_MAX_TRIANGLES)
            return VXL_FAIL(context, VXL_ERROR_LIMIT,
                            "together the models have more than 1,000,000,000 triangles, objects, animation "
                            "values or bytes of names");
    }
    return vxl_check_texel_count(context, assembly->texels.count + model->texels.count);
}

static vxl_status copy_arrays(vxl_context *context, vxl_scene *assembly, const vxl_scene *model,
                              array_starts *starts) {
    vxl_status status = VXL_OK;
#define COPY_ARRAY(type, name)                                                                               \
    starts->name = assembly->name.count;                                                                     \
    status =                                                                                                 \
        status == VXL_OK ? VXL_APPEND(context, assembly->name, model->name.at, model->name.count) : status;
    VXL_SCENE_ARRAYS(COPY_ARRAY)
#undef COPY_ARRAY
    /* As in any scene, there is room to load a vector from the last float or face. */
    VXL_TRY(status);
    return vxl_scene_reserve_mesh(context, assembly, 0, 0);
}

static void shift_surfaces(const vxl_scene *assembly, const array_starts *starts) {
    for (size_t i = starts->meshes; i < assembly->meshes.count; i++) {
        vxl_mesh *mesh = &assembly->meshes.at[i];
        mesh->first_float += starts->floats;
        shift(&mesh->first_face, starts->faces);
        shift(&mesh->first_joint, starts->joints);
        shift(&mesh->first_morph, starts->morphs);
        shift(&mesh->material, starts->materials);
        VXL_EACH_MAP_SLOT (slot)
            shift(&vxl_sampler_in(&mesh->appearance, slot)->texture, starts->textures);
    }
    for (size_t i = starts->materials; i < assembly->materials.count; i++) {
        shift_name(&assembly->materials.at[i].name, starts);
        shift(&assembly->materials.at[i].texture, starts->textures);
    }
    for (size_t i = starts->textures; i < assembly->textures.count; i++) {
        vxl_texture *texture = &assembly->textures.at[i];
        shift_name(&texture->name, starts);
        for (uint32_t level = 0; level < texture->level_count; level++)
            shift(&texture->first_texel[level], starts->texels);
    }
}

static void shift_animations(const vxl_scene *assembly, const array_starts *starts, const vxl_affine *scale) {
    const vxl_affine back = vxl_inverse(scale);
    for (size_t i = starts->joints; i < assembly->joints.count; i++) {
        vxl_joint *joint = &assembly->joints.at[i];
        shift(&joint->node, starts->nodes);
        if (joint->flags & VXL_MOVES_SKIN) /* as in vxl_scene_transform() */
            joint->from_mesh = vxl_compose(&joint->from_mesh, &back);
    }
    for (size_t i = starts->morphs; i < assembly->morphs.count; i++) {
        assembly->morphs.at[i].first_float += starts->floats;
        shift_name(&assembly->morphs.at[i].name, starts);
    }
    for (size_t i = starts->animations; i < assembly->animations.count; i++) {
        shift_name(&assembly->animations.at[i].name, starts);
        shift(&assembly->animations.at[i].first_channel, starts->channels);
    }
    for (size_t i = starts->channels; i < assembly->channels.count; i++) {
        shift(&assembly->channels.at[i].node, starts->nodes);
        shift(&assembly->channels.at[i].first_number, starts->numbers);
    }
}

/* A baked scene may have instances without a node. Each gets one, so that it lies below its model's root. */
static vxl_status give_node(vxl_context *context, vxl_scene *assembly, uint32_t root,
                            vxl_instance *instance) {
    const vxl_mesh *mesh = &assembly->meshes.at[instance->mesh];
    vxl_affine recentre = VXL_IDENTITY;
    for (int axis = 0; axis < 3; axis++)
        recentre.rows[axis][3] = -mesh->centre[axis];
    instance->node = (uint32_t)assembly->nodes.count;
    return VXL_PUSH(context, assembly->nodes,
                    (vxl_node){0, root, mesh->listed_face_count, vxl_compose(&instance->to_world, &recentre),
                               VXL_IDENTITY_TRS});
}

static vxl_status place_below(vxl_context *context, vxl_scene *assembly, const array_starts *starts,
                              const vxl_affine *scale) {
    const uint32_t root = (uint32_t)starts->nodes - 1;
    for (size_t i = starts->nodes; i < assembly->nodes.count; i++) {
        vxl_node *node = &assembly->nodes.at[i];
        shift_name(&node->name, starts);
        shift(&node->parent, starts->nodes);
        node->parent = node->parent == VXL_ABSENT ? root : node->parent;
    }
    for (size_t i = starts->instances; i < assembly->instances.count; i++) {
        vxl_instance *instance = &assembly->instances.at[i];
        shift(&instance->mesh, starts->meshes);
        shift(&instance->node, starts->nodes);
        shift(&instance->rest_mesh, starts->meshes);
        shift(&instance->first_weight, starts->numbers);
        if (instance->node == VXL_ABSENT)
            VXL_TRY(give_node(context, assembly, root, instance));
        instance->to_world = vxl_compose(scale, &instance->to_world);
    }
    return VXL_OK;
}

/* Takes on what the model says of its source, and returns the factor from its unit to the assembly's. */
static double take_origin(vxl_scene *assembly, const vxl_scene *model) {
    vxl_origin *origin = &assembly->origin;
    const double unit = model->origin.metres_per_unit;
    origin->metres_per_unit = origin->metres_per_unit > 0 ? origin->metres_per_unit : unit;
    const double factor = unit > 0 ? unit / origin->metres_per_unit : 1;
    assembly->has_turned_model |= model->conversion.axes[0] != 0;
    origin->vertices += model->origin.vertices;
    origin->step = vxl_max(origin->step, model->origin.step * factor);
    if (model->conversion.rounding > assembly->conversion.rounding)
        assembly->conversion.rounding = model->conversion.rounding;
    return factor;
}

vxl_status vxl_assembly_add(vxl_context *context, vxl_scene *assembly, vxl_scene *model, const char *name) {
    assert(model->patches.count == 0 && model->instance_ids.count == 0);
    VXL_TRY(check_limits(context, assembly, model));
    assembly->is_assembly = true;
    assembly->totals.listed_triangles += model->totals.listed_triangles;
    const double factor = take_origin(assembly, model);
    vxl_node root = {.parent = VXL_ABSENT, .parts = VXL_IDENTITY_TRS};
    for (int axis = 0; axis < 3; axis++)
        root.to_parent.rows[axis][axis] = root.parts.of[VXL_PATH_SCALE][axis] = factor;
    VXL_TRY(vxl_scene_add_name(context, assembly, (vxl_word){name, strlen(name)}, &root.name));
    VXL_TRY(VXL_PUSH(context, assembly->nodes, root));
    array_starts starts;
    VXL_TRY(copy_arrays(context, assembly, model, &starts));
    shift_surfaces(assembly, &starts);
    shift_animations(assembly, &starts, &root.to_parent);
    for (size_t i = 0; i < model->files.count; i++)
        VXL_TRY(vxl_keep_text(context, &assembly->files, model->files.at[i], &(const char *){NULL}));
    VXL_TRY(vxl_clouds_transform(context, &model->clouds, &root.to_parent));
    for (size_t i = 0; i < model->clouds.count; i++)
        VXL_TRY(vxl_clouds_add(context, &assembly->clouds, &model->clouds.at[i]));
    return place_below(context, assembly, &starts, &root.to_parent);
}

/* Whether `path` is another one that ends in the same whole names. */
static bool also_ends_in(const char *path, const char *own, const char *end) {
    const size_t length = strlen(path);
    const size_t shared = strlen(end);
    return strcmp(path, own) != 0 && length >= shared && strcmp(path + length - shared, end) == 0 &&
           (length == shared || path[length - shared - 1] == '/');
}

const char *vxl_name_among(const char *const *paths, size_t count, size_t index) {
    const char *path = paths[index];
    const char *end = path + vxl_path_folder_length(path);
    for (size_t other = 0; other < count; other++) {
        while (end > path && also_ends_in(paths[other], path, end)) {
            for (end--; end > path && end[-1] != '/';)
                end--;
        }
    }
    return end;
}
