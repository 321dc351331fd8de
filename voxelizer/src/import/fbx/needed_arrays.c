/* Which arrays of the shown nodes' geometries the job needs. */
#include "import/fbx/fbx.h"

static const struct layer_names {
    const char *layer, *values, *references;
    uint32_t width;
} layer_names[VXL_FBX_LAYER_KINDS] = {{"LayerElementNormal", "Normals", "NormalsIndex", 3},
                                      {"LayerElementTangent", "Tangents", "TangentsIndex", 3},
                                      {"LayerElementBinormal", "Binormals", "BinormalsIndex", 3},
                                      {"LayerElementColor", "Colors", "ColorIndex", 4},
                                      {"LayerElementUV", "UV", "UVIndex", 2},
                                      {"LayerElementMaterial", "Materials", NULL, 1},
                                      {"LayerElementTexture", "TextureId", NULL, 1},
                                      {"LayerElementTransparentTextures", "TextureId", NULL, 1}};

static vxl_fbx_mapping mapping_named(vxl_word name) {
    if (vxl_fbx_is(name, "ByPolygonVertex"))
        return VXL_FBX_BY_CORNER;
    if (vxl_fbx_is(name, "ByVertice") || vxl_fbx_is(name, "ByVertex") || vxl_fbx_is(name, "ByControlPoint"))
        return VXL_FBX_BY_VERTEX;
    if (vxl_fbx_is(name, "ByPolygon"))
        return VXL_FBX_BY_POLYGON;
    return vxl_fbx_is(name, "AllSame") ? VXL_FBX_ALL_SAME : VXL_FBX_UNMAPPED;
}

/* Describes a layer. One that is of no use gets no values. */
static vxl_fbx_layer describe_layer(const vxl_fbx *fbx, const vxl_fbx_record *record,
                                    vxl_fbx_layer_kind kind) {
    const vxl_fbx_document *document = &fbx->document;
    const struct layer_names *names = &layer_names[kind];
    vxl_fbx_layer layer = {kind,
                           mapping_named(vxl_fbx_field(document, record, "MappingInformationType").text),
                           names->width,
                           VXL_ABSENT,
                           .references.element = VXL_FBX_INTEGERS,
                           .offset = VXL_ABSENT};
    if (layer.mapping == VXL_FBX_UNMAPPED)
        return layer;
    layer.values = (vxl_fbx_array){vxl_fbx_child(record, names->values),
                                   names->references ? VXL_FBX_DOUBLES : VXL_FBX_INTEGERS};
    if (names->references &&
        !vxl_fbx_is(vxl_fbx_field(document, record, "ReferenceInformationType").text, "Direct"))
        layer.references.record = vxl_fbx_child(record, names->references);
    if (kind == VXL_FBX_UVS)
        layer.uv_set = vxl_fbx_index_get(&fbx->uv_sets, 0, vxl_fbx_field(document, record, "Name").text);
    return layer;
}

static vxl_status add_layer(vxl_fbx *fbx, vxl_fbx_geometry *geometry, vxl_fbx_layer layer) {
    if (!layer.values.record)
        return VXL_OK;
    if (geometry->layer_count == VXL_FBX_MAX_LAYERS)
        return VXL_FAIL(fbx->context, VXL_ERROR_LIMIT, "mesh '%.*s' has more than 64 layers in use",
                        VXL_SHOWN(geometry->object->name));
    VXL_TRY(VXL_APPEND(fbx->context, fbx->layers, &layer, 1));
    geometry->layer_count++;
    return VXL_OK;
}

static bool is_needed(const vxl_fbx *fbx, const vxl_fbx_geometry *geometry, vxl_fbx_layer_kind kind) {
    if (kind <= VXL_FBX_BINORMALS)
        return !fbx->import->for_voxels_only;
    if (kind == VXL_FBX_UVS)
        return geometry->is_textured || !fbx->import->for_voxels_only;
    return kind <= VXL_FBX_MATERIAL_CHOICE || geometry->is_textured;
}

/* Lists the lowest-numbered layer of each kind, and then the other UV sets that some texture names. */
static vxl_status find_layers(vxl_fbx *fbx, vxl_fbx_geometry *geometry) {
    const vxl_fbx_record *mesh = geometry->object->record;
    const vxl_fbx_record *first[VXL_FBX_LAYER_KINDS] = {NULL};
    for (const vxl_fbx_record *record = NULL; (record = vxl_fbx_next(mesh, record));) {
        int kind = 0;
        while (kind < VXL_FBX_LAYER_KINDS && !vxl_fbx_is(vxl_fbx_name(record), layer_names[kind].layer))
            kind++;
        if (kind < VXL_FBX_LAYER_KINDS &&
            (!first[kind] || vxl_fbx_first(&fbx->document, record).number <
                                 vxl_fbx_first(&fbx->document, first[kind]).number))
            first[kind] = record;
    }
    for (vxl_fbx_layer_kind kind = 0; kind < VXL_FBX_LAYER_KINDS; kind++) {
        if (first[kind] && is_needed(fbx, geometry, kind))
            VXL_TRY(add_layer(fbx, geometry, describe_layer(fbx, first[kind], kind)));
    }
    for (const vxl_fbx_record *record = NULL;
         geometry->is_textured &&
         (record = vxl_fbx_next_named(mesh, record, layer_names[VXL_FBX_UVS].layer));) {
        const vxl_fbx_layer layer = describe_layer(fbx, record, VXL_FBX_UVS);
        if (record != first[VXL_FBX_UVS] && layer.uv_set != VXL_ABSENT)
            VXL_TRY(add_layer(fbx, geometry, layer));
    }
    return VXL_OK;
}

vxl_status vxl_fbx_find_needed_arrays(vxl_fbx *fbx) {
    for (vxl_fbx_geometry *geometry = fbx->geometries.at; geometry != VXL_END(fbx->geometries); geometry++) {
        const vxl_fbx_record *mesh = geometry->object->record;
        geometry->points = (vxl_fbx_array){vxl_fbx_child(mesh, "Vertices"), VXL_FBX_DOUBLES};
        geometry->corners = (vxl_fbx_array){vxl_fbx_child(mesh, "PolygonVertexIndex"), VXL_FBX_INTEGERS};
        VXL_TRY(find_layers(fbx, geometry));
    }
    /* Only now does the list of layers stay where it is. */
    for (size_t i = 0, first = 0; i < fbx->geometries.count && fbx->layers.count > 0; i++) {
        fbx->geometries.at[i].layers = fbx->layers.at + first;
        first += fbx->geometries.at[i].layer_count;
    }
    return VXL_OK;
}
