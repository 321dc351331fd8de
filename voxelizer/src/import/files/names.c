#include "import/files/names.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_ESCAPED = 0x10 }; /* %00 to %0F stay as they are written */

static void spell(const char *name, bool unescape, char out[VXL_PATH_BYTES]) {
    const char *const wrapping = " \t\r\n\"'";
    name += strspn(name, " \t");
    const bool quoted = *name == '"' || (*name == '\'' && strchr(name + 1, '\''));
    name += quoted;
    name += vxl_strncasecmp(name, "file://", 7) == 0 ? 7 : 0;
    size_t length = 0;
    for (; *name && length + 1 < VXL_PATH_BYTES; name++) {
        char letter = *name;
        if (unescape && vxl_escaped_byte(name) >= LEAST_ESCAPED) {
            letter = (char)vxl_escaped_byte(name);
            name += 2;
        }
        out[length++] = letter == '\\' ? '/' : letter;
    }
    while (length > 0 && strchr(wrapping, out[length - 1]))
        length--;
    out[length] = '\0';
}

void vxl_spell_name(const char *name, bool is_uri, vxl_spellings *spellings) {
    spell(name, is_uri, spellings->at[0]);
    spell(name, !is_uri, spellings->at[1]);
    spellings->count = strcmp(spellings->at[0], spellings->at[1]) == 0 ? 1 : 2;
}

/* A path in lower case, and how much of its end has been taken. */
typedef struct ending {
    wchar_t letters[VXL_PATH_BYTES];
    size_t length, start, bytes; /* the last are those from `start` on */
    int steps;
} ending;

static void start_ending(const char *path, ending *end) {
    end->length = vxl_fold_case(path, end->letters, VXL_PATH_BYTES);
    end->start = end->length + 1;
    end->steps = 0;
}

/* Extends the ending by the folder before it. Returns false if there is none. */
static bool lengthen(ending *end) {
    if (end->start == 0 || end->steps++ > VXL_MAX_FOLDERS_KEPT)
        return false;
    for (end->start--; end->start > 0 && end->letters[end->start - 1] != '/';)
        end->start--;
    end->bytes = (end->length - end->start) * sizeof *end->letters;
    return true;
}

static size_t count_folders(const char *path) {
    size_t count = 0;
    for (; (path = strchr(path, '/')); path++)
        count++;
    return count;
}

static void add_rival(vxl_path_match *match, const char *path) {
    const size_t folders[2] = {count_folders(path), count_folders(match->path)};
    const bool wins = folders[0] != folders[1] ? folders[0] < folders[1] : strcmp(path, match->path) < 0;
    const char *loser = wins ? match->path : path;
    match->path = wins ? path : match->path;
    if (!match->rival || strcmp(loser, match->rival) < 0)
        match->rival = loser;
}

vxl_status vxl_path_index_add(vxl_context *context, vxl_path_index *index, const char *path,
                              size_t root_length) {
    VXL_TRY(vxl_keep_text(context, &index->paths, path, &path));
    ending end;
    for (start_ending(path + root_length, &end); lengthen(&end);) {
        const uint32_t place = vxl_table_get(&index->endings, end.letters + end.start, end.bytes);
        if (place != VXL_ABSENT) {
            add_rival(&index->matches.at[place], path);
            continue;
        }
        VXL_TRY(VXL_APPEND(context, index->matches, &(vxl_path_match){path}, 1));
        VXL_TRY(vxl_table_set(context, &index->endings, end.letters + end.start, end.bytes,
                              (uint32_t)index->matches.count - 1));
    }
    return VXL_OK;
}

vxl_path_match vxl_path_index_find(vxl_path_index *index, const vxl_spellings *name) {
    vxl_path_match match = {0};
    for (int i = 0; i < name->count && !match.path; i++) {
        ending end;
        for (start_ending(name->at[i], &end); lengthen(&end);) {
            const uint32_t place = vxl_table_get(&index->endings, end.letters + end.start, end.bytes);
            if (place == VXL_ABSENT)
                break;
            match = index->matches.at[place];
        }
    }
    return match;
}

void vxl_path_index_free(vxl_path_index *index) {
    vxl_texts_free(&index->paths);
    vxl_table_free(&index->endings);
    free(index->matches.at);
}
