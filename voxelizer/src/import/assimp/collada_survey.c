/* One pass over a COLLADA file, which lists its images and the edits to make. */
#include "import/assimp/collada.h"

#include <stdio.h>

enum { LONGEST_SOURCE = 512, INPUT_BYTES = 2 * LONGEST_SOURCE + 256, UV_SETS = 8 };

/* An edit whose element has not ended yet. */
typedef struct open_edit {
    uint32_t depth; /* 0 if there is none */
    vxl_edit edit;
} open_edit;

typedef struct mesh_input {
    char source[LONGEST_SOURCE]; /* "" if there is none that can be written again */
    unsigned long offset;
} mesh_input;

/* A <texture> and the name of its UV set, or a <bind_vertex_input> and the name that it binds. */
typedef struct uv_name {
    uint32_t owner, name; /* the effect's or the material's id, and that name, by their numbers */
    size_t value;         /* the texture's offset in the file, or the set that is bound */
} uv_name;

typedef struct surveyor {
    vxl_context *context;
    vxl_collada_survey *survey;
    const vxl_mapping *file;
    open_edit replaced; /* nothing within it needs an edit of its own */
    open_edit maybe_unused, transparency;
    uint32_t asset_depth, texture_depth; /* of the open ones, or 0 */
    bool has_transparent;                /* the current effect has a <transparent> */

    vxl_collada_image *image; /* the open one */
    enum { OTHER_TEXT, URI_TEXT, HEXADECIMAL_TEXT } text_kind;
    size_t digits;

    struct {
        mesh_input vertex, first_uv;
        unsigned uv_sets; /* a bit for each */
    } inputs;             /* of the present primitive */

    /* These say which UV set each texture uses. */
    vxl_table numbers; /* of ids and names */
    uint32_t number_count;
    uint32_t owner;    /* of the elements that come next */
    vxl_table effects; /* from a material's number to its effect's */
    VXL_LIST(uv_name) textures, bindings;
    vxl_table sets; /* by an effect's number and a name's */
} surveyor;

static const char *attribute(const char **attributes, const char *name) {
    const char *value = vxl_xml_attribute(attributes, name);
    return value ? value : "";
}

static vxl_status keep_text(surveyor *work, const char *text, size_t *offset) {
    *offset = work->survey->texts.count;
    return VXL_APPEND(work->context, work->survey->texts, text, strlen(text) + 1);
}

/* An attribute that is inserted at the start of a tag wins over one of the same name that is there. */
static vxl_status insert_text(surveyor *work, size_t offset, const char *text) {
    vxl_edit edit = {{offset}};
    VXL_TRY(keep_text(work, text, &edit.text));
    return VXL_APPEND(work->context, work->survey->edits, &edit, 1);
}

/* Gives a number to an attribute's text, which is an id, a reference to one, or a name. */
static vxl_status number_of(surveyor *work, const char **attributes, const char *key, uint32_t *number) {
    const char *text = attribute(attributes, key);
    text += *text == '#';
    *number = vxl_table_get(&work->numbers, text, strlen(text));
    if (*number != VXL_ABSENT)
        return VXL_OK;
    *number = work->number_count++;
    return vxl_table_set(work->context, &work->numbers, text, strlen(text), *number);
}

static vxl_status note_binding(surveyor *work, const vxl_xml *xml, const char *name,
                               const char **attributes) {
    uv_name found = {work->owner};
    if (strcmp(name, "effect") == 0 || strcmp(name, "material") == 0)
        return number_of(work, attributes, "id", &work->owner);
    if (strcmp(name, "instance_material") == 0)
        return number_of(work, attributes, "target", &work->owner);
    if (strcmp(name, "instance_effect") == 0) {
        VXL_TRY(number_of(work, attributes, "url", &found.name));
        return vxl_table_set(work->context, &work->effects, &found.owner, sizeof found.owner, found.name);
    }
    if (strcmp(name, "texture") == 0) {
        VXL_TRY(number_of(work, attributes, "texcoord", &found.name));
        found.value = vxl_xml_current_range(xml).offset;
        return VXL_APPEND(work->context, work->textures, &found, 1);
    }
    if (strcmp(name, "bind_vertex_input") != 0 ||
        strcmp(attribute(attributes, "input_semantic"), "TEXCOORD") != 0)
        return VXL_OK;
    VXL_TRY(number_of(work, attributes, "semantic", &found.name));
    found.value = strtoul(attribute(attributes, "input_set"), NULL, 10);
    return VXL_APPEND(work->context, work->bindings, &found, 1);
}

