/* What a material's properties mean. FBX itself has Lambert and Phong. Maya and 3ds Max add the properties of
 * their own shaders, each of which is a row of the table here. */
#include "import/fbx/fbx.h"

/* The names of properties, after the shader's prefix. Any may be NULL. */
typedef struct input {
    const char *value;
    const char *factor;     /* multiplies the value */
    const char *map;        /* where a texture is connected, if not to the value */
    const char *map_switch; /* 0 turns the texture off */
} input;

typedef struct shader {
    const char *prefix;
    const char *mark; /* a property that no earlier row's shader has */
    input colour, metallic, roughness, emission, opacity;
    const char *transmission, *transmission_switch;
    const char *glossiness_switch; /* 1 if the roughness is a glossiness */
    const char *luminance;         /* multiplies the emission, in nits */
    const char *alpha_mode;        /* 1 if it is opaque */
} shader;

static const shader shaders[] = {
    /* Maya's OpenPBR Surface */
    {"Maya|",
     "baseMetalness",
     {"baseColor", "baseWeight"},
     {"baseMetalness"},
     {"specularRoughness"},
     {"emissionColor"},
     {"geometryOpacity"},
     "transmissionWeight",
     .luminance = "emissionLuminance"},
    /* Maya's and Arnold's Standard Surface */
    {"Maya|",
     "baseColor",
     {"baseColor", "base"},
     {"metalness"},
     {"specularRoughness"},
     {"emissionColor", "emission"},
     {"opacity"},
     "transmission"},
    /* Arnold's older aiStandard */
    {"Maya|",
     "Kd",
     {"color", "Kd"},
     {NULL},
     {"specularRoughness"},
     {"emissionColor", "emission"},
     {"opacity"},
     "Kt"},
    /* Stingray PBS */
    {"Maya|",
     "base_color",
     {"base_color", NULL, "TEX_color_map", "use_color_map"},
     {"metallic", NULL, "TEX_metallic_map", "use_metallic_map"},
     {"roughness", NULL, "TEX_roughness_map", "use_roughness_map"},
     {"emissive", "emissive_intensity", "TEX_emissive_map", "use_emissive_map"},
     {"opacity"}},
    /* 3ds Max's OpenPBR */
    {"3dsMax|Parameters|",
     "base_metalness",
     {"base_color", "base_weight", "base_color_map", "base_color_map_on"},
     {"base_metalness", NULL, "base_metalness_map", "base_metalness_map_on"},
     {"specular_roughness", NULL, "specular_roughness_map", "specular_roughness_map_on"},
     {"emission_color", "emission_weight", "emission_color_map", "emission_color_map_on"},
     {"geometry_opacity", NULL, "geometry_opacity_map", "geometry_opacity_map_on"},
     "transmission_weight",
     .luminance = "emission_luminance"},
    /* 3ds Max's Physical Material */
    {"3dsMax|Parameters|",
     "base_color",
     {"base_color", "base_weight", "base_color_map", "base_color_map_on"},
     {"metalness", NULL, "metalness_map", "metalness_map_on"},
     {"roughness", NULL, "roughness_map", "roughness_map_on"},
     {"emit_color", "emission", "emit_color_map", "emit_color_map_on"},
     {NULL, NULL, "cutout_map", "cutout_map_on"},
     "transparency",
     .glossiness_switch = "roughness_inv"},
    /* 3ds Max's glTF Material */
    {"3dsMax|",
     "main|alphaMode",
     {"main|baseColor", NULL, "main|baseColorMap"},
     {"main|metalness", NULL, "main|metalnessMap"},
     {"main|roughness", NULL, "main|roughnessMap"},
     {"main|emissionColor", NULL, "main|emissionMap"},
     {NULL, NULL, "main|AlphaMap"},
     "extension|transmission",
     "extension|enableTransmission",
     .alpha_mode = "main|alphaMode"},
    /* 3ds Max's PBR Material (Spec/Gloss) */
    {"3dsMax|main|",
     "glossiness",
     {"baseColor", NULL, "base_color_map"},
     {NULL},
     {"glossiness", NULL, "glossiness_map"},
     {"emit_color", NULL, "emit_color_map"},
     {NULL, NULL, "opacity_map"},
     .glossiness_switch = "useGlossiness"},
    /* 3ds Max's PBR Material (Metal/Rough) */
    {"3dsMax|main|",
     "metalness",
     {"baseColor", NULL, "base_color_map"},
     {"metalness", NULL, "metalness_map"},
     {"roughness", NULL, "roughness_map"},
     {"emit_color", NULL, "emit_color_map"},
     {NULL, NULL, "opacity_map"},
     .glossiness_switch = "useGlossiness"},
    /* Arnold's Standard Surface in 3ds Max */
    {"3dsMax|ai_standard_surface Parameters/Connections|",
     "base_color",
     {"base_color", "base", "base_color.shader", "base_color.connected"},
     {"metalness", NULL, "metalness.shader", "metalness.connected"},
     {"specular_roughness", NULL, "specular_roughness.shader", "specular_roughness.connected"},
     {"emission_color", "emission", "emission_color.shader", "emission_color.connected"},
     {"opacity", NULL, "opacity.shader", "opacity.connected"},
     "transmission"}};

