/* STL's row in the table of readers, and which of its two forms a file has. */
#include "import/stl/stl.h"

#include "base/file.h"
#include "import/readers.h"

static bool head_holds(const vxl_import *import, const char *bytes, size_t length) {
    return vxl_memmem(import->head, VXL_HEAD_BYTES, bytes, length);
}

/* A binary file's title may start with "solid", as text does, so its length decides. Some programs pad the
 * end. One that is cut short still has zeros at its start, which text has only in a name or as UTF-16. */
static bool is_binary(const vxl_import *import) {
    if (vxl_stl_spare_bytes(import) < VXL_STL_FACET_BYTES)
        return true;
    const size_t start = vxl_min_size(import->file.bytes, VXL_STL_HEADER_BYTES + VXL_STL_FACET_BYTES);
    return memchr(import->head, '\0', start) && !vxl_is_utf16(import->head) &&
           !head_holds(import, "outer loop", 10) && !head_holds(import, "OUTER LOOP", 10) &&
           !head_holds(import, "l\0o\0o\0p", 7);
}

static bool has_signature(const vxl_import *import) {
    const uint64_t spare = vxl_stl_spare_bytes(import);
    if (spare < VXL_STL_FACET_BYTES && vxl_path_ends_in(import->path, ".stl"))
        return true;
    const char *at = vxl_skip_space(import->head);
    return (spare == 0 && import->file.bytes > VXL_STL_HEADER_BYTES) ||
           (vxl_word_is(vxl_take_word(&at), "solid") && vxl_strcasestr(at, "facet"));
}

static vxl_status read_either_form(vxl_import *import) {
    return is_binary(import) ? vxl_read_binary_stl(import) : vxl_read_text_stl(import);
}

const vxl_reader vxl_stl_reader = {VXL_NAMES(".stl"), has_signature, read_either_form};
