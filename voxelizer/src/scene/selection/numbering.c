/* Ids by object, material or file. Each instance belongs to a group, and the groups that have triangles are
 * numbered in the scene's order, which no grid and no device changes. */
#include "scene/assembly.h"
#include "scene/selection/selection.h"

#include <stdio.h>

enum { MOST_IDS = 1 << 24, MOST_NAME_BYTES = 128 << 20 }; /* as for a keep list */

typedef struct numbering {
    vxl_context *context;
    const vxl_scene *scene;
    uint32_t kind; /* a vxl_ids */
    /* The groups are the nodes or the materials, and then one for what has none. */
    size_t group_count;
    uint32_t *leaders; /* by group: the group whose id it takes */
    uint32_t *namers;  /* by node: the nearest at or above it that has a name, or the last group */
    uint32_t *ids;     /* by group */
} numbering;

static void follow_nodes(const numbering *work) {
    const vxl_scene *scene = work->scene;
    const uint32_t none = (uint32_t)scene->nodes.count;
    for (uint32_t i = 0; i < none; i++) {
        const uint32_t parent = scene->nodes.at[i].parent;
        const bool has_name = *vxl_name_of(scene, scene->nodes.at[i].name);
        work->namers[i] = has_name ? i : parent == VXL_ABSENT ? none : work->namers[parent];
        if (work->kind == VXL_IDS_FILE)
            work->leaders[i] = !scene->is_assembly ? none : parent == VXL_ABSENT ? i : work->leaders[parent];
    }
    work->namers[none] = none;
}

/* `known` has the first material of each name, colour and texture name. */
static vxl_status follow_material(const numbering *work, uint32_t number, vxl_table *known, vxl_bytes *key) {
    const vxl_scene *scene = work->scene;
    const vxl_material *material = &scene->materials.at[number];
    const char *name = vxl_name_of(scene, material->name);
    const char *texture =
        material->texture == VXL_ABSENT ? "" : vxl_name_of(scene, scene->textures.at[material->texture].name);
    key->count = 0;
    VXL_TRY(VXL_APPEND(work->context, *key, material->colour, sizeof material->colour));
    VXL_TRY(VXL_APPEND(work->context, *key, name, strlen(name) + 1));
    VXL_TRY(VXL_APPEND(work->context, *key, texture, strlen(texture)));
    const uint32_t first = vxl_table_get(known, key->at, key->count);
    work->leaders[number] = *name && first != VXL_ABSENT ? first : number;
    return first == VXL_ABSENT ? vxl_table_set(work->context, known, key->at, key->count, number) : VXL_OK;
}

static vxl_status follow_materials(const numbering *work) {
    vxl_table known = {0};
    vxl_bytes key = {0};
    vxl_status status = VXL_OK;
    for (uint32_t i = 0; i < work->scene->materials.count && status == VXL_OK; i++)
        status = follow_material(work, i, &known, &key);
    vxl_table_free(&known);
    free(key.at);
    return status;
}

static uint32_t group_of(const numbering *work, size_t number) {
    const vxl_instance *instance = &work->scene->instances.at[number];
    const uint32_t own =
        work->kind == VXL_IDS_MATERIAL ? work->scene->meshes.at[instance->mesh].material : instance->node;
    return work->leaders[own == VXL_ABSENT ? work->group_count - 1 : own];
}

/* `room` holds a name that is made up. */
static const char *name_of_group(const numbering *work, size_t group, char room[32]) {
    const vxl_scene *scene = work->scene;
    const size_t none = work->group_count - 1;
    if (work->kind == VXL_IDS_MATERIAL) {
        const char *name =
            group == none ? "no material" : vxl_name_of(scene, scene->materials.at[group].name);
        snprintf(room, 32, "material %zu", group);
        return *name ? name : room;
    }
    if (work->namers[group] != none)
        return vxl_name_of(scene, scene->nodes.at[work->namers[group]].name);
    return scene->files.count > 0 ? scene->files.at[0] + vxl_path_folder_length(scene->files.at[0]) : "";
}

static vxl_status name_groups(const numbering *work, vxl_id_names *names) {
    for (size_t group = 0; group < work->group_count; group++) {
        if (!work->ids[group])
            continue;
        work->ids[group] = (uint32_t)names->all.count + 1;
        char room[32];
        VXL_TRY(vxl_add_id_name(work->context, names, work->ids[group], name_of_group(work, group, room)));
        if (names->all.count > MOST_IDS || names->text.count > MOST_NAME_BYTES)
            return VXL_FAIL(
                work->context, VXL_ERROR_LIMIT,
                "it exceeds the limit of 16,777,216 ids or 128 MiB of their names; leave some out "
                "with " VXL_NAME("only"));
    }
    return VXL_OK;
}

static vxl_status number_groups(const numbering *work, vxl_selection *selection) {
    const vxl_scene *scene = work->scene;
    for (uint32_t group = 0; group < work->group_count; group++)
        work->leaders[group] = group;
    if (work->kind == VXL_IDS_MATERIAL)
        VXL_TRY(follow_materials(work));
    else
        follow_nodes(work);
    for (size_t i = 0; i < scene->instances.count; i++)
        work->ids[group_of(work, i)] |= vxl_part_of(selection, i)->is_kept &&
                                        scene->meshes.at[scene->instances.at[i].mesh].face_count > 0;
    VXL_TRY(name_groups(work, selection->own_names));
    VXL_TRY(VXL_RESERVE(work->context, selection->instance_ids, scene->instances.count));
    for (size_t i = 0; i < scene->instances.count; i++)
        selection->instance_ids.at[selection->instance_ids.count++] = work->ids[group_of(work, i)];
    return VXL_OK;
}

vxl_status vxl_number_parts(vxl_context *context, uint32_t ids, vxl_selection *selection) {
    const vxl_scene *scene = selection->scene;
    VXL_TRY(VXL_ALLOCATE(context, selection->own_names, 1));
    selection->names = selection->own_names;
    const size_t count = (ids == VXL_IDS_MATERIAL ? scene->materials.count : scene->nodes.count) + 1;
    uint32_t *tables = NULL;
    VXL_TRY(VXL_ALLOCATE(context, tables, 3 * count));
    const vxl_status status = number_groups(
        &(numbering){context, scene, ids, count, tables, tables + count, tables + 2 * count}, selection);
    free(tables);
    return status;
}

vxl_status vxl_number_clouds(vxl_context *context, uint32_t ids, vxl_scene *scene) {
    if (ids == VXL_IDS_MATERIAL)
        return vxl_refuse_clouds(context, &scene->clouds, "an id for each material",
                                 "ask for one for each file");
    VXL_TRY(VXL_ALLOCATE(context, scene->own_id_names, 1));
    scene->id_names = scene->own_id_names;
    const char **paths = (const char **)calloc(scene->clouds.count, sizeof *paths);
    if (!paths)
        return VXL_OUT_OF_MEMORY(context);
    for (size_t i = 0; i < scene->clouds.count; i++)
        paths[i] = scene->clouds.at[i].name ? scene->clouds.at[i].name : "";
    vxl_status status = VXL_OK;
    for (uint32_t i = 0; i < scene->clouds.count && status == VXL_OK; i++) {
        scene->clouds.at[i].id = i + 1;
        status = vxl_add_id_name(context, scene->own_id_names, i + 1,
                                 vxl_name_among(paths, scene->clouds.count, i));
    }
    free((void *)paths);
    return status;
}