static const shader phong = {
    "", NULL, {"DiffuseColor", "DiffuseFactor"}, .emission = {"EmissiveColor", "EmissiveFactor"}};

enum { MAX_NAME_BYTES = 128 };

typedef struct material_reader {
    vxl_fbx *fbx;
    const vxl_fbx_object *object;
    const char *prefix;
} material_reader;

static vxl_word full_name(const char *prefix, const char *name, char text[MAX_NAME_BYTES]) {
    return (vxl_word){text, (size_t)(vxl_stpcpy(vxl_stpcpy(text, prefix), name) - text)};
}

/* Reads up to three numbers, and returns their count. 3ds Max's versions differ in one name's case. */
static int numbers_of(const material_reader *reader, const char *name, double numbers[3]) {
    char text[MAX_NAME_BYTES];
    if (!name)
        return 0;
    const vxl_fbx_objects *objects = &reader->fbx->objects;
    const int count = vxl_fbx_numbers(
        vxl_fbx_property_named(objects, reader->object, full_name(reader->prefix, name, text)), numbers, 3);
    return count == 0 && strcmp(name, "baseColor") == 0 ? numbers_of(reader, "basecolor", numbers) : count;
}

/* A property's number, or the mean of a colour. */
static double number_of(const material_reader *reader, const char *name, double otherwise) {
    double numbers[3] = {otherwise};
    return numbers_of(reader, name, numbers) == 3 ? (numbers[0] + numbers[1] + numbers[2]) / 3 : numbers[0];
}

/* Connects the map to the first texture on that property that has an image. */
static vxl_status connect_map(const material_reader *reader, const char *name, vxl_map *map) {
    char text[MAX_NAME_BYTES];
    const vxl_word wanted = full_name(reader->prefix, name ? name : "", text);
    const vxl_fbx_links sources = reader->object->sources;
    for (size_t i = 0; name && i < sources.count && map->image == VXL_ABSENT; i++) {
        const vxl_word property = sources.at[i].property;
        if (vxl_fbx_is_texture(sources.at[i].other) && property.length == wanted.length &&
            vxl_strncasecmp(property.start, wanted.start, wanted.length) == 0)
            VXL_TRY(vxl_fbx_read_map(reader->fbx, sources.at[i].other, map));
    }
    return VXL_OK;
}

static vxl_status read_map(const material_reader *reader, const input *from, vxl_map *map) {
    return number_of(reader, from->map_switch, 1) != 0
               ? connect_map(reader, from->map ? from->map : from->value, map)
               : VXL_OK;
}

/* Leaves the material alone if it has no such colour. */
static void set_colour(const material_reader *reader, const input *from, vxl_file_material *material) {
    double rgb[3];
    if (numbers_of(reader, from->value, rgb) < 3)
        return;
    const double factor = number_of(reader, from->factor, 1);
    for (int channel = 0; channel < 3; channel++)
        rgb[channel] *= factor;
    vxl_set_plain_colour(material, rgb);
    for (int channel = 0; reader->fbx->is_from_blender && channel < 3; channel++)
        material->colour[channel] = (float)vxl_clamp(rgb[channel], 0, 1);
}

static vxl_status read_emission(const material_reader *reader, const shader *kind,
                                vxl_file_material *material) {
    const double nits_of_white = 1000;
    vxl_file_material glow = {0};
    set_colour(reader, &(input){kind->emission.value}, &glow);
    VXL_TRY(read_map(reader, &kind->emission, &material->emission_map));
    const double strength = number_of(reader, kind->emission.factor, 1) *
                            number_of(reader, kind->luminance, nits_of_white) / nits_of_white;
    for (int channel = 0; channel < 3; channel++)
        material->emission[channel] = (float)vxl_clamp(
            strength * (material->emission_map.image == VXL_ABSENT ? glow.colour[channel] : 1), 0, FLT_MAX);
    return VXL_OK;
}

/* Reads a value from 0 to 1 and its map. If there is a texture, it replaces the number. */
static vxl_status read_share(const material_reader *reader, const input *from, bool is_inverted, float *share,
                             vxl_map *map) {
    VXL_TRY(read_map(reader, from, map));
    const double value = vxl_clamp(number_of(reader, from->value, is_inverted ? 1 - *share : *share), 0, 1);
    *share = map->image != VXL_ABSENT ? 1 : (float)(is_inverted ? 1 - value : value);
    map->channel = 'l';
    map->base = is_inverted ? 1 : 0;
    map->gain = is_inverted ? -1 : 1;
    return VXL_OK;
}

