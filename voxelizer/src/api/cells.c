/* A volume from the caller's own cells. They are sorted into Morton order, and then cut into chunks. */
#include "base/strided.h"
#include "base/vector.h"
#include "formats/formats.h"
#include "volume/normal.h"
#include "volume/voxels.h"

#include <float.h>
#include <inttypes.h>

typedef struct sorted_cell {
    uint64_t number;  /* its Morton number */
    uint64_t element; /* its place in the caller's arrays */
} sorted_cell;

typedef struct cell_volume {
    vxl_volume volume;
    vxl_context *context;
    vxl_array arrays[VXL_CHANNEL_COUNT];
    vxl_id_names names;
    VXL_LIST(sorted_cell) cells;
    size_t next;
    vxl_bytes masks; /* these three are the last chunk's */
    vxl_value_list values[VXL_CHANNEL_COUNT];
    vxl_run_list runs[VXL_CHANNEL_COUNT];
} cell_volume;

static vxl_status refuse(vxl_context *context, const char *fault) {
    return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_voxels_desc: %s", fault);
}

static bool has_floats(const vxl_array *array) {
    return array->type == VXL_TYPE_FLOAT || array->type == VXL_TYPE_DOUBLE;
}

static vxl_status take_layout(vxl_context *context, vxl_array *array, uint32_t type, uint32_t components) {
    *array = vxl_with_defaults(*array, type, components);
    return vxl_overlaps_itself(*array, type, components)
               ? refuse(context, "a stride is in bytes, and spans a whole value or all of x, y and z")
               : VXL_OK;
}

static vxl_status take_array(vxl_context *context, vxl_array *array, uint32_t type, uint32_t components) {
    if (array->type != VXL_TYPE_DEFAULT && (array->type < VXL_TYPE_UINT8 || array->type > VXL_TYPE_UINT32))
        return refuse(context, "arrays must be VXL_TYPE_UINT32, VXL_TYPE_UINT16 or VXL_TYPE_UINT8");
    return take_layout(context, array, type, components);
}

static vxl_status take_channel(vxl_context *context, uint32_t channel, vxl_array *array) {
    if (vxl_has_channel(VXL_WITH_FIELDS, channel))
        return array->type == VXL_TYPE_DEFAULT || has_floats(array)
                   ? take_layout(context, array, VXL_TYPE_FLOAT, 1)
                   : refuse(context, "coverage and distances must be VXL_TYPE_FLOAT or VXL_TYPE_DOUBLE");
    if (channel == VXL_CHANNEL_NORMAL && has_floats(array))
        return take_layout(context, array, array->type, 3);
    VXL_TRY(take_array(context, array, VXL_TYPE_UINT32, 1));
    if (array->type == VXL_TYPE_UINT32)
        return VXL_OK;
    if (channel == VXL_CHANNEL_COLOUR || channel == VXL_CHANNEL_EMISSION)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "vxl_voxels_desc: %s must be VXL_TYPE_UINT32, each packed as 0xBBGGRR",
                        vxl_channel_types[channel]->name);
    return channel == VXL_CHANNEL_NORMAL ? refuse(context, "normals must be packed as VXL_TYPE_UINT32, or be "
                                                           "x, y and z as VXL_TYPE_FLOAT or VXL_TYPE_DOUBLE")
                                         : VXL_OK;
}

static vxl_status take_channels(cell_volume *own, const vxl_voxels_desc *desc) {
    for (uint32_t channel = 0; channel < desc->channel_count; channel++) {
        if (!desc->channels[channel].data)
            continue;
        VXL_TRY(vxl_struct_refuse(own->context, "vxl_voxels_desc", channel >= VXL_CHANNEL_COUNT));
        own->volume.channels |= 1U << channel;
        own->arrays[channel] = desc->channels[channel];
        VXL_TRY(take_channel(own->context, channel, &own->arrays[channel]));
    }
    if (!(desc->band >= 0) || (desc->band > 0 && !own->arrays[VXL_CHANNEL_DISTANCE].data))
        return refuse(own->context, "the band must be 0 or more, and needs the distance channel");
    own->volume.band = desc->band;
    if (desc->name_count > 0 && !own->arrays[VXL_CHANNEL_ID].data)
        return refuse(own->context, "names need the id channel");
    return vxl_take_named_ids(own->context, desc->names, desc->name_count, &own->names);
}

