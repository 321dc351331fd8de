#include "batch/keys.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_COMPARED = 64 };

double vxl_bytes_of(const json_t *value) {
    double number = json_number_value(value);
    const char *unit = json_is_string(value) ? vxl_read_any_number(json_string_value(value), &number) : "";
    return unit ? number * vxl_bytes_in_unit(unit) : 0;
}

bool vxl_json_length(const json_t *value, vxl_length *length) {
    *length = (vxl_length){json_number_value(value)};
    const char *rest = json_is_string(value) ? vxl_scan_length(json_string_value(value), length) : NULL;
    return json_is_number(value) || (rest && !*rest);
}

static bool is_in_range(const vxl_option *option, double number) {
    return number >= option->least && number <= option->most;
}

/* Judges one value, or one item of a list. */
static bool is_valid_item(const vxl_option *option, const json_t *value) {
    const double number = json_number_value(value);
    const bool is_whole = json_is_number(value) && number == floor(number) && is_in_range(option, number);
    vxl_length length;
    switch (option->kind) {
    case VXL_OPTION_FLAG:
        return json_is_boolean(value);
    case VXL_OPTION_WHOLE:
        return is_whole && (!(option->traits & VXL_POWER_OF_TWO) || vxl_count_bits((uint64_t)number) == 1);
    case VXL_OPTION_NUMBER:
        return json_is_number(value) && number >= option->least;
    case VXL_OPTION_TRIPLE:
    case VXL_OPTION_BOX:
        return json_is_number(value);
    case VXL_OPTION_BYTES:
        return is_in_range(option, vxl_bytes_of(value));
    case VXL_OPTION_LENGTH:
    case VXL_OPTION_LENGTHS:
        return vxl_json_length(value, &length) &&
               (option->kind == VXL_OPTION_LENGTHS || length.value >= option->least);
    case VXL_OPTION_CHOICE:
    case VXL_OPTION_UNIT:
        return json_is_string(value) && vxl_choice_value(option, json_string_value(value)) >= 0;
    case VXL_OPTION_OBJECT:
        return json_is_object(value);
    case VXL_OPTION_CHOICES:
        return json_is_string(value) && vxl_choice_bits(option, json_string_value(value)) != 0;
    default:
        return json_string_length(value) > 0 || (option->traits & VXL_MAY_BE_WHOLE && is_whole);
    }
}

static bool may_be_list(const vxl_option *option) {
    return option->traits & VXL_MAY_REPEAT || option->kind == VXL_OPTION_CHOICES;
}

/* Finds the row and the value of an operation: "fill", or an object with one key, such as {"erode": 2}. */
static const vxl_option *operation_in(json_t *item, const json_t **value) {
    void *member = json_object_size(item) == 1 ? json_object_iter(item) : NULL;
    *value = member ? json_object_iter_value(member) : json_true();
    return vxl_find_option(member                 ? json_object_iter_key(member)
                           : json_is_string(item) ? json_string_value(item)
                                                  : "");
}

static void read_numbers(const json_t *list, size_t count, double *numbers) {
    for (size_t i = 0; i < count; i++)
        numbers[i] = json_number_value(json_array_get(list, i));
}

static bool is_valid(const vxl_option *option, const json_t *value) {
    if (option->kind == VXL_OPTION_OPERATIONS) /* check_operations() judges its items */
        return json_is_array(value) && json_array_size(value) <= VXL_MOST_OPERATIONS;
    double box[6];
    read_numbers(value, 6, box);
    bool fits = option->kind == VXL_OPTION_LENGTHS
                    ? json_is_array(value) && is_in_range(option, (double)json_array_size(value))
                : option->kind == VXL_OPTION_BOX
                    ? json_array_size(value) == 6 && vxl_is_valid_box(option, box)
                : option->kind == VXL_OPTION_TRIPLE ? json_array_size(value) == 3
                                                    : !json_is_array(value) || may_be_list(option);
    for (size_t i = 0; vxl_json_item(value, i); i++)
        fits &= is_valid_item(option, vxl_json_item(value, i));
    return fits || (option->traits & VXL_MAY_STAND_ALONE && json_is_boolean(value));
}

