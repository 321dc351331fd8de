/* From a soup to meshes. Concave polygons are triangulated, points recentred, and faces gathered by node and
 * material. */
#include "base/task_queue.h"
#include "import/polygons/polygons.h"
#include "import/polygons/soup.h"

typedef struct fan_scratch {
    VXL_LIST(uint32_t) corners;
    VXL_LIST(vxl_face) triangles;
} fan_scratch;

static void corners_of_fan(const vxl_face *faces, uint32_t count, uint32_t *corners) {
    corners[0] = faces[0].corners[0];
    corners[1] = faces[0].corners[1];
    for (uint32_t k = 2; k < count; k++)
        corners[k] = faces[k - 2].corners[2];
}

static vxl_status triangulate_fan(const vxl_soup *soup, vxl_face_list *list, vxl_fan fan,
                                  fan_scratch *scratch) {
    VXL_TRY(VXL_RESERVE(NULL, scratch->corners, fan.corner_count));
    uint32_t *corners = scratch->corners.at;
    corners_of_fan(list->faces[0].at + fan.first_face, fan.corner_count, corners);
    if (vxl_fan_covers_polygon(soup->points, corners, fan.corner_count))
        return VXL_OK;
    VXL_TRY(VXL_RESERVE(NULL, scratch->triangles, fan.corner_count));
    VXL_TRY(vxl_triangulate(soup->points, corners, fan.corner_count, scratch->triangles.at));
    for (int array = 0; array < VXL_SOUP_ARRAYS; array++) {
        if (!(soup->indexed >> array & 1))
            continue;
        vxl_face *faces = list->faces[array].at + fan.first_face;
        corners_of_fan(faces, fan.corner_count, corners);
        for (uint32_t i = 0; i < 3 * (fan.corner_count - 2); i++)
            faces[i / 3].corners[i % 3] = corners[scratch->triangles.at[i / 3].corners[i % 3]];
    }
    return VXL_OK;
}

static void find_centre(const vxl_soup *soup, double centre[3]) {
    size_t faces = 0;
    for (size_t i = 0; i < soup->lists.count; i++)
        faces += soup->lists.at[i].faces[0].count;
    vxl_bounds bounds = VXL_NO_BOUNDS;
    for (size_t i = 0, face = 0; i < soup->lists.count; face -= soup->lists.at[i++].faces[0].count) {
        const vxl_face_list *list = &soup->lists.at[i];
        for (; face < list->faces[0].count; face += vxl_centre_sample_step(faces))
            vxl_bounds_include_face(&bounds, soup->points, &list->faces[0].at[face]);
    }
    vxl_choose_centre(&bounds, centre);
}

typedef struct mesh_maker {
    vxl_import *import;
    vxl_soup *soup;
    double centre[3];
    VXL_LIST(vxl_face) indices[VXL_SOUP_ARRAYS];
    bool is_all_white; /* for the node whose meshes are being added */
} mesh_maker;

/* Triangulates one face list's concave polygons, and recentres an equal share of the points. */
static void finish_list(void *argument, size_t index) {
    const mesh_maker *work = argument;
    vxl_soup *soup = work->soup;
    vxl_face_list *list = &soup->lists.at[index];
    fan_scratch scratch = {0};
    for (size_t i = 0; i < list->fans.count && list->status == VXL_OK; i++)
        list->status = triangulate_fan(soup, list, list->fans.at[i], &scratch);
    VXL_FREE_ALL(scratch.corners.at, scratch.triangles.at);

    const size_t count = soup->counts[VXL_POSITIONS];
    const size_t end = count * (index + 1) / soup->lists.count;
    const size_t first = count * index / soup->lists.count;
    vxl_subtract_centre(soup->points + 3 * first, end - first, work->centre,
                        soup->values[VXL_POSITIONS] + 3 * first);
}

/* Orders runs by mesh. Returns 0 for runs of the same mesh. */
static int compare_meshes(const vxl_run_of_faces *a, const vxl_run_of_faces *b) {
    if (a->node != b->node)
        return vxl_compare_numbers(a->node, b->node);
    if (a->material != b->material)
        return vxl_compare_numbers(a->material, b->material);
    return vxl_compare_numbers(a->arrays >> VXL_UVS, b->arrays >> VXL_UVS);
}

static int compare_runs(const void *first, const void *second) {
    const vxl_run_of_faces *a = first;
    const vxl_run_of_faces *b = second;
    if (compare_meshes(a, b) != 0)
        return compare_meshes(a, b);
    return a->list != b->list ? vxl_compare_numbers(a->list, b->list)
                              : vxl_compare_numbers(a->first_face, b->first_face);
}

static bool has_only_white(const vxl_soup *soup, const vxl_run_of_faces *run) {
    const float white = 254.5F / 255;
    const int array = soup->indexed >> VXL_COLOURS & 1 ? VXL_COLOURS : VXL_POSITIONS;
    const vxl_face *faces = soup->lists.at[run->list].faces[array].at + run->first_face;
    for (size_t i = 0; i < 3 * (size_t)run->face_count; i++) {
        const float *rgba = soup->values[VXL_COLOURS] + 4 * (size_t)faces[i / 3].corners[i % 3];
        if (rgba[3] != 0 && !(rgba[0] >= white && rgba[1] >= white && rgba[2] >= white))
            return false;
    }
    return true;
}

