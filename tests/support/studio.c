#include "studio.h"

#include <draw/offscreen.h>

renderer drawer;
document shown;

int open_studio(void **state) {
    if (open_shared_context(state) != 0 || !open_offscreen())
        return -1;
    shown.context = context;
    return renderer_open(&drawer) ? 0 : -1;
}

int close_studio(void **state) {
    document_close(&shown);
    renderer_close(&drawer);
    close_offscreen();
    return close_shared_context(state);
}

void put_on_show(vxl_octree *octree, vxl_scene *scene) {
    document_close(&shown);
    shown = (document){.context = context,
                       .octree_file.path = strdup("tree.svo"),
                       .finest.octree = octree,
                       .info = info_of(octree),
                       .scene = scene,
                       .grid.voxel_size = 1,
                       .model_changed = true};
    shown.extent.high = document_volume(&shown);
    assert_true(document_show_level(&shown, shown.info.levels));
}

void put_volume_on_show(vxl_voxels *volume) {
    vxl_octree *octree = NULL;
    assert_ok(vxl_octree_build(context, volume, &octree));
    put_on_show(octree, NULL);
    shown.finest.volume = volume;
    shown.finest.scale = measure_distances(context, volume);
}

const photo *photograph(view *how) {
    static photo photos[2];
    static size_t next;
    photo *taken = &photos[next++ % COUNT_OF(photos)];
    assert_true(renderer_load(&drawer, &shown));
    view_keep_framed(how, &shown, WIDTH, HEIGHT);
    uint8_t *pixels = renderer_capture(&drawer, &shown, how, WIDTH, HEIGHT);
    assert_non_null(pixels);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        memcpy(&taken->at[HEIGHT - 1 - i / WIDTH][i % WIDTH], pixels + 3 * i, 3);
    free(pixels);
    return taken;
}

uint32_t colour_at(const photo *taken, const view *how, int pane_number, vec3s point) {
    pane panes[MAX_PANES];
    assert_true(pane_number < view_panes(how, &shown, WIDTH, HEIGHT, panes));
    const pane *part = &panes[pane_number];
    const vec3s offset = glms_vec3_sub(point, part->frustum.eye);
    const float depth = part->frustum.perspective > 0 ? glms_vec3_dot(offset, part->frustum.forward) : 1;
    const float x = glms_vec3_dot(offset, part->frustum.right) / part->frustum.half_width / depth;
    const float y = glms_vec3_dot(offset, part->frustum.up) / part->frustum.half_height / depth;
    assert_true(fabsf(x) < 1 && fabsf(y) < 1);
    return taken->at[(int)((1 - y) / 2 * HEIGHT)][part->x + (int)((1 + x) / 2 * (float)part->width)];
}