static vxl_status refuse_value(vxl_context *context, const vxl_option *option, const json_t *value) {
    static const char *const other_forms[VXL_OPTION_PATH + 1] = {
        [VXL_OPTION_LENGTH] = ", or a text such as \"5cm\" in " VXL_UNIT_NAMES,
        [VXL_OPTION_TRIPLE] = ", as a list",
        [VXL_OPTION_BOX] = ", as a list",
        [VXL_OPTION_LENGTHS] = ", as a list that may have texts such as \"5cm\" in " VXL_UNIT_NAMES};
    char wanted[256] = "true or false";
    if (option->kind == VXL_OPTION_WHOLE)
        snprintf(wanted, sizeof wanted, "a %s from %.0f to %.0f",
                 option->traits & VXL_POWER_OF_TWO ? "power of two" : "whole number", option->least,
                 option->most);
    else if (option->kind == VXL_OPTION_CHOICE || option->kind == VXL_OPTION_CHOICES)
        vxl_list_choices(option, "\"", "\"", wanted);
    else if (option->kind == VXL_OPTION_UNIT)
        snprintf(wanted, sizeof wanted, "one of " VXL_UNIT_NAMES);
    const char *other_form = may_be_list(option) ? ", or a list of them" : other_forms[option->kind];
    char *text = vxl_json_print(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    vxl_set_message(context, "\"%s\" must be %s%s%s, not %.80s", option->name,
                    option->traits & VXL_MAY_STAND_ALONE ? "true, false, " : "",
                    option->wanted ? option->wanted : wanted, other_form ? other_form : "",
                    text ? text : "that");
    free(text);
    return VXL_ERROR_DATA;
}

/* The Levenshtein distance between two words, whatever their letter case. */
static size_t distance_between(const char *typed, const char *name) {
    size_t row[MOST_COMPARED + 1] = {0};
    const size_t length = vxl_min_size(strlen(typed), MOST_COMPARED);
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

/* The key that is spelt most like the typed one. If one only adds letters to the other, as with "dest" and
 * "destination", they count as two or three edits apart however long the rest is. */
static const vxl_option *nearest_key(const char *typed) {
    const vxl_option *nearest = vxl_options;
    size_t least = SIZE_MAX;
    for (const vxl_option *option = vxl_options; option->name; option++) {
        const size_t distance = distance_between(typed, option->name);
        const size_t shorter = vxl_min_size(strlen(typed), strlen(option->name));
        const bool is_part = shorter > 2 && distance == strlen(typed) + strlen(option->name) - 2 * shorter;
        const size_t score =
            is_part && distance > 2 ? 2 * MOST_COMPARED + distance : distance * MOST_COMPARED;
        if (option->traits & VXL_IN_JOB && score < least) {
            nearest = option;
            least = score;
        }
    }
    return nearest;
}

static vxl_status replace_aliases(vxl_context *context, json_t *job) {
    for (const vxl_option *option = vxl_options; option->name; option++) {
        json_t *value = option->alias ? json_object_get(job, option->alias) : NULL;
        if (!value)
            continue;
        if (json_object_get(job, option->name))
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "\"%s\" and \"%s\" are the same key; leave out one of them", option->name,
                            option->alias);
        if (json_object_set(job, option->name, value) != 0)
            return VXL_OUT_OF_MEMORY(context);
        json_object_del(job, option->alias);
    }
    return VXL_OK;
}

static vxl_status check_operations(vxl_context *context, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *value = NULL;
        const vxl_option *option = operation_in(json_array_get(list, i), &value);
        if (!(option->traits & VXL_IS_OPERATION) || json_is_false(value))
            return VXL_FAIL(
                context, VXL_ERROR_DATA,
                "item %zu of \"operations\" must be \"fill\", \"hollow\", \"largest\", {\"dilate\": N}, "
                "{\"erode\": N} or {\"crop\": [X0, Y0, Z0, X1, Y1, Z1]}",
                i + 1);
        if (!is_valid(option, value))
            return refuse_value(context, option, value);
    }
    return VXL_OK;
}

vxl_status vxl_check_keys(vxl_context *context, json_t *job) {
    VXL_TRY(replace_aliases(context, job));
    const char *name = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(job, next, name, value) {
        const vxl_option *option = vxl_find_option(name);
        if (option->traits & VXL_IS_OPERATION)
            return VXL_FAIL(context, VXL_ERROR_DATA, "\"%s\" goes in %s, under the key \"operations\"", name,
                            vxl_find_option("operations")->wanted);
        if (!(option->traits & VXL_IN_JOB))
            return VXL_FAIL(context, VXL_ERROR_DATA, "unknown key \"%.80s\"; the nearest valid one is \"%s\"",
                            name, nearest_key(name)->name);
        if (!json_is_null(value) && !is_valid(option, value))
            return refuse_value(context, option, value);
        if (json_is_null(value) || json_is_false(value))
            json_object_del(job, name);
    }
    return check_operations(context, json_object_get(job, "operations"));
}

/* The number that an option's field gets for a valid value. */
static double number_for(const vxl_option *option, const json_t *value) {
    if (option->kind == VXL_OPTION_BYTES)
        return vxl_bytes_of(value);
    if ((option->kind == VXL_OPTION_CHOICE || option->kind == VXL_OPTION_UNIT) && json_is_string(value))
        return vxl_choice_value(option, json_string_value(value));
    if (option->kind != VXL_OPTION_CHOICES)
        return json_is_true(value) ? 1 : json_number_value(value);
    uint32_t bits = 0;
    for (size_t i = 0; vxl_json_item(value, i); i++)
        bits |= vxl_choice_bits(option, json_string_value(vxl_json_item(value, i)));
    return bits;
}

void vxl_set_key(vxl_settings *settings, const vxl_option *option, const json_t *value) {
    if (option->kind == VXL_OPTION_TRIPLE || option->kind == VXL_OPTION_BOX)
        read_numbers(value, json_array_size(value), settings->lengths[option - vxl_options]);
    for (size_t i = 0; option->kind == VXL_OPTION_OPERATIONS && i < json_array_size(value); i++) {
        const json_t *own = NULL;
        const vxl_option *operation = operation_in(json_array_get(value, i), &own);
        vxl_set_key(settings, operation, own);
    }
    vxl_set_option(settings, option, number_for(option, value), NULL);
}

vxl_status vxl_hash_keys(vxl_context *context, const json_t *job, uint64_t *hash) {
    for (const vxl_option *option = vxl_options; option->name; option++) {
        const json_t *value = json_object_get(job, option->name);
        if (!value || option->traits & VXL_KEEPS_RESULTS)
            continue;
        char *text = vxl_json_print(value, JSON_ENCODE_ANY);
        if (!text)
            return VXL_OUT_OF_MEMORY(context);
        *hash = vxl_hash_text(vxl_hash_text(*hash, option->name), text);
        free(text);
    }
    return VXL_OK;
}
