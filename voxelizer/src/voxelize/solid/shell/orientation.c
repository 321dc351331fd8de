/* Where the front and the back of a double-sided surface join in one part, through a door or over
 * single-sided faces, they cancel, and only rays can tell which side is out. A patch faces the side from
 * which more rays leave its part; one with no such side is a sheet or an inner wall. See Takayama et al., "A
 * Simple Method for Correcting Facet Orientations in Polygon Meshes Based on Ray Casting" (2014). */
#include "base/task_queue.h"
#include "voxelize/solid/shell/mesh.h"

/* A part cancels itself if this share of its area lies against its own faces. */
#define LEAST_DOUBLED 0.4
/* A side is the outer one if this many times more rays leave from it than from the other. */
#define LEAST_CONTRAST 1.3

/* Each ray is cast both ways. A part's rays are spread by area, and each patch gets a few more. */
enum { RAYS_PER_PART_FACE = 8, MOST_RAYS_PER_PART = 1 << 14, RAYS_PER_PATCH = 12 };
enum { MOST_VISITS = 2000, RAYS_PER_SLICE = 1 << 10 };

typedef struct part_sums {
    double area, doubled_area;
    uint32_t faces;
} part_sums;

typedef struct patch_sums {
    double area, doubled_area;
    double rays_due;
    uint32_t exits[2]; /* in front, and behind */
} patch_sums;

typedef struct ray {
    uint32_t face;
    bool exits[2];
} ray;

typedef struct ray_caster {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    size_t face_count; /* without those that close cracks */
    bool *is_doubled;  /* by face */
    part_sums *parts;
    patch_sums *patches;
    vxl_bvh bvh;
    VXL_LIST(ray) rays;
} ray_caster;

static bool cancels(const part_sums *part) {
    return part->doubled_area > LEAST_DOUBLED * part->area;
}

/* Marks the faces that overlap a face of their own part, and returns whether any part cancels itself. */
static bool find_doubled_faces(const ray_caster *work) {
    const vxl_shell_mesh *mesh = work->mesh;
    bool found = false;
    for (const vxl_face_overlap *overlap = mesh->overlaps.at; overlap < VXL_END(mesh->overlaps); overlap++) {
        const vxl_shell_face *faces[2] = {&mesh->faces.at[overlap->faces[0]],
                                          &mesh->faces.at[overlap->faces[1]]};
        if (faces[0]->part == faces[1]->part && faces[0]->is_flipped == faces[1]->is_flipped)
            found = work->is_doubled[overlap->faces[0]] = work->is_doubled[overlap->faces[1]] = true;
    }
    for (size_t face = 0; found && face < work->face_count; face++) {
        double normal[3];
        const double area = vxl_face_normal(mesh, face, normal);
        part_sums *part = &work->parts[mesh->faces.at[face].part];
        *part = (part_sums){part->area + area, part->doubled_area + work->is_doubled[face] * area,
                            part->faces + 1};
    }
    for (size_t part = 0; found && part < mesh->part_count; part++) {
        if (cancels(&work->parts[part]))
            return true;
    }
    return false;
}

static vxl_status index_faces(ray_caster *work) {
    const vxl_shell_mesh *mesh = work->mesh;
    for (uint32_t face = 0; face < work->face_count; face++) {
        if (!cancels(&work->parts[mesh->faces.at[face].part]))
            continue;
        double normal[3];
        const double area = vxl_face_normal(mesh, face, normal);
        work->patches[mesh->patches[face]].area += area;
        work->patches[mesh->patches[face]].doubled_area += work->is_doubled[face] * area;
        VXL_TRY(VXL_PUSH(work->context, work->bvh.items, (vxl_bvh_item){vxl_box_of_face(mesh, face), face}));
    }
    return vxl_bvh_build(work->context, &work->bvh);
}

static vxl_status plan_rays(ray_caster *work) {
    const vxl_shell_mesh *mesh = work->mesh;
    for (uint32_t face = 0; face < work->face_count; face++) {
        const part_sums *part = &work->parts[mesh->faces.at[face].part];
        patch_sums *patch = &work->patches[mesh->patches[face]];
        if (patch->area == 0)
            continue;
        const double part_rays = vxl_min((double)part->faces * RAYS_PER_PART_FACE, MOST_RAYS_PER_PART);
        double normal[3];
        patch->rays_due +=
            vxl_face_normal(mesh, face, normal) * (RAYS_PER_PATCH / patch->area + part_rays / part->area);
        const size_t count = (size_t)(patch->rays_due + 0.3);
        patch->rays_due -= (double)count;
        VXL_TRY(VXL_RESERVE(work->context, work->rays, count));
        for (size_t i = 0; i < count; i++)
            work->rays.at[work->rays.count++] = (ray){face};
    }
    return VXL_OK;
}

/* Whether the ray hits the face, by the signed volumes that it spans with the three edges. A face in the
 * plane where it starts is not hit. */
