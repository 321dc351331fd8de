/* The elements of display properties, which say how a material shines or lets light through. */
#include "import/3mf/parser.h"

/* A translucent material gets the opacity of a sheet of it, but stays visible. */
#define SHEET_METRES 0.01
#define LEAST_OPACITY 0.1

#define PLAIN_DISPLAY                                                                                        \
    ((vxl_3mf_display){.roughness = 1,                                                                       \
                       .opacity = 1,                                                                         \
                       .factor = {1, 1, 1, 1},                                                               \
                       .metallic_id = VXL_ABSENT,                                                            \
                       .roughness_id = VXL_ABSENT})

static float read_share(const char **attributes, const char *name, double otherwise) {
    vxl_3mf_is_number(vxl_xml_attribute(attributes, name), &otherwise);
    return (float)vxl_clamp(otherwise, 0, 1);
}

static vxl_status add_display(vxl_3mf_parser *parser, const vxl_3mf_display *display) {
    vxl_3mf_open_group(parser)->count++;
    return VXL_APPEND(parser->document->context, parser->document->displays, display, 1);
}

vxl_status vxl_3mf_read_metallic(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_display display = PLAIN_DISPLAY;
    display.metallic = read_share(attributes, "metallicness", 0);
    display.roughness = read_share(attributes, "roughness", 1);
    return add_display(parser, &display);
}

vxl_status vxl_3mf_read_specular(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_display display = PLAIN_DISPLAY;
    display.is_specular =
        vxl_3mf_is_colour(parser->document, vxl_xml_attribute(attributes, "specularcolor"), display.specular);
    display.roughness = 1 - read_share(attributes, "glossiness", 0);
    return add_display(parser, &display);
}

vxl_status vxl_3mf_read_translucent(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_display display = PLAIN_DISPLAY;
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
    vxl_3mf_display display = PLAIN_DISPLAY;
    vxl_3mf_is_colour(parser->document, vxl_xml_attribute(attributes, "basecolorfactor"), display.factor);
    display.metallic = read_share(attributes, "metallicfactor", 1);
    display.roughness = read_share(attributes, "roughnessfactor", 1);
    display.metallic_id = vxl_3mf_optional_index(attributes, "metallictextureid");
    display.roughness_id = vxl_3mf_optional_index(attributes, "roughnesstextureid");
    VXL_TRY(vxl_3mf_add_group(parser, attributes, VXL_3MF_DISPLAYS));
    return add_display(parser, &display);
}

vxl_status vxl_3mf_read_specular_texture(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf_display display = PLAIN_DISPLAY;
    display.is_specular = true;
    vxl_3mf_is_colour(parser->document, vxl_xml_attribute(attributes, "diffusefactor"), display.factor);
    display.roughness = 1 - read_share(attributes, "glossinessfactor", 1);
    display.metallic_id = vxl_3mf_optional_index(attributes, "speculartextureid");
    display.roughness_id = vxl_3mf_optional_index(attributes, "glossinesstextureid");
    VXL_TRY(vxl_3mf_add_group(parser, attributes, VXL_3MF_DISPLAYS));
    return add_display(parser, &display);
}
