/* Times the viewer's frames, without a window: bench_frames WIDTH HEIGHT ROUNDS OCTREE...
 * Prints the device's name, and then for each octree the seconds of a flat and of a lit frame. */
#include <draw/offscreen.h>
#include <draw/renderer.h>
#include <notice.h>
#include <stdlib.h>
#include <terminal.h>

enum { ORBIT_FRAMES = 8, MOST_OCTREES = 8, FIRST_OCTREE = 4 };

typedef struct bench {
    renderer drawer;
    int width, height;
} bench;

/* Each frame is framed afresh and waited for. The first is a warm-up, and `best` keeps the least mean. */
static bool time_orbit(bench *self, const document *shown, bool flat, double *best) {
    view how = default_view();
    how.flat = flat;
    double seconds = 0;
    for (int frame = 0; frame <= ORBIT_FRAMES; frame++) {
        view_keep_framed(&how, shown, self->width, self->height);
        const double start = vxl_seconds();
        if (!renderer_draw(&self->drawer, shown, &how, self->width, self->height, 0))
            return false;
        glFinish();
        seconds += frame > 0 ? (vxl_seconds() - start) / ORBIT_FRAMES : 0;
        how.camera.yaw += 2 * GLM_PIf / ORBIT_FRAMES;
    }
    *best = *best > 0 ? fmin(*best, seconds) : seconds;
    return true;
}

static bool time_octree(bench *self, vxl_context *context, const char *path, double best[2]) {
    document shown = {.context = context};
    const bool done = document_open_octree(&shown, path) && document_align(&shown) &&
                      renderer_load(&self->drawer, &shown) && !shown.coarse.octree &&
                      time_orbit(self, &shown, true, &best[0]) && time_orbit(self, &shown, false, &best[1]);
    document_close(&shown);
    return done;
}

int main(int argc, char **argv) {
    const int octrees = argc - FIRST_OCTREE;
    if (octrees < 1 || octrees > MOST_OCTREES) {
        fprintf(stderr, "usage: %s WIDTH HEIGHT ROUNDS OCTREE...\n", argv[0]);
        return EXIT_USAGE;
    }
    vxl_context *context = NULL;
    if (!open_offscreen() || !succeeded(NULL, vxl_context_create(NULL, &context)))
        return EXIT_FAILURE;
    bench self = {.width = (int)strtol(argv[1], NULL, 10), .height = (int)strtol(argv[2], NULL, 10)};
    double best[MOST_OCTREES][2] = {{0}};
    bool done = renderer_open(&self.drawer);
    /* In turns, so that a machine's drift falls on all of them. */
    for (long turn = 0; done && turn < strtol(argv[3], NULL, 10) * octrees; turn++)
        done = time_octree(&self, context, argv[FIRST_OCTREE + turn % octrees], best[turn % octrees]);
    printf("%s\n", glGetString(GL_RENDERER));
    for (int i = 0; i < octrees; i++)
        printf("%.6f %.6f\n", best[i][0], best[i][1]);
    renderer_close(&self.drawer);
    vxl_context_destroy(context);
    close_offscreen();
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