static vxl_status add_cell(cell_volume *own, uint64_t element, const uint32_t cell[3]) {
    const uint32_t *size = own->volume.size;
    if (cell[0] >= size[0] || cell[1] >= size[1] || cell[2] >= size[2])
        return VXL_FAIL(own->context, VXL_ERROR_ARGUMENT,
                        "cell %" PRIu64 " is at %u, %u, %u, outside the grid of %ux%ux%u", element, cell[0],
                        cell[1], cell[2], size[0], size[1], size[2]);
    return VXL_PUSH(own->context, own->cells, (sorted_cell){vxl_morton_number(cell), element});
}

static vxl_status list_cells(cell_volume *own, vxl_voxels_desc *desc) {
    VXL_TRY(take_array(own->context, &desc->cells, VXL_TYPE_UINT32, 3));
    VXL_TRY(take_array(own->context, &desc->filled, VXL_TYPE_UINT8, 1));
    const uint32_t *size = desc->size;
    const uint64_t count = desc->filled.data ? (uint64_t)size[0] * size[1] * size[2] : desc->cell_count;
    for (uint64_t i = 0; i < count; i++) {
        VXL_TRY(vxl_poll_at(own->context, i));
        if (!desc->filled.data)
            VXL_TRY(add_cell(own, i,
                             (uint32_t[]){(uint32_t)vxl_component(&desc->cells, i, 0),
                                          (uint32_t)vxl_component(&desc->cells, i, 1),
                                          (uint32_t)vxl_component(&desc->cells, i, 2)}));
        else if (vxl_component(&desc->filled, i, 0) != 0)
            VXL_TRY(add_cell(own, i,
                             (uint32_t[]){(uint32_t)(i / size[2] / size[1]),
                                          (uint32_t)(i / size[2] % size[1]), (uint32_t)(i % size[2])}));
    }
    return VXL_OK;
}

/* One step of a radix sort. It keeps the order of cells whose digits are equal. */
enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };
static vxl_status sort_by_digit(cell_volume *own, uint32_t shift) {
    sorted_cell *sorted = NULL;
    VXL_TRY(VXL_ALLOCATE_LARGE(own->context, sorted, own->cells.count + 1));
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < own->cells.count; i++)
        starts[(own->cells.at[i].number >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < own->cells.count; i++)
        sorted[starts[(own->cells.at[i].number >> shift) % DIGITS]++] = own->cells.at[i];
    free(own->cells.at);
    own->cells.at = sorted;
    own->cells.capacity = own->cells.count;
    return vxl_poll(own->context);
}

static vxl_status refuse_value(const cell_volume *own, uint32_t channel, uint64_t element,
                               const char *fault) {
    return VXL_FAIL(own->context, VXL_ERROR_ARGUMENT, "element %" PRIu64 " of the %s %s", element,
                    vxl_channel_types[channel]->name, fault);
}

static vxl_status read_vector(const cell_volume *own, uint64_t element, uint32_t *normal) {
    double vector[3];
    for (size_t axis = 0; axis < 3; axis++) {
        vector[axis] = vxl_component(&own->arrays[VXL_CHANNEL_NORMAL], element, axis);
        if (!isfinite(vector[axis]))
            return refuse_value(own, VXL_CHANNEL_NORMAL, element, "is not finite");
    }
    const double scale = vxl_max_abs(vector); /* dividing by it brings any length into a float's range */
    *normal = scale > 0 ? vxl_pack_normal((float[]){(float)(vector[0] / scale), (float)(vector[1] / scale),
                                                    (float)(vector[2] / scale)})
                        : 0;
    return VXL_OK;
}

