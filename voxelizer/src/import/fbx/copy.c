/* Appending a mesh's faces and vertices to the scene's arrays, on several threads if they are many. */
#include "base/task_queue.h"
#include "import/fbx/fbx.h"
#include "scene/vertex_set.h"

enum { FACES_IN_TASK = 1 << 17 };

typedef struct mesh_copier {
    const vxl_file_mesh *desc;
    const vxl_face *from;
    vxl_face *faces;
    bool is_mirrored;
    size_t task_count;
    float *vertices;
    size_t vertex_count;                   /* 0 if they stay where they are */
    size_t stride, widths[VXL_SLOT_COUNT]; /* in floats */
} mesh_copier;

static void copy_faces(const mesh_copier *work, size_t first, size_t end) {
    const vxl_face *from = work->from;
    if (!work->is_mirrored)
        memcpy(work->faces + first, from + first, (end - first) * sizeof *from);
    for (size_t i = first; work->is_mirrored && i < end; i++)
        work->faces[i] = (vxl_face){{from[i].corners[0], from[i].corners[2], from[i].corners[1]}};
}

static void interleave(const mesh_copier *work, size_t first, size_t end) {
    const size_t stride = work->stride;
    for (size_t slot = 0, offset = 0; slot < VXL_SLOT_COUNT; offset += work->widths[slot++]) {
        const vxl_attribute attribute = work->desc->slots[slot];
        const size_t width = work->widths[slot];
        for (size_t vertex = first; width > 0 && vertex < end; vertex++) {
            const float *from = (const float *)((const char *)attribute.values + vertex * attribute.stride);
            float *to = work->vertices + vertex * stride + offset;
            memcpy(to, from, sizeof(float[2]));
            for (size_t i = 2; i < width; i++)
                to[i] = from[i];
        }
    }
}

static void copy_slice(void *argument, size_t task) {
    const mesh_copier *work = argument;
    const size_t faces = work->desc->triangle_count;
    copy_faces(work, faces * task / work->task_count, faces * (task + 1) / work->task_count);
    interleave(work, work->vertex_count * task / work->task_count,
               work->vertex_count * (task + 1) / work->task_count);
}

/* Vertices that lie where the scene will keep them are deindexed in place, which is much quicker. That takes
 * knowing that every slot is kept, which a colour may not be. */
static vxl_status reserve_vertices(vxl_import *import, mesh_copier *work) {
    const vxl_file_mesh *desc = work->desc;
    const vxl_mesh shape = {.influence_count = desc->influence_count};
    const size_t count = desc->slots[VXL_SLOT_POSITION].value_count;
    if (import->for_voxels_only || desc->morph_count > 0 || desc->slots[VXL_SLOT_COLOUR].values ||
        count > 3 * (size_t)desc->triangle_count)
        return VXL_OK;
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++) {
        work->widths[slot] = desc->slots[slot].values ? vxl_slot_width(&shape, slot) : 0;
        work->stride += work->widths[slot];
    }
    VXL_TRY(vxl_scene_reserve_mesh(import->context, import->scene, desc->triangle_count,
                                   (count + VXL_DEINDEX_BATCH) * work->stride));
    work->vertices = import->scene->floats.at + import->scene->floats.count;
    work->vertex_count = count;
    return VXL_OK;
}

vxl_status vxl_fbx_copy_to_scene(vxl_import *import, const vxl_face *faces, bool is_mirrored,
                                 vxl_file_mesh *desc) {
    mesh_copier work = {desc, faces, import->scene->faces.at + import->scene->faces.count, is_mirrored,
                        desc->triangle_count / FACES_IN_TASK + 1};
    VXL_TRY(reserve_vertices(import, &work));
    vxl_parallel(import->context, (vxl_progress_range){0}, work.task_count, copy_slice, &work);
    for (size_t slot = 0, offset = 0; slot < VXL_SLOT_COUNT; offset += work.widths[slot++]) {
        if (work.widths[slot] > 0)
            desc->slots[slot] = vxl_floats(work.vertices + offset, (uint32_t)work.vertex_count,
                                           work.stride * sizeof(float), work.faces);
    }
    return VXL_OK;
}
