/* Creating and destroying a scene, and growing its arrays within the limits. */
#include "scene/scene.h"

#include <stdlib.h>
#include <string.h>

vxl_status vxl_scene_create(vxl_context *context, vxl_scene **scene) {
    VXL_REQUIRE_TO_CREATE(context, scene, true);
    VXL_TRY(VXL_ALLOCATE(context, *scene, 1));
    (*scene)->totals.bounds = VXL_NO_BOUNDS;
    return VXL_OK;
}

static void release_arrays(vxl_scene *scene) {
    if (scene->baked.data) {
        vxl_unmap(&scene->baked);
        free(scene->migrated_meshes);
        return;
    }
#define FREE_ARRAY(type, name) free(scene->name.at);
    VXL_SCENE_ARRAYS(FREE_ARRAY)
}

void vxl_scene_destroy(vxl_scene *scene) {
    if (!scene)
        return;
    release_arrays(scene);
    free(scene->instance_ids.at);
    if (scene->own_id_names)
        vxl_id_names_free(scene->own_id_names);
    free(scene->own_id_names);
    free(scene->patches.at);
    vxl_clouds_free(&scene->clouds);
    vxl_texts_free(&scene->files);
    free(scene);
}

static void *copy_of(const void *data, size_t bytes, bool *all_copied) {
    void *copy = malloc(bytes + 1);
    *all_copied &= copy != NULL;
    return copy ? memcpy(copy, data, bytes) : NULL;
}

vxl_status vxl_scene_own_arrays(vxl_context *context, vxl_scene *scene) {
    if (!scene->baked.data)
        return VXL_OK;
    vxl_scene owned = *scene;
    owned.baked = (vxl_mapping){0};
    owned.migrated_meshes = NULL;
    bool all_copied = true;
#define COPY_ARRAY(type, name)                                                                               \
    owned.name.at = copy_of(scene->name.at, scene->name.count * sizeof(type), &all_copied);
    VXL_SCENE_ARRAYS(COPY_ARRAY)
    release_arrays(all_copied ? scene : &owned);
    if (!all_copied)
        return VXL_OUT_OF_MEMORY(context);
    *scene = owned;
    return VXL_OK;
}

vxl_status vxl_scene_add_name(vxl_context *context, vxl_scene *scene, vxl_word text, uint32_t *name) {
    const size_t length = text.length;
    *name = 0;
    if (length == 0)
        return VXL_OK;
    if (length + 2 > UINT32_MAX - scene->text.count)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "the scene's names take more than 4 GiB");
    VXL_TRY(VXL_RESERVE(context, scene->text, length + 2));
    if (scene->text.count == 0)
        scene->text.at[scene->text.count++] = '\0';
    *name = (uint32_t)scene->text.count;
    *(char *)vxl_mempcpy(scene->text.at + *name, text.start, length) = '\0';
    scene->text.count += length + 1;
    return VXL_OK;
}

vxl_status vxl_scene_reserve_numbers(vxl_context *context, vxl_scene *scene, size_t count) {
    if (count > UINT32_MAX - scene->numbers.count)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "the scene's animations take more than 32 GiB");
    return VXL_RESERVE(context, scene->numbers, count + 1);
}

static vxl_status too_many_triangles(vxl_context *context) {
    return VXL_FAIL(context, VXL_ERROR_LIMIT,
                    "the scene has more than 1,000,000,000 triangles over all its instances");
}

vxl_status vxl_scene_reserve_mesh(vxl_context *context, vxl_scene *scene, uint64_t triangles,
                                  uint64_t floats) {
    if (triangles > VXL_MAX_TRIANGLES - scene->faces.count || scene->meshes.count == VXL_MAX_TRIANGLES)
        return too_many_triangles(context);
    VXL_TRY(VXL_RESERVE(context, scene->meshes, 1));
    VXL_TRY(VXL_RESERVE(context, scene->faces, triangles + 1));
    return VXL_RESERVE(context, scene->floats, floats + 1);
}

vxl_status vxl_scene_reserve_instances(vxl_context *context, vxl_scene *scene, uint64_t instances,
                                       uint64_t triangles) {
    if (triangles > VXL_MAX_TRIANGLES - scene->totals.listed_triangles ||
        instances > VXL_MAX_TRIANGLES - scene->instances.count)
        return too_many_triangles(context);
    return VXL_RESERVE(context, scene->instances, instances);
}

void vxl_mesh_lay_out(vxl_mesh *mesh, unsigned slots) {
    mesh->stride = 0;
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++) {
        const bool present = slot == VXL_SLOT_POSITION || (slots >> slot & 1);
        mesh->offsets[slot] = present ? mesh->stride : 0;
        mesh->stride += present ? (uint32_t)vxl_slot_width(mesh, slot) : 0;
    }
}

vxl_mesh *vxl_scene_commit_mesh(vxl_scene *scene, vxl_mesh mesh) {
    assert(scene->meshes.count < scene->meshes.capacity &&
           mesh.listed_face_count <= scene->faces.capacity - scene->faces.count);
    mesh.first_float = scene->floats.count;
    mesh.first_face = (uint32_t)scene->faces.count;
    scene->floats.count += (size_t)mesh.vertex_count * mesh.stride;
    scene->faces.count += mesh.listed_face_count;
    scene->meshes.at[scene->meshes.count] = mesh;
    return &scene->meshes.at[scene->meshes.count++];
}
