/* The elements of property groups: base materials, colours, textures, blends and display properties. */
#include "import/3mf/parser.h"

vxl_status vxl_3mf_add_group(vxl_3mf_parser *parser, const char **attributes, vxl_3mf_group_kind kind) {
    vxl_3mf *document = parser->document;
    const size_t counts[] = {document->bases.count, document->colours.count, document->uvs.count,
                             document->multis.count, document->displays.count};
    const size_t first = counts[kind];
    if (first > INT32_MAX)
        return VXL_FAIL(document->context, VXL_ERROR_LIMIT, "it has more than 2,147,483,647 properties");
    vxl_3mf_group group = {.kind = kind,
                           .first = (uint32_t)first,
                           .display_id = vxl_3mf_optional_index(attributes, "displaypropertiesid"),
                           .texture_id = vxl_3mf_optional_index(attributes, "texid"),
                           .first_layer = (uint32_t)document->layers.count,
                           .material = VXL_ABSENT};
    VXL_TRY(vxl_3mf_define_id(parser, attributes, &document->group_ids, document->groups.count, &group.id));
    return VXL_APPEND(document->context, document->groups, &group, 1);
}

/* A colour that cannot be read costs only itself. */
static vxl_status read_colour(vxl_3mf *document, const char *text, float rgba[4]) {
    if (vxl_3mf_is_colour(document, text, rgba))
        return VXL_OK;
    memcpy(rgba, (const float[4]){VXL_LIGHT_GREY, VXL_LIGHT_GREY, VXL_LIGHT_GREY, 1}, sizeof(float[4]));
    return VXL_WARN_ONCE(document->import, "colours that are not #RRGGBB, such as '%.200s', are grey",
                         text ? text : "");
}

/* Reads an attribute that lists one or more indices. */
static vxl_status read_indices(const vxl_3mf *document, const char **attributes, const char *name,
                               uint32_t indices[VXL_3MF_MAX_LAYERS], uint32_t *count) {
    const char *text = vxl_xml_attribute(attributes, name);
    const char *at = text ? text : "";
    for (*count = 0; *count == 0 || *at; ++*count) {
        if (*count == VXL_3MF_MAX_LAYERS)
            return VXL_FAIL(document->context, VXL_ERROR_LIMIT,
                            "%s has more than %d numbers, which is the limit", name, VXL_3MF_MAX_LAYERS);
        if (!vxl_3mf_take_index(&at, &indices[*count]))
            return vxl_3mf_fail_attribute(document, name, text, "a list of whole numbers");
    }
    return VXL_OK;
}

/* An early draft put the display properties on the base, not on its group. */
static vxl_status add_base(vxl_3mf_parser *parser, const char **attributes, const char *stem,
                           vxl_3mf_base base) {
    vxl_3mf *document = parser->document;
    vxl_3mf_group *group = vxl_3mf_open_group(parser);
    base.display_id = group->display_id;
    vxl_3mf_is_index(vxl_xml_attribute(attributes, "displaypropertiesid"), &base.display_id);
    base.material = VXL_ABSENT;
    VXL_TRY(vxl_3mf_add_name(document, vxl_xml_attribute(attributes, "name"), stem,
                             (uint32_t)document->bases.count, &base.name));
    group->count++;
    return VXL_APPEND(document->context, document->bases, &base, 1);
}

vxl_status vxl_3mf_read_base(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_base base = {0};
    VXL_TRY(read_colour(parser->document, vxl_xml_attribute(attributes, "displaycolor"), base.colour));
    /* Exporters write an alpha of 0 for models that are plainly meant to be seen. */
    base.colour[3] = base.colour[3] > 0 ? base.colour[3] : 1;
    return add_base(parser, attributes, "Material", base);
}

vxl_status vxl_3mf_read_composites(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf *document = parser->document;
    uint32_t id = 0;
    VXL_TRY(vxl_3mf_required_index(document, attributes, "matid", &id));
    VXL_TRY(
        read_indices(document, attributes, "matindices", parser->constituents, &parser->constituent_count));
    const uint32_t found = vxl_3mf_look_up(&document->group_ids, parser->part, id);
    const vxl_3mf_group *bases = found == VXL_ABSENT ? NULL : &document->groups.at[found];
    for (uint32_t i = 0; i < parser->constituent_count; i++) {
        if (!bases || bases->kind != VXL_3MF_BASES || parser->constituents[i] >= bases->count)
            return VXL_FAIL(
                document->context, VXL_ERROR_DATA,
                "a composite mixes material %u of group %u, and no such base material comes before it",
                parser->constituents[i], id);
        parser->constituents[i] += bases->first;
    }
    return vxl_3mf_add_group(parser, attributes, VXL_3MF_BASES);
}

