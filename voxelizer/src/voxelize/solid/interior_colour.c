/* Finds the faces nearest to a cube's centre, and takes the values of the one with the median colour. */
#include "voxelize/solid/interior_colour.h"

#include "volume/normal.h"
#include "voxelize/solid/surface_point.h"

/* How far a sample moves towards its face's centre, since the very edge may show a neighbouring texel. */
#define TOWARDS_MIDDLE 0.1
/* Multiplies the squared distance of a face that looks into its body, so that of a double-sided wall the side
 * that can be seen counts as nearer, however its vertices were rounded. */
#define HIDDEN_SIDE_FACTOR 1.001

enum { MOST_FACES_TRIED = 24, UPWARD_NORMAL = VXL_NORMAL_ONE << 8 };

static uint64_t brightness_of(uint32_t colour) {
    return (uint64_t)((colour & 0xFF) + (colour >> 8 & 0xFF) + (colour >> 16 & 0xFF)) << 32 | colour;
}

size_t vxl_find_median_colour(const uint32_t *colours, size_t count) {
    assert(count > 0 && count <= VXL_MOST_COLOURS_COMPARED);
    uint64_t keys[VXL_MOST_COLOURS_COMPARED];
    for (size_t sorted = 0; sorted < count; sorted++) {
        const uint64_t key = brightness_of(colours[sorted]);
        size_t i = sorted;
        for (; i > 0 && keys[i - 1] > key; i--)
            keys[i] = keys[i - 1];
        keys[i] = key;
    }
    size_t median = 0;
    while (median + 1 < count && colours[median] != (uint32_t)keys[count / 2])
        median++;
    return median;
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
    return vxl_distance_to_face(corners, point, weights);
}

/* The search for one node's values. It looks among the parent's faces, which include the siblings', or for
 * the root among all. */
typedef struct face_search {
    const vxl_placement *placement;
    const vxl_shape_options *shape;
    const vxl_shell_mesh *mesh;
    const vxl_traversal_node *parent; /* NULL for the root */
    size_t face_count;
    double middle[3], half_side;
    bool is_inside_out; /* the node lies in a closed part whose faces are wound inward */
} face_search;

static size_t face_at(const face_search *search, size_t i) {
    return search->parent ? vxl_face_at(search->parent, i) : i;
}

/* Whether the face, as the shell winds it, looks into the solid. */
static bool is_wound_inward(const face_search *search, size_t face) {
    return (search->mesh->faces.at[face].weight < 0) != search->is_inside_out;
}

/* Returns the squared distance, which is HUGE_VAL if there is no visible face. */
static double find_nearest_face(const face_search *search, size_t *nearest) {
    const bool prefers_seen = search->shape->colour != VXL_COLOUR_MEAN;
    double least = HUGE_VAL;
    for (size_t i = 0; i < search->face_count; i++) {
        const size_t face = face_at(search, i);
        double distance =
            distance_within(search->placement->scene, search->mesh, face, search->middle, least);
        if (distance < least && prefers_seen &&
            is_wound_inward(search, face) != search->mesh->faces.at[face].is_flipped)
            distance *= HIDDEN_SIDE_FACTOR;
        *nearest = distance < least ? face : *nearest;
        least = vxl_min(distance, least);
    }
    return least;
}

/* The face's point near the node's centre. */
static vxl_surface_point point_on(const face_search *search, size_t face) {
    const vxl_shell_face *own = &search->mesh->faces.at[face];
    vxl_surface_point point =
        vxl_point_on_face(search->placement, search->shape, own->instance, own->face, search->middle);
    for (int k = 0; k < 3; k++)
        point.weights[k] += TOWARDS_MIDDLE * (1.0 / 3 - point.weights[k]);
    return point;
}

static uint32_t outward_normal(const face_search *search, size_t face) {
    double normal[3];
    const double area = vxl_face_normal(search->mesh, face, normal);
    if (!isnormal(area))
        return UPWARD_NORMAL;
    const double scale = (is_wound_inward(search, face) ? -1 : 1) / area;
    return vxl_pack_normal(
        (float[]){(float)(normal[0] * scale), (float)(normal[1] * scale), (float)(normal[2] * scale)});
}

/* The values of the face with the median colour in the nearest part. They are zeros if no face is visible. */
static vxl_voxel_values nearest_values(const face_search *search) {
    size_t faces[1 + MOST_FACES_TRIED] = {0};
    const double least = find_nearest_face(search, &faces[0]);
    if (least == HUGE_VAL)
        return (vxl_voxel_values){0};
    const vxl_shell_mesh *mesh = search->mesh;
    size_t found = 1;
    const double limit = pow(sqrt(least) + search->half_side, 2);
    for (size_t i = 0; i < search->face_count; i += search->face_count / MOST_FACES_TRIED + 1) {
        const size_t face = face_at(search, i);
        if (mesh->faces.at[face].part == mesh->faces.at[faces[0]].part &&
            distance_within(search->placement->scene, mesh, face, search->middle, limit) < limit)
            faces[found++] = face;
    }
    uint32_t colours[1 + MOST_FACES_TRIED];
    for (size_t i = 0; i < found; i++) {
        const vxl_surface_point point = point_on(search, faces[i]);
        colours[i] = vxl_colour_at(&point);
    }
    const size_t median = vxl_find_median_colour(colours, found);
    vxl_voxel_values values = {{[VXL_CHANNEL_COLOUR] = colours[median]}};
    if (search->shape->channels) {
        const vxl_surface_point point = point_on(search, faces[median]);
        vxl_material_at(&point, values.of);
        values.of[VXL_CHANNEL_NORMAL] = outward_normal(search, faces[median]);
    }
    return values;
}

static face_search search_for(const vxl_traversal *traversal, const vxl_shape_options *shape,
                              uint32_t depth) {
    const vxl_traversal_node *node = &traversal->path[depth].node;
    const vxl_traversal_node *parent = depth > 0 ? &traversal->path[depth - 1].node : NULL;
    const vxl_shell_mesh *mesh = &traversal->shell->mesh;
    const double half_side = 1U << (node->cube.levels - 1);
    const uint32_t *corner = node->cube.corner;
    return (face_search){traversal->placement,
                         shape,
                         mesh,
                         parent,
                         parent ? vxl_face_count(parent) : mesh->faces.count,
                         {corner[0] + half_side, corner[1] + half_side, corner[2] + half_side},
                         half_side,
                         .is_inside_out = node->winding < 0 && vxl_is_inside(node->winding)};
}

vxl_voxel_values vxl_interior_values(vxl_traversal *traversal, const vxl_shape_options *shape,
                                     uint32_t depth) {
    static const vxl_voxel_values without_face = {{[VXL_CHANNEL_COLOUR] = VXL_OPAQUE,
                                                   [VXL_CHANNEL_NORMAL] = UPWARD_NORMAL,
                                                   [VXL_CHANNEL_ROUGHNESS] = UINT8_MAX}};
    vxl_voxel_values *values = &traversal->path[depth].values;
    if (values->of[VXL_CHANNEL_COLOUR] == 0) {
        const face_search search = search_for(traversal, shape, depth);
        *values = nearest_values(&search);
    }
    if (values->of[VXL_CHANNEL_COLOUR] == 0)
        *values = depth > 0 ? vxl_interior_values(traversal, shape, depth - 1) : without_face;
    return *values;
}
