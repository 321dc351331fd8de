/* Meshes on nodes. A node's geometric transform moves its own polygons and not its children, so it goes into
 * the vertices. Nodes share meshes if they have the same geometry, geometric transform and materials. */
#include "base/task_queue.h"
#include "import/fbx/fbx.h"
#include "scene/animation.h"
#include "scene/vertex_set.h"

enum { LEAST_TRIANGLES_FOR_THREADS = 1 << 18 };

typedef struct instancer {
    vxl_fbx *fbx;
    vxl_table first_meshes; /* by geometry, geometric transform and materials */
    vxl_bytes key;
} instancer;

static vxl_affine geometric_transform(const vxl_fbx *fbx, const vxl_fbx_object *model) {
    static const char *const names[] = {"GeometricTranslation", "GeometricRotation", "GeometricScaling"};
    vxl_fbx_transform transform = {.of[VXL_FBX_SCALING] = {1, 1, 1}};
    for (int i = VXL_FBX_TRANSLATION; i <= VXL_FBX_SCALING; i++)
        vxl_fbx_numbers(vxl_fbx_property(&fbx->objects, model, names[i]), transform.of[i], 3);
    const vxl_trs parts = vxl_fbx_trs(&transform);
    return vxl_affine_of(&parts);
}

static vxl_status find_meshes(instancer *work, const vxl_fbx_use *use, uint32_t *first) {
    vxl_fbx *fbx = work->fbx;
    const vxl_fbx_geometry *geometry = &fbx->geometries.at[use->geometry];
    const vxl_affine offset = geometric_transform(fbx, fbx->nodes.at[use->node].model);
    *first = (uint32_t)fbx->import->scene->meshes.count;
    if (geometry->users == 1 || vxl_fbx_moves_skin(fbx, use))
        return vxl_fbx_add_meshes(fbx, use, &offset);
    work->key.count = 0;
    VXL_TRY(VXL_APPEND(fbx->context, work->key, &use->geometry, sizeof use->geometry));
    VXL_TRY(VXL_APPEND(fbx->context, work->key, &offset, sizeof offset));
    VXL_TRY(VXL_APPEND(fbx->context, work->key, fbx->group_materials.at + use->first_material,
                       geometry->groups.count * sizeof *fbx->group_materials.at));
    const uint32_t earlier = vxl_table_get(&work->first_meshes, work->key.at, work->key.count);
    if (earlier != VXL_ABSENT) {
        *first = earlier;
        return VXL_OK;
    }
    VXL_TRY(vxl_table_set(fbx->context, &work->first_meshes, work->key.at, work->key.count, *first));
    return vxl_fbx_add_meshes(fbx, use, &offset);
}

static vxl_status attach(instancer *work, const vxl_fbx_use *use) {
    vxl_fbx *fbx = work->fbx;
    vxl_fbx_geometry *geometry = &fbx->geometries.at[use->geometry];
    uint32_t first = 0;
    if (geometry->triangle_count == 0)
        return VXL_OK;
    VXL_TRY(find_meshes(work, use, &first));
    for (uint32_t group = 0; group < geometry->groups.count; group++) {
        double *weights = NULL;
        VXL_TRY(vxl_import_attach(fbx->import, use->node, first + group, &weights));
        for (uint32_t i = 0; i < geometry->shape_count; i++) {
            const vxl_fbx_shape *shape = &fbx->shapes.at[geometry->first_shape + i];
            weights[i] = vxl_fbx_shape_weight(shape, fbx->saved_percents.at[shape->channel]);
        }
    }
    if (geometry->users == 1)
        vxl_fbx_geometry_free(geometry);
    return VXL_OK;
}

static void fault_in_room(void *rooms, size_t number) {
    vxl_fbx_fault_in(((const vxl_fbx_room *)rooms)[number]);
}

/* Reserves about what the meshes will take, so that the scene's arrays are not copied as they grow. One
 * thread fills them, so the threads first share the page faults. */
static vxl_status reserve_meshes(const vxl_fbx *fbx) {
    uint64_t triangles = 0;
    uint64_t floats = 0;
    for (const vxl_fbx_geometry *geometry = fbx->geometries.at; geometry != VXL_END(fbx->geometries);
         geometry++) {
        triangles += geometry->triangle_count;
        floats += (geometry->vertex_count + (uint64_t)VXL_DEINDEX_BATCH * (geometry == fbx->geometries.at)) *
                  (3 + geometry->row_width);
    }
    VXL_TRY(VXL_RESERVE(fbx->context, fbx->import->scene->meshes, fbx->geometries.count));
    vxl_scene *scene = fbx->import->scene;
    VXL_TRY(vxl_scene_reserve_mesh(fbx->context, scene, triangles, floats));
    if (triangles < LEAST_TRIANGLES_FOR_THREADS)
        return VXL_OK;
    vxl_fbx_room rooms[] = {{(char *)scene->floats.at, floats * sizeof(float)},
                            {(char *)scene->faces.at, triangles * sizeof(vxl_face)}};
    return vxl_parallel(fbx->context, (vxl_progress_range){0}, 2, fault_in_room, rooms);
}

static vxl_status attach_all(instancer *work) {
    vxl_fbx *fbx = work->fbx;
    VXL_TRY(reserve_meshes(fbx));
    VXL_TRY(vxl_fbx_find_skins(fbx));
    for (size_t i = 0; i < fbx->geometries.count; i++)
        VXL_TRY(vxl_fbx_find_shapes(fbx, &fbx->geometries.at[i]));
    for (size_t i = 0; i < fbx->uses.count; i++) {
        VXL_TRY(vxl_progress(fbx->context, VXL_STAGE_LOAD, 0.8 + 0.1 * (double)i / (double)fbx->uses.count));
        VXL_TRY(attach(work, &fbx->uses.at[i]));
    }
    return VXL_OK;
}

vxl_status vxl_fbx_read_meshes(vxl_fbx *fbx) {
    instancer work = {fbx};
    const vxl_status status = attach_all(&work);
    vxl_table_free(&work.first_meshes);
    free(work.key.at);
    return status;
}
