/* From layers, whose values may belong to corners, vertices or polygons, to one value for each vertex. A
 * vertex whose corners differ is split. The first part keeps its number, and the others come after the file's
 * own. */
#include "import/fbx/geometry.h"

#include <stdlib.h>

/* Of a vertex's parts, only the first and this many of the latest are compared. Deindexing merges any that
 * are then alike. */
enum { MOST_COMPARED = 8 };

typedef struct vertex_splitter {
    vxl_fbx_geometry *geometry;
    const vxl_fbx_layer *layers[VXL_FBX_MAX_LAYERS];
    uint32_t layer_count;
    VXL_LIST(uint32_t) links; /* for each vertex: 0 until it is used, then 1 + the next part to compare */
} vertex_splitter;

/* A negative reference is how exporters mark a corner that has no value, which then gets the spare zeros. */
static inline const float *value_at(vxl_fbx_geometry *geometry, const vxl_fbx_layer *layer, uint32_t place) {
    int32_t value = (int32_t)place;
    if (layer->references.record)
        value = place < layer->references.count ? layer->references.integers[place] : INT32_MAX;
    const uint64_t first = (uint64_t)(uint32_t)value * layer->width;
    if (first + layer->width <= layer->values.count)
        return layer->values.floats + first;
    geometry->has_bad_layer |= value >= 0 && layer->kind >= VXL_FBX_COLOURS;
    return layer->values.floats + layer->values.count;
}

static inline uint64_t bits_of_pair(const float *pair) {
    uint64_t bits = 0;
    memcpy(&bits, pair, sizeof bits);
    return bits;
}

/* A value has two to four floats, so its first two and its last two are all of it. */
static inline bool has_values(const vertex_splitter *work, uint32_t vertex, const float *const *values) {
    const float *row = work->geometry->rows.at + (size_t)vertex * work->geometry->row_width;
    bool is_same = true;
    for (uint32_t i = 0; i < work->layer_count; i++) {
        const float *own = row + work->layers[i]->offset;
        const uint32_t last = work->layers[i]->width - 2;
        is_same &= bits_of_pair(own) == bits_of_pair(values[i]) &&
                   bits_of_pair(own + last) == bits_of_pair(values[i] + last);
    }
    return is_same;
}

static inline void set_values(const vertex_splitter *work, uint32_t vertex, const float *const *values) {
    float *row = work->geometry->rows.at + (size_t)vertex * work->geometry->row_width;
    for (uint32_t i = 0; i < work->layer_count; i++) {
        const uint32_t last = work->layers[i]->width - 2;
        memcpy(row + work->layers[i]->offset, values[i], sizeof(float[2]));
        memcpy(row + work->layers[i]->offset + last, values[i] + last, sizeof(float[2]));
    }
}

static vxl_status add_part(vertex_splitter *work, uint32_t vertex, const float *const *values,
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
static inline vxl_status find_part(vertex_splitter *work, const float *const *values, uint32_t *vertex) {
    const uint32_t first = *vertex;
    if (work->links.at[first] == 0) {
        work->links.at[first] = 1 + first;
        set_values(work, first, values);
        return VXL_OK;
    }
    for (int compared = 0; !has_values(work, *vertex, values); compared++) {
        *vertex = work->links.at[*vertex] - 1;
        if (*vertex == first || compared == MOST_COMPARED)
            return add_part(work, first, values, vertex);
    }
    return VXL_OK;
}

/* The list of corners gets the parts in place of the vertices. */
static vxl_status split_corners(vertex_splitter *work, const vxl_fbx_polygon *polygon) {
    vxl_fbx_geometry *geometry = work->geometry;
    uint32_t *vertices = (uint32_t *)geometry->corners.integers;
    for (uint32_t corner = polygon->first, end = corner + polygon->count; corner < end; corner++) {
        const float *values[VXL_FBX_MAX_LAYERS];
        for (uint32_t i = 0; i < work->layer_count; i++)
            values[i] = value_at(geometry, work->layers[i],
                                 vxl_fbx_place_in(work->layers[i], polygon, corner, vertices[corner]));
        VXL_TRY(find_part(work, values, &vertices[corner]));
    }
    return VXL_OK;
}

/* Vertex alpha is ignored, so the fourth channel is free to mark the corners that have a colour. */
static void mark_colours(vxl_fbx_geometry *geometry, const vxl_fbx_layer *colours) {
    const float least_white = 254.5F / 255;
    geometry->is_unpainted = true;
    for (size_t i = 0; i < colours->values.count / 4; i++) {
        float *rgba = colours->values.floats + 4 * i;
        geometry->is_unpainted &= rgba[0] >= least_white && rgba[1] >= least_white && rgba[2] >= least_white;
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

static vxl_status split_vertices(vertex_splitter *work) {
    vxl_fbx_geometry *geometry = work->geometry;
    const size_t count = geometry->point_count;
    lay_out_rows(work);
    if (work->layer_count == 0)
        return VXL_OK;
    VXL_TRY(VXL_RESERVE(NULL, work->links, count));
    VXL_TRY(VXL_RESERVE(NULL, geometry->rows, count * geometry->row_width));
    work->links.count = count;
    geometry->rows.count = count * geometry->row_width;
    memset(work->links.at, 0, count * sizeof *work->links.at);
    memset(geometry->rows.at, 0, geometry->rows.count * sizeof *geometry->rows.at);
    for (size_t i = 0; i < geometry->polygons.count; i++)
        VXL_TRY(split_corners(work, &geometry->polygons.at[i]));
    return VXL_OK;
}

vxl_status vxl_fbx_apply_layers(vxl_fbx_geometry *geometry) {
    if (geometry->triangle_count == 0)
        return VXL_OK;
    vertex_splitter work = {geometry};
    const vxl_status status = split_vertices(&work);
    free(work.links.at);
    geometry->vertex_count = geometry->point_count + (uint32_t)geometry->origins.count;
    for (size_t i = 0; i < geometry->triangle_count; i++) {
        uint32_t *corners = geometry->faces[i].corners;
        for (int k = 0; k < 3; k++)
            corners[k] = (uint32_t)geometry->corners.integers[corners[k]];
    }
    return status;
}

void vxl_fbx_copy_to_parts(const vxl_fbx_geometry *geometry, float *values, size_t width) {
    for (size_t i = 0; values && i < geometry->origins.count; i++)
        memcpy(values + (geometry->point_count + i) * width, values + geometry->origins.at[i] * width,
               width * sizeof *values);
}
