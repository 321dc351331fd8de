/* Files that are dropped, that change on disk, or that the window writes. */
#include "draw/screenshot.h"
#include "notice.h"
#include "window/app.h"

#include <voxelizer/tileset.h>

/* Polling works for links, network disks and files replaced by renaming, where inotify would not. */
#define SECONDS_BETWEEN_POLLS 0.2

static void on_drop(GLFWwindow *window, int count, const char **paths) {
    app *self = app_of(window);
    document *shown = self->document;
    bool new_octree = false;
    bool new_model = false;
    forget_notice();
    for (int i = 0; i < count; i++) {
        if (vxl_is_voxel_file(paths[i]) || vxl_is_tileset_file(paths[i]))
            new_octree |= document_open_octree(shown, paths[i]);
        else
            new_model |= document_open_model(shown, paths[i]);
    }
    mark_stale(self, CHANGED);
    if (!new_octree && !new_model)
        return;
    if (!new_model && !document_model_fits(shown))
        document_close_model(shown); /* the model belonged to the previous octree */
    document_align(shown);
    self->view.shows_model |= new_model;
    self->view.shows_octree |= new_octree;
    if (new_octree) {
        self->view.camera.follows_frame = true;
        self->view.cut = view_first_cut(&self->view, shown);
    }
}

void listen_for_drops(app *self) {
    glfwSetDropCallback(self->window, on_drop);
}

static bool is_same(const vxl_file_info *a, const vxl_file_info *b) {
    return vxl_is_same_id(a->id, b->id) && a->bytes == b->bytes && vxl_is_same_time(a->changed, b->changed);
}

/* Returns true once for each change. The file must be the same in two polls, so that one that is still being
 * written is left alone. */
static bool has_changed(input_file *file, vxl_file_info *seen) {
    const vxl_file_info now = file->path ? vxl_info_of_path(file->path) : (vxl_file_info){0};
    if (now.kind == VXL_NO_FILE)
        return false;
    const bool changed = is_same(&now, seen) && !is_same(&now, &file->status);
    *seen = now;
    if (changed)
        file->status = now;
    return changed;
}

/* Keeps the view on the same part of a model that was voxelized at another size. Where the proportions differ
 * by more than rounding, it is the bounds that changed, and the cells are taken to be the same. */
static void follow_new_size(view *how, vec3s before, vec3s after) {
    float factor = glms_vec3_max(after) / glms_vec3_max(before);
    if (glms_vec3_norm_inf(glms_vec3_sub(after, glms_vec3_scale(before, factor))) > factor + 1)
        factor = 1;
    how->camera.target = glms_vec3_scale(how->camera.target, factor);
    how->camera.distance *= factor;
    if (how->cut.axis != NO_CUT)
        how->cut.position = (int)fminf(roundf((float)how->cut.position * factor), after.raw[how->cut.axis]);
}

void poll_files(app *self) {
    if (glfwGetTime() < self->next_poll)
        return;
    self->next_poll = glfwGetTime() + SECONDS_BETWEEN_POLLS;
    document *shown = self->document;
    const bool octree_changed = has_changed(&shown->octree_file, &self->seen_octree);
    const bool model_changed = has_changed(&shown->model_file, &self->seen_model);
    if (!octree_changed && !model_changed)
        return;
    forget_notice();
    const vec3s before = document_volume(shown);
    const uint32_t coarse_level = shown->coarse.octree ? shown->level.levels : 0;
    if (octree_changed && document_open_octree(shown, shown->octree_file.path) && coarse_level > 0)
        document_show_level(shown, coarse_level);
    if (model_changed)
        document_open_model(shown, shown->model_file.path);
    document_align(shown);
    follow_new_size(&self->view, before, document_volume(shown));
    mark_stale(self, CHANGED);
}

void take_screenshot(app *self) {
    char name[32];
    unsigned number = 0;
    do
        snprintf(name, sizeof name, "screenshot-%03u.png", ++number);
    while (vxl_info_of_entry(name).kind != VXL_NO_FILE);
    if (renderer_stream_all(&self->renderer, self->document, &self->view, self->width, self->height) &&
        save_screenshot(&self->renderer, self->document, &self->view, self->width, self->height, name))
        notify("note", "saved %s", name);
}
