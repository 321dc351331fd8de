#include "draw/screenshot.h"

#include "notice.h"

#include <errno.h>
#include <signal.h>
#include <signals.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <viewer_stb.h>
#include <whole_file.h>

static volatile sig_atomic_t held_signal;

static void hold_signal(int number) {
    held_signal = number;
}

static bool replace_file(const char *path, const void *data, size_t bytes, bool is_durable) {
    struct stat earlier;
    const bool replacing = stat(path, &earlier) == 0;
    if (replacing && (!S_ISREG(earlier.st_mode) || access(path, W_OK) != 0))
        return FAILED("cannot write %s: it is not a regular file that you may write", path);
    /* Ctrl-C waits until any temporary name is gone. A mask would not cover the driver's threads. */
    handle_stop_signals(hold_signal);
    vxl_whole_file file;
    const bool is_complete = vxl_whole_file_open(&file, path, replacing ? &earlier : NULL) &&
                             vxl_whole_file_write(&file, 0, data, bytes);
    file.is_durable = is_durable;
    const bool done =
        vxl_whole_file_close(&file, is_complete) || FAILED("cannot write %s: %s", path, strerror(errno));
    handle_stop_signals(SIG_DFL);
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
