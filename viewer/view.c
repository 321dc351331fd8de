#include "view.h"

/* The clipping box is this much larger, so that a face of the model that lies exactly on its border is kept.
 */
#define CLIP_SLACK 0.02F

view default_view(void) {
    return (view){.camera = camera_from(VIEW_ISO),
                  .shows_model = true,
                  .shows_octree = true,
                  .wipe = 0.5F,
                  .cut.axis = NO_CUT,
                  .background = DEFAULT_BACKGROUND};
}

static bool shows_both(const view *how, const document *shown) {
    return how->shows_octree && how->shows_model && shown->scene;
}

bool view_has_wipe(const view *how, const document *shown) {
    return shows_both(how, shown) && how->overlaid;
}

static int pane_width(const view *how, const document *shown, int width) {
    return shows_both(how, shown) && !how->overlaid && width > 1 ? width / 2 : width;
}

void view_keep_framed(view *how, const document *shown, int width, int height) {
    if (!how->camera.follows_frame)
        return;
    /* Seen at a slant, the volume's corners stand far out from most shapes. But a slice reaches them, and a
     * tileset's outline changes as it loads. */
    const bool whole_volume = how->camera.orthographic || has_channel(FIELD_CHANNELS, shown->channel) ||
                              shown->is_misaligned || shown->tiles || shown->outline.count == 0;
    const box *around = whole_volume ? &shown->extent : &shown->outline.bounds;
    framing frame = framing_begin(&how->camera, glms_vec3_center(around->low, around->high),
                                  (float)pane_width(how, shown, width) / (float)height);
    if (whole_volume)
        framing_add(&frame, shown->extent);
    for (int i = 0; i < shown->outline.count; i++)
        framing_add(&frame, shown->outline.boxes[i]);
    camera_frame(&how->camera, &frame);
}

int view_panes(const view *how, const document *shown, int width, int height, pane panes[MAX_PANES]) {
    const int first_width = pane_width(how, shown, width);
    const int count = first_width < width ? 2 : 1;
    const int wipe_column = view_has_wipe(how, shown) ? (int)lroundf(how->wipe * (float)width) : 0;
    panes[0] = (pane){.width = first_width,
                      .has_model = how->shows_model && shown->scene,
                      .first_voxel_column = how->shows_octree && count == 1 ? wipe_column : first_width};
    panes[1] = (pane){.x = first_width, .width = width - first_width, .first_voxel_column = first_width};
    /* Coarse cells reach beyond the volume. */
    const box all = {shown->extent.low,
                     glms_vec3_adds(shown->extent.high, (float)document_cell_side(shown) - 1)};
    for (int i = 0; i < count; i++)
        panes[i].frustum = camera_frustum(&how->camera, all, (float)panes[i].width / (float)height);
    return count;
}

cutting_plane view_middle_cut(const view *how, const document *shown, int axis) {
    const bool keeps_low = camera_frustum(&how->camera, shown->extent, 1).forward.raw[axis] <= 0;
    return (cutting_plane){axis, (int)(shown->info.size[axis] + keeps_low) / 2, keeps_low};
}

cutting_plane view_first_cut(const view *how, const document *shown) {
    if (!has_channel(shown->info.channels & FIELD_CHANNELS, shown->channel))
        return (cutting_plane){NO_CUT};
    /* The first view looks along x and z alike, and takes z. */
    const vec3s forward = glms_vec3_abs(camera_frustum(&how->camera, shown->extent, 1).forward);
    return view_middle_cut(how, shown,
                           forward.z > glms_vec3_max(forward) - 0.01F ? 2 : forward.y > forward.x);
}

cell_range view_cells(const view *how, const document *shown) {
    const uint32_t *size = shown->level.size;
    cell_range cells = {.high = {(int32_t)size[0], (int32_t)size[1], (int32_t)size[2]}};
    const int32_t side = (int32_t)document_cell_side(shown);
    if (how->cut.axis != NO_CUT && how->cut.keeps_low)
        cells.high[how->cut.axis] = (how->cut.position + side - 1) / side;
    else if (how->cut.axis != NO_CUT)
        cells.low[how->cut.axis] = how->cut.position / side;
    return cells;
}

box view_model_box(const view *how, const document *shown) {
    box kept = shown->extent;
    for (int axis = 0; axis < 3; axis++) {
        kept.low.raw[axis] += (float)shown->grid.margin[axis];
        kept.high.raw[axis] -= (float)shown->grid.margin[axis];
    }
    if (how->cut.axis != NO_CUT)
        (how->cut.keeps_low ? &kept.high : &kept.low)->raw[how->cut.axis] = (float)how->cut.position;
    return (box){glms_vec3_subs(kept.low, CLIP_SLACK), glms_vec3_adds(kept.high, CLIP_SLACK)};
}
