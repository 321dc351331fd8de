/* From a geometry's polygons to triangles, grouped by material, with each layer's index for each corner. A
 * polygon's last vertex is stored as its complement, and so is negative. */
#include "import/fbx/geometry.h"
#include "import/polygons/triangulate.h"

#include <stdlib.h>

typedef struct polygon {
    uint32_t number, first, count; /* the last two in the list of corners */
} polygon;

typedef struct splitter {
    vxl_fbx_geometry *geometry;
    const vxl_fbx_layer *choices[VXL_FBX_CHOICES];
    vxl_fbx_index groups; /* by their choices */
    VXL_LIST(polygon) polygons;
    uint32_t *polygon_groups;    /* NULL if all polygons choose alike */
    uint32_t *triangle_polygons; /* NULL unless a layer is by polygon */
} splitter;

static const uint32_t *vertices_of(const splitter *work, const polygon *shape) {
    return (const uint32_t *)work->geometry->polygons.integers + shape->first;
}

/* It leaves plain vertex numbers behind. Some exporters forget to mark the last polygon's end. */
static vxl_status list_polygons(splitter *work) {
    vxl_fbx_geometry *geometry = work->geometry;
    int32_t *indices = geometry->polygons.integers;
    const uint32_t count = geometry->polygons.count;
    VXL_TRY(VXL_RESERVE(NULL, work->polygons, count / 3 + 1));
    for (uint32_t i = 0, first = 0, number = 0; i < count; i++) {
        const bool is_last = indices[i] < 0;
        indices[i] = is_last ? ~indices[i] : indices[i];
        if ((uint32_t)indices[i] >= geometry->vertex_count)
            return VXL_ERROR_DATA;
        if (!is_last && i + 1 < count)
            continue;
        if (i - first >= 2) {
            work->polygons.at[work->polygons.count++] = (polygon){number, first, i + 1 - first};
            geometry->triangle_count += i - first - 1;
        }
        first = i + 1;
        number++;
    }
    return VXL_OK;
}

static uint32_t choice_of(const splitter *work, const vxl_fbx_layer *layer, const polygon *shape) {
    if (!layer)
        return VXL_ABSENT;
    const uint32_t places[] = {[VXL_FBX_BY_CORNER] = shape->first,
                               [VXL_FBX_BY_VERTEX] = *vertices_of(work, shape),
                               [VXL_FBX_BY_POLYGON] = shape->number,
                               [VXL_FBX_ALL_SAME] = 0};
    const uint32_t place = places[layer->mapping];
    const int32_t choice = place < layer->values.count ? layer->values.integers[place] : -1;
    return choice < 0 ? VXL_ABSENT : (uint32_t)choice;
}

static vxl_status find_group(splitter *work, const polygon *shape, uint32_t *number) {
    enum { CHOICE_BITS = 21 };
    vxl_fbx_geometry *geometry = work->geometry;
    vxl_fbx_group group = {0};
    uint64_t key = 0;
    for (int i = 0; i < VXL_FBX_CHOICES; i++) {
        group.choices[i] = choice_of(work, work->choices[i], shape);
        key = key << CHOICE_BITS | vxl_min_size(group.choices[i], (1U << CHOICE_BITS) - 1);
    }
    *number = vxl_fbx_index_get(&work->groups, key, VXL_FBX_NO_NAME);
    if (*number != VXL_ABSENT)
        return VXL_OK;
    *number = (uint32_t)geometry->groups.count;
    VXL_TRY(VXL_APPEND(NULL, geometry->groups, &group, 1));
    return work->polygon_groups ? vxl_fbx_index_set(NULL, &work->groups, key, VXL_FBX_NO_NAME, *number)
                                : VXL_OK;
}

/* The groups get their places, and stay empty. */
static vxl_status make_groups(splitter *work) {
    vxl_fbx_geometry *geometry = work->geometry;
    bool is_uniform = true;
    for (int i = 0; i < VXL_FBX_CHOICES; i++) {
        work->choices[i] = vxl_fbx_layer_of(geometry, (vxl_fbx_layer_kind)(VXL_FBX_MATERIAL_CHOICE + i));
        is_uniform &= !work->choices[i] || work->choices[i]->mapping == VXL_FBX_ALL_SAME;
    }
    uint32_t only = 0;
    if (is_uniform)
        return find_group(work, work->polygons.at, &only);
    work->polygon_groups = calloc(work->polygons.count, sizeof *work->polygon_groups);
    if (!work->polygon_groups)
        return VXL_ERROR_MEMORY;
    for (size_t i = 0; i < work->polygons.count; i++) {
        VXL_TRY(find_group(work, &work->polygons.at[i], &work->polygon_groups[i]));
        geometry->groups.at[work->polygon_groups[i]].count += work->polygons.at[i].count - 2;
    }
    uint32_t first = 0;
    for (vxl_fbx_group *group = geometry->groups.at; group != VXL_END(geometry->groups); group++) {
        group->first = first;
        first += group->count;
        group->count = 0;
    }
    return VXL_OK;
}

