/* The options and the name in an MTL's statement for a map. */
#include "import/obj/obj.h"

/* Takes up to `most` numbers. A last word is the file's name even if it is a number. */
static int take_arguments(const char **at, int most, double *values) {
    int count = 0;
    double value = 0;
    for (const char *after = *at;
         count < most && vxl_take_number(&after, &value) && !vxl_ends_statement(*vxl_skip_blanks(after));
         *at = after)
        values[count++] = value;
    return count;
}

/* Takes one option. Returns false, with `*at` unmoved, if the next word is not an option. */
static bool take_map_option(const char **at, vxl_map *map, double scale[3], double offset[3]) {
    static const char *const without_effect[] = {"-blendu", "-blendv", "-cc",   "-bm",
                                                 "-boost",  "-texres", "-type", "-colorspace"};
    double numbers[3] = {0, 1};
    if (vxl_take_keyword(at, "-s"))
        return take_arguments(at, 3, scale) >= 0;
    if (vxl_take_keyword(at, "-o"))
        return take_arguments(at, 3, offset) >= 0;
    if (vxl_take_keyword(at, "-t"))
        return take_arguments(at, 3, numbers) >= 0;
    if (vxl_take_keyword(at, "-mm")) {
        take_arguments(at, 2, numbers);
        map->base = (float)numbers[0];
        map->gain = (float)numbers[1];
        return true;
    }
    if (vxl_take_keyword(at, "-clamp")) {
        map->wrap[0] = map->wrap[1] = vxl_take_keyword(at, "off") ? VXL_WRAP_REPEAT : VXL_WRAP_CLAMP;
        vxl_take_keyword(at, "on");
        return true;
    }
    if (vxl_take_keyword(at, "-imfchan")) {
        const int channel = *vxl_take_word(at).start | 0x20;
        map->channel = (char)(channel == 'a' ? 'm' : channel);
        return true;
    }
    for (size_t i = 0; i < VXL_COUNT_OF(without_effect); i++) {
        if (vxl_take_keyword(at, without_effect[i]))
            return vxl_take_word(at).length > 0;
    }
    return false;
}

vxl_word vxl_read_mtl_map(const char *at, vxl_map *map) {
    double scale[3] = {1, 1, 1};
    double offset[3] = {0};
    *map = VXL_NO_MAP;
    while (take_map_option(&at, map, scale, offset))
        continue;
    /* Some exporters put options after the name. */
    vxl_word name = {vxl_skip_blanks(at), 0};
    for (vxl_word word;
         !take_map_option(&at, map, scale, offset) && (word = vxl_take_word(&at)).length > 0;) {
        if (*word.start == '#' &&
            (word.length == 1 || (memchr(name.start, '.', name.length) && !vxl_is_digit(word.start[1]))))
            break;
        name.length = (size_t)(at - name.start);
    }
    while (take_map_option(&at, map, scale, offset))
        continue;
    memcpy(map->transform, (double[2][3]){{scale[0], 0, offset[0]}, {0, -scale[1], 1 - offset[1]}},
           sizeof map->transform);
    return name;
}
