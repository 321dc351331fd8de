#include "draw/coverage.h"

#include "slice.h"

enum { GROUP_WIDTH = 4, GROUP_HEIGHT = 16 };
/* The covered area has this margin, for the jitter, the lines of the bounds, and the neighbours that
 * compose.comp reads. */
#define SPARE_PIXELS 3.0F
#define SPARE_SHARE_OF_HEIGHT 0.002F
/* Keeps one submission of the longest rays far below a GPU's watchdog. */
enum { PIXELS_PER_FLUSH = 1 << 18 };

typedef struct interval {
    float low, high;
} interval;

static interval along(vec3s axis, vec3s centre, vec3s half_sides) {
    const float middle = glms_vec3_dot(axis, centre);
    const float reach = glms_vec3_dot(glms_vec3_abs(axis), half_sides);
    return (interval){middle - reach, middle + reach};
}

static interval in_pixels(interval aside, interval depth, float half_view, int pixels, float spare) {
    const float half = (float)pixels / 2;
    const float low = fminf(aside.low / depth.low, aside.low / depth.high) / half_view;
    const float high = fmaxf(aside.high / depth.low, aside.high / depth.high) / half_view;
    return (interval){glm_clamp(half + half * low - spare, 0, (float)pixels),
                      glm_clamp(half + half * high + spare, 0, (float)pixels)};
}

static void cover(coverage *covered, box part) {
    const frustum *eye = &covered->pane->frustum;
    const vec3s centre = glms_vec3_sub(glms_vec3_center(part.low, part.high), eye->eye);
    const vec3s half_sides = glms_vec3_adds(glms_vec3_scale(glms_vec3_sub(part.high, part.low), 0.5F), 0.05F);
    interval depth = eye->perspective > 0 ? along(eye->forward, centre, half_sides) : (interval){1, 1};
    if (depth.high <= 0)
        return;
    depth.low = fmaxf(depth.low, 1e-12F);
    const float spare = SPARE_PIXELS + SPARE_SHARE_OF_HEIGHT * (float)covered->height;
    const interval columns =
        in_pixels(along(eye->right, centre, half_sides), depth, eye->half_width, covered->pane->width, spare);
    const interval rows =
        in_pixels(along(eye->up, centre, half_sides), depth, eye->half_height, covered->height, spare);
    if (columns.low >= columns.high || rows.low >= rows.high)
        return;
    for (int band = (int)rows.low / covered->band_rows; (float)(band * covered->band_rows) < rows.high;
         band++) {
        covered->first_column[band] = (int)glm_min((float)covered->first_column[band], columns.low);
        covered->end_column[band] = (int)ceilf(glm_max((float)covered->end_column[band], columns.high));
    }
}

void find_coverage(coverage *covered, const document *shown, const view *how, const pane *part, int height) {
    covered->pane = part;
    covered->height = height;
    covered->band_rows = GROUP_HEIGHT * (2 + height / GROUP_HEIGHT / MAX_BANDS);
    for (int band = 0; band < MAX_BANDS; band++) {
        covered->first_column[band] = part->width;
        covered->end_column[band] = 0;
    }
    if (part->has_model || how->shows_bounds)
        cover(covered, shown->extent);
    const slice_place slice = find_slice(how, shown);
    if (slice.axis != NO_CUT && pane_has_voxels(part)) {
        box plane = {.high = document_volume(shown)};
        plane.low.raw[slice.axis] = plane.high.raw[slice.axis] = slice.plane;
        cover(covered, plane);
    }
    for (int i = 0; i < shown->outline.count && pane_has_voxels(part); i++)
        cover(covered, shown->outline.boxes[i]);
}

void run_on_coverage(const coverage *covered, GLuint program) {
    glUseProgram(program);
    for (int band = 0, unflushed = 0; band < MAX_BANDS; band++) {
        const int columns = covered->end_column[band] - covered->first_column[band];
        if (columns <= 0)
            continue;
        glUniform2i(0, covered->first_column[band], band * covered->band_rows);
        glDispatchCompute((GLuint)(columns + GROUP_WIDTH - 1) / GROUP_WIDTH,
                          (GLuint)covered->band_rows / GROUP_HEIGHT, 1);
        unflushed += columns * covered->band_rows;
        if (unflushed >= PIXELS_PER_FLUSH) {
            glFlush();
            unflushed = 0;
        }
    }
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}
