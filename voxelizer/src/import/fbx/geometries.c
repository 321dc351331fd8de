/* Choosing the arrays that the job needs of each geometry, decoding them, and making triangles and vertices
 * of them, on several threads. */
#include "base/task_queue.h"
#include "import/fbx/fbx.h"

static const struct layer_names {
    const char *layer, *values, *references;
    uint32_t width;
} layer_names[VXL_FBX_LAYER_KINDS] = {{"LayerElementNormal", "Normals", "NormalsIndex", 3},
                                      {"LayerElementTangent", "Tangents", "TangentsIndex", 3},
                                      {"LayerElementBinormal", "Binormals", "BinormalsIndex", 3},
                                      {"LayerElementColor", "Colors", "ColorIndex", 4},
                                      {"LayerElementUV", "UV", "UVIndex", 2},
                                      {"LayerElementMaterial", "Materials", NULL, 1},
                                      {"LayerElementTexture", "TextureId", NULL, 1},
                                      {"LayerElementTransparentTextures", "TextureId", NULL, 1}};

static vxl_fbx_mapping mapping_named(vxl_word name) {
    if (vxl_fbx_is(name, "ByPolygonVertex"))
        return VXL_FBX_BY_CORNER;
    if (vxl_fbx_is(name, "ByVertice") || vxl_fbx_is(name, "ByVertex") || vxl_fbx_is(name, "ByControlPoint"))
        return VXL_FBX_BY_VERTEX;
    if (vxl_fbx_is(name, "ByPolygon"))
        return VXL_FBX_BY_POLYGON;
    return vxl_fbx_is(name, "AllSame") ? VXL_FBX_ALL_SAME : VXL_FBX_UNMAPPED;
}

/* Describes a layer. One that is of no use gets no values. */
static vxl_fbx_layer describe_layer(const vxl_fbx *fbx, const vxl_fbx_record *record,
                                    vxl_fbx_layer_kind kind) {
    const vxl_fbx_document *document = &fbx->document;
    const struct layer_names *names = &layer_names[kind];
    vxl_fbx_layer layer = {kind,
                           mapping_named(vxl_fbx_field(document, record, "MappingInformationType").text),
                           names->width,
                           VXL_ABSENT,
                           .references.element = VXL_FBX_INTEGERS,
                           .offset = VXL_ABSENT};
    if (layer.mapping == VXL_FBX_UNMAPPED)
        return layer;
    layer.values = (vxl_fbx_array){vxl_fbx_child(record, names->values),
                                   names->references ? VXL_FBX_DOUBLES : VXL_FBX_INTEGERS};
    if (names->references &&
        !vxl_fbx_is(vxl_fbx_field(document, record, "ReferenceInformationType").text, "Direct"))
        layer.references.record = vxl_fbx_child(record, names->references);
    if (kind == VXL_FBX_UVS)
        layer.uv_set = vxl_fbx_index_get(&fbx->uv_sets, 0, vxl_fbx_field(document, record, "Name").text);
    return layer;
}

static vxl_status add_layer(vxl_fbx *fbx, vxl_fbx_geometry *geometry, vxl_fbx_layer layer) {
    if (!layer.values.record)
        return VXL_OK;
    if (geometry->layer_count == VXL_FBX_MAX_LAYERS)
        return VXL_FAIL(fbx->context, VXL_ERROR_LIMIT, "mesh '%.*s' has more than 64 layers in use",
                        VXL_SHOWN(geometry->object->name));
    VXL_TRY(VXL_APPEND(fbx->context, fbx->layers, &layer, 1));
    geometry->layer_count++;
    return VXL_OK;
}

static bool is_needed(const vxl_fbx *fbx, const vxl_fbx_geometry *geometry, vxl_fbx_layer_kind kind) {
    if (kind == VXL_FBX_NORMALS)
        return vxl_wants_normals(fbx->import);
    if (kind <= VXL_FBX_BINORMALS)
        return !fbx->import->for_voxels_only;
    if (kind == VXL_FBX_UVS)
        return geometry->is_textured || !fbx->import->for_voxels_only;
    return kind <= VXL_FBX_MATERIAL_CHOICE || geometry->is_textured;
}

/* Lists the lowest-numbered layer of each kind, and then the other UV sets that some texture names. */
static vxl_status find_layers(vxl_fbx *fbx, vxl_fbx_geometry *geometry) {
    const vxl_fbx_record *mesh = geometry->object->record;
    const vxl_fbx_record *first[VXL_FBX_LAYER_KINDS] = {NULL};
    for (const vxl_fbx_record *record = NULL; (record = vxl_fbx_next(mesh, record));) {
        int kind = 0;
        while (kind < VXL_FBX_LAYER_KINDS && !vxl_fbx_is(vxl_fbx_name(record), layer_names[kind].layer))
            kind++;
        if (kind < VXL_FBX_LAYER_KINDS &&
            (!first[kind] || vxl_fbx_first(&fbx->document, record).number <
                                 vxl_fbx_first(&fbx->document, first[kind]).number))
            first[kind] = record;
    }
    for (vxl_fbx_layer_kind kind = 0; kind < VXL_FBX_LAYER_KINDS; kind++) {
        if (first[kind] && is_needed(fbx, geometry, kind))
            VXL_TRY(add_layer(fbx, geometry, describe_layer(fbx, first[kind], kind)));
    }
    for (const vxl_fbx_record *record = NULL;
         geometry->is_textured &&
         (record = vxl_fbx_next_named(mesh, record, layer_names[VXL_FBX_UVS].layer));) {
        const vxl_fbx_layer layer = describe_layer(fbx, record, VXL_FBX_UVS);
        if (record != first[VXL_FBX_UVS] && layer.uv_set != VXL_ABSENT)
            VXL_TRY(add_layer(fbx, geometry, layer));
    }
    return VXL_OK;
}

static vxl_status find_needed_arrays(vxl_fbx *fbx) {
    for (vxl_fbx_geometry *geometry = fbx->geometries.at; geometry != VXL_END(fbx->geometries); geometry++) {
        const vxl_fbx_record *mesh = geometry->object->record;
        geometry->points = (vxl_fbx_array){vxl_fbx_child(mesh, "Vertices"), VXL_FBX_DOUBLES};
        geometry->corners = (vxl_fbx_array){vxl_fbx_child(mesh, "PolygonVertexIndex"), VXL_FBX_INTEGERS};
        VXL_TRY(find_layers(fbx, geometry));
    }
    /* Only now does the list of layers stay where it is. */
    for (size_t i = 0, first = 0; i < fbx->geometries.count && fbx->layers.count > 0; i++) {
        fbx->geometries.at[i].layers = fbx->layers.at + first;
        first += fbx->geometries.at[i].layer_count;
    }
    return VXL_OK;
}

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
    VXL_TRY(find_needed_arrays(fbx));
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
