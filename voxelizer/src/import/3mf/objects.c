/* The elements of objects: their meshes and components, and the build's items. */
#include "import/3mf/parser.h"

static vxl_3mf_object *open_object(const vxl_3mf_parser *parser) {
    return &parser->document->objects.at[parser->document->objects.count - 1];
}

/* Leaves `*index` as it is if there is no such number. */
static vxl_status read_property_index(vxl_3mf *document, const char *text, uint32_t *index) {
    if (!text || vxl_3mf_is_index(text, index) || !*text)
        return VXL_OK;
    return VXL_WARN_ONCE(document->import,
                         "a pid or pindex that is not a whole number, such as '%.200s', is ignored, so some "
                         "colours may be wrong",
                         text);
}

vxl_status vxl_3mf_read_object(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf *document = parser->document;
    const char *type = vxl_xml_attribute(attributes, "type");
    uint32_t entry = 0;
    uint32_t group_id = VXL_ABSENT;
    VXL_TRY(read_property_index(document, vxl_xml_attribute(attributes, "pindex"), &entry));
    VXL_TRY(read_property_index(document, vxl_xml_attribute(attributes, "pid"), &group_id));
    vxl_3mf_object object = {.role = type && strcmp(type, "other") == 0 ? VXL_3MF_OTHER : VXL_3MF_PRINTED,
                             .defaults = {group_id, {entry, entry, entry}},
                             .first_component = document->components.count};
    VXL_TRY(
        vxl_3mf_define_id(parser, attributes, &document->object_ids, document->objects.count, &object.id));
    VXL_TRY(vxl_3mf_add_name(document, vxl_xml_attribute(attributes, "name"), "Object", object.id.id,
                             &object.name));
    return VXL_APPEND(document->context, document->objects, &object, 1);
}

/* Cura marks the meshes that only change how others are printed. */
vxl_status vxl_3mf_read_object_metadata(vxl_3mf_parser *parser, const char **attributes) {
    const char *name = vxl_xml_attribute(attributes, "name");
    if (name && VXL_IS_ONE_OF(name, "cura:infill_mesh", "cura:cutting_mesh"))
        parser->role_if_true = VXL_3MF_MODIFIER;
    else if (name && VXL_IS_ONE_OF(name, "cura:anti_overhang_mesh", "cura:support_mesh"))
        parser->role_if_true = VXL_3MF_SUPPORT_HINT;
    return VXL_OK;
}

/* The text is True or False, and may come in pieces. */
vxl_status vxl_3mf_read_metadata_text(void *user, const vxl_xml *xml, const char *text, size_t bytes) {
    (void)xml;
    vxl_3mf_parser *parser = user;
    if (parser->role_if_true != VXL_3MF_PRINTED && (memchr(text, 'T', bytes) || memchr(text, 't', bytes)))
        open_object(parser)->role = parser->role_if_true;
    return VXL_OK;
}

vxl_status vxl_3mf_read_vertex(vxl_3mf_parser *parser, const char **attributes) {
    static const char *const names[3] = {"x", "y", "z"};
    const char *texts[3] = {0};
    for (; *attributes; attributes += 2) {
        const unsigned axis = (unsigned)(attributes[0][0] - 'x');
        if (axis < 3 && !attributes[0][1])
            texts[axis] = attributes[1];
    }
    double point[3];
    for (int axis = 0; axis < 3; axis++) {
        if (!vxl_3mf_is_number(texts[axis], &point[axis]))
            return vxl_3mf_fail_attribute(parser->document, names[axis], texts[axis], "a number");
        point[axis] *= parser->scale;
    }
    return VXL_APPEND(parser->document->context, open_object(parser)->points, point, 3);
}

typedef struct triangle_texts {
    const char *corners[3], *entries[3], *group_id, *paint;
} triangle_texts;

/* Sorts a triangle's attributes in one pass, since a file has millions. */
static triangle_texts texts_of(const char **attributes) {
    triangle_texts texts = {0};
    for (; *attributes; attributes += 2) {
        const char *name = *attributes;
        const unsigned corner = (unsigned)(name[1] - '1');
        if (corner < 3 && !name[2] && (name[0] == 'v' || name[0] == 'p'))
            (name[0] == 'v' ? texts.corners : texts.entries)[corner] = attributes[1];
        else if (strcmp(name, "pid") == 0)
            texts.group_id = attributes[1];
        else if (strcmp(name, "paint_color") == 0 || strcmp(name, "slic3rpe:mmu_segmentation") == 0)
            texts.paint = attributes[1];
    }
    return texts;
}

