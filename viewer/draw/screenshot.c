#include "draw/screenshot.h"

#include "notice.h"

#include <errno.h>
#include <signal.h>
#include <signals.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <viewer_stb.h>

static volatile sig_atomic_t held_signal;

static void hold_signal(int number) {
    held_signal = number;
}

static mode_t mode_for(const char *path) {
    struct stat earlier;
    if (stat(path, &earlier) == 0)
        return earlier.st_mode & 0777;
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* `temporary` is a template for mkstemp(). On failure errno says why. */
static bool write_through(char *temporary, const char *path, const void *data, size_t bytes) {
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return false;
    (void)fchmod(descriptor, mode_for(path)); /* FAT and the like have no modes */
    FILE *file = fdopen(descriptor, "wb");
    const bool written = file && fwrite(data, 1, bytes, file) == bytes;
    if ((file ? fclose(file) : close(descriptor)) == 0 && written && rename(temporary, path) == 0)
        return true;
    const int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

static bool replace_file(const char *path, const void *data, size_t bytes) {
    struct stat earlier;
    if (stat(path, &earlier) == 0 && (!S_ISREG(earlier.st_mode) || access(path, W_OK) != 0))
        return FAILED("cannot write %s: it is not a regular file that you may write", path);
    char *followed = realpath(path, NULL); /* so that a link stays one */
    const char *target = followed ? followed : path;
    char *temporary = NULL;
    if (asprintf(&temporary, "%.*s.viewer-XXXXXX", (int)(basename(target) - target), target) < 0)
        temporary = NULL;
    /* Ctrl-C waits until the temporary name is gone. A mask would not cover the driver's threads. */
    handle_stop_signals(hold_signal);
    const bool done = (temporary && write_through(temporary, target, data, bytes)) ||
                      FAILED("cannot write %s: %s", path, strerror(errno));
    handle_stop_signals(SIG_DFL);
    if (held_signal)
        raise(held_signal);
    free(temporary);
    free(followed);
    return done;
}

bool save_screenshot(renderer *drawer, const subject *shown, const view *how, int width, int height,
                     const char *path) {
    uint8_t *pixels = renderer_photograph(drawer, shown, how, width, height);
    if (!pixels)
        return false;
    int bytes = 0;
    void *png = viewer_encode_png(pixels, width, height, &bytes);
    const bool saved = png ? replace_file(path, png, (size_t)bytes) : FAILED("out of memory");
    free(png);
    free(pixels);
    return saved;
}
