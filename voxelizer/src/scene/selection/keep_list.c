#include "scene/selection/keep_list.h"

#include "base/text.h"

/* Within these limits, all names fit a .svoz's directory, and each id fits a float. */
enum { MOST_BYTES = 128 << 20, MOST_LINES = 1 << 24 };

static vxl_word trimmed(vxl_word word) {
    while (word.length > 0 && vxl_is_blank(word.start[word.length - 1]))
        word.length--;
    const size_t blanks = vxl_min_size((size_t)(vxl_skip_blanks(word.start) - word.start), word.length);
    return (vxl_word){word.start + blanks, word.length - blanks};
}

uint32_t vxl_listed_id(const vxl_keep_list *list, const char *name) {
    const vxl_word word = trimmed((vxl_word){name, strlen(name)});
    const uint32_t id = vxl_table_get(&list->ids, word.start, word.length);
    return id == VXL_ABSENT ? 0 : id;
}

/* A spreadsheet quotes a name that has a comma or a quote, and doubles its quotes. */
static vxl_word unquoted(char *start, size_t length) {
    if (length < 2 || start[0] != '"' || start[length - 1] != '"')
        return (vxl_word){start, length};
    size_t kept = 0;
    for (size_t i = 1; i + 1 < length; i += start[i] == '"' && start[i + 1] == '"' ? 2 : 1)
        start[1 + kept++] = start[i];
    return trimmed((vxl_word){start + 1, kept});
}

static vxl_status add_key(vxl_context *context, vxl_keep_list *list, vxl_word name, uint32_t line) {
    return name.length == 0 || vxl_table_get(&list->ids, name.start, name.length) != VXL_ABSENT
               ? VXL_OK
               : vxl_table_set(context, &list->ids, name.start, name.length, line);
}

static vxl_status add_line(vxl_context *context, vxl_keep_list *list, char *start, size_t length,
                           uint32_t line) {
    const vxl_word as_written = trimmed((vxl_word){start, length});
    VXL_TRY(add_key(context, list, as_written, line));
    const vxl_word name = unquoted(start + (as_written.start - start), as_written.length);
    VXL_TRY(add_key(context, list, name, line));
    if (vxl_table_get(&list->ids, name.start, name.length) != line)
        return VXL_OK;
    char *end = start + (name.start - start) + name.length;
    const char following = *end;
    *end = '\0';
    const vxl_status status = vxl_add_id_name(context, &list->names, line, name.start);
    *end = following;
    return status;
}

static vxl_status add_lines(vxl_context *context, vxl_mapping *file, vxl_keep_list *list) {
    if (file->bytes > MOST_BYTES)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it exceeds the limit of 128 MiB");
    const char *end = NULL;
    VXL_TRY(vxl_decode_whole_text(context, file, &end));
    uint32_t line = 1;
    for (char *at = file->data; at < end; line++) {
        if (line > MOST_LINES)
            return VXL_FAIL(context, VXL_ERROR_LIMIT, "it exceeds the limit of 16,777,216 lines");
        at += vxl_mark_length(at);
        const size_t length = vxl_min_size(strcspn(at, "\r\n"), (size_t)(end - at));
        VXL_TRY(add_line(context, list, at, length, line));
        at += length;
        const size_t returns = strspn(at, "\r");
        const bool has_feed = at[returns] == '\n' || returns == 0; /* or else each return ends a line */
        line += has_feed ? 0 : (uint32_t)returns - 1;
        at += returns + has_feed;
    }
    return list->names.all.count > 0 ? VXL_OK : VXL_FAIL(context, VXL_ERROR_DATA, "it lists no name");
}

vxl_status vxl_keep_list_read(vxl_context *context, const char *path, vxl_keep_list *list) {
    *list = (vxl_keep_list){0};
    vxl_mapping file;
    VXL_TRY(vxl_load_file(context, path, &file));
    const vxl_status status = add_lines(context, &file, list);
    vxl_unmap(&file);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "%s: %s", path, context->message);
}

void vxl_keep_list_free(vxl_keep_list *list) {
    vxl_id_names_free(&list->names);
    vxl_table_free(&list->ids);
}
