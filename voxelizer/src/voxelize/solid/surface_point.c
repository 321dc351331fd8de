/* Each map gives its nearest texel, so a point never shows a blend of two that lie side by side. */
#include "voxelize/solid/surface_point.h"

#include "voxelize/solid/shell/mesh.h"

#include <srgb.h>

/* A larger texture is read at the level that the surface shows, so that a solid needs no finer one. */
enum { MOST_TEXELS_UNFILTERED = 1024 * 1024 };

double vxl_distance_to_face(const double *const corners[3], const double point[3], double weights[3]) {
    double normal[3];
    vxl_area_normal(corners[0], corners[1], corners[2], normal);
    bool lies_over = true;
    for (int k = 0; k < 3; k++) {
        double part[3];
        vxl_area_normal(corners[(k + 1) % 3], corners[(k + 2) % 3], point, part);
        weights[k] = vxl_dot(part, normal) / vxl_dot(normal, normal);
        lies_over &= weights[k] >= 0;
    }
    const double height = vxl_height_above(point, corners[0], normal);
    double least = lies_over ? height * height / vxl_dot(normal, normal) : HUGE_VAL;
    for (int k = 0; k < 3 && !lies_over; k++) {
        double share = 0;
        const double distance = vxl_distance_to_edge(corners[k], corners[(k + 1) % 3], point, &share);
        if (distance < least) {
            least = distance;
            weights[k] = 1 - share;
            weights[(k + 1) % 3] = share;
            weights[(k + 2) % 3] = 0;
        }
    }
    return least;
}

vxl_surface_point vxl_point_on_face(const vxl_placement *placement, const vxl_shape_options *shape,
                                    uint32_t instance, uint32_t face, const double near[3]) {
    vxl_surface_point point = {placement->scene, shape};
    const vxl_span own = {instance, face, 1};
    vxl_triangle_cursor cursor = vxl_cursor_over_spans(placement, &own, 1);
    if (vxl_cursor_has_face(&cursor))
        (void)vxl_take_triangle(&cursor, &point.triangle);
    assert(point.triangle.mesh);
    point.triangle.cursor = NULL;
    double(*corners)[3] = point.triangle.corners;
    vxl_distance_to_face((const double *[]){corners[0], corners[1], corners[2]}, near, point.weights);
    return point;
}

bool vxl_point_samples(const vxl_surface_point *point, vxl_slot slot) {
    if (slot == VXL_SLOT_MASK_UV ||
        vxl_sampler_in(&point->triangle.mesh->appearance, slot)->texture == VXL_ABSENT)
        return false;
    return slot == VXL_SLOT_METALLIC_UV    ? point->shape->channels & VXL_WITH_METALLIC
           : slot == VXL_SLOT_ROUGHNESS_UV ? point->shape->channels & VXL_WITH_ROUGHNESS
                                           : true;
}

vxl_filter vxl_point_filter(const vxl_surface_point *point, vxl_slot slot, float uvs[3][2]) {
    const vxl_sampler *sampler = vxl_sampler_in(&point->triangle.mesh->appearance, slot);
    const vxl_texture *texture = &point->scene->textures.at[sampler->texture];
    vxl_polygon whole;
    vxl_polygon_from(&point->triangle, &whole);
    const vxl_subtriangle sub = {
        point->scene, &point->triangle, {&whole.corners[0], &whole.corners[1], &whole.corners[2]}};
    const vxl_footprint cell = vxl_map_subtriangle(&sub, sampler, slot, uvs);
    /* A coarser level has blends of the colours that the dominant mode keeps apart. */
    const bool gives_colour = slot == VXL_SLOT_UV ||
                              (slot == VXL_SLOT_EMISSION_UV && !(point->shape->channels & VXL_WITH_EMISSION));
    const bool takes_finest = vxl_level_texels(texture, 0) <= MOST_TEXELS_UNFILTERED ||
                              (gives_colour && point->shape->colour == VXL_COLOUR_DOMINANT);
    return (vxl_filter){takes_finest ? 0 : vxl_colour_filter(texture, &cell).level};
}

static double attribute_at(const vxl_surface_point *point, vxl_slot slot, uint32_t component) {
    double values[3];
    vxl_read_corners(point->scene, &point->triangle, point->triangle.mesh->offsets[slot] + component, values);
    return vxl_dot(values, point->weights);
}

/* The texel of that slot's map, from the first level at which it is not transparent. White if there is no
 * map. */