/* Assimp 5.2 ignores <bind_vertex_input>, and takes the number in a texture's name for its UVs to be the set.
 * So each texture that is bound gets a name with the right number. A material has one set for all its meshes,
 * so of several bindings the last holds. */
static vxl_status rename_textures(surveyor *work) {
    for (const uv_name *input = work->bindings.at; input != VXL_END(work->bindings); input++) {
        const uint32_t key[2] = {vxl_table_get(&work->effects, &input->owner, sizeof input->owner),
                                 input->name};
        VXL_TRY(vxl_table_set(work->context, &work->sets, key, sizeof key, (uint32_t)input->value));
    }
    for (const uv_name *texture = work->textures.at; texture != VXL_END(work->textures); texture++) {
        const uint32_t key[2] = {texture->owner, texture->name};
        const uint32_t set = vxl_table_get(&work->sets, key, sizeof key);
        if (set == VXL_ABSENT)
            continue;
        char text[64];
        snprintf(text, sizeof text, " texcoord='bound set %u'", set);
        VXL_TRY(insert_text(work, texture->value + strlen("<texture"), text));
    }
    return VXL_OK;
}

static open_edit edit_from_here(const vxl_xml *xml, vxl_edit_level level) {
    return (open_edit){vxl_xml_depth(xml), {{vxl_xml_current_range(xml).offset}, .level = level}};
}

/* The element keeps its start tag, and names its file by number. */
static vxl_status start_image(surveyor *work, const vxl_xml *xml, const char **attributes) {
    vxl_collada_survey *survey = work->survey;
    char text[128];
    snprintf(text, sizeof text, "><init_from>%c%zu</init_from></image>", VXL_COLLADA_IMAGE_MARK,
             survey->images.count);
    const vxl_xml_range tag = vxl_xml_current_range(xml);
    work->replaced = edit_from_here(xml, VXL_EDIT_ALWAYS);
    work->replaced.edit.range.offset = tag.offset + tag.bytes - strlen(">");
    VXL_TRY(keep_text(work, text, &work->replaced.edit.text));
    VXL_TRY(VXL_APPEND(work->context, survey->images, &(vxl_collada_image){0}, 1));
    work->image = &survey->images.at[survey->images.count - 1];
    work->digits = 0;
    const char *id = attribute(attributes, "id");
    return VXL_APPEND(work->context, work->image->id, id, strlen(id) + 1);
}

static vxl_status start_image_instance(surveyor *work, const vxl_xml *xml, const char *url) {
    char text[INPUT_BYTES];
    snprintf(text, sizeof text, "<source><![CDATA[%.*s]]></source>", LONGEST_SOURCE, url + (*url == '#'));
    work->replaced = edit_from_here(xml, VXL_EDIT_ALWAYS);
    return keep_text(work, text, &work->replaced.edit.text);
}

static vxl_status take_digits(surveyor *work, const char *text, size_t bytes) {
    vxl_bytes *data = &work->image->data;
    VXL_TRY(VXL_RESERVE(work->context, *data, bytes));
    for (const char *at = text; at < text + bytes; at++) {
        const int value = vxl_is_digit(*at) ? *at - '0' : (*at | 0x20) - 'a' + 10;
        if (!vxl_is_digit(*at) && !vxl_is_letter(*at))
            continue;
        if (work->digits++ % 2 == 0)
            data->at[data->count++] = (uint8_t)(value << 4);
        else
            data->at[data->count - 1] |= (uint8_t)value;
    }
    return VXL_OK;
}