/* Without p1 a triangle takes its object's property, and without p2 or p3 it takes p1 all over. */
static vxl_status add_properties(vxl_3mf *document, vxl_3mf_object *object, const triangle_texts *texts) {
    if (!texts->entries[0] && (!texts->group_id || object->defaults.group_id != VXL_ABSENT))
        return VXL_OK;
    vxl_3mf_properties own = {object->defaults.group_id, {texts->entries[0] ? VXL_ABSENT : 0}};
    VXL_TRY(read_property_index(document, texts->group_id, &own.group_id));
    vxl_3mf_is_index(texts->entries[0], &own.entries[0]);
    if (!vxl_3mf_is_index(texts->entries[1], &own.entries[1]) ||
        !vxl_3mf_is_index(texts->entries[2], &own.entries[2]))
        own.entries[1] = own.entries[2] = own.entries[0];
    VXL_TRY(VXL_RESERVE(document->context, object->properties,
                        object->faces.count + 1 - object->properties.count));
    while (object->properties.count < object->faces.count)
        object->properties.at[object->properties.count++] = object->defaults;
    object->properties.at[object->properties.count++] = own;
    return VXL_OK;
}

static vxl_status add_paint(vxl_3mf *document, vxl_3mf_object *object, const char *code) {
    if (document->paint.count > INT32_MAX)
        return VXL_FAIL(document->context, VXL_ERROR_LIMIT,
                        "its painting takes over 2 GiB, which is the limit");
    VXL_TRY(VXL_RESERVE(document->context, object->paint, object->faces.count + 1 - object->paint.count));
    while (object->paint.count < object->faces.count)
        object->paint.at[object->paint.count++] = 0;
    object->paint.at[object->paint.count++] = (uint32_t)document->paint.count;
    return VXL_APPEND(document->context, document->paint, code, strlen(code) + 1);
}

vxl_status vxl_3mf_read_triangle(vxl_3mf_parser *parser, const char **attributes) {
    static const char *const names[3] = {"v1", "v2", "v3"};
    vxl_3mf *document = parser->document;
    vxl_3mf_object *object = open_object(parser);
    const triangle_texts texts = texts_of(attributes);
    vxl_face face;
    for (int k = 0; k < 3; k++) {
        if (!vxl_3mf_is_index(texts.corners[k], &face.corners[k]))
            return vxl_3mf_fail_attribute(document, names[k], texts.corners[k], "the number of a vertex");
    }
    if (object->faces.count == VXL_MAX_TRIANGLES)
        return VXL_FAIL(document->context, VXL_ERROR_LIMIT, "it has more than 1,000,000,000 triangles");
    VXL_TRY(add_properties(document, object, &texts));
    if (texts.paint && *texts.paint)
        VXL_TRY(add_paint(document, object, texts.paint));
    return VXL_APPEND(document->context, object->faces, &face, 1);
}

/* A transform's twelve numbers are the images of the three axes, then the translation. */
static vxl_status read_transform(const vxl_3mf_parser *parser, const char *text, vxl_affine *transform) {
    *transform = VXL_IDENTITY;
    if (!text || !*vxl_skip_blanks(text))
        return VXL_OK;
    const char *at = text;
    bool is_valid = true;
    for (int i = 0; i < 12 && is_valid; i++) {
        double *value = &transform->rows[i % 3][i / 3];
        is_valid = vxl_3mf_take_number(&at, value) && isfinite(*value);
        *value *= i < 9 ? 1 : parser->scale;
    }
    return is_valid && !*at ? VXL_OK
                            : vxl_3mf_fail_attribute(parser->document, "transform", text, "12 numbers");
}

static vxl_status read_reference(const vxl_3mf_parser *parser, const char **attributes,
                                 vxl_3mf_component *component) {
    const vxl_3mf *document = parser->document;
    *component = (vxl_3mf_component){.target.part = parser->part};
    for (const char **attribute = attributes; *attribute; attribute += 2) {
        const char *name = vxl_3mf_local_name(parser, *attribute);
        if (!name || strcmp(name, "path") != 0 || !*attribute[1])
            continue;
        component->target.part = vxl_3mf_find_part(document, parser->part, attribute[1]);
        if (component->target.part == VXL_ABSENT)
            return VXL_FAIL(document->context, VXL_ERROR_DATA,
                            "an object is said to be in %.200s, which the archive lacks; export it again",
                            attribute[1]);
    }
    VXL_TRY(vxl_3mf_required_index(document, attributes, "objectid", &component->target.id));
    return read_transform(parser, vxl_xml_attribute(attributes, "transform"), &component->transform);
}

vxl_status vxl_3mf_read_component(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_component component;
    VXL_TRY(read_reference(parser, attributes, &component));
    open_object(parser)->component_count++;
    return VXL_APPEND(parser->document->context, parser->document->components, &component, 1);
}

/* Only the root part's build counts. */
vxl_status vxl_3mf_read_item(vxl_3mf_parser *parser, const char **attributes) {
    if (parser->part != parser->document->root)
        return VXL_OK;
    vxl_3mf_component item;
    VXL_TRY(read_reference(parser, attributes, &item));
    return VXL_APPEND(parser->document->context, parser->document->items, &item, 1);
}