/* Missing shares are 0. If all are, they count as equal. */
vxl_status vxl_3mf_read_composite(vxl_3mf_parser *parser, const char **attributes) {
    const char *text = vxl_xml_attribute(attributes, "values");
    const char *at = text ? vxl_skip_blanks(text) : "";
    double shares[VXL_3MF_MAX_LAYERS] = {0};
    double sum = 0;
    for (uint32_t i = 0; i < parser->constituent_count && *at; i++) {
        if (!vxl_3mf_take_number(&at, &shares[i]))
            return vxl_3mf_fail_attribute(parser->document, "values", text, "a list of numbers");
        sum += shares[i] = vxl_clamp(shares[i], 0, FLT_MAX);
    }
    vxl_3mf_base mixed = {0};
    for (uint32_t i = 0; i < parser->constituent_count; i++) {
        const float *colour = parser->document->bases.at[parser->constituents[i]].colour;
        const double share = sum > 0 ? shares[i] / sum : 1.0 / parser->constituent_count;
        for (int channel = 0; channel < 3; channel++)
            mixed.colour[channel] += (float)(share * colour[channel]);
        mixed.colour[3] += (float)(share * (1 - colour[3]));
    }
    mixed.colour[3] = 1 - mixed.colour[3]; /* so that opaque materials mix to exactly 1 */
    return add_base(parser, attributes, "Composite", mixed);
}

vxl_status vxl_3mf_read_colour(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_colour colour;
    VXL_TRY(read_colour(parser->document, vxl_xml_attribute(attributes, "color"), colour.rgba));
    vxl_3mf_open_group(parser)->count++;
    return VXL_APPEND(parser->document->context, parser->document->colours, &colour, 1);
}

vxl_status vxl_3mf_read_texture(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf *document = parser->document;
    const char *path = vxl_xml_attribute(attributes, "path");
    vxl_3mf_id id;
    VXL_TRY(vxl_3mf_define_id(parser, attributes, &document->texture_ids, document->textures.count, &id));
    vxl_3mf_texture texture = {.member = path ? vxl_3mf_find_part(document, parser->part, path) : VXL_ABSENT};
    VXL_TRY(vxl_3mf_add_name(document, path ? path + (*path == '/') : NULL, "Texture", id.id, &texture.name));
    for (int axis = 0; axis < 2; axis++) {
        const char *style = vxl_xml_attribute(attributes, axis == 0 ? "tilestyleu" : "tilestylev");
        texture.has_border[axis] = style && strcmp(style, "none") == 0;
        if (texture.has_border[axis] || (style && strcmp(style, "clamp") == 0))
            texture.wrap[axis] = VXL_WRAP_CLAMP;
        else if (style && strcmp(style, "mirror") == 0)
            texture.wrap[axis] = VXL_WRAP_MIRROR;
    }
    return VXL_APPEND(document->context, document->textures, &texture, 1);
}

vxl_status vxl_3mf_read_uv(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_uv point;
    for (int axis = 0; axis < 2; axis++) {
        const char *name = axis == 0 ? "u" : "v";
        const char *text = vxl_xml_attribute(attributes, name);
        double value = 0;
        if (!vxl_3mf_is_number(text, &value))
            return vxl_3mf_fail_attribute(parser->document, name, text, "a number");
        point.uv[axis] = isfinite(value) ? (float)vxl_clamp(value, -1e9, 1e9) : 0;
    }
    vxl_3mf_open_group(parser)->count++;
    return VXL_APPEND(parser->document->context, parser->document->uvs, &point, 1);
}

