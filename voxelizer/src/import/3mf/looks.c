/* Each triangle's material, from its paint, its properties or its object's filament. */
#include "import/3mf/builder.h"

static bool has_colour(const vxl_3mf *document, uint32_t filament) {
    return filament > 0 && filament <= document->filaments.count &&
           document->filaments.at[filament - 1].rgba[3] > 0;
}

/* Finds or makes the material "<stem>_<number>", which has one colour. `made` lists those of that stem. */
static vxl_status look_of_colour(vxl_3mf_builder *builder, vxl_table *made, const char *stem, uint32_t number,
                                 const vxl_3mf_colour *colour, uint32_t display, vxl_3mf_look *look) {
    look->material = vxl_table_get(made, &number, sizeof number);
    if (look->material != VXL_ABSENT)
        return VXL_OK;
    vxl_3mf_traits traits = {.display = display};
    VXL_TRY(vxl_3mf_add_name(builder->document, NULL, stem, number, &traits.name));
    VXL_TRY(vxl_3mf_add_material(builder, traits, colour->rgba, 0, &look->material));
    return vxl_table_set(builder->context, made, &number, sizeof number, look->material);
}

static vxl_status look_of_filament(vxl_3mf_builder *builder, uint32_t filament, vxl_3mf_look *look) {
    *look = (vxl_3mf_look){VXL_ABSENT};
    if (!has_colour(builder->document, filament))
        return VXL_OK;
    return look_of_colour(builder, &builder->filament_materials, "Filament", filament,
                          &builder->document->filaments.at[filament - 1], VXL_ABSENT, look);
}

/* Materials form no gradients, so the first corner decides. */
static vxl_status look_of_base(vxl_3mf_builder *builder, const vxl_3mf_group *group, uint32_t entry,
                               vxl_3mf_look *look) {
    const vxl_3mf *document = builder->document;
    vxl_3mf_base *base = &document->bases.at[group->first + entry];
    if (base->material == VXL_ABSENT) {
        const vxl_3mf_colour colour = vxl_3mf_base_colour(document, group, entry);
        const vxl_3mf_traits traits = {base->name, vxl_3mf_display_of(document, group, entry),
                                       colour.rgba[3] < 1};
        VXL_TRY(vxl_3mf_add_material(builder, traits, colour.rgba, 0, &base->material));
    }
    look->material = base->material;
    return VXL_OK;
}

static vxl_status look_of_corners(vxl_3mf_builder *builder, vxl_3mf_group *group, const uint32_t entries[3],
                                  vxl_3mf_look *look) {
    if (group->material == VXL_ABSENT && group->kind == VXL_3MF_UVS)
        VXL_TRY(vxl_3mf_add_texture_material(builder, group, &group->material));
    if (group->material == VXL_ABSENT) {
        vxl_3mf_traits traits = {.display = VXL_ABSENT};
        VXL_TRY(vxl_3mf_add_name(builder->document, NULL, "Colours", group->id.id, &traits.name));
        VXL_TRY(vxl_3mf_add_material(builder, traits, NULL, VXL_SLOT_COLOUR, &group->material));
    }
    *look = (vxl_3mf_look){group->material,
                           {group->first + entries[0], group->first + entries[1], group->first + entries[2]}};
    return VXL_OK;
}

/* The group that the properties name, or NULL unless it has their entries. */
static vxl_3mf_group *find_group(vxl_3mf_builder *builder, uint32_t part,
                                 const vxl_3mf_properties *properties) {
    const vxl_3mf *document = builder->document;
    if (builder->last_id.part != part || builder->last_id.id != properties->group_id) {
        builder->last_id = (vxl_3mf_id){part, properties->group_id};
        builder->last_group = vxl_3mf_look_up(&document->group_ids, part, properties->group_id);
    }
    vxl_3mf_group *group =
        builder->last_group == VXL_ABSENT ? NULL : &document->groups.at[builder->last_group];
    return group && vxl_3mf_has_entries(document, group, properties->entries) ? group : NULL;
}

static vxl_status look_of_face(vxl_3mf_builder *builder, const vxl_3mf_shape *shape,
                               const vxl_3mf_properties *properties, vxl_3mf_look *look) {
    vxl_3mf *document = builder->document;
    const vxl_3mf_id object = document->objects.at[shape->range.object].id;
    if (properties->group_id == VXL_ABSENT) {
        *look = shape->look;
        return VXL_OK;
    }
    vxl_3mf_group *group = find_group(builder, object.part, properties);
    if (!group) {
        *look = shape->look;
        return VXL_WARN_ONCE(
            document->import,
            "triangles whose properties it does not define lose their colours, such as some of "
            "object %u in group %u",
            object.id, properties->group_id);
    }
    if (group->kind == VXL_3MF_BASES)
        return look_of_base(builder, group, properties->entries[0], look);
    if (group->kind == VXL_3MF_MULTIS)
        return vxl_3mf_look_of_layers(builder, group, properties->entries, look);
    if (group->kind != VXL_3MF_COLOURS || group->display_id == VXL_ABSENT)
        return look_of_corners(builder, group, properties->entries, look);
    /* A colour that has display properties is a material of its own. */
    const uint32_t colour = group->first + properties->entries[0];
    return look_of_colour(builder, &builder->colour_materials, "Colour", colour,
                          &document->colours.at[colour],
                          vxl_3mf_display_of(document, group, properties->entries[0]), look);
}

static vxl_status look_of_piece(vxl_3mf_builder *builder, const vxl_3mf_shape *shape,
                                const vxl_3mf_piece *piece, vxl_3mf_look *look) {
    vxl_3mf *document = builder->document;
    if (has_colour(document, piece->filament))
        return look_of_filament(builder, piece->filament, look);
    if (piece->filament != 0)
        VXL_TRY(
            VXL_WARN_ONCE(document->import,
                          "paint is left out where it gives no colour for the filament, such as number %u; "
                          "save it from the slicer as a project",
                          piece->filament));
    const vxl_3mf_object *object = &document->objects.at[shape->range.object];
    return look_of_face(builder, shape, vxl_3mf_properties_of(object, piece->triangle), look);
}

vxl_status vxl_3mf_find_looks(vxl_3mf_builder *builder, vxl_3mf_shape *shape) {
    const vxl_3mf_object *object = &builder->document->objects.at[shape->range.object];
    const bool is_painted = object->paint.count > 0;
    if (is_painted)
        VXL_TRY(vxl_3mf_split_paint(builder->document, shape));
    shape->face_count = is_painted ? shape->pieces.count : shape->range.face_count;
    VXL_TRY(look_of_filament(builder, shape->range.filament, &shape->look));
    if (!is_painted && object->properties.count == 0)
        return look_of_face(builder, shape, &object->defaults, &shape->look);
    VXL_TRY(VXL_ALLOCATE(builder->context, shape->looks, shape->face_count));
    for (size_t i = 0; i < shape->face_count; i++) {
        const vxl_3mf_piece whole = {.triangle = shape->range.first_face + (uint32_t)i};
        VXL_TRY(look_of_piece(builder, shape, is_painted ? &shape->pieces.at[i] : &whole, &shape->looks[i]));
        VXL_TRY(vxl_poll_at(builder->context, i));
    }
    return VXL_OK;
}
