/* Which grids a .vdb has, and how their values follow from a volume's channels. */
#include "base/arrays.h"
#include "formats/elements.h"
#include "formats/vdb/vdb.h"

#include <float.h>
#include <math.h>
#include <srgb.h>

static void to_densities(const float *linear, const uint32_t *values, size_t count, uint32_t *out) {
    (void)linear;
    for (size_t i = 0; i < count; i++)
        out[i] = vxl_value_of_float((float)vxl_alpha_of_leaf(values[i]) / VXL_LEAF_OPAQUE);
}

static void to_light(const float *linear, const uint32_t *values, size_t count, uint32_t *out) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t rgb = values[i];
        for (int shift = 0; shift < 24; shift += 8)
            *out++ = vxl_value_of_float(linear[rgb >> shift & 0xFF]);
    }
}

static void to_vectors(const float *linear, const uint32_t *values, size_t count, uint32_t *out) {
    (void)linear;
    const vxl_element_type *type = &vxl_element_types[VXL_CHANNEL_NORMAL];
    type->write(values, count, (uint8_t *)out, type->bytes);
}

static void to_fractions(const float *linear, const uint32_t *values, size_t count, uint32_t *out) {
    (void)linear;
    for (size_t i = 0; i < count; i++)
        out[i] = vxl_value_of_float((float)(uint8_t)values[i] / UINT8_MAX);
}

static void to_floats(const float *linear, const uint32_t *values, size_t count, uint32_t *out) {
    (void)linear;
    for (size_t i = 0; i < count; i++)
        out[i] = vxl_value_of_float((float)values[i]);
}

#define FLOATS "Tree_float_5_4_3"
#define VECTORS "Tree_vec3s_5_4_3"

enum { DENSITY = 1, COLOUR = 2 };

/* Programs that take one grid take the first. */
static const vxl_vdb_grid_type types[] = {
    {"distance", "level set", FLOATS, VXL_CHANNEL_DISTANCE, 1},
    [DENSITY] = {"density", "fog volume", FLOATS, VXL_CHANNEL_COLOUR, 1, to_densities},
    [COLOUR] = {"color", "unknown", VECTORS, VXL_CHANNEL_COLOUR, 3, to_light},
    {"normal", "unknown", VECTORS, VXL_CHANNEL_NORMAL, 3, to_vectors, "covariant normalize"},
    {"metallic", "unknown", FLOATS, VXL_CHANNEL_METALLIC, 1, to_fractions},
    {"roughness", "unknown", FLOATS, VXL_CHANNEL_ROUGHNESS, 1, to_fractions},
    {"emission", "unknown", VECTORS, VXL_CHANNEL_EMISSION, 3, to_light},
    {"coverage", "fog volume", FLOATS, VXL_CHANNEL_COVERAGE, 1},
    {"id", "unknown", FLOATS, VXL_CHANNEL_ID, 1, to_floats},
    {"id", "unknown", "Tree_int32_5_4_3", VXL_CHANNEL_ID, 1}};

static bool has_grid(const vxl_store *store, size_t row) {
    if (vxl_has_channel(store->channels, VXL_CHANNEL_DISTANCE) && (row == DENSITY || row == COLOUR))
        return row == COLOUR && store->has_colour;
    /* OpenVDB's usual Python module reads no grid of integers, so ids are floats wherever that is exact. */
    const bool ids_fit_floats = store->id_bits >> FLT_MANT_DIG == 0;
    if (types[row].channel == VXL_CHANNEL_ID && ids_fit_floats != (types[row].convert != NULL))
        return false;
    return vxl_has_channel(store->channels, types[row].channel);
}

vxl_status vxl_vdb_choose_grids(const vxl_store *store, vxl_vdb_grids *grids) {
    *grids = (vxl_vdb_grids){store};
    for (size_t row = 0; row < VXL_COUNT_OF(types); row++) {
        if (has_grid(store, row))
            grids->at[grids->count++] = &types[row];
    }
    /* OpenVDB divides the background by the voxel size, and must not find less than the band. */
    const double far = vxl_store_far_distance(store);
    grids->background = (float)far < far ? nextafterf((float)far, FLT_MAX) : (float)far;
    grids->least_inactive = vxl_value_of_float((float)far);
    vxl_tabulate_linear(grids->linear);
    return vxl_vdb_choose_codec(store->context, &grids->codec);
}
