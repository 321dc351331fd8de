#include "volume/editing/id_map.h"

#include "base/arrays.h"

typedef VXL_LIST(vxl_named_id) named_ids;

typedef struct id_lists {
    vxl_value_list ids[2]; /* those that are used or named, in rising order */
    named_ids by_name[2];
    named_ids merged;
} id_lists;

/* Also compares structs that start with an id. */
static int compare_ids(const void *a, const void *b) {
    return vxl_compare_numbers(*(const uint32_t *)a, *(const uint32_t *)b);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const vxl_named_id *)a)->name, ((const vxl_named_id *)b)->name);
}

static void sort_and_drop_repeats(vxl_value_list *ids) {
    VXL_SORT(*ids, compare_ids);
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++) {
        if (ids->at[i] != 0 && (kept == 0 || ids->at[i] != ids->at[kept - 1]))
            ids->at[kept++] = ids->at[i];
    }
    ids->count = kept;
}

static vxl_status list_ids(vxl_context *context, vxl_volume *volume, vxl_value_list *ids,
                           named_ids *by_name) {
    const vxl_id_names *names = volume->id_names;
    for (const vxl_id_name *name = names->all.at; name < VXL_END(names->all); name++) {
        VXL_TRY(VXL_PUSH(context, *ids, name->id));
        VXL_TRY(VXL_PUSH(context, *by_name, (vxl_named_id){name->id, .name = names->text.at + name->text}));
    }
    VXL_SORT(*by_name, compare_names);
    VXL_TRY(volume->rewind(volume));
    size_t sorted = ids->count;
    for (vxl_chunk chunk = {.voxels = volume->channels & VXL_WITH_ID}; chunk.voxels > 0;) {
        VXL_TRY(volume->next(volume, VXL_VOXELS, &chunk));
        for (size_t i = 0; i < chunk.id.runs.count; i++)
            VXL_TRY(VXL_PUSH(context, *ids, chunk.id.runs.at[i].value));
        if (ids->count > 2 * sorted + 4096) { /* so that the list does not grow with the runs */
            sort_and_drop_repeats(ids);
            sorted = ids->count;
        }
    }
    sort_and_drop_repeats(ids);
    return VXL_OK;
}

/* The only id that has the name, or 0. */
static uint32_t only_id_named(const named_ids *by_name, const char *name) {
    const vxl_named_id key = {.name = name};
    const vxl_named_id *found =
        by_name->count > 0 ? bsearch(&key, by_name->at, by_name->count, sizeof key, compare_names) : NULL;
    return !found || (found > by_name->at && compare_names(found - 1, &key) == 0) ||
                   (found + 1 < VXL_END(*by_name) && compare_names(found + 1, &key) == 0)
               ? 0
               : found->id;
}

static bool has_id(const vxl_value_list *ids, uint32_t id) {
    return ids->count > 0 && bsearch(&id, ids->at, ids->count, sizeof id, compare_ids);
}

/* The first volume's id for the same object as the second's `id`, which has that name, or 0. */
static uint32_t find_same(const id_lists *lists, const vxl_id_names *first_names, uint32_t id,
                          const char *name) {
    const char *theirs = vxl_name_of_id(first_names, id);
    if (!name)
        return !theirs && has_id(&lists->ids[0], id) ? id : 0;
    if (theirs && strcmp(name, theirs) == 0)
        return id;
    return only_id_named(&lists->by_name[1], name) ? only_id_named(&lists->by_name[0], name) : 0;
}

static vxl_status map_ids(const vxl_editing *editing, vxl_operand *const operands[2], id_lists *lists,
                          vxl_id_map *map) {
    vxl_context *context = editing->context;
    uint32_t last = 0;
    for (int i = 0; i < 2; i++) {
        VXL_TRY(list_ids(context, &operands[i]->volume, &lists->ids[i], &lists->by_name[i]));
        if (lists->ids[i].count > 0)
            last = (uint32_t)vxl_max_size(last, VXL_END(lists->ids[i])[-1]);
    }
    VXL_TRY(VXL_APPEND(context, lists->merged, lists->by_name[0].at, lists->by_name[0].count));
    for (size_t i = 0; i < lists->ids[1].count; i++) {
        const uint32_t id = lists->ids[1].at[i];
        const char *name = vxl_name_of_id(&operands[1]->id_names, id);
        const uint32_t same = find_same(lists, &operands[0]->id_names, id, name);
        const uint32_t to = same ? same : has_id(&lists->ids[0], id) ? ++last : id;
        if (to == 0)
            return VXL_FAIL(
                context, VXL_ERROR_LIMIT,
                "%s: no id is left above 4,294,967,295 for the objects whose numbers clash; use lower ids",
                editing->name);
        if (to != id)
            VXL_TRY(VXL_PUSH(context, map->changed, (vxl_mapped_id){id, to}));
        if (name && !same)
            VXL_TRY(VXL_PUSH(context, lists->merged, (vxl_named_id){to, .name = name}));
    }
    VXL_SORT(lists->merged, compare_ids);
    for (size_t i = 0; i < lists->merged.count; i++)
        VXL_TRY(vxl_add_id_name(context, &map->names, lists->merged.at[i].id, lists->merged.at[i].name));
    return VXL_OK;
}

vxl_status vxl_map_ids(const vxl_editing *editing, vxl_operand *const operands[2], vxl_id_map *map) {
    id_lists lists = {0};
    const vxl_status status = map_ids(editing, operands, &lists, map);
    VXL_FREE_ALL(lists.ids[0].at, lists.ids[1].at, lists.by_name[0].at, lists.by_name[1].at, lists.merged.at);
    return status;
}

uint32_t vxl_mapped(const vxl_id_map *map, uint32_t id) {
    const vxl_mapped_id *found =
        map->changed.count > 0 ? bsearch(&id, map->changed.at, map->changed.count, sizeof *found, compare_ids)
                               : NULL;
    return found ? found->to : id;
}

void vxl_id_map_free(vxl_id_map *map) {
    free(map->changed.at);
    vxl_id_names_free(&map->names);
}
