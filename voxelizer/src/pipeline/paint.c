/* A triangle's colours and alpha, and how its textures are filtered. The mapping is affine, so one footprint
 * serves all of its cells. */
#include "pipeline/triangles.h"

#include <math.h>

_Static_assert(VXL_SAMPLING_REPEAT == VXL_WRAP_REPEAT && VXL_SAMPLING_MIRROR == VXL_WRAP_MIRROR,
               "wrap modes go to the shaders as they are");

/* A bilinear tap blurs as much as a box of 1.73 texels. With this, the level nearest to that is a floor. */
#define TAP_WIDTH_PER_TEXEL 1.22
/* A triangle's own extent limits its footprint. It fills about this much of each side of its bounds. */
#define FILLED_SHARE_OF_EXTENT 0.7

/* What a stencil's alphas become where any alpha at all leaves surface. */
#define WITHOUT_CUTOFF 1e6F

void vxl_read_corners(const vxl_scene *scene, const vxl_cell_triangle *triangle, uint32_t offset,
                      double values[3]) {
    const vxl_face *face = &scene->faces.at[triangle->mesh->first_face + triangle->face];
    for (int k = 0; k < 3; k++)
        values[k] = vxl_vertex_of(scene, triangle->mesh, face->corners[k])[offset];
}

void vxl_read_channel(const vxl_scene *scene, const vxl_cell_triangle *triangle, uint32_t channel,
                      double values[3]) {
    const vxl_mesh *mesh = triangle->mesh;
    const bool varies = channel == 3 ? mesh->surface.has_vertex_alpha : mesh->offsets[VXL_SLOT_COLOUR];
    if (varies)
        vxl_read_corners(scene, triangle, mesh->offsets[VXL_SLOT_COLOUR] + channel, values);
    for (int k = 0; k < 3; k++)
        values[k] = mesh->surface.colour[channel] * (varies ? values[k] : 1);
}

bool vxl_is_cut_away(const vxl_scene *scene, const vxl_cell_triangle *triangle) {
    double alphas[3];
    vxl_read_channel(scene, triangle, 3, alphas);
    return vxl_max_abs(alphas) == 0 || vxl_max_abs(alphas) < triangle->mesh->surface.cutoff;
}

static void paint_colours(const vxl_piece *piece, vxl_triangle_paint *paint) {
    const vxl_surface *surface = &piece->triangle->mesh->surface;
    double own[3];
    for (uint32_t channel = 0; channel < 3; channel++) {
        vxl_read_channel(piece->scene, piece->triangle, channel, own);
        uint16_t *places[3] = {&paint->of_a_and_b[channel][0], &paint->of_a_and_b[channel][1],
                               &paint->of_c[channel]};
        for (int k = 0; k < 3; k++)
            *places[k] =
                (uint16_t)(0.5 + UINT16_MAX * vxl_clamp(vxl_dot(own, piece->corners[k]->weights), 0, 1));
    }
    if (surface->cutoff > 0 || (surface->colour[3] == 1 && !surface->has_vertex_alpha))
        return;
    vxl_read_channel(piece->scene, piece->triangle, 3, own);
    for (int k = 0; k < 3; k++)
        paint->transparencies[k] =
            (uint8_t)(UINT8_MAX -
                      (int)(0.5 + UINT8_MAX * vxl_clamp(vxl_dot(own, piece->corners[k]->weights), 0, 1)));
}

/* How a value given at the corners changes for each cell travelled, but no faster than the triangle allows.
 */
static void gradient_of(const vxl_polygon_corner *const corners[3], const double values[3],
                        double gradient[3]) {
    double ab[3];
    double ac[3];
    double normal[3];
    double mixed[3];
    vxl_subtract(corners[1]->position, corners[0]->position, ab);
    vxl_subtract(corners[2]->position, corners[0]->position, ac);
    vxl_cross(ab, ac, normal);
    for (int axis = 0; axis < 3; axis++)
        mixed[axis] = (values[1] - values[0]) * ac[axis] - (values[2] - values[0]) * ab[axis];
    vxl_cross(mixed, normal, gradient);
    const double extent =
        vxl_max(values[0], vxl_max(values[1], values[2])) - vxl_min(values[0], vxl_min(values[1], values[2]));
    const double scale = vxl_min(1 / vxl_dot(normal, normal),
                                 FILLED_SHARE_OF_EXTENT * extent / sqrt(vxl_dot(gradient, gradient)));
    for (int axis = 0; axis < 3; axis++)
        gradient[axis] = isfinite(scale) ? gradient[axis] * scale : 0;
}

