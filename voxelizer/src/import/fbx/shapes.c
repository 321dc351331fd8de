/* Blend shapes. Each becomes a morph target, whose weight follows from its channel's percentage. */
#include "import/fbx/fbx.h"

/* A shape's weight rises from the shape below and falls to the one above. Past the channel's ends the line
 * goes on. */
double vxl_fbx_shape_weight(const vxl_fbx_shape *shape, double percent) {
    int side = percent > shape->percent;
    if (isnan(shape->neighbours[side]))
        side = !side;
    const double weight = (percent - shape->neighbours[side]) / (shape->percent - shape->neighbours[side]);
    if (!isfinite(weight))
        return 0;
    return shape->neighbour_is_last[side] ? weight : vxl_max(weight, 0);
}

static int by_percent(const void *first, const void *second) {
    const vxl_fbx_shape *a = first;
    const vxl_fbx_shape *b = second;
    if (a->percent != b->percent)
        return a->percent < b->percent ? -1 : 1;
    return (a->record > b->record) - (a->record < b->record);
}

/* Finds each shape's neighbours among a channel's shapes and the unmoved mesh at 0. */
static void find_neighbours(vxl_fbx_shape *shapes, size_t count) {
    assert(count > 0);
    qsort(shapes, count, sizeof *shapes, by_percent);
    const double ends[2] = {vxl_min(shapes[0].percent, 0), vxl_max(shapes[count - 1].percent, 0)};
    for (size_t i = 0; i < count; i++) {
        vxl_fbx_shape *shape = &shapes[i];
        const double below = i > 0 ? shapes[i - 1].percent : NAN;
        const double above = i + 1 < count ? shapes[i + 1].percent : NAN;
        shape->neighbours[0] = shape->percent > 0 ? fmax(below, 0) : below;
        shape->neighbours[1] = shape->percent < 0 ? fmin(above, 0) : above;
        for (int side = 0; side < 2; side++)
            shape->neighbour_is_last[side] = shape->neighbours[side] == ends[side];
    }
}

/* Ends a channel whose shapes start at `first`. Without animations, those that move nothing are dropped. */
static vxl_status close_channel(vxl_fbx *fbx, size_t first, const vxl_fbx_object *owner, vxl_word property,
                                double percent) {
    const uint32_t channel = (uint32_t)fbx->saved_percents.count;
    const size_t end = fbx->shapes.count;
    if (first == end)
        return VXL_OK;
    find_neighbours(fbx->shapes.at + first, end - first);
    fbx->shapes.count = first;
    for (size_t i = first; i < end; i++) {
        fbx->shapes.at[i].channel = channel;
        if (!fbx->import->is_still || vxl_fbx_shape_weight(&fbx->shapes.at[i], percent) != 0)
            fbx->shapes.at[fbx->shapes.count++] = fbx->shapes.at[i];
    }
    VXL_TRY(VXL_APPEND(fbx->context, fbx->saved_percents, &percent, 1));
    return vxl_fbx_index_set(fbx->context, &fbx->channels, vxl_fbx_place_of(fbx, owner), property, channel);
}

/* `FullWeights` has the percentage of each shape. Blender has a weight for each vertex there instead. */
static vxl_status add_shapes(vxl_fbx *fbx, const vxl_fbx_object *channel, const vxl_fbx_array *percents) {
    const size_t first = fbx->shapes.count;
    for (size_t i = 0; i < channel->sources.count; i++) {
        const vxl_fbx_object *source = channel->sources.at[i].other;
        const vxl_fbx_shape shape = {source->record, fbx->is_from_blender ? percents->record : NULL,
                                     source->name};
        if (source->class == VXL_FBX_GEOMETRY)
            VXL_TRY(VXL_APPEND(fbx->context, fbx->shapes, &shape, 1));
    }
    const size_t count = fbx->shapes.count - first;
    for (size_t i = 0; i < count; i++) {
        const double stated = percents->count == count ? percents->doubles[i] : 0;
        fbx->shapes.at[first + i].percent =
            isnormal(stated) ? stated : 100.0 * (double)(i + 1) / (double)count;
    }
    double percent = vxl_fbx_number(&fbx->objects, channel, "DeformPercent", 0);
    vxl_fbx_numbers(vxl_fbx_values_of(&fbx->document, vxl_fbx_child(channel->record, "DeformPercent")),
                    &percent, 1);
    return close_channel(fbx, first, channel, vxl_word_of("DeformPercent"), percent);
}

