/* Decoding the geometries' arrays, and making triangles and vertices of them, on several threads. */
#include "base/task_queue.h"
#include "import/fbx/fbx.h"

#include <stdlib.h>

enum { LARGE_BYTES = 64 << 10 }; /* as stored; worth a task of its own */
enum { GEOMETRIES_IN_TASK = 16, LEAST_TASKS = 64, LEAST_TRIANGLES_FOR_THREADS = 1 << 15 };

/* Counts a geometry's arrays: the points, the corners, and each layer's values and references. */
static uint32_t array_count(const vxl_fbx_geometry *geometry) {
    return 2 + (geometry->layers ? 2 * geometry->layer_count : 0);
}

static vxl_fbx_array *array_of(vxl_fbx_geometry *geometry, uint32_t number) {
    if (number < 2)
        return number == 0 ? &geometry->points : &geometry->corners;
    vxl_fbx_layer *layer = &geometry->layers[number / 2 - 1];
    return number % 2 == 0 ? &layer->values : &layer->references;
}

/* Whether the triangles can be made without this array. */
static bool is_shading(const vxl_fbx_geometry *geometry, uint32_t number) {
    return number >= 2 && geometry->layers[number / 2 - 1].kind < VXL_FBX_MATERIAL_CHOICE;
}

/* A large array to decode, a large geometry to make triangles of meanwhile, or memory to fault in. */
typedef struct large_task {
    size_t bytes;
    vxl_fbx_array *array;
    vxl_fbx_geometry *geometry;
    vxl_fbx_room room;
} large_task;

typedef struct decoding {
    const vxl_fbx *fbx;
    VXL_LIST(large_task) large;
    size_t geometries_in_task;
    vxl_fbx_geometry *dominant; /* or NULL */
} decoding;

static size_t stored_bytes(const vxl_fbx_array *array) {
    return array->record ? (size_t)(array->record->values_end - array->record->values) : 0;
}

static void decode_arrays(const vxl_fbx *fbx, vxl_fbx_geometry *geometry, bool shading) {
    for (uint32_t number = 0; geometry->status == VXL_OK && number < array_count(geometry); number++) {
        if (is_shading(geometry, number) != shading)
            continue;
        vxl_fbx_array *array = array_of(geometry, number);
        vxl_fbx_decode(&fbx->document, array);
        geometry->status = array->status;
    }
}

static void triangulate(const vxl_fbx *fbx, vxl_fbx_geometry *geometry) {
    decode_arrays(fbx, geometry, false);
    if (geometry->status == VXL_OK)
        geometry->status = vxl_fbx_make_triangles(geometry);
}

static size_t shape_bytes(const vxl_fbx_geometry *geometry) {
    return stored_bytes(&geometry->points) + stored_bytes(&geometry->corners);
}

