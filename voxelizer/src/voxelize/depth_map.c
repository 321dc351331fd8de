/* Rasterizes a face row by row. An edge's x is always computed from its upper end, so two faces that share it
 * leave no crack. */
#include "voxelize/depth_map.h"

#include "scene/texel_needs.h"
#include "voxelize/triangle_cursor.h"

/* These views also mark the coarse cells. They have enough pixels to meet nearly all that have surface. */
enum { MARKING_VIEWS = 4 };
/* A face on the border of two cells belongs to the one behind it, so points move back by this many cells. */
#define STEP_BEHIND 0.003F

typedef float four_floats __attribute__((vector_size(16), aligned(sizeof(float)), may_alias));
typedef int32_t four_ints __attribute__((vector_size(16)));

/* A face's corners as x, y and depth, and how its depth changes with x and y. */
typedef struct face_in_view {
    float corners[3][3];
    float per_area; /* 1 over twice its signed area */
    float slopes[2], least_depth, greatest_depth;
} face_in_view;

/* The pixels of one row, from `first` to `last`. */
typedef struct pixel_run {
    int32_t y, first, last;
} pixel_run;

static float least(float a, float b) {
    return a < b ? a : b;
}

static float greatest(float a, float b) {
    return a > b ? a : b;
}

static four_floats in_four_views(const float (*factors)[VXL_VIEWS], uint32_t first_view,
                                 const float point[3]) {
    return *(const four_floats *)&factors[0][first_view] * point[0] +
           *(const four_floats *)&factors[1][first_view] * point[1] +
           *(const four_floats *)&factors[2][first_view] * point[2] +
           *(const four_floats *)&factors[3][first_view];
}

/* A face covers no pixel if its corners lie between the same two rows or columns. Adding 1.5 * 2^23 rounds a
 * float to a whole number. */
