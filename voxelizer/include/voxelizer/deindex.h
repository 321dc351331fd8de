/* Deindexing: turns corners that have an index for each attribute, or a vertex each, into distinct vertices
 * with one index for each corner. */
#ifndef VOXELIZER_DEINDEX_H
#define VOXELIZER_DEINDEX_H

#include <voxelizer/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Positions, normals, UVs or anything else that corners have. */
typedef struct vxl_attribute {
    uint32_t struct_size;
    uint32_t value_count;
    uint32_t value_bytes;
    uint32_t stride; /* bytes from one value to the next; 0 if packed */
    const void *values;
    const uint32_t *indices; /* one for each corner; NULL if corner n has value n */
} vxl_attribute;

/* Corners become one vertex only if all their values have the same bytes. Takes 1 to 16 attributes.
 *
 * `vertices` gets them in order of first use, each with its values packed in the attributes' order; it needs
 * room for `corner_count` of them. `indices` gets each corner's vertex, and may be an attribute's own array.
 */
VXL_API vxl_status vxl_deindex(vxl_context *context, const vxl_attribute *attributes,
                               uint32_t attribute_count, uint32_t corner_count, void *vertices,
                               uint32_t *indices, uint32_t *vertex_count);

#ifdef __cplusplus
}
#endif
#endif