/* The first layer has no blend method. */
vxl_status vxl_3mf_read_multis(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf *document = parser->document;
    uint32_t ids[VXL_3MF_MAX_LAYERS];
    uint32_t count = 0;
    VXL_TRY(read_indices(document, attributes, "pids", ids, &count));
    VXL_TRY(vxl_3mf_add_group(parser, attributes, VXL_3MF_MULTIS));
    vxl_3mf_open_group(parser)->layer_count = count;
    const char *methods = vxl_xml_attribute(attributes, "blendmethods");
    for (uint32_t i = 0; i < count; i++) {
        const bool multiplies = i > 0 && methods && vxl_word_is(vxl_take_word(&methods), "multiply");
        const vxl_3mf_layer layer = {ids[i], VXL_ABSENT, multiplies};
        VXL_TRY(VXL_APPEND(document->context, document->layers, &layer, 1));
    }
    return VXL_OK;
}

/* Missing indices are 0. */
vxl_status vxl_3mf_read_multi(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_group *group = vxl_3mf_open_group(parser);
    uint32_t entries[VXL_3MF_MAX_LAYERS] = {0};
    uint32_t count = 0;
    VXL_TRY(read_indices(parser->document, attributes, "pindices", entries, &count));
    group->count++;
    return VXL_APPEND(parser->document->context, parser->document->multis, entries, group->layer_count);
}

/* The elements of display properties, which say how a material shines or lets light through. */

/* A translucent material gets the opacity of a sheet of it, but stays visible. */
#define SHEET_METRES 0.01
#define LEAST_OPACITY 0.1

static const vxl_3mf_display plain_display = {.roughness = 1,
                                              .opacity = 1,
                                              .factor = {1, 1, 1, 1},
                                              .metallic_id = VXL_ABSENT,
                                              .roughness_id = VXL_ABSENT};

static float read_share(const char **attributes, const char *name, double otherwise) {
    vxl_3mf_is_number(vxl_xml_attribute(attributes, name), &otherwise);
    return (float)vxl_clamp(otherwise, 0, 1);
}

static vxl_status add_display(vxl_3mf_parser *parser, const vxl_3mf_display *display) {
    vxl_3mf_open_group(parser)->count++;
    return VXL_APPEND(parser->document->context, parser->document->displays, display, 1);
}

vxl_status vxl_3mf_read_metallic(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_display display = plain_display;
    display.metallic = read_share(attributes, "metallicness", 0);
    display.roughness = read_share(attributes, "roughness", 1);
    return add_display(parser, &display);
}

vxl_status vxl_3mf_read_specular(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_display display = plain_display;
    display.is_specular =
        vxl_3mf_is_colour(parser->document, vxl_xml_attribute(attributes, "specularcolor"), display.specular);
    display.roughness = 1 - read_share(attributes, "glossiness", 0);
    return add_display(parser, &display);
}

vxl_status vxl_3mf_read_translucent(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_display display = plain_display;
    const char *at = vxl_xml_attribute(attributes, "attenuation");
    double passed = 0;
    for (int channel = 0; channel < 3; channel++) {
        double per_metre = 0;
        if (at)
            vxl_3mf_take_number(&at, &per_metre);
        passed += exp(-per_metre * SHEET_METRES) / 3;
    }
    display.opacity = (float)vxl_clamp(1 - passed, LEAST_OPACITY, 1);
    display.roughness = read_share(attributes, "roughness", 0);
    return add_display(parser, &display);
}

vxl_status vxl_3mf_read_metallic_texture(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_display display = plain_display;
    vxl_3mf_is_colour(parser->document, vxl_xml_attribute(attributes, "basecolorfactor"), display.factor);
    display.metallic = read_share(attributes, "metallicfactor", 1);
    display.roughness = read_share(attributes, "roughnessfactor", 1);
    display.metallic_id = vxl_3mf_optional_index(attributes, "metallictextureid");
    display.roughness_id = vxl_3mf_optional_index(attributes, "roughnesstextureid");
    VXL_TRY(vxl_3mf_add_group(parser, attributes, VXL_3MF_DISPLAYS));
    return add_display(parser, &display);
}

vxl_status vxl_3mf_read_specular_texture(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_display display = plain_display;
    display.is_specular = true;
    vxl_3mf_is_colour(parser->document, vxl_xml_attribute(attributes, "diffusefactor"), display.factor);
    display.roughness = 1 - read_share(attributes, "glossinessfactor", 1);
    display.metallic_id = vxl_3mf_optional_index(attributes, "speculartextureid");
    display.roughness_id = vxl_3mf_optional_index(attributes, "glossinesstextureid");
    VXL_TRY(vxl_3mf_add_group(parser, attributes, VXL_3MF_DISPLAYS));
    return add_display(parser, &display);
}