static vxl_status take_text(void *user, const vxl_xml *xml, const char *text, size_t bytes) {
    (void)xml;
    surveyor *work = user;
    if (work->text_kind != URI_TEXT)
        return work->text_kind == HEXADECIMAL_TEXT ? take_digits(work, text, bytes) : VXL_OK;
    for (; bytes > 0 && work->image->uri.count == 0 && vxl_ends_word(*text); bytes--)
        text++;
    return bytes > 0 ? VXL_APPEND(work->context, work->image->uri, text, bytes) : VXL_OK;
}

/* If there are several files, for mip levels or a cube's sides, the first counts. */
static void start_within_image(surveyor *work, const char *name) {
    const bool is_empty = work->image->uri.count == 0 && work->image->data.count == 0;
    work->text_kind = !is_empty                                 ? OTHER_TEXT
                      : VXL_IS_ONE_OF(name, "init_from", "ref") ? URI_TEXT
                      : VXL_IS_ONE_OF(name, "data", "hex")      ? HEXADECIMAL_TEXT
                                                                : OTHER_TEXT;
}

static vxl_status end_image(surveyor *work, const vxl_xml *xml) {
    vxl_collada_image *image = work->image;
    work->image = NULL;
    if (vxl_xml_current_range(xml).bytes == 0)
        work->replaced.edit.range.offset -= strlen("/");
    while (image->uri.count > 0 && vxl_ends_word(image->uri.at[image->uri.count - 1]))
        image->uri.count--;
    return VXL_APPEND(work->context, image->uri, "", 1);
}

static void remember_input(const char **attributes, mesh_input *input) {
    const char *source = attribute(attributes, "source");
    const bool is_plain = strlen(source) < LONGEST_SOURCE && !strpbrk(source, "&<'");
    snprintf(input->source, sizeof input->source, "%s", is_plain ? source : "");
    input->offset = strtoul(attribute(attributes, "offset"), NULL, 10);
}

/* An input that voxels do not need must still take up its place among the indices. So it becomes a second
 * VERTEX input, followed by the real one again, since Assimp goes by the last. */
static vxl_status start_input(surveyor *work, const vxl_xml *xml, const char **attributes) {
    const char *semantic = attribute(attributes, "semantic");
    const char *offset = vxl_xml_attribute(attributes, "offset");
    const mesh_input *vertex = &work->inputs.vertex;
    if (strcmp(semantic, "VERTEX") == 0)
        remember_input(attributes, &work->inputs.vertex);
    if (strcmp(semantic, "TEXCOORD") == 0 && offset) {
        const unsigned long set = strtoul(attribute(attributes, "set"), NULL, 10);
        if (work->inputs.uv_sets == 0)
            remember_input(attributes, &work->inputs.first_uv);
        work->inputs.uv_sets |= set < UV_SETS ? 1U << set : 0;
    }
    if (!VXL_IS_ONE_OF(semantic, "NORMAL", "TANGENT", "BINORMAL", "TEXTANGENT", "TEXBINORMAL") ||
        (offset && !*vertex->source))
        return VXL_OK;
    work->replaced = edit_from_here(xml, VXL_EDIT_IF_FAULTY);
    if (!offset)
        return VXL_OK;
    char text[INPUT_BYTES];
    snprintf(text, sizeof text,
             "<input semantic='VERTEX' source='%s' offset='%lu'/><input semantic='VERTEX' source='%s' "
             "offset='%lu'/>",
             vertex->source, strtoul(offset, NULL, 10), vertex->source, vertex->offset);
    return keep_text(work, text, &work->replaced.edit.text);
}

/* Assimp 5.2 closes the gaps among a mesh's UV sets, but not in the numbers by which materials pick them. So
 * where there is a choice, each gap is filled with the first set. */