static vxl_status read_field(const cell_volume *own, uint32_t channel, uint64_t element, uint32_t *value) {
    const double number = vxl_component(&own->arrays[channel], element, 0);
    if (!(fabs(number) <= FLT_MAX))
        return refuse_value(own, channel, element, "is not finite as a float");
    if (channel == VXL_CHANNEL_COVERAGE && (number < 0 || number > 1))
        return refuse_value(own, channel, element, "is not from 0 to 1");
    *value = vxl_value_of_float((float)number);
    return VXL_OK;
}

/* A normal that is as near to unit length as rounding leaves one keeps its bytes. */
static uint32_t with_unit_length(uint32_t normal) {
    float vector[3];
    float squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        vector[axis] = (float)vxl_part_of_normal(normal, axis);
        squared += vector[axis] * vector[axis];
    }
    return fabsf(sqrtf(squared) - VXL_NORMAL_ONE) < 1 ? normal : vxl_pack_normal(vector);
}

/* Checks one of the caller's values, and gives it as the channel holds it. */
static vxl_status read_value(const cell_volume *own, uint32_t channel, uint64_t element, uint32_t *value) {
    if (vxl_has_channel(VXL_WITH_FIELDS, channel))
        return read_field(own, channel, element, value);
    if (has_floats(&own->arrays[channel]))
        return read_vector(own, element, value);
    *value = (uint32_t)vxl_component(&own->arrays[channel], element, 0);
    switch (channel) {
    case VXL_CHANNEL_COLOUR:
        if (*value >> 24 > VXL_LEAF_OPAQUE)
            return VXL_FAIL(own->context, VXL_ERROR_ARGUMENT,
                            "colour %" PRIu64 " has an alpha of %u, but opaque is 127", element,
                            *value >> 24);
        *value |= vxl_alpha_of_leaf(*value) << 24;
        return VXL_OK;
    case VXL_CHANNEL_NORMAL:
        if (!vxl_is_normal_in_range(*value))
            return refuse_value(own, channel, element,
                                "is not three bytes from -127 to 127 and a top byte of 0");
        *value = with_unit_length(*value);
        return VXL_OK;
    case VXL_CHANNEL_METALLIC:
    case VXL_CHANNEL_ROUGHNESS:
        return *value > UINT8_MAX ? refuse_value(own, channel, element, "is above 255") : VXL_OK;
    case VXL_CHANNEL_EMISSION:
        return *value > VXL_LEAF_RGB
                   ? refuse_value(own, channel, element, "is not 0xBBGGRR: its top byte must be 0")
                   : VXL_OK;
    default:
        return VXL_OK;
    }
}

static vxl_status gather_values(cell_volume *own, uint32_t channel, const sorted_cell *cells,
                                vxl_chunk *chunk) {
    VXL_TRY(VXL_RESERVE(own->context, own->values[channel], chunk->voxels));
    uint32_t *values = own->values[channel].at;
    for (size_t i = 0; i < chunk->voxels; i++)
        VXL_TRY(read_value(own, channel, cells[i].element, &values[i]));
    if (!vxl_channel_types[channel]->is_label) {
        chunk->channels[channel] =
            (vxl_values){vxl_are_all_equal(values, chunk->voxels) ? NULL : values, values[0]};
        return VXL_OK;
    }
    own->runs[channel].count = 0;
    for (size_t i = 0; i < chunk->voxels; i++)
        VXL_TRY(vxl_append_run(own->context, &own->runs[channel],
                               (vxl_label_run){cells[i].number, cells[i].number, values[i]}));
    chunk->channels[channel].runs = vxl_runs_in(&own->runs[channel]);
    return VXL_OK;
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    cell_volume *own = (cell_volume *)volume;
    const uint32_t levels = vxl_chunk_levels(volume->size);
    const sorted_cell *cells = own->cells.at + own->next;
    *chunk = (vxl_chunk){.cube.levels = levels, .colour.uniform = VXL_GREY_LEAF};
    for (;
         own->next < own->cells.count && (own->cells.at[own->next].number ^ cells->number) >> 3 * levels == 0;
         own->next++)
        chunk->voxels++;
    if (chunk->voxels == 0)
        return VXL_OK;
    chunk->cube = vxl_cube_at(cells->number, levels);
    own->masks.count = 0;
    VXL_TRY(VXL_RESERVE(own->context, own->masks, levels * chunk->voxels));
    for (uint32_t level = 0; level < levels; level++) {
        const uint32_t shift = 3 * (levels - level);
        for (size_t i = 0; i < chunk->voxels; i++) {
            if (i == 0 || (cells[i].number ^ cells[i - 1].number) >> shift != 0) {
                own->masks.at[own->masks.count++] = 0;
                chunk->blocks[level]++;
            }
            own->masks.at[own->masks.count - 1] |= (uint8_t)(1U << (cells[i].number >> (shift - 3) & 7));
        }
    }
    chunk->child_masks = own->masks.at;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        VXL_TRY(own->arrays[channel].data ? gather_values(own, channel, cells, chunk) : VXL_OK);
    return VXL_OK;
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    ((cell_volume *)volume)->next = 0;
    return VXL_OK;
}

