/* Files are read, and so validated, before any GL context exists. */
#include "arguments.h"
#include "budget.h"
#include "draw/offscreen.h"
#include "draw/screenshot.h"
#include "notice.h"
#include "platform/process.h"
#include "window/window.h"

#include <stdlib.h>

/* The default cap on a tileset's nodes. Without one, a window would keep every tile that it has ever shown.
 */
#define USUAL_TILE_BYTES ((uint64_t)512 << 20)

static bool load_tiles(renderer *drawer, const arguments *wanted, document *shown) {
    if (!shown->tiles)
        return true;
    const stream_state *tiles = stream_state_of(shown->tiles);
    if (!renderer_stream_all(drawer, shown, &wanted->view, wanted->width, wanted->height) ||
        tiles->has_failed)
        return false;
    if (tiles->lacks_memory)
        notify("note", "%s: not all tiles for this view fit in %s, so %s", wanted->octree,
               as_bytes(shown->most_tile_bytes).text,
               tiles->tiles > 0 ? "some are coarser, or left out where it has no coarser level"
                                : "none is shown");
    return true;
}

/* Returns the exit status. Whether a tileset has ids is known only once its tiles have loaded. */
static int shoot(renderer *drawer, const arguments *wanted, document *shown) {
    if (!renderer_load(drawer, shown) || !load_tiles(drawer, wanted, shown))
        return EXIT_FAILURE;
    if (!document_check_channel(shown, "error"))
        return EXIT_USAGE;
    return save_screenshot(drawer, shown, &wanted->view, wanted->width, wanted->height, wanted->screenshot)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

static int run_headless(arguments *wanted, document *shown) {
    if (!open_offscreen())
        return EXIT_FAILURE;
    view_keep_framed(&wanted->view, shown, wanted->width, wanted->height);
    renderer drawer;
    const int status = renderer_open(&drawer) ? shoot(&drawer, wanted, shown) : EXIT_FAILURE;
    renderer_close(&drawer);
    close_offscreen();
    return status;
}

/* The options that can be judged only once the files are open. */
static bool options_suit_files(const arguments *wanted, const document *shown) {
    const char *input =
        wanted->screenshot && !wanted->force ? document_file_at(shown, wanted->screenshot) : NULL;
    if (input)
        return WRONG("cannot write %s: it would replace %s, which the viewer reads; give the picture another "
                     "name, or use --force",
                     wanted->screenshot, input);
    const bool fits_a_grid = shown->scene && shown->info.voxel_size == 0;
    if (fits_a_grid && wanted->grid.options.in_metres && document_scene_info(shown).metres_per_unit == 0)
        return WRONG("%s: a length has a unit, but the model does not state its own; name that with --units",
                     wanted->model);
    return true;
}

static bool place_cut(view *how, const document *shown, cut_argument cut) {
    how->cut = !cut.text            ? view_first_cut(how, shown)
               : cut.axis == NO_CUT ? (cutting_plane){NO_CUT}
                                    : view_middle_cut(how, shown, cut.axis);
    if (!cut.text || cut.cell < 0)
        return true;
    if (cut.cell >= (long)shown->info.size[cut.axis])
        return WRONG("--cut %s is outside the grid, whose last cell along that axis is %u", cut.text,
                     shown->info.size[cut.axis] - 1);
    how->cut.position = (int)cut.cell + how->cut.keeps_low;
    return true;
}

static int show(arguments *wanted, document *shown) {
    if (!document_open_octree(shown, wanted->octree) ||
        (wanted->model && !document_open_model(shown, wanted->model)))
        return EXIT_FAILURE;
    if (!options_suit_files(wanted, shown) || !document_check_channel(shown, "error"))
        return EXIT_USAGE;
    if (!document_align(shown))
        return EXIT_FAILURE;
    if (!place_cut(&wanted->view, shown, wanted->cut))
        return EXIT_USAGE;
    if (wanted->screenshot)
        return run_headless(wanted, shown);
    return run_window(shown, &wanted->view, wanted->width, wanted->height) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(arguments *wanted) {
    const vxl_context_options options = {
        .struct_size = sizeof options, .log = notify_from_library, .spellings = command_line_spellings()};
    document shown = {.grid_options = &wanted->grid,
                      .load_options = wanted->settings.load,
                      .channel = wanted->channel,
                      .most_node_bytes = wanted->memory ? wanted->memory : default_node_bytes()};
    shown.load_options.flags |= VXL_LOAD_STREAM_POINTS; /* only a sample is drawn */
    shown.most_tile_bytes =
        wanted->memory || shown.most_node_bytes < USUAL_TILE_BYTES ? shown.most_node_bytes : USUAL_TILE_BYTES;
    const int status =
        succeeded(NULL, vxl_context_create(&options, &shown.context)) ? show(wanted, &shown) : EXIT_FAILURE;
    document_close(&shown);
    vxl_context_destroy(shown.context);
    return status;
}

int main(int argc, char **argv) {
    vxl_ignore_write_signals();
    arguments wanted;
    if (!parse_arguments(argc, argv, &wanted))
        return EXIT_USAGE;
    int status = EXIT_SUCCESS;
    if (wanted.help)
        print_help();
    else if (wanted.version)
        printf("viewer %s\n", vxl_version());
    else
        status = run(&wanted);
    return exit_status_after_flush(status);
}
