/* What Assimp gets wrong in STL: it loads the part of a truncated file that is there, refuses padding, and
 * takes Materialise's colour flag the wrong way round. */
#include "base/text.h"
#include "scene/assimp/assimp.h"

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50, LAST_LINES_BYTES = 4096, COLOUR_FLAG = 0x80 };

/* In Materialise's files a clear flag marks a facet's own colour. Others use the same title and set it. */
static void mend_colour_flags(char *data, size_t facets) {
    if (!memmem(data, TITLE_BYTES, "COLOR=", 6))
        return;
    unsigned char *const first = (unsigned char *)data + HEADER_BYTES + FACET_BYTES - 2;
    bool clear_means_own = false;
    for (const unsigned char *colour = first; colour < first + facets * FACET_BYTES; colour += FACET_BYTES)
        clear_means_own |= !(colour[1] & COLOUR_FLAG) && (colour[0] || colour[1]);
    for (size_t i = 0; clear_means_own && i < facets; i++)
        first[i * FACET_BYTES + 1] ^= COLOUR_FLAG;
}

static bool ends_its_last_solid(const vxl_mapping *file) {
    const char *ending = file->data + file->bytes - vxl_min_size(file->bytes, LAST_LINES_BYTES);
    for (const char *facet = NULL; (facet = strcasestr(ending, "facet normal"));)
        ending = facet + 1;
    return strcasestr(ending, "endsolid");
}

vxl_status vxl_assimp_open_stl(vxl_import *import, const vxl_mapping *file, const struct aiScene **source) {
    uint32_t facets = 0;
    if (file->bytes >= HEADER_BYTES)
        memcpy(&facets, file->data + TITLE_BYTES, sizeof facets);
    const uint64_t binary_bytes = HEADER_BYTES + (uint64_t)facets * FACET_BYTES;
    if (file->bytes >= binary_bytes && file->bytes < binary_bytes + FACET_BYTES) {
        mend_colour_flags(file->data, facets);
        return vxl_assimp_open(import, &(vxl_served_file){file->data, binary_bytes, "0.stl"}, 1, source);
    }
    if (memchr(file->data, '\0', vxl_min_size(file->bytes, HEADER_BYTES + FACET_BYTES)))
        return VXL_FAIL(
            import->context, VXL_ERROR_DATA,
            "its length does not fit the %u triangles that it announces, so it is truncated or damaged",
            facets);
    if (!ends_its_last_solid(file))
        return VXL_FAIL(import->context, VXL_ERROR_DATA,
                        "it does not end in 'endsolid', so it is truncated or not an STL");
    const size_t mark = vxl_mark_length(file->data);
    return vxl_assimp_open(import, &(vxl_served_file){file->data + mark, file->bytes - mark, "0.stl"}, 1,
                           source);
}
