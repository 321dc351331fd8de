/* Patches that lie one upon another become one. Where more than two faces still meet, patches are turned or
 * dropped, the smallest first, if that leaves fewer edges open. */
#include "base/sets.h"
#include "solid/shell/patches.h"

#include <stdlib.h>

enum { MOST_SWEEPS = 4 };

/* A two-sided patch that is flatter is a sheet or a wall between two parts, unless it closes a hole. */
#define LEAST_FULLNESS 1e-4

typedef struct ranked_patch {
    uint64_t outline; /* a hash of its hems, whichever way they run */
    int32_t direction;
    vxl_patch *patch;
} ranked_patch;

static int by_outline_and_area(const void *first, const void *second) {
    const ranked_patch *a = first;
    const ranked_patch *b = second;
    if (a->outline != b->outline)
        return a->outline < b->outline ? -1 : 1;
    if (a->patch->moments.area != b->patch->moments.area)
        return a->patch->moments.area < b->patch->moments.area ? -1 : 1;
    return (a->patch > b->patch) - (a->patch < b->patch);
}

static ranked_patch with_outline(const vxl_patches *patches, vxl_patch *patch) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < patch->hem_count; i++) {
        const vxl_hem *hem = &patches->hems.at[patch->first_hem + i];
        const uint64_t mixed = (hem->seam + 1ULL) * 0x9E3779B97F4A7C15U;
        sum += (mixed ^ mixed >> 29) * 0xD6E8FEB86659FD93U * (uint64_t)hem->direction;
    }
    return sum < 0 - sum ? (ranked_patch){sum, 1, patch} : (ranked_patch){0 - sum, -1, patch};
}

/* Not only the same faces: the back of a polygon is often split along other diagonals. */
static bool are_twins(const ranked_patch *a, const ranked_patch *b) {
    const vxl_moments *own = &a->patch->moments;
    const vxl_moments *other = &b->patch->moments;
    if (a->outline == 0 || a->outline != b->outline || other->area > 1.05 * own->area)
        return false;
    double apart[3];
    for (int axis = 0; axis < 3; axis++)
        apart[axis] = own->origin[axis] + own->middles[axis] / own->area - other->origin[axis] -
                      other->middles[axis] / other->area;
    return !(vxl_dot(apart, apart) > 0.01 * own->area);
}

/* Returns whether there were any. */
static bool merge_twins(const vxl_patches *patches, ranked_patch *ranks) {
    for (size_t i = 0; i < patches->all.count; i++)
        ranks[i] = with_outline(patches, &patches->all.at[i]);
    qsort(ranks, patches->all.count, sizeof *ranks, by_outline_and_area);
    bool found = false;
    for (const ranked_patch *kept = ranks, *next = ranks; kept < ranks + patches->all.count; kept = next) {
        int32_t sum = kept->patch->sign;
        for (next = kept + 1; next < ranks + patches->all.count && are_twins(kept, next); next++) {
            sum += next->patch->sign * next->direction * kept->direction;
            next->patch->sign = 0;
            found = true;
        }
        kept->patch->is_two_sided = sum == 0;
        kept->patch->sign = sum < 0 ? -1 : 1;
    }
    return found;
}

/* Returns how many more edges of junctions that leaves open. */
static int64_t set_sign(const vxl_patches *patches, vxl_patch *patch, int32_t sign) {
    int64_t opened = 0;
    for (uint32_t i = 0; i < patch->hem_count; i++) {
        const vxl_hem *hem = &patches->hems.at[patch->first_hem + i];
        vxl_seam *seam = &patches->seams.at[hem->seam];
        const int32_t before = abs(seam->excess);
        seam->excess += (sign - patch->sign) * hem->direction;
        /* A one-sided patch beside a hole is no inner wall. */
        opened += seam->side_count > 1  ? abs(seam->excess) - before
                  : patch->is_two_sided ? 0
                                        : INT32_MAX * (int64_t)(before - abs(seam->excess));
    }
    patch->sign = sign;
    return opened;
}

static bool improve(const vxl_patches *patches, vxl_patch *patch) {
    const int32_t before = patch->sign;
    int32_t best = before;
    int64_t least = 0;
    int64_t opened = 0;
    for (int32_t sign = -1; sign <= 1; sign++) {
        opened += set_sign(patches, patch, sign);
        best = opened < least ? sign : best;
        least = opened < least ? opened : least;
    }
    set_sign(patches, patch, best);
    return best != before;
}

