#include "batch/keys.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <voxelizer/grid.h>

typedef enum key_kind {
    FLAG,
    WHOLE,   /* from `least` to `most` */
    NUMBER,  /* from `least` */
    LENGTH,  /* from `least`: a number, or a text with a unit */
    LENGTHS, /* from `least` to `most` of them */
    BYTES,   /* from `least` to `most` */
    TEXT,    /* one of `choices`, if there are any */
    TEXTS,
    FLAG_OR_TEXT,
    WHOLE_OR_TEXT
} key_kind;

typedef enum key_use {
    ONLY_RUNS = 1, /* it changes no voxel file */
    FOR_TILES = 2,
    FOR_SVOZ = 4
} key_use;

typedef struct key {
    const char *name;
    key_kind kind;
    unsigned uses;
    const char *wanted; /* to follow "must be" */
    double least, most;
    const char *choices; /* each between bars */
} key;

#define A_FLAG "true or false"
#define WITH_UNITS ", or texts such as \"5cm\" in " VXL_UNIT_NAMES
#define WITH_UNIT ", or a text such as \"5cm\" in " VXL_UNIT_NAMES
#define A_POINT "three numbers, [x, y, z]" WITH_UNITS
#define BY_LEVEL "a list of up to 21 numbers, the finest level's first" WITH_UNITS

static const key keys[] = {
    {"source", TEXT, ONLY_RUNS, "the path of a folder or a model"},
    {"destination", TEXT, ONLY_RUNS, "the path of a folder"},
    {"pattern", TEXTS, ONLY_RUNS, "a glob such as \"*.obj\", or a list of them"},
    {"exclude", TEXTS, ONLY_RUNS, "a glob such as \"*.stl\" or \"old\", or a list of them"},
    {"format", TEXT, 0, "an extension such as \"svoz\", or \"tiles\""},
    {"forceUpdate", FLAG, ONLY_RUNS, A_FLAG},
    {"statistics", FLAG_OR_TEXT, ONLY_RUNS, "true, false or the name of a .json file in the destination"},
    {"height", WHOLE, 0, "a whole number from 1 to 65536", 1, VXL_MAX_SIDE},
    {"voxelSize", LENGTH, 0, "a positive number such as 0.05" WITH_UNIT, 1e-300},
    {"fit", TEXT, 0, "\"height\" or \"longest\"", .choices = "|height|longest|"},
    {"cube", FLAG, 0, A_FLAG},
    {"bounds", LENGTHS, 0, "six numbers, [x0, y0, z0, x1, y1, z1]" WITH_UNITS, 6, 6},
    {"up", TEXT, 0, "\"y\" or \"z\"", .choices = "|y|z|Y|Z|"},
    {"units", TEXT, 0, "one of " VXL_UNIT_NAMES, .choices = "|mm|cm|m|in|ft|"},
    {"thin", FLAG, 0, A_FLAG},
    {"solid", FLAG_OR_TEXT, 0, "true, false, \"centres\" or \"enclosed\"",
     .choices = "|centres|centers|enclosed|"},
    {"opaque", FLAG, 0, A_FLAG},
    {"animation", WHOLE_OR_TEXT, 0, "an animation's name or number", 0, INT32_MAX},
    {"time", NUMBER, 0, "a number of seconds, from 0"},
    {"textureDir", TEXT, 0, "the path of a folder"},
    {"allowDir", TEXTS, 0, "the path of a folder, or a list of them"},
    {"dag", FLAG, 0, A_FLAG},
    {"palette", TEXT, 0, "the path of an image"},
    {"blocks", TEXT, 0, "the path of a text file"},
    {"dither", FLAG, 0, A_FLAG},
    {"device", TEXT, ONLY_RUNS, "a device such as \"auto\", \"cpu\" or \"gpu\""},
    {"threads", WHOLE, ONLY_RUNS, "a whole number from 1 to 1024", 1, VXL_MAX_THREADS},
    {"memory", BYTES, ONLY_RUNS, "a size such as \"512M\", of at least 1M", VXL_MIN_MEMORY, 0x1p62},
    {"skipPattern", TEXTS, 0, "a glob such as \"Bolt*\", or a list of them"},
    {"minBounds", LENGTHS, 0, A_POINT, 3, 3},
    {"maxBounds", LENGTHS, 0, A_POINT, 3, 3},
    {"discardOutliers", FLAG, 0, A_FLAG},
    {"outputOutliers", FLAG, 0, A_FLAG},
    {"keepList", TEXT, ONLY_RUNS, "the path of a text file"}, /* what counts is its content */
    {"tileSize", WHOLE, FOR_TILES, "a power of two from 8 to 1024", 8, 1024},
    {"levels", WHOLE, FOR_TILES, "a whole number from 1 to 21", 1, VXL_MOST_TILESET_LEVELS},
    {"minCellSize", LENGTH, FOR_TILES, "a number from 0" WITH_UNIT},
    {"levelCulling", LENGTHS, FOR_TILES, BY_LEVEL, 0, VXL_MOST_TILESET_LEVELS},
    {"levelThresholds", LENGTHS, FOR_TILES | ONLY_RUNS, BY_LEVEL, 0, VXL_MOST_TILESET_LEVELS},
    {"colorizeLevels", FLAG, FOR_TILES, A_FLAG},
    {"subtreeSize", WHOLE, FOR_TILES | ONLY_RUNS, "a whole number from 1 to 100000", 1, 100000},
    {"skipAsset", FLAG, FOR_TILES | ONLY_RUNS, A_FLAG},
    {"content", TEXT, FOR_TILES, "\"svoz\" or \"glb\"", .choices = "|svoz|glb|"},
    {"batchedFileSize", BYTES, FOR_TILES | FOR_SVOZ, "a number of bytes, or a size such as \"4M\", up to 1G",
     1, 1 << 30},
    {"compressionLevel", WHOLE, FOR_SVOZ, "a whole number from 0 to 22", 0, 22}};

