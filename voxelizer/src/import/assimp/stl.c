/* An STL in text. Assimp would load the part of a truncated one that is there. */
#include "base/text.h"
#include "import/assimp/assimp.h"

enum { LAST_LINES_BYTES = 4096 };

static bool ends_its_last_solid(const vxl_mapping *file) {
    const char *ending = file->data + file->bytes - vxl_min_size(file->bytes, LAST_LINES_BYTES);
    for (const char *facet = NULL; (facet = strcasestr(ending, "facet normal"));)
        ending = facet + 1;
    return strcasestr(ending, "endsolid");
}

static vxl_status open_text(vxl_import *import, const vxl_mapping *file, const struct aiScene **source) {
    if (!ends_its_last_solid(file))
        return VXL_FAIL(import->context, VXL_ERROR_DATA,
                        "it does not end in 'endsolid', so it is truncated or not an STL");
    const size_t mark = vxl_mark_length(file->data);
    return vxl_assimp_open(import, &(vxl_served_file){file->data + mark, file->bytes - mark, "0.stl"}, 1,
                           source);
}

vxl_status vxl_assimp_open_stl(vxl_import *import, const struct aiScene **source) {
    vxl_mapping file;
    VXL_TRY(vxl_map_input(import->context, &import->file, &file));
    const vxl_status status = open_text(import, &file, source);
    vxl_unmap(&file);
    return status;
}
