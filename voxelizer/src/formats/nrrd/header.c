/* A line is a comment, a field as "name: text", or a pair as "key:=value". */
#include "formats/nrrd/header.h"

#include "base/arrays.h"
#include "base/text.h"
#include "formats/nrrd/nrrd.h"

enum { FIRST_PIECE = 4096, MOST_HEADER_BYTES = 256 << 20 };

#define FIELD(name, member)                                                                                  \
    { name, offsetof(vxl_nrrd_header, member) }

/* The names are without their blanks, which the format lets a writer leave out. */
static const struct {
    const char *name;
    size_t offset;
} fields[] = {FIELD("type", type),
              FIELD("dimension", dimension),
              FIELD("sizes", sizes),
              FIELD("encoding", encoding),
              FIELD("endian", endian),
              FIELD("kinds", kinds),
              FIELD("space", space),
              FIELD("spacedirections", directions),
              FIELD("spaceorigin", origin),
              FIELD("spaceunits", units),
              FIELD("spacings", spacings),
              FIELD("axismins", axis_mins),
              FIELD("centers", centres),
              FIELD("centerings", centres),
              FIELD("datafile", data_file),
              FIELD("lineskip", line_skip),
              FIELD("byteskip", byte_skip),
              FIELD(VXL_NRRD_CHANNEL "=", channel),
              FIELD(VXL_NRRD_BAND "=", band),
              FIELD(VXL_NRRD_CORNER "=", corner),
              FIELD(VXL_NRRD_UNIT "=", metres_per_unit)};

static const char **text_of(vxl_nrrd_header *header, size_t field) {
    return (const char **)((char *)header + fields[field].offset);
}

/* A pair's key is in the table with an equals sign after it. */
static bool has_name(const char *line, const char *colon, const char *name) {
    for (; line < colon; line++) {
        if (*line != ' ' && (*name == '\0' || (*line | 0x20) != (*name++ | 0x20)))
            return false;
    }
    return strcmp(name, colon[1] == '=' ? "=" : "") == 0;
}

typedef struct segment {
    unsigned long number, label;
    const char *name;
} segment;

typedef VXL_LIST(segment) segment_list;

static void unescape(char *text) {
    char *out = text;
    for (; *text; text++) {
        const bool is_escape = *text == '\\' && (text[1] == 'n' || text[1] == '\\');
        text += is_escape;
        *out++ = (char)(is_escape && *text == 'n' ? '\n' : *text);
    }
    *out = '\0';
}

/* A segment's keys follow one another. */
static vxl_status take_segment_key(vxl_context *context, char *line, segment_list *segments) {
    static const char start[] = "Segment";
    if (strncmp(line, start, strlen(start)) != 0 || !vxl_is_digit(line[strlen(start)]))
        return VXL_OK;
    char *key = NULL;
    const unsigned long number = strtoul(line + strlen(start), &key, 10);
    if (segments->count == 0 || segments->at[segments->count - 1].number != number)
        VXL_TRY(VXL_PUSH(context, *segments, (segment){number}));
    segment *own = &segments->at[segments->count - 1];
    if (strncmp(key, "_Name:=", strlen("_Name:=")) == 0) {
        unescape(key += strlen("_Name:="));
        own->name = key;
    } else if (strncmp(key, "_LabelValue:=", strlen("_LabelValue:=")) == 0) {
        own->label = strtoul(key + strlen("_LabelValue:="), NULL, 10);
    }
    return VXL_OK;
}

static int compare_segments(const void *a, const void *b) {
    const segment *one = a;
    const segment *other = b;
    return one->label != other->label ? vxl_compare_numbers(one->label, other->label)
                                      : vxl_compare_numbers(one->number, other->number);
}

static vxl_status take_lines(vxl_context *context, vxl_nrrd_header *header, segment_list *segments,
                             vxl_id_names *names) {
    char *line = strchr(header->text.at, '\n');
    for (char *end = line; end && end + 1 < header->text.at + header->bytes;) {
        line = end + 1;
        end = memchr(line, '\n', (size_t)(header->text.at + header->bytes - line));
        if (end)
            end[end[-1] == '\r' ? -1 : 0] = '\0';
        const char *colon = *line == '#' ? NULL : strchr(line, ':');
        for (size_t i = 0; colon && i < VXL_COUNT_OF(fields); i++) {
            if (has_name(line, colon, fields[i].name))
                *text_of(header, i) = vxl_skip_blanks(colon + 1 + (colon[1] == '='));
        }
        VXL_TRY(take_segment_key(context, line, segments));
    }
    VXL_SORT(*segments, compare_segments);
    unsigned long last = 0;
    for (const segment *own = segments->at; own < VXL_END(*segments); own++) {
        if (own->name && own->label > last && own->label <= UINT32_MAX)
            VXL_TRY(vxl_add_id_name(context, names, (uint32_t)(last = own->label), own->name));
    }
    return VXL_OK;
}

/* Reads up to the first empty line, or to the end of a header whose data is in another file. */
static vxl_status read_text(vxl_context *context, const vxl_input *input, vxl_nrrd_header *header) {
    for (size_t bytes = FIRST_PIECE;; bytes *= 4) {
        bytes = vxl_min_size(bytes, input->bytes);
        VXL_TRY(VXL_RESERVE(context, header->text, bytes + 1));
        char *text = header->text.at;
        VXL_TRY(vxl_input_read(context, input, 0, text, bytes));
        text[bytes] = '\0';
        if (strncmp(text, "NRRD000", strlen("NRRD000")) != 0)
            return VXL_FAIL(context, VXL_ERROR_DATA, "it does not start with NRRD000");
        const char *end = strchr(text, '\n');
        while (end && end[1 + (end[1] == '\r')] != '\n')
            end = strchr(end + 1, '\n');
        header->bytes = end ? (size_t)(end - text) + (end[1] == '\r' ? 3 : 2) : bytes;
        header->is_whole = end != NULL;
        if (end || bytes == input->bytes) {
            text[header->bytes] = '\0';
            return VXL_OK;
        }
        if (strlen(text) < bytes || bytes >= MOST_HEADER_BYTES)
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "its header is not text that ends in an empty line within 256 MiB");
    }
}

vxl_status vxl_read_nrrd_header(vxl_context *context, const vxl_input *input, vxl_nrrd_header *header,
                                vxl_id_names *names) {
    *header = (vxl_nrrd_header){{0}};
    for (size_t i = 0; i < VXL_COUNT_OF(fields); i++)
        *text_of(header, i) = "";
    VXL_TRY(read_text(context, input, header));
    segment_list segments = {0};
    const vxl_status status = take_lines(context, header, &segments, names);
    free(segments.at);
    return status;
}