uint16_t vxl_views_of_face(const vxl_views *views, const vxl_drawn_face *face) {
    four_ints bits = {0};
    for (uint32_t first = 0; first < VXL_VIEWS; first += 4) {
        four_ints may_cover = (four_ints){1, 2, 4, 8} << first;
        for (int row = 0; row < 2; row++) {
            four_floats gaps[3];
            for (int k = 0; k < 3; k++)
                gaps[k] = in_four_views(views->to_view[row], first, face->corners[k]) - 0.5F + 0x1.8p23F;
            may_cover &= (gaps[0] != gaps[1]) | (gaps[0] != gaps[2]);
        }
        bits |= may_cover;
    }
    return (uint16_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

/* False if the face has no area in the view, or is not finite. */
static bool project(const vxl_views *views, uint32_t view, const vxl_drawn_face *face, face_in_view *made) {
    const four_floats columns[4] = {
        {views->to_view[0][0][view], views->to_view[1][0][view], views->to_view[2][0][view]},
        {views->to_view[0][1][view], views->to_view[1][1][view], views->to_view[2][1][view]},
        {views->to_view[0][2][view], views->to_view[1][2][view], views->to_view[2][2][view]},
        {views->to_view[0][3][view], views->to_view[1][3][view], views->to_view[2][3][view]}};
    four_floats at[3];
    for (int k = 0; k < 3; k++) {
        const float *point = face->corners[k];
        at[k] = columns[0] * point[0] + columns[1] * point[1] + columns[2] * point[2] + columns[3];
        for (int row = 0; row < 3; row++)
            made->corners[k][row] = at[k][row];
    }
    const four_floats ab = at[1] - at[0];
    const four_floats ac = at[2] - at[0];
    made->per_area = 1 / (ab[0] * ac[1] - ac[0] * ab[1]);
    made->slopes[0] = (ab[2] * ac[1] - ac[2] * ab[1]) * made->per_area;
    made->slopes[1] = (ac[2] * ab[0] - ab[2] * ac[0]) * made->per_area;
    made->least_depth = least(at[0][2], least(at[1][2], at[2][2]));
    made->greatest_depth = greatest(at[0][2], greatest(at[1][2], at[2][2]));
    return isfinite(made->slopes[0] + made->slopes[1]);
}

static float depth_at(const face_in_view *face, int32_t x, int32_t y) {
    const float *a = face->corners[0];
    const float depth = a[2] + ((float)y - a[1]) * face->slopes[1] + ((float)x - a[0]) * face->slopes[0];
    return least(greatest(depth, face->least_depth), face->greatest_depth);
}

static void write_run(const face_in_view *face, pixel_run run, uint32_t *row) {
    for (int32_t x = run.first; x <= run.last; x++) {
        const uint32_t depth =
            (uint32_t)(int32_t)least(greatest(depth_at(face, x, run.y) + 0.5F, 0), VXL_FARTHEST);
        const uint32_t from_behind = (VXL_FARTHEST - depth) << 16;
        const uint32_t low = row[x] & 0xFFFF;
        const uint32_t high = row[x] - low;
        row[x] = (depth > low ? depth : low) | (from_behind > high ? from_behind : high);
    }
}

static void weights_at(const face_in_view *face, int32_t x, int32_t y, float weights[3]) {
    const float(*corners)[3] = face->corners;
    const float from_a[2] = {(float)x - corners[0][0], (float)y - corners[0][1]};
    weights[1] = (from_a[0] * (corners[2][1] - corners[0][1]) - from_a[1] * (corners[2][0] - corners[0][0])) *
                 face->per_area;
    weights[2] = (from_a[1] * (corners[1][0] - corners[0][0]) - from_a[0] * (corners[1][1] - corners[0][1])) *
                 face->per_area;
    weights[0] = 1 - weights[1] - weights[2];
}

static uint32_t wrapped_texel(double coordinate, uint32_t wrap, uint32_t side) {
    if (wrap == VXL_WRAP_REPEAT)
        coordinate -= floor(coordinate);
    else if (wrap == VXL_WRAP_MIRROR)
        coordinate = 1 - fabs(1 - (coordinate - 2 * floor(coordinate / 2)));
    return (uint32_t)vxl_clamp(coordinate * side, 0, side - 1);
}

/* The alpha of a texture at a point of a face. It comes from a level that every scene has whole. */
static double texture_alpha(const vxl_scene *scene, const vxl_cell_triangle *triangle,
                            const vxl_sampler *sampler, vxl_slot slot, const double weights[3]) {
    const vxl_alpha_mode mode = vxl_alpha_of(scene, sampler);
    if (mode == VXL_ALPHA_OPAQUE)
        return 1;
    const vxl_texture *texture = &scene->textures.at[sampler->texture];
    const uint32_t level = vxl_first_level_always_kept(texture);
    const uint32_t size[2] = {vxl_level_side(texture->width, level), vxl_level_side(texture->height, level)};
    uint32_t at[2];
    for (uint32_t axis = 0; axis < 2; axis++) {
        double own[3];
        vxl_read_corners(scene, triangle, triangle->mesh->offsets[slot] + axis, own);
        at[axis] = wrapped_texel(vxl_dot(own, weights), sampler->wrap[axis], size[axis]);
    }
    const double alpha =
        (scene->texels.at[texture->first_texel[level] + at[1] * size[0] + at[0]] >> 24) / 255.0;
    return mode == VXL_ALPHA_CUT_OUT ? alpha >= VXL_HIDING_SHARE : alpha;
}

/* Whether a face hides what lies behind its point with these barycentric weights. */
static bool hides_at(const vxl_scene *scene, const vxl_drawn_face *face, const float at[3]) {
    const vxl_cell_triangle triangle = {.mesh = &scene->meshes.at[scene->instances.at[face->instance].mesh],
                                        .face = face->face};
    const vxl_appearance *appearance = &triangle.mesh->appearance;
    const double weights[3] = {at[0], at[1], at[2]};
    double own[3];
    vxl_read_corner_colours(scene, &triangle, 3, own);
    const double alpha = vxl_dot(own, weights) *
                         texture_alpha(scene, &triangle, &appearance->colour_map, VXL_SLOT_UV, weights) *
                         texture_alpha(scene, &triangle, &appearance->mask, VXL_SLOT_MASK_UV, weights);
    return alpha >= (appearance->cutoff > 0 ? appearance->cutoff : VXL_HIDING_ALPHA);
}

/* Marks the coarse cells of a run's pixels. The face's back is away from the viewer if it looks at them. */
static void mark_run(vxl_visibility *visibility, uint32_t view, const vxl_drawn_face *face,
                     const face_in_view *in_view, pixel_run run) {
    const vxl_views *views = &visibility->views;
    const float per_cell = 1 / (float)(1U << visibility->coarse_levels);
    const float back = (in_view->per_area > 0) != face->is_mirrored ? -STEP_BEHIND : STEP_BEHIND;
    four_floats steps[3];
    four_floats start = {1, 1, 1}; /* so that truncating rounds down, just below the box too */
    for (int row = 0; row < 3; row++) {
        steps[row] = (four_floats){views->from_view[row][0][view], views->from_view[row][1][view],
                                   views->from_view[row][2][view]} *
                     per_cell;
        start -= steps[row] * views->to_view[row][3][view];
        start[row] += back * views->directions[row][view];
    }
    start += steps[1] * (float)run.y;
    for (int32_t x = run.first; x <= run.last; x++) {
        const float depth = depth_at(in_view, x, run.y);
        if (depth < 0 || depth > VXL_FARTHEST)
            continue;
        const four_ints cell =
            __builtin_convertvector(start + steps[0] * (float)x + steps[2] * depth, four_ints) - 1;
        const uint32_t bit = vxl_bit_of_coarse_cell(visibility, (int32_t[]){cell[0], cell[1], cell[2]});
        if (bit != VXL_ABSENT && !vxl_is_coarse_cell_filled(visibility, bit))
            atomic_fetch_or_explicit(&visibility->filled[bit / 32], 1U << bit % 32, memory_order_relaxed);
    }
}

static void draw_run(vxl_visibility *visibility, uint32_t view, const vxl_drawn_face *face,
                     const face_in_view *in_view, pixel_run run) {
    write_run(in_view, run,
              visibility->pixels + ((size_t)view * visibility->side + (size_t)run.y) * visibility->side);
    if (view < MARKING_VIEWS)
        mark_run(visibility, view, face, in_view, run);
}

static void draw_hiding_pixels(vxl_visibility *visibility, uint32_t view, const vxl_drawn_face *face,
                               const face_in_view *in_view, pixel_run run) {
    for (int32_t x = run.first; x <= run.last; x++) {
        float weights[3];
        weights_at(in_view, x, run.y, weights);
        if (hides_at(visibility->placed.scene, face, weights))
            draw_run(visibility, view, face, in_view, (pixel_run){run.y, x, x});
    }
}

/* The first pixel at or after `place`, and the last at or before it. They may lie one beyond the map. */
static int32_t pixel_from(float place, float side) {
    const float within = least(greatest(place, 0), side);
    return (int32_t)within + ((float)(int32_t)within < within);
}

static int32_t pixel_up_to(float place, float side) {
    return (int32_t)(least(greatest(place, -1), side - 1) + 1) - 1;
}

static void order_by_row(const float **upper, const float **lower) {
    const float *first = *upper;
    const bool is_ordered = first[1] <= (*lower)[1];
    *upper = is_ordered ? first : *lower;
    *lower = is_ordered ? *lower : first;
}

void vxl_draw_face(vxl_visibility *visibility, uint32_t view, const vxl_drawn_face *face) {
    face_in_view in_view;
    if (!project(&visibility->views, view, face, &in_view))
        return;
    const float *top = in_view.corners[0];
    const float *middle = in_view.corners[1];
    const float *bottom = in_view.corners[2];
    order_by_row(&top, &middle);
    order_by_row(&middle, &bottom);
    order_by_row(&top, &middle);
    const float side = (float)visibility->side;
    const float long_slope = (bottom[0] - top[0]) / (bottom[1] - top[1]);
    const float upper_slope = (middle[0] - top[0]) / greatest(middle[1] - top[1], 1e-9F);
    const float lower_slope = (bottom[0] - middle[0]) / greatest(bottom[1] - middle[1], 1e-9F);
    for (int32_t y = pixel_from(top[1], side), last = pixel_up_to(bottom[1], side); y <= last; y++) {
        const float on_long = top[0] + ((float)y - top[1]) * long_slope;
        const float on_short = (float)y < middle[1] ? top[0] + ((float)y - top[1]) * upper_slope
                                                    : middle[0] + ((float)y - middle[1]) * lower_slope;
        const pixel_run run = {y, pixel_from(least(on_long, on_short), side),
                               pixel_up_to(greatest(on_long, on_short), side)};
        if (run.first <= run.last)
            (face->has_alpha ? draw_hiding_pixels : draw_run)(visibility, view, face, &in_view, run);
    }
}
