#include "volume/ids.h"

#include <stdlib.h>
#include <string.h>

vxl_status vxl_add_id_name(vxl_context *context, vxl_id_names *names, uint32_t id, const char *name) {
    const vxl_id_name entry = {id, (uint32_t)names->text.count};
    VXL_TRY(VXL_APPEND(context, names->text, name, strlen(name) + 1));
    return VXL_APPEND(context, names->all, &entry, 1);
}

static int place_against_name(const void *id, const void *name) {
    const uint32_t wanted = *(const uint32_t *)id;
    const uint32_t own = ((const vxl_id_name *)name)->id;
    return (wanted > own) - (wanted < own);
}

const vxl_id_name *vxl_find_id_name(const vxl_id_names *names, uint32_t id) {
    return names->all.count == 0
               ? NULL
               : bsearch(&id, names->all.at, names->all.count, sizeof *names->all.at, place_against_name);
}

void vxl_id_names_free(vxl_id_names *names) {
    free(names->all.at);
    free(names->text.at);
    *names = (vxl_id_names){0};
}

void vxl_ids_free(vxl_ids *ids) {
    vxl_id_names_free(&ids->names);
    free(ids->runs.at);
}

/* 0 is no object, which any object beats. */
static bool wins_over(uint32_t id, uint32_t other) {
    return id - 1 < other - 1;
}

vxl_status vxl_add_id_run(vxl_context *context, vxl_id_runs *runs, vxl_id_run run) {
    vxl_id_run *last = runs->count > 0 ? &runs->at[runs->count - 1] : NULL;
    if (last && last->last == run.first && last->id != run.id) {
        if (!wins_over(run.id, last->id))
            run.first++;
        else if (last->first < last->last)
            last->last--;
        else
            last = --runs->count > 0 ? last - 1 : NULL;
    }
    if (run.first > run.last)
        return VXL_OK;
    if (last && last->id == run.id) {
        last->last = run.last;
        return VXL_OK;
    }
    VXL_TRY(VXL_RESERVE(context, *runs, 1));
    runs->at[runs->count++] = run;
    return VXL_OK;
}

static int place_against_run(const void *cell, const void *run) {
    const uint64_t wanted = *(const uint64_t *)cell;
    const vxl_id_run *own = run;
    return (wanted > own->last) - (wanted < own->first);
}

uint32_t vxl_id_at(const vxl_id_runs *runs, uint64_t cell) {
    const vxl_id_run *run =
        runs->count > 0 ? bsearch(&cell, runs->at, runs->count, sizeof *runs->at, place_against_run) : NULL;
    return run ? run->id : 0;
}

vxl_id_reader vxl_read_ids(vxl_context *context, const vxl_volume *volume) {
    if (volume->ids && volume->ids->is_streamed)
        volume->ids->is_wanted = true;
    return (vxl_id_reader){context, volume->ids, volume->finer_id_levels};
}

static void drop_what_is_taken(vxl_id_reader *reader) {
    vxl_id_runs *queue = &reader->ids->runs;
    if (!reader->ids->is_streamed || reader->next <= queue->count / 2)
        return;
    queue->count -= reader->next;
    memmove(queue->at, queue->at + reader->next, queue->count * sizeof *queue->at);
    reader->next = 0;
}

vxl_status vxl_take_ids(vxl_id_reader *reader, const vxl_cube *cube, vxl_id_runs *runs) {
    if (!reader->ids)
        return VXL_OK;
    const vxl_id_runs *all = &reader->ids->runs;
    const uint32_t shift = 3 * reader->finer_levels;
    const uint64_t first = vxl_morton_number(cube->corner);
    const uint64_t last = first + vxl_cells_in(cube->levels) - 1;
    /* The last one stays, since it may go on in the next cube. */
    for (size_t i = reader->next; i < all->count && all->at[i].first >> shift <= last; reader->next = i++) {
        const vxl_id_run *run = &all->at[i];
        if (run->last >> shift >= first)
            VXL_TRY(vxl_add_id_run(reader->context, runs,
                                   (vxl_id_run){vxl_max_size(run->first >> shift, first),
                                                vxl_min_size(run->last >> shift, last), run->id}));
    }
    drop_what_is_taken(reader);
    return VXL_OK;
}

vxl_status vxl_take_all_ids(vxl_id_reader *reader, uint32_t levels, vxl_ids **ids) {
    if (!reader->ids)
        return VXL_OK;
    if (!(*ids = calloc(1, sizeof **ids)))
        return VXL_OUT_OF_MEMORY(reader->context);
    const vxl_id_names *names = &reader->ids->names;
    for (size_t i = 0; i < names->all.count; i++)
        VXL_TRY(vxl_add_id_name(reader->context, &(*ids)->names, names->all.at[i].id,
                                names->text.at + names->all.at[i].text));
    return vxl_take_ids(reader, &(vxl_cube){.levels = levels}, &(*ids)->runs);
}
