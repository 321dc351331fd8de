/* Finds the faces nearest to a cube's centre, and shades the nearest point of each on the host. */
#include "voxelize/solid/interior_colour.h"

#include <srgb.h>

/* How far a sample moves towards its face's centre, since the very edge may show a neighbouring texel. */
#define TOWARDS_MIDDLE 0.1

enum { MOST_FACES_TRIED = 24 };
/* A larger texture is read at the level that the surface shows, so that a solid needs no finer one. */
enum { MOST_TEXELS_UNFILTERED = 1024 * 1024 };

static uint64_t brightness_of(uint32_t colour) {
    return (uint64_t)((colour & 0xFF) + (colour >> 8 & 0xFF) + (colour >> 16 & 0xFF)) << 32 | colour;
}

uint32_t vxl_median_colour(uint32_t *colours, size_t count) {
    assert(count > 0);
    for (size_t sorted = 1; sorted < count; sorted++) {
        const uint32_t colour = colours[sorted];
        size_t i = sorted;
        for (; i > 0 && brightness_of(colours[i - 1]) > brightness_of(colour); i--)
            colours[i] = colours[i - 1];
        colours[i] = colour;
    }
    return colours[count / 2];
}

/* The squared distance to a triangle. `weights` gets the barycentric coordinates of the nearest point. */
static double distance_to_face(const double *const corners[3], const double point[3], double weights[3]) {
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

static uint32_t texel_along(double coordinate, uint32_t size, uint32_t wrap) {
    if (wrap == VXL_WRAP_MIRROR)
        coordinate = 1 - fabs(coordinate - 2 * floor(coordinate / 2) - 1);
    else if (wrap == VXL_WRAP_REPEAT)
        coordinate -= floor(coordinate);
    return (uint32_t)vxl_clamp(coordinate * size, 0, size - 1);
}

vxl_filter vxl_interior_filter(const vxl_scene *scene, const vxl_cell_triangle *triangle, float uvs[3][2]) {
    const vxl_sampler *sampler = &triangle->mesh->appearance.colour_map;
    const vxl_texture *texture = &scene->textures.at[sampler->texture];
    vxl_polygon whole;
    vxl_polygon_from(triangle, &whole);
    const vxl_subtriangle sub = {scene, triangle, {&whole.corners[0], &whole.corners[1], &whole.corners[2]}};
    const vxl_footprint cell = vxl_map_subtriangle(&sub, sampler, VXL_SLOT_UV, uvs);
    return (vxl_filter){
        vxl_level_texels(texture, 0) > MOST_TEXELS_UNFILTERED ? vxl_colour_filter(texture, &cell).level : 0};
}

/* The texel at (u, v), from the first level at which it is not transparent. */
static uint32_t texel_at(const vxl_scene *scene, const vxl_cell_triangle *triangle, double u, double v) {
    const vxl_sampler *sampler = &triangle->mesh->appearance.colour_map;
    const vxl_texture *texture = &scene->textures.at[sampler->texture];
    float uvs[3][2];
    for (vxl_filter filter = vxl_interior_filter(scene, triangle, uvs);; filter.level++) {
        const vxl_level_view view = vxl_view_level(scene, sampler, &filter, uvs);
        uint32_t row = texel_along(v, view.size[1], sampler->wrap[1]);
        row += view.is_folded && row < view.size[1] / 2U ? view.size[1] : 0;
        const uint32_t column = texel_along(u, view.size[0], sampler->wrap[0]);
        const uint32_t texel = scene->texels.at[view.first_texel + row * view.size[0] + column];
        if (texture->alpha == VXL_ALPHA_OPAQUE || texel >> 24 != 0 ||
            filter.level + 1 == texture->level_count)
            return texel;
    }
}

typedef struct surface_point {
    const vxl_scene *scene;
    vxl_cell_triangle triangle;
    double weights[3];
} surface_point;

static double attribute_at(const surface_point *point, vxl_slot slot, uint32_t component) {
    double values[3];
    vxl_read_corners(point->scene, &point->triangle, point->triangle.mesh->offsets[slot] + component, values);
    return vxl_dot(values, point->weights);
}

static uint32_t colour_at(const surface_point *point) {
    const vxl_appearance *appearance = &point->triangle.mesh->appearance;
    uint32_t texel = UINT32_MAX;
    if (appearance->colour_map.texture != VXL_ABSENT)
        texel = texel_at(point->scene, &point->triangle, attribute_at(point, VXL_SLOT_UV, 0),
                         attribute_at(point, VXL_SLOT_UV, 1));
    uint32_t colour = 0;
    double values[3];
    for (uint32_t channel = 0; channel < 3; channel++) {
        vxl_read_corner_colours(point->scene, &point->triangle, channel, values);
        const double linear =
            vxl_dot(values, point->weights) * vxl_srgb_to_linear((texel >> 8 * channel & 0xFF) / 255.0);
        colour |= (uint32_t)vxl_linear_to_srgb_byte(vxl_clamp(linear, 0, 1)) << 8 * channel;
    }
    vxl_read_corner_colours(point->scene, &point->triangle, 3, values);
    const bool blends = vxl_alpha_of(point->scene, &appearance->colour_map) == VXL_ALPHA_BLEND;
    const double alpha =
        appearance->cutoff > 0 ? 1 : vxl_dot(values, point->weights) * (blends ? (texel >> 24) / 255.0 : 1);
    return colour | (uint32_t)vxl_clamp(alpha * VXL_ALPHA_ONE + 0.5, 1, VXL_ALPHA_ONE) << 24;
}

/* The face's colour near `middle`, from the scene's own triangle, which is neither welded nor flipped. */
static uint32_t colour_near(const vxl_placement *placement, const vxl_shell_face *face,
                            const double middle[3]) {
    surface_point point = {placement->scene};
    const vxl_span own = {face->instance, face->face, 1};
    vxl_triangle_cursor cursor = vxl_cursor_over_spans(placement, &own, 1);
    if (!vxl_cursor_has_face(&cursor))
        return 0;
    (void)vxl_take_triangle(&cursor, &point.triangle);
    double(*corners)[3] = point.triangle.corners;
    distance_to_face((const double *[]){corners[0], corners[1], corners[2]}, middle, point.weights);
    for (int k = 0; k < 3; k++)
        point.weights[k] += TOWARDS_MIDDLE * (1.0 / 3 - point.weights[k]);
    return colour_at(&point);
}

/* The squared distance to a face, or HUGE_VAL if it is invisible or its box is no nearer than `limit`. */
static double distance_within(const vxl_scene *scene, const vxl_shell_mesh *mesh, size_t face,
                              const double point[3], double limit) {
    const double *corners[3] = {vxl_corner_of(mesh, face, 0), vxl_corner_of(mesh, face, 1),
                                vxl_corner_of(mesh, face, 2)};
    double gaps[3]; /* to its bounding box */
    for (int axis = 0; axis < 3; axis++) {
        const double low = vxl_min(corners[0][axis], vxl_min(corners[1][axis], corners[2][axis]));
        const double high = vxl_max(corners[0][axis], vxl_max(corners[1][axis], corners[2][axis]));
        gaps[axis] = point[axis] - vxl_clamp(point[axis], low, high);
    }
    if (vxl_dot(gaps, gaps) >= limit || !vxl_is_visible(scene, &mesh->faces.at[face]))
        return HUGE_VAL;
    double weights[3];
    return distance_to_face(corners, point, weights);
}

/* The median colour of the part that is nearest to the centre of the node at this depth, or 0. It looks among
 * the parent's faces, which include the siblings', or for the root among all. */
static uint32_t nearest_colour(const vxl_traversal *traversal, uint32_t depth) {
    const vxl_placement *placement = traversal->placement;
    const vxl_shell_mesh *mesh = &traversal->shell->mesh;
    const vxl_traversal_node *node = depth > 0 ? &traversal->path[depth - 1].node : NULL;
    const vxl_cube *cube = &traversal->path[depth].node.cube;
    const double half_side = 1U << (cube->levels - 1);
    const double middle[3] = {cube->corner[0] + half_side, cube->corner[1] + half_side,
                              cube->corner[2] + half_side};
    const size_t count = node ? vxl_face_count(node) : mesh->faces.count;
    const vxl_shell_face *nearest = NULL;
    double least = HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        const size_t face = node ? vxl_face_at(node, i) : i;
        const double distance = distance_within(placement->scene, mesh, face, middle, least);
        nearest = distance < least ? &mesh->faces.at[face] : nearest;
        least = vxl_min(distance, least);
    }
    if (!nearest)
        return 0;

    uint32_t colours[1 + MOST_FACES_TRIED] = {colour_near(placement, nearest, middle)};
    size_t found = 1;
    const double limit = pow(sqrt(least) + half_side, 2);
    for (size_t i = 0; i < count; i += count / MOST_FACES_TRIED + 1) {
        const size_t face = node ? vxl_face_at(node, i) : i;
        if (mesh->faces.at[face].part == nearest->part &&
            distance_within(placement->scene, mesh, face, middle, limit) < limit)
            colours[found++] = colour_near(placement, &mesh->faces.at[face], middle);
    }
    return vxl_median_colour(colours, found);
}

uint32_t vxl_interior_colour(vxl_traversal *traversal, uint32_t depth) {
    uint32_t *colour = &traversal->path[depth].colour;
    if (*colour == 0)
        *colour = nearest_colour(traversal, depth);
    if (*colour == 0)
        *colour = depth > 0 ? vxl_interior_colour(traversal, depth - 1) : VXL_OPAQUE;
    return *colour;
}