enum { KEY_COUNT = sizeof keys / sizeof keys[0], MOST_COMPARED = 64 };

double vxl_bytes_of(const json_t *value) {
    double number = json_number_value(value);
    const char *unit = json_is_string(value) ? vxl_read_any_number(json_string_value(value), &number) : "";
    return unit ? number * vxl_bytes_in_unit(unit) : 0;
}

bool vxl_json_length(const json_t *value, vxl_length *length) {
    *length = (vxl_length){json_number_value(value)};
    return json_is_number(value) ||
           (json_is_string(value) && vxl_parse_length(json_string_value(value), length));
}

vxl_length_use vxl_find_lengths(const json_t *job, bool makes_tiles) {
    vxl_length_use use = {0};
    for (const key *own = keys; own < keys + KEY_COUNT; own++) {
        const json_t *value = json_object_get(job, own->name);
        const size_t count = own->kind == LENGTHS ? json_array_size(value) : own->kind == LENGTH && value;
        for (size_t i = 0; i < count && (makes_tiles || !(own->uses & FOR_TILES)); i++) {
            vxl_length length = {0};
            vxl_json_length(own->kind == LENGTHS ? json_array_get(value, i) : value, &length);
            use.key_with_unit = length.is_in_metres && !use.key_with_unit ? own->name : use.key_with_unit;
            use.has_bare |= !length.is_in_metres && length.value != 0;
        }
    }
    return use;
}

static bool is_text(const json_t *value, const char *choices) {
    char barred[MOST_COMPARED];
    snprintf(barred, sizeof barred, "|%s|", json_is_string(value) ? json_string_value(value) : "");
    return json_string_length(value) > 0 &&
           (!choices || (strstr(choices, barred) && !strchr(json_string_value(value), '|')));
}