static vxl_status add_channels(vxl_fbx *fbx, const vxl_fbx_object *deformer) {
    for (size_t i = 0; i < deformer->sources.count; i++) {
        const vxl_fbx_object *channel = deformer->sources.at[i].other;
        VXL_TRY(vxl_fbx_count_deformer_numbers(fbx, VXL_FBX_NUMBERS_FOR_A_LINK *
                                                        (1 + (uint64_t)channel->sources.count)));
        if (channel->class != VXL_FBX_DEFORMER || !vxl_fbx_is(channel->type, "BlendShapeChannel"))
            continue;
        vxl_fbx_array percents = {vxl_fbx_child(channel->record, "FullWeights"), VXL_FBX_DOUBLES};
        vxl_status status = fbx->is_from_blender ? VXL_OK : vxl_fbx_read_deformer_array(fbx, &percents);
        if (status == VXL_OK)
            status = add_shapes(fbx, channel, &percents);
        free(percents.data);
        VXL_TRY(status);
    }
    return VXL_OK;
}

/* Before version 7.2 a mesh holds its shapes, and has a property of the same name for each percentage. */
static vxl_status add_own_shapes(vxl_fbx *fbx, const vxl_fbx_object *mesh) {
    for (const vxl_fbx_record *record = NULL; (record = vxl_fbx_next_named(mesh->record, record, "Shape"));) {
        const vxl_fbx_shape shape = {record, NULL, vxl_fbx_first(&fbx->document, record).text,
                                     .percent = 100};
        double percent = 0;
        vxl_fbx_numbers(vxl_fbx_property_named(&fbx->objects, mesh, shape.name), &percent, 1);
        VXL_TRY(VXL_APPEND(fbx->context, fbx->shapes, &shape, 1));
        VXL_TRY(close_channel(fbx, fbx->shapes.count - 1, mesh, shape.name, percent));
    }
    return VXL_OK;
}

vxl_status vxl_fbx_find_shapes(vxl_fbx *fbx, vxl_fbx_geometry *geometry) {
    enum { MAX_SHAPES = 65536 };
    const vxl_fbx_object *mesh = geometry->object;
    const size_t first = fbx->shapes.count;
    VXL_TRY(add_own_shapes(fbx, mesh));
    for (size_t i = 0; i < mesh->sources.count && fbx->shapes.count - first <= MAX_SHAPES; i++) {
        const vxl_fbx_object *source = mesh->sources.at[i].other;
        if (source->class == VXL_FBX_DEFORMER && vxl_fbx_is(source->type, "BlendShape"))
            VXL_TRY(add_channels(fbx, source));
    }
    if (fbx->shapes.count - first > MAX_SHAPES || fbx->shapes.count > UINT32_MAX)
        return VXL_FAIL(fbx->context, VXL_ERROR_LIMIT, "a mesh has more than 65,536 blend shapes");
    geometry->first_shape = (uint32_t)first;
    geometry->shape_count = (uint32_t)(fbx->shapes.count - first);
    return VXL_OK;
}

enum { VERTICES, OFFSETS, PERCENTS, SHAPE_ARRAYS };

/* Writes one shape's deltas to `deltas`. Exporters leave offsets behind for deleted vertices. */
static vxl_status write_deltas(vxl_fbx *fbx, const vxl_fbx_geometry *geometry, vxl_fbx_array *arrays,
                               const vxl_affine *offset, float *deltas) {
    for (int i = 0; i < SHAPE_ARRAYS; i++)
        VXL_TRY(vxl_fbx_read_deformer_array(fbx, &arrays[i]));
    const size_t count = arrays[VERTICES].count;
    if (arrays[OFFSETS].count != 3 * count)
        return VXL_FBX_DAMAGED(fbx->context, "a blend shape has %u coordinates for %zu vertices",
                               arrays[OFFSETS].count, count);
    for (size_t i = 0; i < count; i++) {
        const size_t vertex = (uint32_t)arrays[VERTICES].integers[i];
        const double share = arrays[PERCENTS].count == count ? arrays[PERCENTS].doubles[i] / 100 : 1;
        for (size_t axis = 0; vertex < geometry->point_count && axis < 3; axis++)
            deltas[3 * vertex * geometry->shape_count + axis] =
                (float)(share * vxl_dot(offset->rows[axis], arrays[OFFSETS].doubles + 3 * i)) + 0.0F;
    }
    return vxl_poll(fbx->context);
}

vxl_status vxl_fbx_read_deltas(vxl_fbx *fbx, const vxl_fbx_geometry *geometry, const vxl_affine *offset,
                               float *deltas) {
    for (size_t i = 0; i < geometry->shape_count; i++) {
        const vxl_fbx_shape *shape = &fbx->shapes.at[geometry->first_shape + i];
        vxl_fbx_array arrays[SHAPE_ARRAYS] = {{vxl_fbx_child(shape->record, "Indexes"), VXL_FBX_INTEGERS},
                                              {vxl_fbx_child(shape->record, "Vertices"), VXL_FBX_DOUBLES},
                                              {shape->vertex_percents, VXL_FBX_DOUBLES}};
        const vxl_status status = write_deltas(fbx, geometry, arrays, offset, deltas + 3 * i);
        for (int k = 0; k < SHAPE_ARRAYS; k++)
            free(arrays[k].data);
        VXL_TRY(status);
    }
    return VXL_OK;
}
