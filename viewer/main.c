/* Files are read, and so validated, before any GL context exists. */
#include "arguments.h"
#include "budget.h"
#include "draw/offscreen.h"
#include "draw/screenshot.h"
#include "notice.h"
#include "window/window.h"

#include <signals.h>
#include <stdlib.h>

/* A window may be open for long, and has no use for all that it once showed. */
#define USUAL_TILE_BYTES ((uint64_t)512 << 20)

static bool load_tiles(renderer *drawer, const arguments *wanted, subject *shown) {
    if (!shown->tiles)
        return true;
    const stream_state *tiles = stream_state_of(shown->tiles);
    if (!renderer_settle(drawer, shown, &wanted->view, wanted->width, wanted->height) || tiles->has_failed)
        return false;
    if (tiles->lacks_memory)
        notify("note", "%s: not all tiles for this view fit in %s, so %s", wanted->octree,
               as_bytes(shown->most_tile_bytes).text,
               tiles->tiles > 0 ? "some are coarser, or left out where it has no coarser level"
                                : "none is shown");
    return true;
}

static bool run_headless(arguments *wanted, subject *shown) {
    if (!open_offscreen())
        return false;
    view_keep_framed(&wanted->view, shown, wanted->width, wanted->height);
    renderer drawer;
    const bool saved =
        renderer_open(&drawer) && renderer_load(&drawer, shown) && load_tiles(&drawer, wanted, shown) &&
        save_screenshot(&drawer, shown, &wanted->view, wanted->width, wanted->height, wanted->screenshot);
    renderer_close(&drawer);
    close_offscreen();
    return saved;
}

static bool run(arguments *wanted) {
    const vxl_context_options options = {.struct_size = sizeof options, .log = notify_from_library};
    subject shown = {.grid_options = &wanted->grid,
                     .load_options = wanted->load,
                     .most_node_bytes = wanted->memory ? wanted->memory : default_node_bytes()};
    shown.most_tile_bytes =
        wanted->memory || shown.most_node_bytes < USUAL_TILE_BYTES ? shown.most_node_bytes : USUAL_TILE_BYTES;
    bool done = succeeded(NULL, vxl_context_create(&options, &shown.context)) &&
                subject_open_octree(&shown, wanted->octree) &&
                (!wanted->model || subject_open_model(&shown, wanted->model)) && subject_align(&shown);
    if (done)
        done = wanted->screenshot ? run_headless(wanted, &shown)
                                  : run_window(&shown, &wanted->view, wanted->width, wanted->height);
    subject_close(&shown);
    vxl_context_destroy(shown.context);
    return done;
}

int main(int argc, char **argv) {
    ignore_write_signals();
    arguments wanted;
    if (!parse_arguments(argc, argv, &wanted))
        return EXIT_USAGE;
    if (wanted.help)
        fputs(help_text, stdout);
    else if (wanted.version)
        printf("viewer %s\n", vxl_version());
    else if (!run(&wanted))
        return EXIT_FAILURE;
    return exit_status_after_flush(EXIT_SUCCESS);
}
