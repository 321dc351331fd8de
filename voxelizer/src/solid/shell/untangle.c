/* Patches that lie one upon another become one. Where more than two faces still meet, patches are turned or
 * dropped, the two-sided and the small first, if that leaves fewer edges open. */
#include "base/sets.h"
#include "solid/shell/patches.h"

#include <stdlib.h>

enum { MOST_SWEEPS = 4 };

/* A patch that is flatter may be a wall between two parts. */
#define LEAST_FULLNESS 1e-4

typedef struct ranked_patch {
    uint64_t key; /* to sort by, before its area */
    int32_t direction;
    vxl_patch *patch;
} ranked_patch;

static int by_key_and_area(const void *first, const void *second) {
    const ranked_patch *a = first;
    const ranked_patch *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->patch->moments.area != b->patch->moments.area)
        return a->patch->moments.area < b->patch->moments.area ? -1 : 1;
    return (a->patch > b->patch) - (a->patch < b->patch);
}

/* The key is a hash of its hems, whichever way they run. */
static ranked_patch keyed_by_outline(const vxl_patches *patches, vxl_patch *patch) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < patch->hem_count; i++) {
        const vxl_hem *hem = &patches->hems.at[patch->first_hem + i];
        const uint64_t mixed = (hem->seam + 1ULL) * 0x9E3779B97F4A7C15U;
        sum += (mixed ^ mixed >> 29) * 0xD6E8FEB86659FD93U * (uint64_t)hem->direction;
    }
    return sum < 0 - sum ? (ranked_patch){sum, 1, patch} : (ranked_patch){0 - sum, -1, patch};
}

/* With no point but those of its outline. */
static bool is_polygon(const vxl_patch *patch) {
    return patch->face_count + 2 == patch->hem_count;
}

/* Not only the same faces: the back of a polygon is often split along other diagonals. */
static bool are_twins(const ranked_patch *a, const ranked_patch *b) {
    const vxl_moments *own = &a->patch->moments;
    const vxl_moments *other = &b->patch->moments;
    if (!is_polygon(a->patch) || !is_polygon(b->patch) || a->key != b->key || other->area > 1.05 * own->area)
        return false;
    double apart[3];
    for (int axis = 0; axis < 3; axis++)
        apart[axis] = own->origin[axis] + own->middles[axis] / own->area - other->origin[axis] -
                      other->middles[axis] / other->area;
    return !(vxl_dot(apart, apart) > 0.01 * own->area);
}

uint32_t vxl_number_parts(const vxl_patches *patches, uint32_t *parts) {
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
    return vxl_number_sets(parts, (uint32_t)patches->all.count);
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
    /* Of what has one side, only a wall may go. */
    const int32_t step = patch->is_two_sided || fabs(vxl_fullness(&patch->moments)) < LEAST_FULLNESS ? 1 : 2;
    for (int32_t sign = -1; sign <= 1; sign += step) {
        opened += set_sign(patches, patch, sign);
        best = opened < least ? sign : best;
        least = opened < least ? opened : least;
    }
    set_sign(patches, patch, best);
    return best != before;
}

static void count_excess(const vxl_patches *patches) {
    for (size_t i = 0; i < patches->seams.count; i++)
        patches->seams.at[i].excess = 0;
    for (size_t i = 0; i < patches->all.count; i++) {
        vxl_patch *patch = &patches->all.at[i];
        const int32_t sign = patch->sign;
        patch->sign = 0;
        set_sign(patches, patch, sign);
    }
}

/* Returns the end of those that are `first`'s twins. `sum` gets how many more of them all have its own
 * winding. */
static const ranked_patch *twins_of(const ranked_patch *first, const ranked_patch *end, int32_t *sum) {
    const ranked_patch *next = first + 1;
    *sum = first->patch->sign;
    for (; next < end && are_twins(first, next); next++)
        *sum += next->patch->sign * next->direction * first->direction;
    return next;
}