static int larger_first(const void *first, const void *second) {
    const large_task *a = first;
    const large_task *b = second;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void run_large_task(void *argument, size_t index) {
    const decoding *work = argument;
    const large_task *task = &work->large.at[index];
    if (task->array)
        vxl_fbx_decode(&work->fbx->document, task->array);
    else if (task->geometry)
        triangulate(work->fbx, task->geometry);
    else
        vxl_fbx_fault_in(task->room);
}

/* One thread must inflate an array from start to end, so the largest one sets the time. A second thread
 * spares it its page faults. */
static vxl_status help_largest_task(decoding *work) {
    vxl_fbx_array *array = work->large.at[0].array;
    if (!array || work->fbx->context->threads < 2)
        return VXL_OK;
    VXL_TRY(VXL_RESERVE(work->fbx->context, work->large, 1));
    large_task *second = work->large.at + 1;
    memmove(second + 1, second, (work->large.count++ - 1) * sizeof *second);
    *second = (large_task){.room = vxl_fbx_allocate_early(&work->fbx->document, array)};
    return VXL_OK;
}

static vxl_status add_if_large(decoding *work, large_task task) {
    return task.bytes >= LARGE_BYTES ? VXL_APPEND(work->fbx->context, work->large, &task, 1) : VXL_OK;
}

static vxl_status run_large_tasks(decoding *work) {
    const vxl_fbx *fbx = work->fbx;
    for (vxl_fbx_geometry *geometry = fbx->geometries.at; geometry != VXL_END(fbx->geometries); geometry++) {
        for (uint32_t number = 0; number < array_count(geometry); number++) {
            vxl_fbx_array *array = array_of(geometry, number);
            if (is_shading(geometry, number))
                VXL_TRY(add_if_large(work, (large_task){stored_bytes(array), array}));
        }
        VXL_TRY(add_if_large(work, (large_task){shape_bytes(geometry), NULL, geometry}));
    }
    if (work->large.count == 0)
        return VXL_OK;
    VXL_SORT(work->large, larger_first);
    VXL_TRY(help_largest_task(work));
    return vxl_parallel(fbx->context, (vxl_progress_range){VXL_STAGE_LOAD, 0.15, 0.35}, work->large.count,
                        run_large_task, work);
}

/* Frees all arrays but the points, so that the next geometry can have their memory. */
static void free_arrays(vxl_fbx_geometry *geometry) {
    for (uint32_t number = 1; number < array_count(geometry); number++) {
        free(array_of(geometry, number)->data);
        array_of(geometry, number)->data = NULL;
    }
    free(geometry->polygons.at);
    geometry->polygons.at = NULL;
}

/* Makes a geometry's triangles and vertices. With a context, it uses all of that one's threads. */
static void finish_geometry(const vxl_fbx *fbx, vxl_context *context, vxl_fbx_geometry *geometry) {
    if (shape_bytes(geometry) < LARGE_BYTES)
        triangulate(fbx, geometry);
    decode_arrays(fbx, geometry, true);
    if (geometry->status == VXL_OK)
        geometry->status = vxl_fbx_apply_layers(context, geometry);
    if (geometry->status != VXL_OK)
        return;
    vxl_fbx_find_centre(geometry, geometry->points.doubles, geometry->centre);
    free_arrays(geometry);
}

static void finish_geometries(void *argument, size_t task) {
    const decoding *work = argument;
    const vxl_fbx *fbx = work->fbx;
    const size_t end = vxl_min_size((task + 1) * work->geometries_in_task, fbx->geometries.count);
    for (size_t i = task * work->geometries_in_task; i < end; i++) {
        if (&fbx->geometries.at[i] != work->dominant)
            finish_geometry(fbx, NULL, &fbx->geometries.at[i]);
    }
}

/* Finds a large geometry with over half of all triangles, which would leave other threads idle. */
static vxl_fbx_geometry *dominant_geometry(const vxl_fbx *fbx) {
    uint64_t triangles = 0;
    for (size_t i = 0; i < fbx->geometries.count; i++)
        triangles += fbx->geometries.at[i].triangle_count;
    for (size_t i = 0; i < fbx->geometries.count; i++) {
        if (fbx->geometries.at[i].triangle_count > vxl_max_size(triangles / 2, LEAST_TRIANGLES_FOR_THREADS))
            return &fbx->geometries.at[i];
    }
    return NULL;
}

static vxl_status explain_failure(const vxl_fbx *fbx, vxl_fbx_geometry *geometry, vxl_word name) {
    for (uint32_t number = 0; number < array_count(geometry); number++)
        VXL_TRY(vxl_fbx_read_array(&fbx->document, array_of(geometry, number)));
    if (geometry->status == VXL_ERROR_MEMORY)
        return VXL_OUT_OF_MEMORY(fbx->context);
    if (geometry->status == VXL_ERROR_LIMIT)
        return VXL_FAIL(
            fbx->context, VXL_ERROR_LIMIT,
            "object '%.*s' has a concave polygon of more than 65,536 corners; triangulate it first",
            VXL_SHOWN(name));
    return VXL_FBX_DAMAGED(fbx->context, "a polygon's index is out of range in object '%.*s'",
                           VXL_SHOWN(name));
}

static vxl_status review_geometries(vxl_fbx *fbx) {
    for (const vxl_fbx_use *use = fbx->uses.at; use != VXL_END(fbx->uses); use++) {
        vxl_fbx_geometry *geometry = &fbx->geometries.at[use->geometry];
        const vxl_word name = fbx->nodes.at[use->node].model->name;
        if (geometry->status != VXL_OK)
            return explain_failure(fbx, geometry, name);
        if (geometry->has_bad_layer)
            VXL_TRY(VXL_WARN_ONCE(
                fbx->import,
                "some corners of object '%.*s' go without their UVs or colours, whose index is out of range",
                VXL_SHOWN(name)));
    }
    return VXL_OK;
}

vxl_status vxl_fbx_read_geometries(vxl_fbx *fbx) {
    const size_t count = fbx->geometries.count;
    decoding work = {fbx, .geometries_in_task = vxl_min_size(count / LEAST_TASKS + 1, GEOMETRIES_IN_TASK)};
    const vxl_status status = run_large_tasks(&work);
    free(work.large.at);
    VXL_TRY(status);
    work.dominant = dominant_geometry(fbx);
    if (work.dominant)
        finish_geometry(fbx, fbx->context, work.dominant);
    VXL_TRY(vxl_parallel(fbx->context, (vxl_progress_range){VXL_STAGE_LOAD, 0.35, 0.5},
                         (count + work.geometries_in_task - 1) / work.geometries_in_task, finish_geometries,
                         &work));
    return review_geometries(fbx);
}

void vxl_fbx_geometry_free(vxl_fbx_geometry *geometry) {
    free_arrays(geometry);
    VXL_FREE_ALL(geometry->points.data, geometry->faces, geometry->origins.at, geometry->rows.at,
                 geometry->groups.at);
    *geometry =
        (vxl_fbx_geometry){.first_shape = geometry->first_shape, .shape_count = geometry->shape_count};
}
