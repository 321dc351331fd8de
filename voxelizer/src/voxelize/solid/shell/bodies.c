/* Tells bodies, which are filled, from sheets, which are not. Each part is judged alone, with its caps. It is
 * a body if its own faces, more than the choice of its caps, make its volume. */
#include "voxelize/solid/shell/mesh.h"

#include <stdlib.h>

/* A part's openness is the area of its holes over its own area. These are the limits for a closed part and
 * for a nearly closed one. */
#define CLOSED_OPENNESS 1e-4
#define NEARLY_CLOSED_OPENNESS 0.1
/* A part that is more open than the first is shallow, and may be terrain. One that is more open than the
 * second is a hill if its hole is underneath. */
#define SHALLOW_OPENNESS (2.0 / 3)
#define HILL_OPENNESS 0.8
/* The cosine of the angle by which the hole under a hill may tilt. */
#define LEVEL_COSINE 0.9
/* A dish's mean depth, squared, over its mean squared depth. A cone has 2/3, and a lone peak little. */
#define DISH_EVENNESS 0.35
/* The share of a shallow body's volume that must lie on one side of its hole. */
#define LEAST_ONE_SIDED 0.8
/* A face is a wall if the cosine of its slope against the part's largest hole is less than this. */
#define WALL_COSINE 0.25

/* What is measured of a part's holes. */
typedef struct opening {
    /* Volumes and depths are measured from a point of its largest hole, or from any if it has none. */
    const double *origin;
    double area; /* of its holes */
    bool has_one_hole;
    double error_bound;               /* the volume that other caps could add or take away */
    double up[3];                     /* the unit normal of its largest hole */
    double depths, squared_depths;    /* below that hole, integrated over the faces' projections on it */
    double slope_excess, wall_excess; /* by how much slopes and walls exceed their projected areas */
} opening;

/* A hole within the largest and in its plane, as under a ring without a base, makes that one smaller. */
static bool lies_in(const vxl_shell_mesh *mesh, const vxl_hole *hole, const vxl_hole *largest,
                    const double up[3]) {
    const double height =
        vxl_height_above(vxl_point_at(mesh, hole->point), vxl_point_at(mesh, largest->point), up);
    return vxl_dot(hole->normal, up) < 0 && fabs(height) <= largest->warp + 4 * mesh->tolerance;
}

/* Sums up the holes of one part, from `first` on, and returns the first hole of the next part. */
static const vxl_hole *sum_holes(const vxl_shell_mesh *mesh, const vxl_hole *first, opening *own) {
    const vxl_hole *end = first;
    const vxl_hole *largest = first;
    for (; end < VXL_END(mesh->holes) && end->part == first->part; end++)
        largest = end->area > largest->area ? end : largest;
    const double length = sqrt(vxl_dot(largest->normal, largest->normal));
    for (int axis = 0; axis < 3; axis++)
        own->up[axis] = length > 0 ? largest->normal[axis] / length : 0;
    own->origin = vxl_point_at(mesh, largest->point);
    own->has_one_hole = end == first + 1;
    double within = 0;
    for (const vxl_hole *hole = first; hole < end; hole++) {
        if (lies_in(mesh, hole, largest, own->up))
            within += hole->area;
        else
            own->area += hole->area;
        own->error_bound += hole->warp * sqrt(vxl_dot(hole->normal, hole->normal));
    }
    own->area -= vxl_min(within, 0.999 * largest->area);
    return end;
}

static void add_face(const vxl_shell_mesh *mesh, size_t number, vxl_shell_part *part, opening *own) {
    const vxl_shell_face *face = &mesh->faces.at[number];
    if (part->face_count++ == 0) {
        part->bounds = VXL_NO_BOUNDS;
        own->origin = own->origin ? own->origin : vxl_corner_of(mesh, number, 0);
    }
    double normal[3];
    const double area = vxl_face_normal(mesh, number, normal);
    part->volume += vxl_height_above(vxl_corner_of(mesh, number, 0), own->origin, normal) / 3;
    if (face->instance == VXL_ABSENT)
        return;
    part->area += area;
    part->has_single_sided_face |= !face->has_back;
    part->majority += face->is_flipped ? -area : area;
    for (int k = 0; k < 3; k++)
        vxl_bounds_extend(&part->bounds, vxl_corner_of(mesh, number, k));
    if (own->area == 0)
        return;
    const double projected_area = -vxl_dot(normal, own->up);
    double depths[3];
    for (int k = 0; k < 3; k++)
        depths[k] = vxl_height_above(vxl_corner_of(mesh, number, k), own->origin, own->up);
    const double sum = depths[0] + depths[1] + depths[2];
    own->depths += projected_area * fabs(sum) / 3;
    own->squared_depths += projected_area * (sum * sum + vxl_dot(depths, depths)) / 12;
    if (projected_area < WALL_COSINE * area)
        own->wall_excess += area - projected_area;
    else
        own->slope_excess += area - projected_area;
}

static bool is_body(const vxl_shell_mesh *mesh, const vxl_shell_part *part, const opening *own) {
    const double openness = own->area / part->area;
    const double volume = fabs(part->volume);
    /* A flat sheet needs a cap as large as itself, and a fence around a field a larger one. The sheet in a
     * room's corner, or in a bent leaf, holds no more than its cap could take away. */
    if (!(openness < 1) ||
        volume <= own->error_bound * openness / SHALLOW_OPENNESS + own->area * mesh->tolerance)
        return false;
    if (openness < SHALLOW_OPENNESS)
        return true;
    if (own->wall_excess > own->slope_excess)
        return volume > LEAST_ONE_SIDED * own->depths;
    const bool is_hill = own->has_one_hole && openness > HILL_OPENNESS &&
                         own->up[1] * copysign(1, part->volume) < -LEVEL_COSINE;
    return !is_hill && volume * volume > DISH_EVENNESS * own->area * own->squared_depths;
}

vxl_status vxl_find_bodies(vxl_context *context, const vxl_shell_mesh *mesh, vxl_shell_part *parts) {
    opening *openings = NULL;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, openings, mesh->part_count + 1));
    for (const vxl_hole *hole = mesh->holes.at; hole < VXL_END(mesh->holes);)
        hole = sum_holes(mesh, hole, &openings[hole->part]);
    vxl_status status = VXL_OK;
    for (size_t face = 0; face < mesh->faces.count && status == VXL_OK; face++) {
        status = vxl_poll_at(context, face);
        const uint32_t part = mesh->faces.at[face].part;
        add_face(mesh, face, &parts[part], &openings[part]);
    }
    for (size_t i = 0; i < mesh->part_count; i++) {
        const bool is_closed = openings[i].area <= CLOSED_OPENNESS * parts[i].area;
        parts[i].is_nearly_closed = openings[i].area <= NEARLY_CLOSED_OPENNESS * parts[i].area;
        const int weight = is_closed ? VXL_CLOSED_WEIGHT : is_body(mesh, &parts[i], &openings[i]);
        parts[i].weight = (int16_t)(parts[i].volume < 0 ? -weight : weight);
    }
    free(openings);
    return status;
}
