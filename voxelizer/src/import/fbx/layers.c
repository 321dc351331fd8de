/* From layers, whose values may belong to corners, vertices or polygons, to one value for each vertex. A
 * vertex whose corners differ is split. The first part keeps its number, and the others come after the file's
 * own. */
#include "base/task_queue.h"
#include "import/fbx/geometry.h"

/* Of a vertex's parts, only the first and this many of the latest are compared. Deindexing merges any that
 * are then alike. */
enum { MOST_COMPARED = 8 };
enum { FACES_IN_TASK = 1 << 16 };
enum { MOST_RANGES = 4 }; /* of vertices, one for a thread; each reads through all corners */

typedef struct vertex_splitter {
    vxl_fbx_geometry *geometry;
    const vxl_fbx_layer *layers[VXL_FBX_MAX_LAYERS];
    uint32_t layer_count;
    VXL_LIST(uint32_t) links; /* for each vertex: 0 until it is used, then 1 + the next part to compare */
    bool *needs_part;         /* for each corner; NULL if any may */
    uint32_t range_count;
    bool range_has_marks[MOST_RANGES];
} vertex_splitter;

/* A negative reference is how exporters mark a corner that has no value, which then gets the spare zeros. */
static inline const double *value_at(const vxl_fbx_layer *layer, uint32_t place, bool *is_bad) {
    int32_t value = (int32_t)place;
    if (layer->references.record)
        value = place < layer->references.count ? layer->references.integers[place] : INT32_MAX;
    const uint64_t first = (uint64_t)(uint32_t)value * layer->width;
    if (first + layer->width <= layer->values.count)
        return layer->values.doubles + first;
    *is_bad |= value >= 0 && layer->kind >= VXL_FBX_COLOURS;
    return layer->values.doubles + layer->values.count;
}

static inline void find_values(const vertex_splitter *work, const vxl_fbx_polygon *polygon, uint32_t corner,
                               const double **values, bool *is_bad) {
    const uint32_t point = (uint32_t)work->geometry->corners.integers[corner];
    for (uint32_t i = 0; i < work->layer_count; i++)
        values[i] =
            value_at(work->layers[i], vxl_fbx_place_in(work->layers[i], polygon, corner, point), is_bad);
}

/* A value has two to four numbers, so its first two and its last two are all of it. */
static inline bool has_values(const vertex_splitter *work, uint32_t vertex, const double *const *values) {
    const float *row = work->geometry->rows.at + (size_t)vertex * work->geometry->row_width;
    for (uint32_t i = 0; i < work->layer_count; i++) {
        const float *own = row + work->layers[i]->offset;
        const double *value = values[i];
        const uint32_t last = work->layers[i]->width - 2;
        if (own[0] != (float)value[0] || own[1] != (float)value[1] || own[last] != (float)value[last] ||
            own[last + 1] != (float)value[last + 1])
            return false;
    }
    return true;
}

/* Adding 0 makes -0 the same vertex as 0. */
static inline void set_values(const vertex_splitter *work, uint32_t vertex, const double *const *values) {
    float *row = work->geometry->rows.at + (size_t)vertex * work->geometry->row_width;
    for (uint32_t i = 0; i < work->layer_count; i++) {
        for (uint32_t k = 0; k < work->layers[i]->width; k++)
            *row++ = (float)values[i][k] + 0.0F;
    }
}

/* A vertex that is not in use yet takes the values. */
static inline bool fits_first_part(const vertex_splitter *work, uint32_t vertex,
                                   const double *const *values) {
    if (work->links.at[vertex] != 0)
        return has_values(work, vertex, values);
    work->links.at[vertex] = 1 + vertex;
    set_values(work, vertex, values);
    return true;
}

static vxl_status add_part(vertex_splitter *work, uint32_t vertex, const double *const *values,
                           uint32_t *part) {
    vxl_fbx_geometry *geometry = work->geometry;
    const uint32_t link = work->links.at[vertex];
    *part = (uint32_t)work->links.count;
    VXL_TRY(VXL_APPEND(NULL, work->links, &link, 1));
    VXL_TRY(VXL_APPEND(NULL, geometry->origins, &vertex, 1));
    VXL_TRY(VXL_RESERVE(NULL, geometry->rows, geometry->row_width));
    geometry->rows.count += geometry->row_width;
    work->links.at[vertex] = 1 + *part;
    set_values(work, *part, values);
    return VXL_OK;
}

/* Replaces `*vertex` with its part that has these values. A vertex's parts form a ring. */
static inline vxl_status find_part(vertex_splitter *work, const double *const *values, uint32_t *vertex) {
    const uint32_t first = *vertex;
    if (fits_first_part(work, first, values))
        return VXL_OK;
    for (int compared = 0; compared < MOST_COMPARED; compared++) {
        *vertex = work->links.at[*vertex] - 1;
        if (*vertex == first)
            break;
        if (has_values(work, *vertex, values))
            return VXL_OK;
    }
    return add_part(work, first, values, vertex);
}