/* Whether all vertex colours are white in the node whose runs start at `first`. They are looked at only if
 * they could hide a material's colour. */
static bool is_all_white(const mesh_maker *work, const vxl_run_of_faces *first) {
    const vxl_run_of_faces *end = first;
    bool has_both = false;
    for (; end < VXL_END(work->soup->runs) && end->node == first->node; end++)
        has_both |= (end->arrays >> VXL_COLOURS & 1) && end->material != VXL_ABSENT &&
                    work->import->materials.at[end->material].has_colour;
    for (const vxl_run_of_faces *run = first; has_both && run < end; run++) {
        if ((run->arrays >> VXL_COLOURS & 1) && !has_only_white(work->soup, run))
            return false;
    }
    return has_both;
}

static vxl_status import_runs(mesh_maker *work, const vxl_run_of_faces *runs, size_t count) {
    static const vxl_slot slots[VXL_SOUP_ARRAYS] = {VXL_SLOT_POSITION, VXL_SLOT_NORMAL, VXL_SLOT_UV,
                                                    VXL_SLOT_COLOUR};
    vxl_import *import = work->import;
    const vxl_soup *soup = work->soup;
    uint64_t triangles = 0;
    unsigned arrays = 0; /* the runs differ only in whether they have normals */
    for (size_t i = 0; i < count; i++) {
        triangles += runs[i].face_count;
        arrays |= runs[i].arrays;
    }
    vxl_face *faces = NULL;
    VXL_TRY(vxl_import_faces(import, triangles, &faces));
    vxl_file_mesh desc = {(uint32_t)triangles, runs[0].material, .fourth_channel = VXL_ALPHA_MARKS_COLOURED,
                          .is_all_white = work->is_all_white};
    memcpy(desc.centre, work->centre, sizeof desc.centre);
    for (int array = 0; array < VXL_SOUP_ARRAYS; array++) {
        if (!(arrays >> array & 1))
            continue;
        const bool is_indexed = soup->indexed >> array & 1;
        const bool is_apart = is_indexed && array != VXL_POSITIONS;
        VXL_TRY(VXL_RESERVE(import->context, work->indices[array], is_apart ? triangles : 0));
        vxl_face *indices = is_apart ? work->indices[array].at : faces;
        desc.slots[slots[array]] = vxl_floats(soup->values[array], soup->counts[array],
                                              vxl_array_width(array) * sizeof(float), indices);
        for (const vxl_run_of_faces *run = runs; is_indexed && run < runs + count; run++)
            indices = vxl_mempcpy(indices, soup->lists.at[run->list].faces[array].at + run->first_face,
                                  run->face_count * sizeof *indices);
    }
    vxl_offer_uvs_to_all_maps(&desc);
    VXL_TRY(vxl_import_mesh(import, &desc));
    return vxl_import_attach(import, runs[0].node, (uint32_t)import->scene->meshes.count - 1, NULL);
}

static vxl_status import_meshes(mesh_maker *work) {
    const vxl_run_of_faces *runs = work->soup->runs.at;
    const size_t count = work->soup->runs.count;
    VXL_SORT(work->soup->runs, compare_runs);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_meshes(&runs[first], &runs[end]) == 0)
            end++;
        if (first == 0 || runs[first].node != runs[first - 1].node)
            work->is_all_white = is_all_white(work, runs + first);
        VXL_TRY(import_runs(work, runs + first, end - first));
        VXL_TRY(vxl_progress(work->import->context, VXL_STAGE_LOAD, 0.8 + 0.1 * (double)end / (double)count));
    }
    return VXL_OK;
}

vxl_status vxl_soup_import(vxl_import *import, vxl_soup *soup) {
    mesh_maker work = {import, soup};
    find_centre(soup, work.centre);
    VXL_TRY(vxl_parallel(import->context, (vxl_progress_range){VXL_STAGE_LOAD, 0.45, 0.5}, soup->lists.count,
                         finish_list, &work));
    for (size_t i = 0; i < soup->lists.count; i++)
        VXL_TRY(vxl_face_list_failure(import->context, soup->lists.at[i].status));
    free(soup->points);
    soup->points = NULL;

    for (size_t i = 0; i < soup->runs.count; i++) {
        const vxl_run_of_faces *run = &soup->runs.at[i];
        if (run->material != VXL_ABSENT && (run->arrays >> VXL_UVS & 1))
            import->materials.at[run->material].is_mapped = true;
    }
    VXL_TRY(vxl_import_textures(import));
    const vxl_status status = import_meshes(&work);
    for (int array = 0; array < VXL_SOUP_ARRAYS; array++)
        free(work.indices[array].at);
    return status;
}
