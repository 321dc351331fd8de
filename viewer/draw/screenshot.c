#include "draw/screenshot.h"

#include "notice.h"
#include "platform/process.h"
#include "platform/system.h"
#include "platform/whole_file.h"

#include <signal.h>
#include <stdlib.h>
#include <viewer_stb.h>

static volatile sig_atomic_t held_signal;

static void hold_signal(int number) {
    held_signal = number;
}

static bool replace_file(const char *path, const void *data, size_t bytes, bool is_durable) {
    /* Ctrl-C waits until any temporary name is gone. A mask would not cover the driver's threads. */
    vxl_handle_stop_signals(hold_signal);
    vxl_whole_file file;
    const bool is_complete = vxl_whole_file_open(&file, path) && vxl_write_at(file.handle, 0, data, bytes);
    const bool is_refused = !file.target && vxl_exists(path);
    file.is_durable = is_durable;
    const bool done =
        vxl_whole_file_close(&file, is_complete) ||
        FAILED("cannot write %s: %s", path,
               is_refused ? "it is not a regular file that you may write" : vxl_last_error().text);
    vxl_handle_stop_signals(SIG_DFL);
    if (held_signal)
        raise(held_signal);
    return done;
}

bool save_screenshot(renderer *drawer, const document *shown, const view *how, int width, int height,
                     const char *path) {
    uint8_t *pixels = renderer_capture(drawer, shown, how, width, height);
    if (!pixels)
        return false;
    int bytes = 0;
    void *png = viewer_encode_png(pixels, width, height, &bytes);
    const bool replaces_input = document_file_at(shown, path) != NULL;
    const bool saved = png ? replace_file(path, png, (size_t)bytes, replaces_input) : FAILED("out of memory");
    free(png);
    free(pixels);
    return saved;
}