/* The list of corners gets the parts in place of the vertices. */
static vxl_status split_corners(vertex_splitter *work) {
    vxl_fbx_geometry *geometry = work->geometry;
    uint32_t *vertices = (uint32_t *)geometry->corners.integers;
    for (size_t i = 0; i < geometry->polygons.count; i++) {
        const vxl_fbx_polygon polygon = geometry->polygons.at[i];
        for (uint32_t corner = polygon.first; corner < polygon.first + polygon.count; corner++) {
            if (work->needs_part && !work->needs_part[corner])
                continue;
            const double *values[VXL_FBX_MAX_LAYERS];
            find_values(work, &polygon, corner, values, &geometry->has_bad_layer);
            VXL_TRY(find_part(work, values, &vertices[corner]));
        }
    }
    return VXL_OK;
}

/* Gives each of a range of vertices its first part, and marks the corners that this does not serve. */
static void make_first_parts(void *argument, size_t range) {
    vertex_splitter *work = argument;
    const vxl_fbx_geometry *geometry = work->geometry;
    const uint32_t *vertices = (const uint32_t *)geometry->corners.integers;
    const uint32_t length = geometry->point_count / work->range_count + 1;
    const uint32_t first = (uint32_t)range * length;
    bool has_marks = false;
    for (size_t i = 0; i < geometry->polygons.count; i++) {
        const vxl_fbx_polygon polygon = geometry->polygons.at[i];
        for (uint32_t corner = polygon.first; corner < polygon.first + polygon.count; corner++) {
            if (vertices[corner] - first >= length)
                continue;
            const double *values[VXL_FBX_MAX_LAYERS];
            bool is_bad = false;
            find_values(work, &polygon, corner, values, &is_bad);
            if (!fits_first_part(work, vertices[corner], values) || is_bad)
                work->needs_part[corner] = has_marks = true;
        }
    }
    work->range_has_marks[range] = has_marks;
}

/* Vertex alpha is ignored, so the fourth channel is free to mark the corners that have a colour. */
static void mark_colours(vxl_fbx_geometry *geometry, const vxl_fbx_layer *colours) {
    const double least_white = 254.5 / 255;
    geometry->is_all_white = true;
    for (size_t i = 0; i < colours->values.count / 4; i++) {
        double *rgba = colours->values.doubles + 4 * i;
        geometry->is_all_white &= rgba[0] >= least_white && rgba[1] >= least_white && rgba[2] >= least_white;
        rgba[3] = 1;
    }
}

static void lay_out_rows(vertex_splitter *work) {
    vxl_fbx_geometry *geometry = work->geometry;
    for (uint32_t i = 0; i < geometry->layer_count; i++) {
        vxl_fbx_layer *layer = &geometry->layers[i];
        if (layer->kind >= VXL_FBX_MATERIAL_CHOICE || layer->values.count < layer->width)
            continue;
        if (layer->kind == VXL_FBX_COLOURS)
            mark_colours(geometry, layer);
        layer->offset = geometry->row_width;
        geometry->row_width += layer->width;
        work->layers[work->layer_count++] = layer;
    }
}

static vxl_status split_vertices(vertex_splitter *work, vxl_context *context) {
    vxl_fbx_geometry *geometry = work->geometry;
    lay_out_rows(work);
    if (work->layer_count == 0)
        return VXL_OK;
    work->links.count = work->links.capacity = geometry->point_count;
    geometry->rows.count = geometry->rows.capacity = (size_t)geometry->point_count * geometry->row_width;
    VXL_TRY(VXL_ALLOCATE_LARGE(NULL, work->links.at, work->links.count));
    VXL_TRY(VXL_ALLOCATE_LARGE(NULL, geometry->rows.at, geometry->rows.count));
    /* The links are zero already. Writing them first saves time: a fresh page that is read and then written
     * faults twice, and the second fault interrupts every thread. */
    memset(work->links.at, 0, work->links.count * sizeof *work->links.at);
    if (!context || context->threads <= 1)
        return split_corners(work);
    /* The result is that of one thread, however many ranges there are. */
    VXL_TRY(VXL_ALLOCATE(NULL, work->needs_part, work->geometry->corners.count));
    work->range_count = (uint32_t)vxl_min_size(context->threads, MOST_RANGES);
    vxl_parallel(context, (vxl_progress_range){0}, work->range_count, make_first_parts, work);
    return memchr(work->range_has_marks, true, sizeof work->range_has_marks) ? split_corners(work) : VXL_OK;
}

static void number_vertices(void *argument, size_t task) {
    const vxl_fbx_geometry *geometry = argument;
    const size_t end = vxl_min_size((task + 1) * FACES_IN_TASK, geometry->triangle_count);
    for (size_t i = task * FACES_IN_TASK; i < end; i++) {
        uint32_t *corners = geometry->faces[i].corners;
        for (int k = 0; k < 3; k++)
            corners[k] = (uint32_t)geometry->corners.integers[corners[k]];
    }
}

vxl_status vxl_fbx_apply_layers(vxl_context *context, vxl_fbx_geometry *geometry) {
    if (geometry->triangle_count == 0)
        return VXL_OK;
    vertex_splitter work = {geometry};
    const vxl_status status = split_vertices(&work, context);
    VXL_FREE_ALL(work.links.at, work.needs_part);
    geometry->vertex_count = geometry->point_count + (uint32_t)geometry->origins.count;
    const size_t tasks = geometry->triangle_count / FACES_IN_TASK + 1;
    vxl_parallel(context, (vxl_progress_range){0}, tasks, number_vertices, geometry);
    return status;
}
