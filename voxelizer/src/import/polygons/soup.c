/* A soup's storage. */
#include "import/polygons/soup.h"

vxl_status vxl_soup_make_array(vxl_context *context, vxl_soup *soup, int array, uint64_t count) {
    if (count > 4000000000U)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it has more than 4,000,000,000 vertices");
    soup->counts[array] = (uint32_t)count;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, soup->values[array], (count + 1) * vxl_array_width(array)));
    return array == VXL_POSITIONS ? VXL_ALLOCATE_LARGE(context, soup->points, 3 * (count + 1)) : VXL_OK;
}

vxl_status vxl_soup_make_lists(vxl_context *context, vxl_soup *soup, size_t count) {
    VXL_TRY(VXL_RESERVE(context, soup->lists, count));
    while (count-- > 0)
        soup->lists.at[soup->lists.count++] = (vxl_face_list){0};
    return VXL_OK;
}

vxl_status vxl_soup_share_block(vxl_context *context, vxl_soup *soup) {
    size_t total = 0;
    for (size_t i = 0; i < soup->lists.count; i++)
        total += soup->lists.at[i].faces[0].capacity;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, soup->block, (total + 1) * vxl_count_bits(soup->indexed)));
    vxl_face *next = soup->block;
    for (vxl_face_list *list = soup->lists.at; list < VXL_END(soup->lists); list++) {
        list->is_in_block = true;
        for (int array = 0; array < VXL_SOUP_ARRAYS; array++) {
            if (!(soup->indexed >> array & 1))
                continue;
            list->faces[array].at = next;
            next += list->faces[array].capacity = list->faces[0].capacity;
        }
    }
    return VXL_OK;
}

vxl_status vxl_soup_add_run(vxl_context *context, vxl_soup *soup, vxl_run_of_faces run) {
    vxl_run_of_faces *last = soup->runs.count > 0 ? &soup->runs.at[soup->runs.count - 1] : NULL;
    if (last && last->node == run.node && last->material == run.material && last->arrays == run.arrays &&
        last->list == run.list) {
        last->face_count += run.face_count;
        return VXL_OK;
    }
    return run.face_count > 0 ? VXL_PUSH(context, soup->runs, run) : VXL_OK;
}

/* The scale is the one that most colours fit, so that a stray value cannot darken the rest. */
void vxl_soup_scale_colours(vxl_soup *soup, bool are_whole_numbers) {
    float *values = soup->values[VXL_COLOURS];
    const size_t count = 4 * (size_t)soup->counts[VXL_COLOURS];
    size_t shares = 0;
    size_t bytes = 0;
    size_t words = 0;
    for (size_t i = 0; i < count; i += 4) {
        const double brightest = vxl_max(values[i], vxl_max(values[i + 1], values[i + 2]));
        if (brightest > 0)
            ++*(brightest > 2 * UINT8_MAX                              ? &words
                : brightest > VXL_BRIGHTEST_SHARE || are_whole_numbers ? &bytes
                                                                       : &shares);
    }
    if (shares >= bytes + words)
        return;
    for (size_t i = 0; i < count; i++)
        values[i] /= words > bytes ? UINT16_MAX : UINT8_MAX;
}

static vxl_status move_out_of_block(vxl_face_list *list) {
    vxl_status status = VXL_OK;
    for (int array = 0; array < VXL_SOUP_ARRAYS; array++) {
        const vxl_face *in_block = list->faces[array].at;
        const size_t count = list->faces[array].count;
        memset(&list->faces[array], 0, sizeof list->faces[array]);
        if (status == VXL_OK && count > 0 &&
            (status = VXL_RESERVE(NULL, list->faces[array], 2 * count)) == VXL_OK) {
            memcpy(list->faces[array].at, in_block, count * sizeof *in_block);
            list->faces[array].count = count;
        }
    }
    list->is_in_block = false;
    return status;
}

vxl_status vxl_face_list_reserve(vxl_face_list *list, unsigned indexed, size_t faces) {
    if (list->faces[0].count + faces > VXL_MAX_TRIANGLES)
        return VXL_ERROR_LIMIT;
    if (list->is_in_block)
        VXL_TRY(move_out_of_block(list));
    /* The positions come last, since callers look only at their capacity. */
    for (int array = VXL_SOUP_ARRAYS - 1; array >= 0; array--)
        VXL_TRY(VXL_RESERVE(NULL, list->faces[array], indexed >> array & 1 ? faces : 0));
    return VXL_OK;
}

vxl_status vxl_face_list_failure(vxl_context *context, vxl_status status) {
    if (status == VXL_ERROR_LIMIT)
        return VXL_FAIL(
            context, status,
            "it has more than 1,000,000,000 triangles, or a concave polygon of more than 65,536 corners");
    return status == VXL_OK ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

void vxl_soup_free(vxl_soup *soup) {
    for (int array = 0; array < VXL_SOUP_ARRAYS; array++) {
        free(soup->values[array]);
        for (size_t i = 0; i < soup->lists.count; i++)
            free(soup->lists.at[i].is_in_block ? NULL : soup->lists.at[i].faces[array].at);
    }
    for (size_t i = 0; i < soup->lists.count; i++)
        free(soup->lists.at[i].fans.at);
    VXL_FREE_ALL(soup->block, soup->points, soup->lists.at, soup->runs.at);
}