/* Writes its triangles from `first` on. */
static vxl_status split_polygon(const splitter *work, const polygon *shape, uint32_t first) {
    const vxl_fbx_geometry *geometry = work->geometry;
    const uint32_t *vertices = vertices_of(work, shape);
    vxl_face *faces = geometry->faces + first;
    const bool is_fan =
        shape->count == 3 || vxl_fan_covers_polygon(geometry->points.doubles, vertices, shape->count);
    if (!is_fan && shape->count > VXL_MAX_CONCAVE_CORNERS)
        return VXL_ERROR_LIMIT;
    if (!is_fan && !vxl_triangulate(geometry->points.doubles, vertices, shape->count, &faces->corners))
        return VXL_ERROR_MEMORY;
    for (uint32_t i = 0; i < shape->count - 2; i++) {
        const vxl_face places = is_fan ? (vxl_face){{0, i + 1, i + 2}} : faces[i];
        for (int k = 0; k < 3; k++) {
            faces[i].corners[k] = vertices[places.corners[k]];
            if (geometry->corners)
                geometry->corners[first + i].corners[k] = shape->first + places.corners[k];
        }
        if (work->triangle_polygons)
            work->triangle_polygons[first + i] = shape->number;
    }
    return VXL_OK;
}

static bool has_mapping(const vxl_fbx_geometry *geometry, vxl_fbx_mapping mapping) {
    bool found = false;
    for (uint32_t i = 0; i < geometry->layer_count; i++)
        found |= geometry->layers[i].kind < VXL_FBX_MATERIAL_CHOICE && geometry->layers[i].mapping == mapping;
    return found;
}

static vxl_status split_polygons(splitter *work) {
    vxl_fbx_geometry *geometry = work->geometry;
    const size_t count = geometry->triangle_count;
    if (!(geometry->faces = vxl_large_zeros(count, sizeof(vxl_face))) ||
        (has_mapping(geometry, VXL_FBX_BY_CORNER) &&
         !(geometry->corners = vxl_large_zeros(count, sizeof(vxl_face)))) ||
        (has_mapping(geometry, VXL_FBX_BY_POLYGON) &&
         !(work->triangle_polygons = calloc(count, sizeof(uint32_t)))))
        return VXL_ERROR_MEMORY;
    for (size_t i = 0; i < work->polygons.count; i++) {
        vxl_fbx_group *group = &geometry->groups.at[work->polygon_groups ? work->polygon_groups[i] : 0];
        VXL_TRY(split_polygon(work, &work->polygons.at[i], group->first + group->count));
        group->count += work->polygons.at[i].count - 2;
    }
    return VXL_OK;
}

/* A negative reference is how exporters mark a corner that has no value. */
static uint32_t value_at(vxl_fbx_geometry *geometry, const vxl_fbx_layer *layer, uint32_t count,
                         uint32_t place) {
    int32_t value = (int32_t)place;
    if (layer->references.record)
        value = place < layer->references.count ? layer->references.integers[place] : INT32_MAX;
    if ((uint32_t)value < count)
        return (uint32_t)value;
    geometry->has_bad_layer |= value >= 0 && layer->kind >= VXL_FBX_COLOURS;
    return count;
}

static vxl_status index_layer(const splitter *work, vxl_fbx_layer *layer) {
    vxl_fbx_geometry *geometry = work->geometry;
    const uint32_t count = layer->values.count / layer->width;
    const bool is_by_corner = layer->mapping == VXL_FBX_BY_CORNER;
    vxl_face *places = is_by_corner                          ? geometry->corners
                       : layer->mapping == VXL_FBX_BY_VERTEX ? geometry->faces
                                                             : NULL;
    if (count == 0)
        return VXL_OK;
    memset(layer->values.floats + (size_t)count * layer->width, 0, layer->width * sizeof(float));
    if (places && !layer->references.record &&
        count >= (is_by_corner ? geometry->polygons.count : geometry->vertex_count)) {
        layer->indices = places;
        return VXL_OK;
    }
    layer->indices = vxl_large_zeros(geometry->triangle_count, sizeof *layer->indices);
    if (!layer->indices)
        return VXL_ERROR_MEMORY;
    for (size_t i = 0; i < geometry->triangle_count; i++) {
        const uint32_t shared = layer->mapping == VXL_FBX_BY_POLYGON ? work->triangle_polygons[i] : 0;
        for (int k = 0; k < 3; k++)
            layer->indices[i].corners[k] =
                value_at(geometry, layer, count, places ? places[i].corners[k] : shared);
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

static vxl_status make_triangles(splitter *work) {
    vxl_fbx_geometry *geometry = work->geometry;
    geometry->vertex_count = geometry->points.count / 3;
    VXL_TRY(list_polygons(work));
    if (geometry->triangle_count == 0)
        return VXL_OK;
    VXL_TRY(make_groups(work));
    VXL_TRY(split_polygons(work));
    for (uint32_t i = 0; i < geometry->layer_count; i++) {
        if (geometry->layers[i].kind < VXL_FBX_MATERIAL_CHOICE)
            VXL_TRY(index_layer(work, &geometry->layers[i]));
        if (geometry->layers[i].kind == VXL_FBX_COLOURS)
            mark_colours(geometry, &geometry->layers[i]);
    }
    return VXL_OK;
}

vxl_status vxl_fbx_make_triangles(vxl_fbx_geometry *geometry) {
    splitter work = {geometry};
    const vxl_status status = make_triangles(&work);
    free(work.groups.entries);
    free(work.polygons.at);
    free(work.polygon_groups);
    free(work.triangle_polygons);
    return status;
}