static vxl_status fill_gaps_among_uv_sets(surveyor *work, const vxl_xml *xml) {
    const unsigned sets = work->inputs.uv_sets;
    const mesh_input *first = &work->inputs.first_uv;
    work->inputs.uv_sets = 0;
    for (unsigned set = 0; (sets & (sets - 1)) && *first->source && sets >> set; set++) {
        if (sets >> set & 1)
            continue;
        char text[INPUT_BYTES];
        snprintf(text, sizeof text, "<input semantic='TEXCOORD' source='%s' offset='%lu' set='%u'/>",
                 first->source, first->offset, set);
        VXL_TRY(insert_text(work, vxl_xml_current_range(xml).offset, text));
    }
    return VXL_OK;
}

static bool is_never_used(const surveyor *work, const char *name, uint32_t depth) {
    if (work->asset_depth > 0)
        return !VXL_IS_ONE_OF(name, "unit", "up_axis");
    if (depth == 2)
        return !VXL_IS_ONE_OF(name, "asset", "scene", "library_animations", "library_animation_clips",
                              "library_controllers", "library_effects", "library_geometries",
                              "library_images", "library_materials", "library_nodes",
                              "library_visual_scenes");
    /* A texture's <extra> has its wrapping and its transform. */
    return work->texture_depth == 0 &&
           VXL_IS_ONE_OF(name, "extra", "asset", "instance_camera", "instance_light",
                         "instance_physics_scene", "instance_kinematics_scene", "lines", "linestrips",
                         "ambient", "specular", "reflective", "reflectivity", "index_of_refraction");
}

static vxl_status note_use(surveyor *work, const char *url) {
    return vxl_table_set(work->context, &work->survey->used_ids, url + (*url == '#'),
                         strlen(url + (*url == '#')), 0);
}

static vxl_status start_in_geometry(surveyor *work, const vxl_xml *xml, const char *name,
                                    const char **attributes) {
    work->survey->has_morphs |= strcmp(name, "morph") == 0;
    if (VXL_IS_ONE_OF(name, "geometry", "controller")) {
        work->maybe_unused = edit_from_here(xml, VXL_EDIT_IF_FAULTY);
        return keep_text(work, attribute(attributes, "id"), &work->maybe_unused.edit.id);
    }
    if (VXL_IS_ONE_OF(name, "instance_geometry", "instance_controller"))
        return note_use(work, attribute(attributes, "url"));
    if (strcmp(name, "skin") == 0)
        return note_use(work, attribute(attributes, "source"));
    if (strcmp(name, "input") == 0)
        return start_input(work, xml, attributes);
    return fill_gaps_among_uv_sets(work, xml);
}

static vxl_status start_element(void *user, const vxl_xml *xml, const char *name, const char **attributes) {
    surveyor *work = user;
    const uint32_t depth = vxl_xml_depth(xml);
    if (work->image)
        start_within_image(work, name);
    if (work->replaced.depth > 0)
        return VXL_OK;
    /* The versions differ for Assimp only in how images are named, and 5.2 fails on the way of COLLADA 1.5.
     */
    if (depth == 1 && strcmp(name, "COLLADA") == 0)
        return insert_text(work, vxl_xml_current_range(xml).offset + strlen("<COLLADA"), " version='1.4.1'");
    if (depth == 1)
        return VXL_OK;
    VXL_TRY(note_binding(work, xml, name, attributes));
    if (strcmp(name, "instance_image") == 0)
        return start_image_instance(work, xml, attribute(attributes, "url"));
    if (is_never_used(work, name, depth))
        work->replaced = edit_from_here(xml, VXL_EDIT_ALWAYS);
    else if (VXL_IS_ONE_OF(name, "library_animations", "library_animation_clips"))
        work->replaced = edit_from_here(xml, VXL_EDIT_IF_STILL);
    else if (strcmp(name, "image") == 0)
        return start_image(work, xml, attributes);
    else if (strcmp(name, "asset") == 0 && depth == 2)
        work->asset_depth = depth;
    else if (strcmp(name, "transparency") == 0)
        work->transparency = edit_from_here(xml, VXL_EDIT_ALWAYS);
    else if (VXL_IS_ONE_OF(name, "diffuse", "emission", "transparent"))
        work->texture_depth = depth;
    work->has_transparent |= strcmp(name, "transparent") == 0;
    return work->replaced.depth > 0 ? VXL_OK : start_in_geometry(work, xml, name, attributes);
}

