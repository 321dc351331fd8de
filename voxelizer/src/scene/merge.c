/* Vertices that come with one index each are nearly all distinct already. So a filter that fits the cache
 * finds the few that share a small range of hashes with another, and only those are looked up. */
#include "base/arrays.h"
#include "base/task_queue.h"
#include "scene/vertex_set.h"

#include <stdlib.h>

enum { VERTICES_IN_TASK = 1 << 15, CORNERS_IN_TASK = 1 << 18, RANGES_IN_WORD = 16, LOOKAHEAD = 16 };
enum { UNUSED, USED, REPEATED };

typedef struct merger {
    vxl_vertex_set *set;
    uint32_t count, corner_count;
    uint32_t *corners;
    /* Each vertex's hash. Then a repeated one's first occurrence, and at last each one's new number. */
    uint32_t *numbers;
    uint32_t *candidates; /* the vertices that share their range */
    /* A word's low half has a bit for each range with a vertex, and its high half for each with two. */
    uint32_t *filter;
    size_t filter_words, candidate_count;
    uint8_t *states; /* with one more, for all indices that are out of range */
} merger;

/* `bytes` is a parameter so that the usual sizes get loops of their own. */
static inline void hash_each(const char *vertices, size_t bytes, size_t count, uint32_t *hashes) {
    for (size_t i = 0; i < count; i++)
        hashes[i] = vxl_hash_vertex(vertices + i * bytes, bytes);
}

static void hash_vertices(void *argument, size_t task) {
    const merger *merge = argument;
    const size_t first = task * VERTICES_IN_TASK;
    const size_t count = vxl_min_size(VERTICES_IN_TASK, merge->count - first);
    const size_t bytes = merge->set->vertex_bytes;
    const char *vertices = vxl_vertex_at(merge->set, first);
    if (bytes == sizeof(float[6]))
        hash_each(vertices, sizeof(float[6]), count, merge->numbers + first);
    else if (bytes == sizeof(float[8]))
        hash_each(vertices, sizeof(float[8]), count, merge->numbers + first);
    else
        hash_each(vertices, bytes, count, merge->numbers + first);
}

static void mark_used(const uint32_t *corners, size_t corner_count, uint8_t *states, size_t count) {
#pragma GCC unroll 8
    for (size_t corner = 0; corner < corner_count; corner++)
        states[vxl_min_size(corners[corner], count)] = USED;
}

static inline uint32_t *filter_word(const merger *merge, uint32_t hash) {
    return &merge->filter[hash * merge->filter_words >> 32];
}

/* Lists the vertices that share their range, and returns their count. The loops have no branches, so that
 * their cache misses overlap. */
static size_t list_candidates(merger merge) {
    for (size_t i = 0; i < merge.count; i++) {
        uint32_t *word = filter_word(&merge, merge.numbers[i]);
        const uint32_t bit = 1U << merge.numbers[i] % RANGES_IN_WORD;
        *word |= bit | (*word & bit) << RANGES_IN_WORD;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < merge.count; i++) {
        const uint32_t hash = merge.numbers[i];
        merge.candidates[count] = i;
        count += *filter_word(&merge, hash) >> (RANGES_IN_WORD + hash % RANGES_IN_WORD) & 1;
    }
    return count;
}

static void mark_or_list(void *argument, size_t task) {
    merger *merge = argument;
    if (task == 0)
        mark_used(merge->corners, merge->corner_count, merge->states, merge->count);
    else
        merge->candidate_count = list_candidates(*merge);
}

static void find_repeats(const merger *merge) {
    const size_t candidate_count = merge->candidate_count;
    const vxl_vertex_set *set = merge->set;
    for (size_t i = 0; i < candidate_count; i++) {
        if (i + LOOKAHEAD < candidate_count)
            __builtin_prefetch(
                &set->slots[merge->numbers[merge->candidates[i + LOOKAHEAD]] & (set->capacity - 1)]);
        const uint32_t vertex = merge->candidates[i];
        if (merge->states[vertex] == UNUSED)
            continue;
        struct vxl_vertex_slot *slot = vxl_find_slot(set, vertex, merge->numbers[vertex]);
        if (slot->number) {
            merge->states[vertex] = REPEATED;
            merge->numbers[vertex] = slot->number - 1;
        } else {
            *slot = (struct vxl_vertex_slot){merge->numbers[vertex], vertex + 1};
        }
    }
}

static void compact(merger merge) {
    vxl_vertex_set set = *merge.set;
    for (uint32_t i = 0; i < merge.count; i++) {
        if (merge.states[i] == USED)
            merge.numbers[i] = vxl_vertex_append(&set, i) - 1;
        else if (merge.states[i] == REPEATED)
            merge.numbers[i] = merge.numbers[merge.numbers[i]];
    }
    merge.set->count = set.count;
}

static void renumber_corners(void *argument, size_t task) {
    const merger merge = *(const merger *)argument;
    const size_t end = vxl_min_size((task + 1) * CORNERS_IN_TASK, merge.corner_count);
#pragma GCC unroll 8
    for (size_t corner = task * CORNERS_IN_TASK; corner < end; corner++)
        merge.corners[corner] = merge.numbers[merge.corners[corner]];
}

/* Runs the tasks on threads, unless the vertices are too few to be worth starting any. */
static void run_tasks(vxl_context *context, merger *merge, size_t count, vxl_indexed_fn task) {
    vxl_parallel(merge->count > VERTICES_IN_TASK ? context : NULL, (vxl_progress_range){0}, count, task,
                 merge);
}

static vxl_status run_merger(vxl_context *context, merger *merge) {
    vxl_vertex_set *set = merge->set;
    run_tasks(context, merge, merge->count / VERTICES_IN_TASK + 1, hash_vertices);
    run_tasks(context, merge, 2, mark_or_list);
    if (merge->states[merge->count] == USED)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "a corner uses a value past the %u that there are",
                        merge->count);
    set->capacity = vxl_power_of_two_from(merge->candidate_count + merge->candidate_count / 2);
    VXL_TRY(VXL_ALLOCATE_LARGE(context, set->slots, set->capacity));
    find_repeats(merge);
    compact(*merge);
    if (set->count < merge->count)
        run_tasks(context, merge, merge->corner_count / CORNERS_IN_TASK + 1, renumber_corners);
    return VXL_OK;
}

vxl_status vxl_merge_vertices(vxl_context *context, vxl_vertex_set *set, uint32_t count, uint32_t *corners,
                              uint32_t corner_count) {
    assert(set->count == 0 && !set->slots);
    merger merge = {set, count, corner_count, corners, .filter_words = count / 2 + 1};
    const size_t state_words = count / sizeof(uint32_t) + 1;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, merge.numbers, 2 * (size_t)count + merge.filter_words + state_words));
    merge.filter = merge.numbers + count;
    merge.states = (uint8_t *)(merge.filter + merge.filter_words);
    merge.candidates = merge.filter + merge.filter_words + state_words;
    const vxl_status status = run_merger(context, &merge);
    free(merge.numbers);
    return status;
}
