/* Rasterizes a face, four rows at a time. An edge's x is always computed from its upper end, so two faces
 * that share it leave no crack. Most faces cover a few pixels, so the code avoids branches, which would be
 * mispredicted. */
#include "voxelize/depth_map.h"

#include "scene/texel_needs.h"
#include "scene/texture.h"
#include "voxelize/triangle_cursor.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* These views also mark the coarse cells. They have enough pixels to meet nearly all that have surface. */
enum { MARKING_VIEWS = 4 };
/* A face on the border of two cells belongs to the one behind it, so points move back by this many cells. */
#define STEP_BEHIND 0.003F

typedef float four_floats __attribute__((vector_size(16), aligned(sizeof(float)), may_alias));
typedef int32_t four_ints __attribute__((vector_size(16)));
typedef uint32_t four_words __attribute__((vector_size(16)));
/* Both depths of four pixels. */
typedef uint16_t eight_shorts __attribute__((vector_size(16), aligned(sizeof(uint32_t)), may_alias));

/* A face in a view. Its first three lanes have a corner each, and the fourth repeats one. */
typedef struct face_in_view {
    four_floats x, y;
    four_floats least_depth, greatest_depth; /* in every lane */
    float first_depth;                       /* of its first corner */
    float per_area;                          /* 1 over twice its signed area */
    float slopes[2];                         /* of its depth, by x and y */
} face_in_view;

/* The pixels of one row, from `first` to `last`. */
typedef struct pixel_run {
    int32_t y, first, last;
} pixel_run;

static inline four_floats all_four(float value) {
    return (four_floats){value, value, value, value};
}

static inline four_floats chosen(four_ints condition, four_floats yes, four_floats no) {
    return (four_floats)(((four_ints)yes & condition) | ((four_ints)no & ~condition));
}

static inline four_floats least(four_floats a, four_floats b) {
#ifdef __SSE2__
    return _mm_min_ps(a, b); // NOLINT(portability-simd-intrinsics)
#else
    return chosen(a < b, a, b);
#endif
}

static inline four_floats greatest(four_floats a, four_floats b) {
#ifdef __SSE2__
    return _mm_max_ps(a, b); // NOLINT(portability-simd-intrinsics)
#else
    return chosen(a > b, a, b);
#endif
}

/* Gives each corner's lane the value of the next corner. */
static inline four_floats of_next(four_floats values) {
    return (four_floats){values[1], values[2], values[0], values[1]};
}

static inline four_floats least_of_corners(four_floats values) {
    return least(values, least(of_next(values), of_next(of_next(values))));
}

static inline four_floats greatest_of_corners(four_floats values) {
    return greatest(values, greatest(of_next(values), of_next(of_next(values))));
}

static inline four_floats clamped(four_floats values, float low, float high) {
    return least(greatest(values, all_four(low)), all_four(high));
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
                gaps[k] =
                    in_four_views(views->to_view[row], first,
                                  (float[]){face->corners[0][k], face->corners[1][k], face->corners[2][k]}) -
                    0.5F + 0x1.8p23F;
            may_cover &= (gaps[0] != gaps[1]) | (gaps[0] != gaps[2]);
        }
        bits |= may_cover;
    }
    return (uint16_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

/* False if the face has no area in the view, or is not finite. */
static inline bool project(const vxl_views *views, uint32_t view, const vxl_drawn_face *face,
                           face_in_view *made) {
    four_floats at[3];
    for (int row = 0; row < 3; row++) {
        const float(*factors)[VXL_VIEWS] = views->to_view[row];
        at[row] = all_four(factors[3][view]);
        for (int axis = 0; axis < 3; axis++)
            at[row] += *(const four_floats *)face->corners[axis] * factors[axis][view];
    }
    const four_floats x = at[0] - at[0][0];
    const four_floats y = at[1] - at[1][0];
    const four_floats depth = at[2] - at[2][0];
    const float per_area = 1 / (x[1] * y[2] - x[2] * y[1]);
    *made = (face_in_view){
        at[0],
        at[1],
        clamped(least_of_corners(at[2]), 0, VXL_FARTHEST),
        clamped(greatest_of_corners(at[2]), 0, VXL_FARTHEST),
        at[2][0],
        per_area,
        {(depth[1] * y[2] - depth[2] * y[1]) * per_area, (depth[2] * x[1] - depth[1] * x[2]) * per_area}};
    return isfinite(made->slopes[0] + made->slopes[1]);
}

static inline four_floats depths_at(const face_in_view *face, four_ints x, int32_t y) {
    const float at_row = face->first_depth + ((float)y - face->y[0]) * face->slopes[1];
    const four_floats depths =
        at_row + (__builtin_convertvector(x, four_floats) - face->x[0]) * face->slopes[0];
    return least(greatest(depths, face->least_depth), face->greatest_depth);
}

/* Takes four pixels at once, and at least once. */
static inline void write_run(const face_in_view *face, pixel_run run, int32_t side, uint32_t *row) {
    int32_t next = run.first;
    do {
        const int32_t first = next < side - 4 ? next : side - 4;
        const four_ints x = first + (four_ints){0, 1, 2, 3};
        const four_words depths =
            (four_words) __builtin_convertvector(depths_at(face, x, run.y) + 0.5F, four_ints);
        const eight_shorts own =
            (eight_shorts)((depths | ~depths << 16) & (four_words)((x >= run.first) & (x <= run.last)));
        eight_shorts *stored = (eight_shorts *)(row + first);
        *stored ^= (*stored ^ own) & (eight_shorts)(own > *stored);
        next += 4;
    } while (next <= run.last);
}

static void weights_at(const face_in_view *face, int32_t column, int32_t row, float weights[3]) {
    const four_floats x = face->x - face->x[0];
    const four_floats y = face->y - face->y[0];
    const float from_a[2] = {(float)column - face->x[0], (float)row - face->y[0]};
    weights[1] = (from_a[0] * y[2] - from_a[1] * x[2]) * face->per_area;
    weights[2] = (from_a[1] * x[1] - from_a[0] * y[1]) * face->per_area;
    weights[0] = 1 - weights[1] - weights[2];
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
        at[axis] = vxl_texel_along(vxl_dot(own, weights), size[axis], sampler->wrap[axis]);
    }
    const double alpha =
        (scene->texels.at[texture->first_texel[level] + at[1] * size[0] + at[0]] >> 24) / 255.0;
    return mode == VXL_ALPHA_CUT_OUT ? alpha >= VXL_HIDING_ALPHA : alpha;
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
        const float depth = depths_at(in_view, (four_ints){x}, run.y)[0];
        if (depth <= 0 || depth >= VXL_FARTHEST)
            continue;
        const four_ints cell =
            __builtin_convertvector(start + steps[0] * (float)x + steps[2] * depth, four_ints) - 1;
        const uint32_t bit = vxl_bit_of_coarse_cell(visibility, (int32_t[]){cell[0], cell[1], cell[2]});
        if (bit != VXL_ABSENT && !vxl_is_coarse_cell_filled(visibility, bit))
            atomic_fetch_or_explicit(&visibility->filled[bit / 32], 1U << bit % 32, memory_order_relaxed);
    }
}

