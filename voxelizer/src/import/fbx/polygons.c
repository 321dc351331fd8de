/* From a geometry's polygons to triangles, grouped by material. A polygon's last point is stored as its
 * complement, and so is negative. */
#include "import/polygons/polygons.h"
#include "import/fbx/geometry.h"

typedef struct splitter {
    vxl_fbx_geometry *geometry;
    const vxl_fbx_layer *choices[VXL_FBX_CHOICES];
    vxl_fbx_index groups;     /* by their choices */
    uint32_t *polygon_groups; /* NULL if all polygons choose alike */
} splitter;

static const uint32_t *points_of(const splitter *work, const vxl_fbx_polygon *shape) {
    return (const uint32_t *)work->geometry->corners.integers + shape->first;
}

/* Lists the polygons, and turns each negative last index into a plain one. Some exporters forget to mark the
 * last polygon's end. */
static vxl_status list_polygons(splitter *work) {
    vxl_fbx_geometry *geometry = work->geometry;
    int32_t *indices = geometry->corners.integers;
    const uint32_t count = geometry->corners.count;
    VXL_TRY(VXL_RESERVE(NULL, geometry->polygons, count / 3 + 1));
    for (uint32_t i = 0, first = 0, number = 0; i < count; i++) {
        const bool is_last = indices[i] < 0;
        indices[i] = is_last ? ~indices[i] : indices[i];
        if ((uint32_t)indices[i] >= geometry->point_count)
            return VXL_ERROR_DATA;
        if (!is_last && i + 1 < count)
            continue;
        if (i - first >= 2) {
            geometry->polygons.at[geometry->polygons.count++] =
                (vxl_fbx_polygon){number, first, i + 1 - first};
            geometry->triangle_count += i - first - 1;
        }
        first = i + 1;
        number++;
    }
    return VXL_OK;
}

static uint32_t choice_of(const splitter *work, const vxl_fbx_layer *layer, const vxl_fbx_polygon *shape) {
    if (!layer)
        return VXL_ABSENT;
    const uint32_t place = vxl_fbx_place_in(layer, shape, shape->first, *points_of(work, shape));
    const int32_t choice = place < layer->values.count ? layer->values.integers[place] : -1;
    return choice < 0 ? VXL_ABSENT : (uint32_t)choice;
}

static vxl_status find_group(splitter *work, const vxl_fbx_polygon *shape, uint32_t *number) {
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

/* Makes the groups and gives each its first face. Their counts stay 0. */
static vxl_status make_groups(splitter *work) {
    vxl_fbx_geometry *geometry = work->geometry;
    bool is_uniform = true;
    for (int i = 0; i < VXL_FBX_CHOICES; i++) {
        work->choices[i] = vxl_fbx_layer_of(geometry, (vxl_fbx_layer_kind)(VXL_FBX_MATERIAL_CHOICE + i));
        is_uniform &= !work->choices[i] || work->choices[i]->mapping == VXL_FBX_ALL_SAME;
    }
    uint32_t only = 0;
    if (is_uniform)
        return find_group(work, geometry->polygons.at, &only);
    VXL_TRY(VXL_ALLOCATE(NULL, work->polygon_groups, geometry->polygons.count));
    for (size_t i = 0; i < geometry->polygons.count; i++) {
        VXL_TRY(find_group(work, &geometry->polygons.at[i], &work->polygon_groups[i]));
        geometry->groups.at[work->polygon_groups[i]].count += geometry->polygons.at[i].count - 2;
    }
    uint32_t first = 0;
    for (vxl_fbx_group *group = geometry->groups.at; group != VXL_END(geometry->groups); group++) {
        group->first = first;
        first += group->count;
        group->count = 0;
    }
    return VXL_OK;
}

/* Most polygons are quads whose two halves face the same way. */
static bool fan_covers(const double *points, const uint32_t *corners, uint32_t count) {
    if (count != 4)
        return count == 3 || vxl_fan_covers_polygon(points, corners, count);
    double normals[2][3];
    for (int i = 0; i < 2; i++)
        vxl_area_normal(points + 3 * (size_t)corners[0], points + 3 * (size_t)corners[i + 1],
                        points + 3 * (size_t)corners[i + 2], normals[i]);
    return vxl_dot(normals[0], normals[1]) > 0 || vxl_fan_covers_polygon(points, corners, count);
}

static vxl_status split_polygon(const splitter *work, const vxl_fbx_polygon *shape, vxl_face *faces) {
    const double *points = work->geometry->points.doubles;
    const uint32_t *corners = points_of(work, shape);
    if (fan_covers(points, corners, shape->count)) {
        for (uint32_t i = 0; i < shape->count - 2; i++)
            faces[i] = (vxl_face){{shape->first, shape->first + i + 1, shape->first + i + 2}};
        return VXL_OK;
    }
    VXL_TRY(vxl_triangulate(points, corners, shape->count, faces));
    for (uint32_t i = 0; i < shape->count - 2; i++) {
        for (int k = 0; k < 3; k++)
            faces[i].corners[k] += shape->first;
    }
    return VXL_OK;
}

static vxl_status make_triangles(splitter *work) {
    vxl_fbx_geometry *geometry = work->geometry;
    geometry->point_count = geometry->points.count / 3;
    VXL_TRY(list_polygons(work));
    if (geometry->triangle_count == 0)
        return VXL_OK;
    VXL_TRY(make_groups(work));
    VXL_TRY(VXL_ALLOCATE_LARGE(NULL, geometry->faces, geometry->triangle_count));
    for (size_t i = 0; i < geometry->polygons.count; i++) {
        vxl_fbx_group *group = &geometry->groups.at[work->polygon_groups ? work->polygon_groups[i] : 0];
        VXL_TRY(
            split_polygon(work, &geometry->polygons.at[i], geometry->faces + group->first + group->count));
        group->count += geometry->polygons.at[i].count - 2;
    }
    return VXL_OK;
}

vxl_status vxl_fbx_make_triangles(vxl_fbx_geometry *geometry) {
    splitter work = {geometry};
    const vxl_status status = make_triangles(&work);
    VXL_FREE_ALL(work.groups.entries, work.polygon_groups);
    return status;
}

/* A sample of the faces is enough to find a centre. */
void vxl_fbx_find_centre(const vxl_fbx_geometry *geometry, const double *points, double centre[3]) {
    vxl_bounds bounds = VXL_NO_BOUNDS;
    for (size_t i = 0; i < geometry->triangle_count; i += vxl_centre_sample_step(geometry->triangle_count)) {
        vxl_face face = geometry->faces[i];
        for (uint32_t *corner = face.corners; corner < face.corners + 3; corner++)
            *corner = *corner < geometry->point_count ? *corner
                                                      : geometry->origins.at[*corner - geometry->point_count];
        vxl_bounds_include_face(&bounds, points, &face);
    }
    vxl_choose_centre(&bounds, centre);
}
