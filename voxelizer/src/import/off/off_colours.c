#include "import/off/off_colours.h"

void vxl_off_keep_vertex_colour(vxl_off_colours *colours, size_t vertex, const double *numbers, int count) {
    if (count < 3) {
        colours->has_map_index |= colours->are_announced && count == 1;
    } else if (count > 4 && !colours->are_announced) {
        colours->has_unknown_values = true;
    } else {
        vxl_soup_set_colour(colours->soup, vertex, numbers);
        colours->on_vertices = true;
        colours->has_negative |= numbers[0] < 0 || numbers[1] < 0 || numbers[2] < 0;
    }
}

static void divide_by_255(const vxl_soup *soup, uint32_t index) {
    for (size_t channel = 0; channel < 3; channel++)
        soup->values[VXL_COLOURS][4 * (size_t)index + channel] /= 255;
}

/* The format puts integers on a scale to 255 and other numbers on one to 1, face by face. Programs also write
 * 1.0 as 1, and 255 as 255.0. */
vxl_status vxl_off_keep_face_colour(vxl_off_colours *colours, uint32_t face, const double *numbers, int count,
                                    bool are_integers) {
    colours->has_map_index |= count == 1;
    if (count < 3)
        return VXL_OK;
    const uint32_t index = colours->soup->counts[VXL_POSITIONS] + face;
    vxl_soup_set_colour(colours->soup, index, numbers);
    if (vxl_max_abs(numbers) > (are_integers ? 1 : VXL_BRIGHTEST_SHARE)) {
        divide_by_255(colours->soup, index);
        colours->in_bytes++;
    } else if (are_integers) {
        return VXL_APPEND(colours->import->context, colours->in_doubt, &index, 1);
    } else {
        colours->in_shares++;
    }
    return VXL_OK;
}

static void note(const vxl_off_colours *colours, const char *text) {
    VXL_NOTE(colours->import, "%s", text);
}

bool vxl_off_settle_colours(vxl_off_colours *colours) {
    vxl_soup *soup = colours->soup;
    const bool on_faces = colours->in_bytes + colours->in_shares + colours->in_doubt.count > 0;
    /* Without a C, numbers after the vertices are normals if any is negative, and the faces' colours win. */
    if (colours->on_vertices && (colours->are_announced || !(colours->has_negative || on_faces))) {
        soup->indexed = 1U << VXL_POSITIONS;
        soup->counts[VXL_COLOURS] = soup->counts[VXL_POSITIONS];
        vxl_soup_scale_colours(soup, false);
        return true;
    }
    for (size_t i = 0; colours->in_bytes > colours->in_shares && i < colours->in_doubt.count; i++)
        divide_by_255(soup, colours->in_doubt.at[i]);
    if (colours->has_map_index)
        note(colours,
             "some of its colours are indices into a colour map, which an OFF does not hold, so they "
             "are grey; save it with r g b colours");
    if (colours->has_unknown_values && !on_faces)
        note(colours, "its vertices have more numbers than its header announces, which were skipped; if they "
                      "are normals and colours, start it with CNOFF");
    return on_faces;
}