/* For a face with alpha. Its texture is read only for the pixels that it would change, since foliage lies in
 * many layers. So it marks no coarse cells, or those would depend on the order of the faces. */
__attribute__((noinline)) static void write_hiding_pixels(const vxl_visibility *visibility,
                                                          const vxl_drawn_face *face,
                                                          const face_in_view *in_view, pixel_run run,
                                                          uint32_t *row) {
    for (int32_t x = run.first; x <= run.last; x++) {
        const uint32_t depth = (uint32_t)(int32_t)(depths_at(in_view, (four_ints){x}, run.y)[0] + 0.5F);
        if (depth <= (row[x] & 0xFFFF) && VXL_FARTHEST - depth <= row[x] >> 16)
            continue;
        float weights[3];
        weights_at(in_view, x, run.y, weights);
        if (hides_at(visibility->placed.scene, face, weights))
            write_run(in_view, (pixel_run){run.y, x, x}, (int32_t)visibility->side, row);
    }
}

static inline void draw_run(vxl_visibility *visibility, uint32_t view, const vxl_drawn_face *face,
                            const face_in_view *in_view, pixel_run run) {
    uint32_t *row = visibility->pixels + ((size_t)view * visibility->side + (size_t)run.y) * visibility->side;
    if (face->has_alpha) {
        write_hiding_pixels(visibility, face, in_view, run, row);
        return;
    }
    write_run(in_view, run, (int32_t)visibility->side, row);
    if (view < MARKING_VIEWS && run.first <= run.last)
        mark_run(visibility, view, face, in_view, run);
}

/* The first pixel at or after each place, and the last at or before it. They may lie one beyond the map. */
static inline four_ints pixels_from(four_floats places, float side) {
    const four_floats within = clamped(places, 0, side);
    const four_ints whole = __builtin_convertvector(within, four_ints);
    return whole - (__builtin_convertvector(whole, four_floats) < within);
}

static inline four_ints pixels_up_to(four_floats places, float side) {
    return __builtin_convertvector(clamped(places, -1, side - 1) + 1, four_ints) - 1;
}

void vxl_draw_face(vxl_visibility *visibility, uint32_t view, const vxl_drawn_face *face) {
    face_in_view in_view;
    if (!project(&visibility->views, view, face, &in_view))
        return;
    /* These have an edge in each lane. */
    const four_ints is_down = in_view.y <= of_next(in_view.y);
    const four_floats top = chosen(is_down, in_view.y, of_next(in_view.y));
    const four_floats bottom = chosen(is_down, of_next(in_view.y), in_view.y);
    const four_floats start = chosen(is_down, in_view.x, of_next(in_view.x));
    const four_floats slopes =
        (chosen(is_down, of_next(in_view.x), in_view.x) - start) / greatest(bottom - top, all_four(1e-9F));
    const float side = (float)visibility->side;
    const int32_t last_row = pixels_up_to(greatest_of_corners(in_view.y), side)[0];
    for (int32_t row = pixels_from(least_of_corners(in_view.y), side)[0]; row <= last_row; row += 4) {
        const four_floats y = (float)row + (four_floats){0, 1, 2, 3};
        four_floats left = all_four(side);
        four_floats right = all_four(-1);
        for (int edge = 0; edge < 3; edge++) {
            /* A row that misses the edge gets NaN, which the two calls below ignore. */
            const four_ints misses = (y < top[edge]) | (y > bottom[edge]);
            const four_floats x =
                (four_floats)((four_ints)(start[edge] + (y - top[edge]) * slopes[edge]) | misses);
            left = least(x, left);
            right = greatest(x, right);
        }
        const four_ints first = pixels_from(left, side);
        const four_ints last = pixels_up_to(right, side);
        for (int32_t i = 0; i < 4 && row + i <= last_row; i++)
            draw_run(visibility, view, face, &in_view, (pixel_run){row + i, first[i], last[i]});
    }
}