static bool hits(const vxl_shell_mesh *mesh, uint32_t face, const double start[3],
                 const double direction[3]) {
    double corners[3][3];
    double spans[3][3];
    double volumes[3];
    for (int k = 0; k < 3; k++)
        vxl_subtract(vxl_corner_of(mesh, face, k), start, corners[k]);
    for (int k = 0; k < 3; k++) {
        vxl_cross(corners[(k + 1) % 3], corners[(k + 2) % 3], spans[k]);
        volumes[k] = vxl_dot(spans[k], direction);
    }
    const double sum = volumes[0] + volumes[1] + volumes[2];
    return volumes[0] * sum >= 0 && volumes[1] * sum >= 0 && volumes[2] * sum >= 0 &&
           vxl_dot(spans[0], corners[0]) * sum > 8 * mesh->tolerance * sum * sum;
}

/* Casts one ray, placed and aimed by a low-discrepancy sequence so that rays are even and repeatable. */
static void cast(const ray_caster *work, size_t number) {
    static const double steps[5] = {0.8812714616, 0.7766393891, 0.6844301296, 0.6031687407, 0.5315553977};
    ray *own = &work->rays.at[number];
    double shares[5];
    for (int i = 0; i < 5; i++)
        shares[i] = fmod(0.5 + steps[i] * (double)number, 1);
    const bool is_mirrored = shares[0] + shares[1] > 1;
    double normal[3];
    double start[3];
    double directions[2][3];
    const double area = vxl_face_normal(work->mesh, own->face, normal);
    for (int axis = 0; axis < 3; axis++) {
        const double first = start[axis] = vxl_corner_of(work->mesh, own->face, 0)[axis];
        for (int k = 0; k < 2; k++)
            start[axis] +=
                fabs(is_mirrored - shares[k]) * (vxl_corner_of(work->mesh, own->face, k + 1)[axis] - first);
        directions[0][axis] = normal[axis] / area + 4 * shares[2 + axis] - 2;
    }
    const double side = vxl_dot(directions[0], normal) < 0 ? -1 : 1;
    for (int axis = 0; axis < 3; axis++) {
        directions[0][axis] *= side;
        directions[1][axis] = -directions[0][axis];
    }
    const vxl_shell_face *faces = work->mesh->faces.at;
    for (int i = 0; i < 2; i++) {
        vxl_bvh_search search = vxl_search_along(&work->bvh, start, directions[i], MOST_VISITS);
        own->exits[i] = true;
        for (const vxl_bvh_item *item; own->exits[i] && (item = vxl_next_item(&search));)
            own->exits[i] = faces[item->number].part != faces[own->face].part ||
                            !hits(work->mesh, item->number, start, directions[i]);
    }
}

static vxl_status cast_some(void *argument, size_t slice, const vxl_pool_thread *thread) {
    (void)thread;
    const ray_caster *work = argument;
    const size_t end = vxl_min_size((slice + 1) * RAYS_PER_SLICE, work->rays.count);
    for (size_t i = slice * RAYS_PER_SLICE; i < end; i++)
        cast(work, i);
    return VXL_OK;
}

/* Drops the back of a double-sided patch, and flips a single-sided patch that points inward. */
static void keep_outer_faces(const ray_caster *work) {
    vxl_shell_mesh *mesh = work->mesh;
    for (const ray *own = work->rays.at; own < VXL_END(work->rays); own++) {
        work->patches[mesh->patches[own->face]].exits[0] += own->exits[0];
        work->patches[mesh->patches[own->face]].exits[1] += own->exits[1];
    }
    mesh->faces.count = 0;
    for (size_t i = 0; i < work->face_count; i++) {
        vxl_shell_face face = mesh->faces.at[i];
        const patch_sums *patch = &work->patches[mesh->patches[i]];
        const bool flips =
            patch->exits[1] > LEAST_CONTRAST * patch->exits[0] && 2 * patch->doubled_area < patch->area;
        vxl_move_face(&face, flips);
        if (patch->area > 0)
            face.is_flipped = false;
        if (patch->area == 0 || flips || patch->exits[0] > LEAST_CONTRAST * patch->exits[1])
            mesh->faces.at[mesh->faces.count++] = face;
    }
}

static vxl_status orient(ray_caster *work, bool *has_changed) {
    VXL_TRY(VXL_ALLOCATE(work->context, work->is_doubled, work->mesh->faces.count));
    VXL_TRY(VXL_ALLOCATE(work->context, work->parts, work->mesh->part_count));
    work->face_count = work->mesh->faces.count;
    while (work->mesh->faces.at[work->face_count - 1].instance == VXL_ABSENT)
        work->face_count--;
    *has_changed = find_doubled_faces(work);
    if (!*has_changed)
        return VXL_OK;
    VXL_TRY(VXL_ALLOCATE_LARGE(work->context, work->patches, work->face_count));
    VXL_TRY(index_faces(work));
    VXL_TRY(plan_rays(work));
    VXL_TRY(vxl_run_tasks(work->context, cast_some, work, work->rays.count / RAYS_PER_SLICE + 1,
                          work->context->threads));
    keep_outer_faces(work);
    return VXL_OK;
}

vxl_status vxl_orient_by_rays(vxl_context *context, vxl_shell_mesh *mesh, bool *has_changed) {
    *has_changed = false;
    ray_caster work = {context, mesh};
    const vxl_status status = mesh->overlaps.count > 0 ? orient(&work, has_changed) : VXL_OK;
    VXL_FREE_ALL(work.is_doubled, work.parts, work.patches, work.rays.at);
    vxl_bvh_free(&work.bvh);
    return status;
}
