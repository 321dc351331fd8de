#include "import/textures/udim_names.h"

#include <stdio.h>

typedef struct token {
    const char *text;
    enum { UDIM, FROM_ZERO, FROM_ONE } numbers;
    bool has_case, has_underscore; /* the second stands before the numbers */
} token;

/* clang-format off */
static const token tokens[] = {
    {"<UDIM>", UDIM}, {"%(UDIM)d", UDIM}, {"${UDIM}", UDIM}, {"{UDIM}", UDIM}, {"$UDIM", UDIM},
    {"_MAPID_", UDIM, .has_case = true},
    {"<UVTILE>", FROM_ONE}, {"%(UVTILE)d", FROM_ONE}, {"<TILE>", FROM_ONE, .has_underscore = true},
    {"u<U>_v<V>", FROM_ONE, .has_case = true}, {"u<u>_v<v>", FROM_ZERO, .has_case = true}};
/* clang-format on */
static const token first_udim = {"1001", UDIM};

typedef struct match {
    const token *token; /* NULL if there is none */
    size_t start, end;
} match;

/* The length of the token that starts the name, or 0. A URI has its brackets as percent escapes. */
static size_t length_of_token(const char *name, const token *wanted) {
    size_t length = 0;
    for (const char *letter = wanted->text; *letter; letter++) {
        if (vxl_escaped_byte(name + length) == *letter)
            length += 3;
        else if (wanted->has_case ? name[length] == *letter : vxl_strncasecmp(name + length, letter, 1) == 0)
            length++;
        else
            return 0;
    }
    return length;
}

/* Finds a UDIM token in a name. The number 1001 counts only in the file's own name, and not as part of a
 * longer one. The last such number wins. */
static match find_token(const char *name) {
    match number = {0};
    for (size_t i = 0; name[i]; i++) {
        for (const token *wanted = tokens; wanted < tokens + VXL_COUNT_OF(tokens); wanted++) {
            const size_t end = i + length_of_token(name + i, wanted);
            if (end > i)
                return (match){wanted, i, end};
        }
        const size_t length = strlen(first_udim.text);
        if (name[i] == '/' || name[i] == '\\')
            number = (match){0};
        else if (strncmp(name + i, first_udim.text, length) == 0 && !vxl_is_digit(name[i + length]) &&
                 (i == 0 || !vxl_is_digit(name[i - 1]) || (i >= 3 && vxl_escaped_byte(name + i - 3) >= 0)))
            number = (match){&first_udim, i, i + length};
    }
    return number;
}

vxl_udim_naming vxl_udim_naming_of(const vxl_import *import, uint32_t image) {
    if (image == VXL_ABSENT || !import->images.at[image].named_by)
        return VXL_NOT_UDIM;
    const token *found = find_token(vxl_name_of(import->scene, import->images.at[image].name)).token;
    return !found ? VXL_NOT_UDIM : found == &first_udim ? VXL_UDIM_1001 : VXL_UDIM_PATTERN;
}

vxl_status vxl_add_udim_image(vxl_import *import, uint32_t image, uint32_t udim, uint32_t *added) {
    const vxl_image set = import->images.at[image];
    const char *name = vxl_name_of(import->scene, set.name);
    const match found = find_token(name);
    const token *form = found.token ? found.token : &first_udim;
    const uint32_t first = form->numbers == FROM_ONE;
    char number[32];
    if (form->numbers == UDIM)
        snprintf(number, sizeof number, "%u", VXL_FIRST_UDIM + udim);
    else
        snprintf(number, sizeof number, "%su%u_v%u", form->has_underscore ? "_" : "",
                 first + udim % VXL_UDIM_COLUMNS, first + udim / VXL_UDIM_COLUMNS);
    char *own = vxl_new_text("%.*s%s%s", (int)found.start, name, number, name + found.end);
    if (!own)
        return VXL_OUT_OF_MEMORY(import->context);
    const vxl_status status = vxl_import_image_file(import, set.named_by, vxl_word_of(own), added);
    if (status == VXL_OK)
        import->images.at[*added].is_uri = set.is_uri;
    free(own);
    return status;
}