static uint32_t texel_at(const vxl_surface_point *point, vxl_slot slot) {
    if (!vxl_point_samples(point, slot))
        return UINT32_MAX;
    const vxl_scene *scene = point->scene;
    const vxl_sampler *sampler = vxl_sampler_in(&point->triangle.mesh->appearance, slot);
    const vxl_texture *texture = &scene->textures.at[sampler->texture];
    const bool has_alpha = slot == VXL_SLOT_UV && texture->alpha != VXL_ALPHA_OPAQUE;
    const double u = attribute_at(point, slot, 0);
    const double v = attribute_at(point, slot, 1);
    float uvs[3][2];
    for (vxl_filter filter = vxl_point_filter(point, slot, uvs);; filter.level++) {
        const vxl_level_view view = vxl_view_level(scene, sampler, &filter, uvs);
        uint32_t row = vxl_texel_along(v, view.size[1], sampler->wrap[1]);
        row += view.is_folded && row < view.size[1] / 2U ? view.size[1] : 0;
        const uint32_t column = vxl_texel_along(u, view.size[0], sampler->wrap[0]);
        const uint32_t texel = scene->texels.at[view.first_texel + row * view.size[0] + column];
        if (!has_alpha || texel >> 24 != 0 || filter.level + 1 == texture->level_count)
            return texel;
    }
}

/* Decodes a texel's red, green or blue (0 to 2). */
static double linear_of(uint32_t texel, uint32_t component) {
    return vxl_srgb_to_linear((texel >> 8 * component & 0xFF) / 255.0);
}

/* Clamps a linear colour, and returns it in sRGB as 0xBBGGRR. */
static uint32_t encoded(const double linear[3]) {
    uint32_t colour = 0;
    for (uint32_t component = 0; component < 3; component++)
        colour |= (uint32_t)vxl_linear_to_srgb_byte(vxl_clamp(linear[component], 0, 1)) << 8 * component;
    return colour;
}

static void add_emission(const vxl_surface_point *point, double linear[3]) {
    const float *factors = point->triangle.mesh->appearance.emission;
    const uint32_t texel = texel_at(point, VXL_SLOT_EMISSION_UV);
    for (uint32_t component = 0; component < 3; component++)
        linear[component] += factors[component] > 0 ? factors[component] * linear_of(texel, component) : 0;
}

uint32_t vxl_colour_at(const vxl_surface_point *point) {
    const vxl_appearance *appearance = &point->triangle.mesh->appearance;
    const uint32_t texel = texel_at(point, VXL_SLOT_UV);
    double linear[3];
    double values[3];
    for (uint32_t component = 0; component < 3; component++) {
        vxl_read_corner_colours(point->scene, &point->triangle, component, values);
        linear[component] = vxl_dot(values, point->weights) * linear_of(texel, component);
    }
    if (!(point->shape->channels & VXL_WITH_EMISSION))
        add_emission(point, linear);
    vxl_read_corner_colours(point->scene, &point->triangle, 3, values);
    const bool blends = vxl_alpha_of(point->scene, &appearance->colour_map) == VXL_ALPHA_BLEND;
    const double alpha =
        appearance->cutoff > 0 ? 1 : vxl_dot(values, point->weights) * (blends ? (texel >> 24) / 255.0 : 1);
    return encoded(linear) | (uint32_t)vxl_clamp(alpha * VXL_ALPHA_ONE + 0.5, 1, VXL_ALPHA_ONE) << 24;
}

static uint32_t byte_of(double share) {
    return (uint32_t)(vxl_clamp(share, 0, 1) * UINT8_MAX + 0.5);
}

void vxl_material_at(const vxl_surface_point *point, uint32_t values[VXL_CHANNEL_COUNT]) {
    const vxl_appearance *appearance = &point->triangle.mesh->appearance;
    const vxl_channel_set channels = point->shape->channels;
    if (channels & VXL_WITH_METALLIC)
        values[VXL_CHANNEL_METALLIC] =
            byte_of(appearance->metallic * linear_of(texel_at(point, VXL_SLOT_METALLIC_UV), 0));
    if (channels & VXL_WITH_ROUGHNESS)
        values[VXL_CHANNEL_ROUGHNESS] =
            byte_of(appearance->roughness * linear_of(texel_at(point, VXL_SLOT_ROUGHNESS_UV), 1));
    if (channels & VXL_WITH_EMISSION) {
        double linear[3] = {0};
        add_emission(point, linear);
        values[VXL_CHANNEL_EMISSION] = encoded(linear);
    }
}