static vxl_status create(cell_volume *own, vxl_voxels_desc *desc, vxl_voxels **voxels) {
    const vxl_lattice *lattice = &own->volume.lattice;
    if (vxl_check_stored_size(own->context, desc->size) != VXL_OK)
        return refuse(own->context, own->context->message);
    if (!vxl_is_usable_lattice(lattice) &&
        vxl_sum_abs(lattice->origin) + fabs(lattice->voxel_size) + fabs(lattice->metres_per_unit) != 0)
        return refuse(
            own->context,
            "its placement must be all zeros, or finite with a positive voxel size and no negative unit");
    if (desc->filled.data && (desc->cells.data || desc->cell_count > 0))
        return refuse(own->context, "give either cells or filled");
    if ((desc->cell_count > 0 && !desc->cells.data) || (desc->channel_count > 0 && !desc->channels) ||
        (desc->name_count > 0 && !desc->names))
        return refuse(own->context, "cells, channels or names is NULL, but its count is not 0");
    VXL_TRY(vxl_progress(own->context, VXL_STAGE_BUILD, 0));
    VXL_TRY(take_channels(own, desc));
    VXL_TRY(list_cells(own, desc));
    for (uint32_t shift = 0; shift < 3 * vxl_levels_for(desc->size); shift += DIGIT_BITS)
        VXL_TRY(sort_by_digit(own, shift));
    for (size_t i = 0; i < own->cells.count; i++) {
        if (i + 1 == own->cells.count || own->cells.at[i + 1].number != own->cells.at[i].number)
            own->cells.at[own->volume.voxels++] = own->cells.at[i];
    }
    own->cells.count = (size_t)own->volume.voxels;
    return vxl_voxels_from_volume(own->context, &own->volume, voxels);
}

vxl_status vxl_voxels_create(vxl_context *context, const vxl_voxels_desc *desc, vxl_voxels **voxels) {
    VXL_REQUIRE_TO_CREATE(context, voxels, desc);
    vxl_voxels_desc given;
    VXL_TRY(vxl_struct_read(context, "vxl_voxels_desc", desc, &given, sizeof given));
    cell_volume own = {
        {{given.size[0], given.size[1], given.size[2]},
         {{given.origin[0], given.origin[1], given.origin[2]}, given.voxel_size, given.metres_per_unit},
         VXL_WITH_COLOUR,
         &own.names,
         .rewind = rewind_chunks,
         .next = next_chunk},
        context};
    const vxl_status status = create(&own, &given, voxels);
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        VXL_FREE_ALL(own.values[channel].at, own.runs[channel].at);
    VXL_FREE_ALL(own.cells.at, own.masks.at);
    vxl_id_names_free(&own.names);
    return status;
}
