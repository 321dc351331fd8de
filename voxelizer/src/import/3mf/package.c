/* A 3MF's archive: finding its parts, and streaming their XML. */
#include "base/file.h"
#include "import/3mf/document.h"

#include <srgb.h>
#include <stdio.h>

enum { MAX_PATH_BYTES = 4096 };

static void unescape(const char *path, char name[MAX_PATH_BYTES]) {
    for (const char *at = path; *at; at++) {
        const int escaped = vxl_escaped_byte(at);
        *name++ = (char)(escaped > 0 ? escaped : *at);
        at += escaped > 0 ? 2 : 0;
    }
    *name = '\0';
}

static void escape(const char *path, char name[3 * MAX_PATH_BYTES]) {
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        name += snprintf(name, sizeof "%FF", *at == ' ' || *at >= 0x80 ? "%%%02X" : "%c", *at);
    *name = '\0';
}

/* Programs differ in whether they write percent escapes in a member's name, and in the path that names it. */
static uint32_t find_in_folder(const vxl_archive *archive, vxl_word folder, const char *path) {
    char written[MAX_PATH_BYTES];
    if (snprintf(written, sizeof written, "%.*s%s", (int)folder.length, folder.start, path) >= MAX_PATH_BYTES)
        return VXL_ABSENT;
    for (char *at = written; (at = strchr(at, '\\'));)
        *at = '/';
    vxl_tidy_path(written);
    uint32_t part = vxl_archive_find(archive, written);
    char other[3 * MAX_PATH_BYTES];
    if (part == VXL_ABSENT) {
        unescape(written, other);
        part = vxl_archive_find(archive, other);
    }
    if (part == VXL_ABSENT) {
        escape(written, other);
        part = vxl_archive_find(archive, other);
    }
    return part;
}

uint32_t vxl_3mf_find_part(const vxl_3mf *document, uint32_t from, const char *path) {
    const char *name = from == VXL_ABSENT ? "" : vxl_archive_name(document->archive, from);
    const char *slash = strrchr(name, '/');
    const char *relative = path + strspn(path, "/\\");
    uint32_t part = VXL_ABSENT;
    if (slash && *path != '/')
        part = find_in_folder(document->archive, (vxl_word){name, (size_t)(slash + 1 - name)}, relative);
    return part != VXL_ABSENT ? part : find_in_folder(document->archive, (vxl_word){"", 0}, relative);
}

typedef struct part_stream {
    vxl_3mf *document;
    uint32_t part;
    vxl_xml *xml;
    bool blames_xml; /* a failure is the XML's, and not the archive's */
} part_stream;

static vxl_status feed(void *user, const char *data, size_t bytes) {
    part_stream *stream = user;
    vxl_3mf *document = stream->document;
    const vxl_status status = vxl_xml_feed(stream->xml, data, bytes);
    stream->blames_xml = status != VXL_OK;
    VXL_TRY(status);
    document->parsed_bytes += bytes;
    const double share = (double)document->parsed_bytes / (double)(document->model_bytes + 1);
    return vxl_progress(document->context, VXL_STAGE_LOAD, 0.5 * vxl_min(share, 1));
}

static vxl_status supply(void *input, vxl_xml *xml) {
    part_stream *stream = input;
    stream->xml = xml;
    VXL_TRY(
        vxl_archive_stream(stream->document->context, stream->document->archive, stream->part, feed, stream));
    stream->blames_xml = true;
    return VXL_OK;
}

vxl_status vxl_3mf_parse_xml(vxl_3mf *document, uint32_t part, const vxl_xml_handlers *handlers, void *user) {
    vxl_context *context = document->context;
    part_stream stream = {document, part};
    const vxl_status status = vxl_xml_parse(context, handlers, user, supply, &stream);
    if (stream.blames_xml && (status == VXL_ERROR_DATA || status == VXL_ERROR_LIMIT))
        vxl_set_message(context, "%s, %s", vxl_archive_name(document->archive, part), context->message);
    return status;
}

static vxl_status read_relationship(void *user, const vxl_xml *xml, const char *name,
                                    const char **attributes) {
    (void)xml, (void)name;
    vxl_3mf *document = user;
    const char *type = vxl_xml_attribute(attributes, "Type");
    const char *target = vxl_xml_attribute(attributes, "Target");
    if (document->root != VXL_ABSENT || !type || !target || !vxl_path_ends_in(type, "/3dmodel"))
        return VXL_OK;
    document->root = vxl_3mf_find_part(document, VXL_ABSENT, target);
    if (document->root == VXL_ABSENT)
        return VXL_FAIL(document->context, VXL_ERROR_DATA,
                        "the model is said to be %.200s, which the archive lacks; export it again", target);
    return VXL_OK;
}

/* Some scripts write no relationships, and slicers then look in the usual place. */
static vxl_status find_root(vxl_3mf *document) {
    const uint32_t relationships = vxl_archive_find(document->archive, "_rels/.rels");
    if (relationships != VXL_ABSENT)
        VXL_TRY(vxl_3mf_parse_xml(document, relationships, &(vxl_xml_handlers){read_relationship}, document));
    if (document->root == VXL_ABSENT)
        document->root = vxl_archive_find(document->archive, "3D/3dmodel.model");
    if (document->root == VXL_ABSENT)
        return VXL_FAIL(document->context, VXL_ERROR_DATA,
                        "it is a zip archive, but no 3MF model is named in its _rels/.rels; if it holds a "
                        "model file, name it .zip");
    return VXL_OK;
}

vxl_status vxl_3mf_open(vxl_import *import, vxl_3mf *document) {
    *document = (vxl_3mf){import, import->context, .root = VXL_ABSENT};
    vxl_tabulate_linear(document->linear);
    VXL_TRY(VXL_APPEND(import->context, document->paint, "", 1));
    VXL_TRY(vxl_archive_open(import->context, &import->file, &document->archive));
    for (uint32_t part = 0; part < vxl_archive_count(document->archive); part++) {
        if (vxl_path_ends_in(vxl_archive_name(document->archive, part), ".model"))
            document->model_bytes += vxl_archive_bytes(document->archive, part);
    }
    return find_root(document);
}

void vxl_3mf_close(vxl_3mf *document) {
    for (vxl_3mf_object *object = document->objects.at; object < VXL_END(document->objects); object++)
        VXL_FREE_ALL(object->points.at, object->faces.at, object->properties.at, object->paint.at,
                     object->positions);
    VXL_FREE_ALL(document->objects.at, document->components.at, document->items.at, document->paint.at,
                 document->groups.at, document->bases.at, document->colours.at, document->uvs.at,
                 document->multis.at, document->layers.at, document->displays.at, document->textures.at,
                 document->settings.at, document->filaments.at);
    vxl_table *const tables[] = {&document->parsed_parts, &document->told,        &document->object_ids,
                                 &document->group_ids,    &document->texture_ids, &document->settings_ids,
                                 &document->volume_ids};
    for (size_t i = 0; i < VXL_COUNT_OF(tables); i++)
        vxl_table_free(tables[i]);
    vxl_archive_close(document->archive);
}