/* The ellipse that a cell covers in the texture, in texels of the full-size level. */
typedef struct footprint {
    double major, minor;
    double direction[2]; /* of the major axis */
} footprint;

static footprint footprint_of(const vxl_polygon_corner *const corners[3], double texels[2][3]) {
    double along_u[3];
    double along_v[3];
    gradient_of(corners, texels[0], along_u);
    gradient_of(corners, texels[1], along_v);
    const double uu = vxl_dot(along_u, along_u);
    const double uv = vxl_dot(along_u, along_v);
    const double vv = vxl_dot(along_v, along_v);
    const double mean = (uu + vv) / 2;
    const double spread = sqrt((uu - mean) * (uu - mean) + uv * uv);
    const double x = uu >= vv ? mean + spread - vv : uv;
    const double y = uu >= vv ? uv : mean + spread - uu;
    const double length = vxl_max(sqrt(x * x + y * y), 1e-300);
    return (footprint){sqrt(mean + spread), sqrt(vxl_max(mean - spread, 0)), {x / length, y / length}};
}

/* Writes the piece's UVs. */
static footprint map_piece(const vxl_piece *piece, const vxl_sampler *sampler, vxl_slot slot,
                           float uvs[3][2]) {
    const vxl_texture *texture = &piece->scene->textures.at[sampler->texture];
    const uint32_t size[2] = {texture->width, texture->height};
    double texels[2][3];
    for (uint32_t axis = 0; axis < 2; axis++) {
        double own[3];
        vxl_read_corners(piece->scene, piece->triangle, piece->triangle->mesh->offsets[slot] + axis, own);
        for (int k = 0; k < 3; k++)
            own[k] = vxl_clamp(own[k], -1e9, 1e9);
        /* Whole periods go, to leave floats their digits. */
        const double periods = sampler->wrap[axis] == VXL_WRAP_CLAMP
                                   ? 0
                                   : 2.0 * (int32_t)(vxl_dot(own, piece->corners[0]->weights) / 2);
        for (int k = 0; k < 3; k++) {
            const double coordinate = vxl_dot(own, piece->corners[k]->weights) - periods;
            uvs[k][axis] = (float)coordinate;
            texels[axis][k] = coordinate * size[axis];
        }
    }
    return footprint_of(piece->corners, texels);
}

/* The coarsest level whose texels are at most this wide. */
static void choose_level(const vxl_texture *texture, double widest, uint32_t *first_texel, uint16_t size[2]) {
    uint32_t level = 0;
    while (level + 1 < texture->level_count && widest >= (2U << level))
        level++;
    *first_texel = texture->first_texel[level];
    size[0] = (uint16_t)vxl_level_side(texture->width, level);
    size[1] = (uint16_t)vxl_level_side(texture->height, level);
}

/* Texels no narrower than the samples are apart, so that none is missed. Where the texture is stretched they
 * are no wider than the cell's short way, as far as the samples' closer steps along one direction allow. */
static double widest_sampled_texel(footprint cell) {
    const double two_steps = 1.99 * cell.major / VXL_STENCIL_SAMPLES;
    return vxl_clamp(cell.minor, two_steps / VXL_STENCIL_SAMPLES, two_steps);
}

static uint8_t wraps_of(const vxl_sampler *sampler) {
    return (uint8_t)(sampler->wrap[0] | sampler->wrap[1] << VXL_SAMPLING_WRAP_BITS);
}

