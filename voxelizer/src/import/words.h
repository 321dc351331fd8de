/* Comparing the names and keywords in files. Letter case counts, unless stated otherwise. */
#pragma once

#include "base/arrays.h"
#include "base/text.h"

/* The arguments for "%.*s", which show the start of a word. */
#define VXL_SHOWN(word) (int)vxl_min_size((word).length, 200), (word).start

static inline vxl_word vxl_word_of(const char *text) {
    return (vxl_word){text, strlen(text)};
}

static inline bool vxl_words_equal(vxl_word a, vxl_word b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}

static inline bool vxl_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool vxl_starts_in_any_case(const char *text, const char *prefix) {
    return vxl_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether `matches` holds for `text` and any name in a list that ends in NULL. */
static inline bool vxl_matches_any(const char *text, bool (*matches)(const char *text, const char *name),
                                   const char *const *names) {
    while (*names && !matches(text, *names))
        names++;
    return *names;
}

/* Moves `*at` past `prefix` if the text starts with it. */
static inline bool vxl_take_prefix(const char **at, const char *prefix) {
    const bool is_there = vxl_starts_with(*at, prefix);
    *at += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* The index of `name` in a list that ends in NULL, or the index of that NULL. */
static inline uint32_t vxl_index_of(const char *name, const char *const *names) {
    uint32_t index = 0;
    while (names[index] && (*names[index] != *name || strcmp(names[index], name) != 0))
        index++;
    return index;
}

static inline bool vxl_is_listed(const char *name, const char *const *names) {
    return names[vxl_index_of(name, names)];
}

/* As vxl_index_of(), for a word in any letter case and a list in lower case. */
static inline uint32_t vxl_index_of_keyword(vxl_word word, const char *const *keywords) {
    uint32_t index = 0;
    while (keywords[index] && !vxl_word_is(word, keywords[index]))
        index++;
    return index;
}

/* The metres in a unit that both 3MF and AMF have, in any letter case, or 0 for any other name. */
static inline double vxl_metres_in_xml_unit(vxl_word name) {
    static const char *const names[] = {"micron", "millimeter", "centimeter", "meter", "inch", "foot", NULL};
    static const double metres[] = {1e-6, 1e-3, 1e-2, 1, 0.0254, 0.3048, 0};
    return metres[vxl_index_of_keyword(name, names)];
}

#define VXL_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define VXL_IS_ONE_OF(name, ...) vxl_is_listed(name, VXL_NAMES(__VA_ARGS__))