static vxl_status balance(vxl_context *context, const vxl_patches *patches, ranked_patch *ranks) {
    for (size_t i = 0; i < patches->all.count; i++) {
        vxl_patch *patch = &patches->all.at[i];
        const bool is_sheet = patch->is_two_sided && fabs(vxl_fullness(&patch->moments)) < LEAST_FULLNESS;
        const int32_t sign = is_sheet ? 0 : patch->sign;
        patch->sign = 0;
        set_sign(patches, patch, sign);
        ranks[i] = (ranked_patch){.patch = patch};
    }
    bool has_changed = patches->has_junctions;
    if (has_changed)
        qsort(ranks, patches->all.count, sizeof *ranks, by_outline_and_area);
    for (int sweep = 0; sweep < MOST_SWEEPS && has_changed; sweep++) {
        has_changed = false;
        for (size_t i = 0; i < patches->all.count; i++) {
            VXL_TRY(vxl_poll_at(context, i));
            has_changed |= improve(patches, ranks[i].patch);
        }
    }
    return VXL_OK;
}

/* Winds the faces as their patches are, drops those that are dropped, and gives the rest their patch's part.
 */
static void apply(const vxl_patches *patches, const uint32_t *parts, vxl_shell_mesh *mesh) {
    size_t kept = 0;
    for (size_t face = 0; face < mesh->faces.count; face++) {
        const uint32_t number = patches->of_faces[face] >> 1;
        vxl_shell_face own = mesh->faces.at[face];
        own.part = parts[number];
        if ((patches->all.at[number].sign < 0) != (patches->of_faces[face] & 1))
            vxl_turn_face(&own);
        mesh->faces.at[kept] = own;
        kept += patches->all.at[number].sign != 0;
    }
    mesh->faces.count = kept;
}

static vxl_status find_parts_and_rim(vxl_context *context, const vxl_patches *patches, uint32_t *parts,
                                     vxl_shell_mesh *mesh) {
    for (size_t i = 0; i < patches->seams.count; i++)
        patches->seams.at[i].some_patch = VXL_ABSENT;
    for (uint32_t number = 0; number < patches->all.count; number++) {
        const vxl_patch *patch = &patches->all.at[number];
        parts[number] = number;
        for (uint32_t i = 0; i < patch->hem_count && patch->sign != 0; i++) {
            vxl_seam *seam = &patches->seams.at[patches->hems.at[patch->first_hem + i].seam];
            if (seam->some_patch != VXL_ABSENT)
                vxl_unite(parts, number, seam->some_patch);
            seam->some_patch = number;
        }
    }
    mesh->part_count = vxl_number_sets(parts, (uint32_t)patches->all.count);
    for (size_t i = 0; i < patches->seams.count; i++) {
        const vxl_seam *seam = &patches->seams.at[i];
        VXL_TRY(VXL_RESERVE(context, mesh->rim, (size_t)abs(seam->excess)));
        for (int32_t k = 0; k < abs(seam->excess); k++)
            mesh->rim.at[mesh->rim.count++] =
                (vxl_rim_edge){seam->excess > 0 ? seam->low : seam->high,
                               seam->excess > 0 ? seam->high : seam->low, parts[seam->some_patch], k > 0};
    }
    return VXL_OK;
}

typedef struct orienter {
    vxl_patches patches;
    VXL_LIST(ranked_patch) ranks;
    VXL_LIST(uint32_t) parts; /* by patch */
} orienter;

static vxl_status find_patches(vxl_context *context, const vxl_shell_mesh *mesh, orienter *work) {
    vxl_patches_free(&work->patches);
    VXL_TRY(vxl_find_patches(context, mesh, &work->patches));
    VXL_TRY(VXL_RESERVE(context, work->ranks, work->patches.all.count + 1));
    return VXL_RESERVE(context, work->parts, work->patches.all.count + 1);
}

static vxl_status orient(vxl_context *context, vxl_shell_mesh *mesh, orienter *work) {
    const vxl_patches *patches = &work->patches;
    VXL_TRY(find_patches(context, mesh, work));
    if (patches->has_junctions && merge_twins(patches, work->ranks.at)) {
        for (size_t i = 0; i < patches->all.count; i++)
            work->parts.at[i] = patches->all.at[i].is_two_sided ? VXL_TWO_SIDED : 0;
        apply(patches, work->parts.at, mesh);
        VXL_TRY(find_patches(context, mesh, work));
    }
    VXL_TRY(balance(context, patches, work->ranks.at));
    VXL_TRY(find_parts_and_rim(context, patches, work->parts.at, mesh));
    apply(patches, work->parts.at, mesh);
    return VXL_OK;
}

vxl_status vxl_orient(vxl_context *context, vxl_shell_mesh *mesh) {
    orienter work = {0};
    const vxl_status status = orient(context, mesh, &work);
    vxl_patches_free(&work.patches);
    free(work.ranks.at);
    free(work.parts.at);
    return status;
}