/* Ends the edit if its element ends here, and returns whether it did. */
static bool close_edit(open_edit *open, const vxl_xml *xml) {
    const vxl_xml_range tag = vxl_xml_current_range(xml);
    if (open->depth != vxl_xml_depth(xml))
        return false;
    open->depth = 0;
    open->edit.range.bytes = tag.offset + tag.bytes - open->edit.range.offset;
    return true;
}

/* Without <transparent> a material is opaque. Assimp tells that only of one without <transparency> too. */
static vxl_status end_effect(surveyor *work) {
    const vxl_edit edit = work->transparency.edit;
    const bool is_cut = edit.range.bytes > 0 && !work->has_transparent;
    work->transparency = (open_edit){0};
    work->has_transparent = false;
    return is_cut ? VXL_APPEND(work->context, work->survey->edits, &edit, 1) : VXL_OK;
}

static vxl_status end_element(void *user, const vxl_xml *xml, const char *name) {
    surveyor *work = user;
    const uint32_t depth = vxl_xml_depth(xml);
    work->text_kind = OTHER_TEXT;
    work->asset_depth = work->asset_depth == depth ? 0 : work->asset_depth;
    work->texture_depth = work->texture_depth == depth ? 0 : work->texture_depth;
    close_edit(&work->transparency, xml);
    if (work->image && work->replaced.depth == depth)
        VXL_TRY(end_image(work, xml));
    if (close_edit(&work->replaced, xml))
        return VXL_APPEND(work->context, work->survey->edits, &work->replaced.edit, 1);
    if (close_edit(&work->maybe_unused, xml))
        return VXL_APPEND(work->context, work->survey->edits, &work->maybe_unused.edit, 1);
    if (VXL_IS_ONE_OF(name, "triangles", "polylist", "polygons", "trifans", "tristrips"))
        memset(&work->inputs, 0, sizeof work->inputs);
    return strcmp(name, "effect") == 0 ? end_effect(work) : VXL_OK;
}

static vxl_status supply(void *input, vxl_xml *xml) {
    const surveyor *work = input;
    return vxl_xml_feed(xml, work->file->data, work->file->bytes);
}

vxl_status vxl_survey_collada(vxl_context *context, const vxl_mapping *file, const char *encoding,
                              vxl_collada_survey *survey) {
    surveyor work = {context, survey, file};
    VXL_TRY(keep_text(&work, "", &(size_t){0}));
    const vxl_xml_handlers handlers = {start_element, end_element, take_text, .encoding = encoding};
    vxl_status status = vxl_xml_parse(context, &handlers, &work, supply, &work);
    if (status == VXL_OK)
        status = rename_textures(&work);
    vxl_table_free(&work.numbers);
    vxl_table_free(&work.effects);
    vxl_table_free(&work.sets);
    VXL_FREE_ALL(work.textures.at, work.bindings.at);
    return status;
}

void vxl_collada_survey_free(vxl_collada_survey *survey) {
    for (size_t i = 0; i < survey->images.count; i++)
        VXL_FREE_ALL(survey->images.at[i].id.at, survey->images.at[i].uri.at, survey->images.at[i].data.at);
    VXL_FREE_ALL(survey->images.at, survey->edits.at, survey->texts.at);
    vxl_table_free(&survey->used_ids);
    *survey = (vxl_collada_survey){0};
}