static bool is_list_of(const json_t *value, key_kind kind) {
    bool fits = json_is_array(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        fits &= kind == TEXT ? is_text(json_array_get(value, i), NULL)
                             : vxl_json_length(json_array_get(value, i), &(vxl_length){0});
    return fits;
}

static bool is_in_range(const key *own, double number) {
    return number >= own->least && number <= own->most;
}

static bool is_valid(const key *own, const json_t *value) {
    const double number = json_number_value(value);
    const bool is_whole = json_is_number(value) && number == floor(number) && is_in_range(own, number);
    vxl_length length = {0};
    switch (own->kind) {
    case FLAG:
        return json_is_boolean(value);
    case WHOLE:
        return is_whole && (strcmp(own->name, "tileSize") != 0 || vxl_count_bits((uint64_t)number) == 1);
    case NUMBER:
        return json_is_number(value) && number >= own->least;
    case LENGTH:
        return vxl_json_length(value, &length) && length.value >= own->least;
    case LENGTHS:
        return is_list_of(value, LENGTH) && is_in_range(own, (double)json_array_size(value));
    case BYTES:
        return is_in_range(own, vxl_bytes_of(value));
    case TEXTS:
        return is_text(value, NULL) || is_list_of(value, TEXT);
    default:
        return is_text(value, own->choices) || (own->kind == FLAG_OR_TEXT && json_is_boolean(value)) ||
               (own->kind == WHOLE_OR_TEXT && is_whole);
    }
}

/* Levenshtein's, in any letter case. */
static size_t distance_between(const char *typed, const char *name) {
    size_t row[MOST_COMPARED + 1] = {0};
    const size_t length = strnlen(typed, MOST_COMPARED);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            const size_t changed = diagonal + (tolower((unsigned char)typed[i - 1]) != tolower(*name));
            diagonal = row[i];
            row[i] = vxl_min_size(changed, vxl_min_size(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

/* A key that the typed one is a part of, or has as a part, is near however long the rest is. */
static const key *nearest_key(const char *typed) {
    const key *nearest = keys;
    size_t least = SIZE_MAX;
    for (const key *own = keys; own < keys + KEY_COUNT; own++) {
        const bool is_part = strlen(typed) > 2 && strlen(own->name) > 2 &&
                             (strcasestr(own->name, typed) || strcasestr(typed, own->name));
        const size_t distance = distance_between(typed, own->name);
        const size_t score =
            is_part && distance > 2 ? 2 * MOST_COMPARED + distance : distance * MOST_COMPARED;
        nearest = score < least ? own : nearest;
        least = vxl_min_size(least, score);
    }
    return nearest;
}

/* Whether the text starts with the option for that key, without its dashes: "allow-dir" for "allowDir". */
static bool spells_option(const char *text, const char *name) {
    for (; *name; name++) {
        if ((isupper(*name) && *text++ != '-') || *text++ != tolower(*name))
            return false;
    }
    return !vxl_is_letter(*text) && *text != '-';
}

const char *vxl_key_for_option_in(const char *message) {
    for (const char *at = strstr(message, " --"); at; at = strstr(at + 1, " --")) {
        for (const key *own = keys; own < keys + KEY_COUNT; own++) {
            if (spells_option(at + strlen(" --"), own->name))
                return own->name;
        }
    }
    return NULL;
}

static vxl_status refuse_value(vxl_context *context, const key *own, const json_t *value) {
    char *text = vxl_json_print(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    vxl_set_message(context, "\"%s\" must be %s, not %.80s", own->name, own->wanted, text ? text : "that");
    free(text);
    return VXL_ERROR_DATA;
}

vxl_status vxl_check_keys(vxl_context *context, json_t *job) {
    const char *name = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(job, next, name, value) {
        const key *own = nearest_key(name);
        if (strcmp(own->name, name) != 0)
            return VXL_FAIL(context, VXL_ERROR_DATA, "unknown key \"%.80s\"; the nearest valid one is \"%s\"",
                            name, own->name);
        if (!json_is_null(value) && !is_valid(own, value))
            return refuse_value(context, own, value);
        if (json_is_null(value) || json_is_false(value))
            json_object_del(job, name);
    }
    return VXL_OK;
}

void vxl_warn_of_idle_keys(vxl_context *context, const char *path, const json_t *job, const char *extension,
                           bool makes_tiles) {
    for (const key *own = keys; own < keys + KEY_COUNT; own++) {
        const bool lacks_tiles = own->uses & FOR_TILES && !makes_tiles;
        if (json_object_get(job, own->name) &&
            (lacks_tiles || (own->uses & FOR_SVOZ && strcmp(extension, ".svoz") != 0)))
            vxl_log(context, VXL_LOG_WARNING, "%s: \"%s\" is for %s, so it has no effect here", path,
                    own->name, lacks_tiles ? "tiles" : "svoz");
    }
}

vxl_status vxl_hash_keys(vxl_context *context, const json_t *job, uint64_t *hash) {
    for (const key *own = keys; own < keys + KEY_COUNT; own++) {
        const json_t *value = json_object_get(job, own->name);
        if (!value || own->uses & ONLY_RUNS)
            continue;
        char *text = vxl_json_print(value, JSON_ENCODE_ANY);
        if (!text)
            return VXL_OUT_OF_MEMORY(context);
        *hash = vxl_hash_text(vxl_hash_text(*hash, own->name), text);
        free(text);
    }
    return VXL_OK;
}
