/* Units that Assimp reads past, found in the file itself. */
#include "base/text.h"
#include "import/assimp/assimp.h"

#define ZLIB_CONST
#include <zlib.h>

/* 0 if it does not start with the name of a unit and a quotation mark. */
static double metres_in(const char *name) {
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2}, {"meter", 1},
                 {"inch", 0.0254}, {"foot", 0.3048},     {"feet", 0.3048},     {"yard", 0.9144}};
    const vxl_word word = {name, strcspn(name, "\"'")};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (vxl_word_is(word, units[i].name))
            return units[i].metres;
    }
    return 0;
}

double vxl_unit_of_element(const char *xml, const char *start_tag) {
    const char *at = strstr(xml, start_tag);
    if (!at)
        return 0;
    for (; *at && *at != '>'; at++) {
        if (!vxl_ends_word(*at) || strncmp(at + 1, "unit", 4) != 0)
            continue;
        const char *sign = vxl_skip_space(at + 5);
        const char *quote = *sign == '=' ? vxl_skip_space(sign + 1) : "";
        if (*quote)
            return metres_in(quote + 1);
    }
    return *at ? metres_in("millimeter") : 0;
}

enum { ZIP_METHOD = 8, ZIP_NAME_LENGTH = 26, ZIP_EXTRA_LENGTH = 28, ZIP_NAME = 30 };

static size_t zip_field(const char *header, size_t offset) {
    uint16_t value = 0;
    memcpy(&value, header + offset, sizeof value);
    return value;
}

/* The header of the root model's entry in the archive: the one with the usual name, or else the first model.
 */
static const char *find_model_entry(const vxl_mapping *file) {
    const char *const ending = ".model";
    const char *end = file->data + file->bytes;
    const char *first = NULL;
    for (const char *at = file->data; (at = memmem(at, (size_t)(end - at), "PK\3\4", 4)); at++) {
        const vxl_word name = {at + ZIP_NAME, zip_field(at, ZIP_NAME_LENGTH)};
        if (ZIP_NAME + name.length + zip_field(at, ZIP_EXTRA_LENGTH) > (size_t)(end - at) ||
            name.length < strlen(ending))
            continue;
        if (vxl_word_is(name, "3d/3dmodel.model"))
            return at;
        if (!first &&
            vxl_word_is((vxl_word){name.start + name.length - strlen(ending), strlen(ending)}, ending))
            first = at;
    }
    return first;
}

vxl_status vxl_unit_of_3mf(vxl_context *context, const vxl_mapping *file, double *metres) {
    const char *entry = find_model_entry(file);
    *metres = 0;
    if (!entry)
        return VXL_OK;
    const char *data =
        entry + ZIP_NAME + zip_field(entry, ZIP_NAME_LENGTH) + zip_field(entry, ZIP_EXTRA_LENGTH);
    char head[VXL_HEAD_BYTES + VXL_MAPPING_SLACK] = {0};
    const size_t bytes = vxl_min_size((size_t)(file->data + file->bytes - data), VXL_HEAD_BYTES);
    if (zip_field(entry, ZIP_METHOD) == Z_DEFLATED) {
        z_stream stream = {.next_in = (const Bytef *)data,
                           .avail_in = (uInt)bytes,
                           .next_out = (Bytef *)head,
                           .avail_out = VXL_HEAD_BYTES};
        const int code =
            inflateInit2(&stream, -MAX_WBITS) == Z_OK ? inflate(&stream, Z_SYNC_FLUSH) : Z_MEM_ERROR;
        inflateEnd(&stream);
        if (code == Z_MEM_ERROR)
            return VXL_OUT_OF_MEMORY(context);
    } else {
        memcpy(head, data, bytes);
    }
    *metres = vxl_unit_of_element(head, "<model");
    return VXL_OK;
}

/* Whether the entity whose type is written at `type` is in the list that starts at `list`. */
static bool is_listed(const char *text, const char *type, const char *list) {
    while (type > text && type[-1] != '#' && type[-1] != ';')
        type--;
    const size_t digits = strspn(type, "0123456789");
    for (const char *at = list; digits > 0 && *(at += strcspn(at, "#;")) == '#'; at++) {
        if (strncmp(at + 1, type, digits) == 0 && !vxl_is_digit(at[1 + digits]))
            return true;
    }
    return false;
}

/* Such as #5=IFCCONVERSIONBASEDUNIT(#4,.LENGTHUNIT.,'FOOT',#3); */
double vxl_converted_unit_of_ifc(const vxl_mapping *file) {
    const char *const kind = ".LENGTHUNIT.";
    const char *assigned = strstr(file->data, "IFCUNITASSIGNMENT");
    for (const char *at = file->data; assigned && (at = strstr(at, "IFCCONVERSIONBASEDUNIT"));) {
        const size_t length = strcspn(at, ";");
        const char *name = memchr(at, '\'', length);
        if (name && memmem(at, length, kind, strlen(kind)) && is_listed(file->data, at, assigned))
            return metres_in(name + 1);
        at += length;
    }
    return 1;
}