static void paint_texture(const vxl_piece *piece, vxl_triangle_shape *shape, vxl_triangle_paint *paint) {
    const vxl_surface *surface = &piece->triangle->mesh->surface;
    const vxl_texture *texture = &piece->scene->textures.at[surface->paint.texture];
    const uint32_t size[2] = {texture->width, texture->height};
    const footprint cell = map_piece(piece, &surface->paint, VXL_SLOT_UV, paint->uvs);
    if (vxl_needs_stencil(piece->scene, surface)) {
        choose_level(texture, widest_sampled_texel(cell), &paint->first_texel, paint->size);
        paint->sampling = wraps_of(&surface->paint);
        return;
    }
    const uint32_t taps = (uint32_t)vxl_clamp(cell.major / vxl_max(cell.minor, 1) + 0.5, 1, VXL_MAX_TAPS);
    choose_level(texture, vxl_max(cell.minor, cell.major / taps) / TAP_WIDTH_PER_TEXEL, &paint->first_texel,
                 paint->size);
    paint->sampling = (uint8_t)(wraps_of(&surface->paint) | taps << 2 * VXL_SAMPLING_WRAP_BITS);
    for (int axis = 0; axis < 2; axis++) {
        const double step = cell.direction[axis] * cell.major / taps;
        const double across = cell.direction[1 - axis] * cell.minor;
        const double width = sqrt(step * step + across * across) * paint->size[axis] / size[axis];
        paint->tap_step[axis] = (float)(step / size[axis]);
        *(axis == 0 ? &shape->sharpness_u : &shape->sharpness_v) =
            (float)(1 / vxl_clamp(width, 1.0 / 1024, 1));
    }
}

void vxl_paint_piece(const vxl_piece *piece, vxl_triangle_shape *shape, vxl_triangle_paint *paint) {
    double normal[3];
    vxl_area_normal(piece->corners[0]->position, piece->corners[1]->position, piece->corners[2]->position,
                    normal);
    shape->area = (float)sqrt(vxl_dot(normal, normal));
    *paint = (vxl_triangle_paint){0};
    paint_colours(piece, paint);
    if (piece->triangle->mesh->surface.paint.texture != VXL_ABSENT)
        paint_texture(piece, shape, paint);
}

void vxl_stencil_piece(const vxl_piece *piece, vxl_triangle_stencil *stencil) {
    const vxl_surface *surface = &piece->triangle->mesh->surface;
    *stencil = (vxl_triangle_stencil){0};
    if (!vxl_needs_stencil(piece->scene, surface))
        return;
    double alphas[3];
    vxl_read_channel(piece->scene, piece->triangle, 3, alphas);
    for (int k = 0; k < 3; k++) /* a hair more, so that rounding cuts nothing that just reaches the cutoff */
        stencil->alphas[k] =
            surface->cutoff > 0
                ? (float)vxl_min(1.0001 * vxl_dot(alphas, piece->corners[k]->weights) / surface->cutoff,
                                 WITHOUT_CUTOFF)
                : WITHOUT_CUTOFF;
    stencil->rule = VXL_STENCIL_CUTS;
    uint32_t count = 0;
    for (vxl_slot slot = VXL_SLOT_UV; slot <= VXL_SLOT_MASK_UV; slot++) {
        const vxl_sampler *sampler = slot == VXL_SLOT_UV ? &surface->paint : &surface->mask;
        const vxl_alpha_mode alpha = vxl_alpha_of(piece->scene, sampler);
        if (alpha == VXL_ALPHA_OPAQUE)
            continue;
        struct vxl_stencil_layer *layer = &stencil->layers[count];
        const footprint cell = map_piece(piece, sampler, slot, layer->uvs);
        choose_level(&piece->scene->textures.at[sampler->texture], widest_sampled_texel(cell),
                     &layer->first_texel, layer->size);
        stencil->rule |= (uint32_t)wraps_of(sampler) << count++ * 2 * VXL_SAMPLING_WRAP_BITS;
        stencil->rule |= alpha == VXL_ALPHA_BLEND && surface->cutoff == 0 ? VXL_STENCIL_BLENDS : 0;
    }
}