static vxl_status read_physical(const material_reader *reader, const shader *kind,
                                vxl_file_material *material) {
    VXL_TRY(read_share(reader, &kind->metallic, false, &material->metallic, &material->metallic_map));
    VXL_TRY(read_share(reader, &kind->roughness, number_of(reader, kind->glossiness_switch, 0) == 1,
                       &material->roughness, &material->roughness_map));
    if (number_of(reader, kind->alpha_mode, 0) != 1)
        VXL_TRY(read_map(reader, &kind->opacity, &material->mask));
    const double opacity = material->mask.image == VXL_ABSENT ? number_of(reader, kind->opacity.value, 1) : 1;
    const double transmission =
        number_of(reader, kind->transmission_switch, 1) * number_of(reader, kind->transmission, 0);
    vxl_set_plain_opacity(material, opacity * vxl_clamp(1 - transmission, VXL_CLEAR_GLASS_ALPHA, 1));
    return VXL_OK;
}

static bool has_own(const material_reader *reader, const char *name) {
    const vxl_fbx_values values = vxl_fbx_own_property(&reader->fbx->objects, reader->object, name);
    return values.at != values.end;
}

/* Blender's transparent colour is its base colour again. */
static double phong_opacity(const material_reader *reader) {
    if (has_own(reader, "Opacity"))
        return number_of(reader, "Opacity", 1);
    if (reader->fbx->is_from_blender || !has_own(reader, "TransparentColor"))
        return 1 - number_of(reader, "TransparencyFactor", 0) *
                       (reader->fbx->is_from_blender ? 1 : number_of(reader, "TransparentColor", 1));
    return 1 - number_of(reader, "TransparencyFactor", 1) * number_of(reader, "TransparentColor", 1);
}

/* Blender keeps metallic in the reflection factor, and roughness r in a shininess of (10 - 10 r)². For others
 * it is the roughness whose highlight is as wide as Phong's (Walter et al., "Microfacet Models", 2007). */
static vxl_status read_phong(const material_reader *reader, vxl_file_material *material) {
    if (has_own(reader, "Diffuse") && !has_own(reader, "DiffuseColor"))
        set_colour(reader, &(input){"Diffuse"}, material);
    VXL_TRY(connect_map(reader, "TransparentColor", &material->mask));
    VXL_TRY(connect_map(reader, "TransparencyFactor", &material->mask));
    vxl_set_plain_opacity(material, material->mask.image == VXL_ABSENT ? phong_opacity(reader) : 1);

    const char *exponent = has_own(reader, "Shininess") && !has_own(reader, "ShininessExponent")
                               ? "Shininess"
                               : "ShininessExponent";
    const vxl_word model = vxl_fbx_field(&reader->fbx->document, reader->object->record, "ShadingModel").text;
    const double shininess = vxl_word_is(model, "lambert") ? 0 : vxl_max(number_of(reader, exponent, 0), 0);
    material->roughness = (float)pow(2 / (shininess + 2), 0.25);
    if (!reader->fbx->is_from_blender)
        return VXL_OK;
    material->roughness = (float)vxl_clamp(1 - sqrt(shininess) / 10, 0, 1);
    VXL_TRY(read_share(reader, &(input){.map = "ShininessExponent"}, false, &material->roughness,
                       &material->roughness_map));
    return read_share(reader, &(input){"ReflectionFactor"}, false, &material->metallic,
                      &material->metallic_map);
}

static const shader *shader_of(vxl_fbx *fbx, const vxl_fbx_object *object) {
    for (const shader *kind = shaders; kind < shaders + VXL_COUNT_OF(shaders); kind++) {
        double unused[3];
        if (numbers_of(&(material_reader){fbx, object, kind->prefix}, kind->mark, unused) > 0)
            return kind;
    }
    return &phong;
}

vxl_status vxl_fbx_describe_material(vxl_fbx *fbx, const vxl_fbx_object *object,
                                     vxl_file_material *material) {
    const shader *kind = shader_of(fbx, object);
    const material_reader reader = {fbx, object, kind->prefix};
    set_colour(&reader, &kind->colour, material);
    VXL_TRY(read_map(&reader, &kind->colour, &material->colour_map));
    /* Exporters may connect a shader's colour texture only where Phong has it. */
    if (number_of(&reader, kind->colour.map_switch, 1) != 0)
        VXL_TRY(connect_map(&(material_reader){fbx, object, ""}, phong.colour.value, &material->colour_map));
    VXL_TRY(read_emission(&reader, kind, material));
    return kind == &phong ? read_phong(&reader, material) : read_physical(&reader, kind, material);
}