/* A part that is closed, and does not cancel itself everywhere, is right as it is. */
static bool merge_twins(const vxl_patches *patches, ranked_patch *ranks, uint32_t *parts, uint8_t *notes) {
    enum { IS_OPEN = 1, HAS_ONE_SIDE = 2 };
    count_excess(patches);
    vxl_number_parts(patches, parts);
    for (size_t i = 0; i < patches->seams.count; i++)
        notes[parts[patches->seams.at[i].some_patch]] |= patches->seams.at[i].excess != 0 ? IS_OPEN : 0;
    for (size_t i = 0; i < patches->all.count; i++)
        ranks[i] = keyed_by_outline(patches, &patches->all.at[i]);
    qsort(ranks, patches->all.count, sizeof *ranks, by_key_and_area);
    const ranked_patch *end = ranks + patches->all.count;
    int32_t sum = 0;
    for (const ranked_patch *first = ranks, *next = ranks; first < end; first = next) {
        next = twins_of(first, end, &sum);
        notes[parts[first->patch - patches->all.at]] |= sum != 0 ? HAS_ONE_SIDE : 0;
    }
    bool found = false;
    for (const ranked_patch *first = ranks, *next = ranks; first < end; first = next) {
        next = twins_of(first, end, &sum);
        if (notes[parts[first->patch - patches->all.at]] == HAS_ONE_SIDE)
            continue;
        first->patch->is_two_sided = sum == 0;
        first->patch->sign = sum < 0 ? -1 : 1;
        for (const ranked_patch *twin = first + 1; twin < next; twin++, found = true)
            twin->patch->sign = 0;
    }
    return found;
}

vxl_status vxl_merge_twins(vxl_context *context, const vxl_patches *patches, bool *found) {
    ranked_patch *ranks = calloc(patches->all.count + 1, sizeof *ranks);
    uint32_t *parts = calloc(patches->all.count + 1, sizeof *parts);
    uint8_t *notes = calloc(patches->all.count + 1, sizeof *notes);
    const vxl_status status = ranks && parts && notes ? VXL_OK : VXL_OUT_OF_MEMORY(context);
    *found = status == VXL_OK && merge_twins(patches, ranks, parts, notes);
    free(ranks);
    free(parts);
    free(notes);
    return status;
}

static bool may_be_inner_wall(const vxl_patches *patches, const vxl_patch *patch) {
    bool meets_junction = false;
    for (uint32_t i = 0; i < patch->hem_count; i++)
        meets_junction |= patches->seams.at[patches->hems.at[patch->first_hem + i].seam].side_count > 1;
    return meets_junction && patch->is_two_sided && fabs(vxl_fullness(&patch->moments)) < LEAST_FULLNESS;
}

static vxl_status balance(vxl_context *context, const vxl_patches *patches, ranked_patch *ranks) {
    for (size_t i = 0; i < patches->all.count; i++) {
        const bool goes_later = !patches->all.at[i].is_two_sided;
        ranks[i] = (ranked_patch){goes_later, .patch = &patches->all.at[i]};
        ranks[i].patch->sign *= !may_be_inner_wall(patches, ranks[i].patch);
    }
    count_excess(patches);
    bool has_changed = patches->is_tangled;
    if (has_changed)
        qsort(ranks, patches->all.count, sizeof *ranks, by_key_and_area);
    for (int sweep = 0; sweep < MOST_SWEEPS && has_changed; sweep++) {
        has_changed = false;
        for (size_t i = 0; i < patches->all.count; i++) {
            VXL_TRY(vxl_poll_at(context, i));
            has_changed |= improve(patches, ranks[i].patch);
        }
    }
    return VXL_OK;
}

vxl_status vxl_balance(vxl_context *context, const vxl_patches *patches) {
    ranked_patch *ranks = calloc(patches->all.count + 1, sizeof *ranks);
    const vxl_status status = ranks ? balance(context, patches, ranks) : VXL_OUT_OF_MEMORY(context);
    free(ranks);
    return status;
}
