/* A patch is a connected set of faces of one part that nothing crosses or touches. All of it is buried or
 * none is, so its largest face is tested for all. */
#include "voxelize/fields/boundary/patches.h"

#include "base/sets.h"
#include "base/task_queue.h"
#include "voxelize/fields/boundary/sides.h"

enum { FACES_PER_TASK = 4096 };
/* For a point, in place of a face that uses it. */
enum { UNUSED = 0, OF_A_CONTACT = 1, FIRST_FACE = 2 };

typedef struct patch_finder {
    const vxl_face_set *faces;
    uint32_t *users;   /* by point */
    uint32_t *patches; /* by face: its patch's first face */
    uint32_t *largest; /* by first face; VXL_ABSENT for a face that is in no patch, or not the first */
    uint8_t *sides;
} patch_finder;

static double area_of(const vxl_face_set *faces, uint32_t face) {
    return vxl_face_normal(faces->mesh, face, (double[3]){0});
}

/* Faces are not joined at the corners of those in contact, since another surface may pass through there. */
static void join_faces(const patch_finder *own) {
    const vxl_face_set *faces = own->faces;
    for (uint32_t face = 0; face < faces->count; face++) {
        own->patches[face] = face;
        own->largest[face] = vxl_sum_abs(faces->normals[face].at) > 0 ? face : VXL_ABSENT;
    }
    for (size_t i = 0; i < faces->contacts.count; i++) {
        const uint32_t face = (uint32_t)(faces->contacts.at[i] >> 32);
        own->largest[face] = VXL_ABSENT;
        for (int k = 0; k < 3; k++)
            own->users[faces->mesh->faces.at[face].corners[k]] = OF_A_CONTACT;
    }
    const vxl_shell_face *all = faces->mesh->faces.at;
    for (uint32_t face = 0; face < faces->count; face++) {
        for (int k = 0; k < 3 && own->largest[face] != VXL_ABSENT; k++) {
            uint32_t *user = &own->users[all[face].corners[k]];
            if (*user >= FIRST_FACE && all[*user - FIRST_FACE].part == all[face].part)
                vxl_unite(own->patches, *user - FIRST_FACE, face);
            if (*user != OF_A_CONTACT)
                *user = FIRST_FACE + face;
        }
    }
}

static void choose_largest(const patch_finder *own) {
    uint32_t last_patch = VXL_ABSENT;
    double largest_area = 0;
    for (uint32_t face = 0; face < own->faces->count; face++) {
        const uint32_t patch = own->patches[face] = own->patches[own->patches[face]];
        if (patch == face)
            continue;
        own->largest[face] = VXL_ABSENT;
        if (patch != last_patch)
            largest_area = area_of(own->faces, own->largest[patch]);
        last_patch = patch;
        const double area = area_of(own->faces, face);
        if (area > largest_area) {
            largest_area = area;
            own->largest[patch] = face;
        }
    }
}

static vxl_status test_patches(void *argument, size_t task, const vxl_pool_thread *thread) {
    (void)thread;
    const patch_finder *own = argument;
    const size_t end = vxl_min_size((task + 1) * FACES_PER_TASK, own->faces->count);
    for (size_t patch = task * FACES_PER_TASK; patch < end; patch++) {
        const uint32_t face = own->largest[patch];
        if (face == VXL_ABSENT)
            continue;
        const vxl_convex polygon = vxl_convex_of_face(own->faces, face);
        own->sides[patch] = vxl_sides_of(own->faces, face, &polygon) & VXL_BURIED;
    }
    return VXL_OK;
}

static vxl_status find_sides(vxl_context *context, patch_finder *own) {
    const size_t count = own->faces->count;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, own->users, own->faces->mesh->points.count + 1));
    VXL_TRY(VXL_ALLOCATE_LARGE(context, own->patches, count + 1));
    VXL_TRY(VXL_ALLOCATE_LARGE(context, own->largest, count + 1));
    join_faces(own);
    choose_largest(own);
    VXL_TRY(vxl_run_tasks(context, test_patches, own, count / FACES_PER_TASK + 1, context->threads));
    for (size_t face = 0; face < count; face++)
        own->sides[face] = own->sides[own->patches[face]];
    for (size_t i = 0; i < own->faces->contacts.count; i++)
        own->sides[own->faces->contacts.at[i] >> 32] = VXL_IN_CONTACT;
    return VXL_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the struct
vxl_status vxl_find_sides_of_patches(vxl_context *context, const vxl_face_set *faces, uint8_t *sides) {
    patch_finder own = {faces, .sides = sides};
    const vxl_status status = find_sides(context, &own);
    VXL_FREE_ALL(own.users, own.patches, own.largest);
    return status;
}
