/* A triangle's colours, and how its texture is filtered. The mapping is affine, so one footprint serves all
 * of its cells. */
#include "pipeline/triangles.h"

#include <math.h>

_Static_assert(VXL_SAMPLING_REPEAT == VXL_WRAP_REPEAT && VXL_SAMPLING_MIRROR == VXL_WRAP_MIRROR,
               "wrap modes go to the shaders as they are");

/* A bilinear tap blurs as much as a box of 1.73 texels. With this, the level nearest to that is a floor. */
#define TAP_WIDTH_PER_TEXEL 1.22
/* A triangle's own extent limits its footprint. It fills about this much of each side of its bounds. */
#define FILLED_SHARE_OF_EXTENT 0.7

static void paint_colours(const vxl_scene *scene, const vxl_mesh *mesh, const vxl_face *face,
                          const vxl_polygon_corner *const corners[3], vxl_triangle_paint *paint) {
    for (int channel = 0; channel < 3; channel++) {
        double own[3] = {1, 1, 1};
        for (int k = 0; k < 3 && mesh->first_colour != VXL_ABSENT; k++)
            own[k] = scene->colours.at[mesh->first_colour + face->corners[k]].rgb[channel];
        const double scale = (double)mesh->colour.rgb[channel] * UINT16_MAX;
        uint16_t *places[3] = {&paint->of_a_and_b[channel][0], &paint->of_a_and_b[channel][1],
                               &paint->of_c[channel]};
        for (int k = 0; k < 3; k++)
            *places[k] =
                (uint16_t)(0.5 + vxl_clamp(scale * vxl_dot(own, corners[k]->weights), 0, UINT16_MAX));
    }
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

static void paint_texture(const vxl_scene *scene, const vxl_mesh *mesh, const vxl_face *face,
                          const vxl_polygon_corner *const corners[3], vxl_triangle_shape *shape,
                          vxl_triangle_paint *paint) {
    const vxl_texture *texture = &scene->textures.at[mesh->texture];
    const uint32_t size[2] = {texture->width, texture->height};
    double texels[2][3];
    for (int axis = 0; axis < 2; axis++) {
        double own[3];
        for (int k = 0; k < 3; k++)
            own[k] = vxl_clamp(scene->uvs.at[mesh->first_uv + face->corners[k]].uv[axis], -1e9, 1e9);
        /* Whole periods go, to leave floats their digits. */
        const double periods =
            mesh->wrap[axis] == VXL_WRAP_CLAMP ? 0 : 2.0 * (int32_t)(vxl_dot(own, corners[0]->weights) / 2);
        for (int k = 0; k < 3; k++) {
            const double coordinate = vxl_dot(own, corners[k]->weights) - periods;
            paint->uvs[k][axis] = (float)coordinate;
            texels[axis][k] = coordinate * size[axis];
        }
    }

    const footprint cell = footprint_of(corners, texels);
    const uint32_t taps = (uint32_t)vxl_clamp(cell.major / vxl_max(cell.minor, 1) + 0.5, 1, VXL_MAX_TAPS);
    const double tap_width = vxl_max(cell.minor, cell.major / taps);
    uint32_t level = 0;
    while (level + 1 < texture->level_count && tap_width >= TAP_WIDTH_PER_TEXEL * (2U << level))
        level++;
    paint->first_texel = texture->first_texel[level];
    paint->sampling =
        mesh->wrap[0] | mesh->wrap[1] << VXL_SAMPLING_WRAP_BITS | taps << 2 * VXL_SAMPLING_WRAP_BITS;
    for (int axis = 0; axis < 2; axis++) {
        paint->size[axis] = (uint16_t)vxl_level_side(size[axis], level);
        const double step = cell.direction[axis] * cell.major / taps;
        const double across = cell.direction[1 - axis] * cell.minor;
        const double width = sqrt(step * step + across * across) * paint->size[axis] / size[axis];
        paint->tap_step[axis] = (float)(step / size[axis]);
        *(axis == 0 ? &shape->sharpness_u : &shape->sharpness_v) =
            (float)(1 / vxl_clamp(width, 1.0 / 1024, 1));
    }
}

void vxl_paint_piece(const vxl_scene *scene, const vxl_cell_triangle *triangle,
                     const vxl_polygon_corner *const corners[3], vxl_triangle_shape *shape,
                     vxl_triangle_paint *paint) {
    const vxl_mesh *mesh = triangle->mesh;
    const vxl_face *face = &scene->faces.at[mesh->first_face + triangle->face];
    double normal[3];
    vxl_area_normal(corners[0]->position, corners[1]->position, corners[2]->position, normal);
    shape->area = (float)sqrt(vxl_dot(normal, normal));
    *paint = (vxl_triangle_paint){0};
    paint_colours(scene, mesh, face, corners, paint);
    if (mesh->texture != VXL_ABSENT)
        paint_texture(scene, mesh, face, corners, shape, paint);
}
