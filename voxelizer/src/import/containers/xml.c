#include "import/containers/xml.h"

#include "base/arrays.h"
#include "base/library.h"

enum { PIECE_BYTES = 256 << 10 };

struct vxl_xml {
    vxl_context *context;
    vxl_xml_handlers handlers;
    void *user;
    struct XML_ParserStruct *parser;
    vxl_status status;
    uint32_t depth;
    uint64_t fed_bytes, parsed_bytes;
};

const char *vxl_xml_attribute(const char **attributes, const char *name) {
    while (*attributes && strcmp(*attributes, name) != 0)
        attributes += 2;
    return *attributes ? attributes[1] : NULL;
}

uint32_t vxl_xml_depth(const vxl_xml *xml) {
    return xml->depth;
}

#ifdef VXL_EXPAT_FILE

#include <expat.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                         \
    X(XML_ErrorString) X(XML_GetCurrentByteCount) X(XML_GetCurrentByteIndex) X(XML_GetCurrentLineNumber)     \
    X(XML_GetErrorCode) X(XML_Parse) X(XML_ParserCreate_MM) X(XML_ParserFree) X(XML_SetCharacterDataHandler) \
    X(XML_SetElementHandler) X(XML_SetStartDoctypeDeclHandler) X(XML_SetUserData) X(XML_StopParser)
/* clang-format on */
VXL_LIBRARY(expat, VXL_EXPAT_FILE, FUNCTIONS);

/* Keeps a failure, with the line where it happened. */
static vxl_status fail(vxl_xml *xml, vxl_status status) {
    if (status == VXL_ERROR_DATA || status == VXL_ERROR_LIMIT)
        vxl_set_message(xml->context, "line %llu: %s",
                        (unsigned long long)expat.XML_GetCurrentLineNumber(xml->parser),
                        xml->context->message);
    return xml->status = status;
}

/* Expat may still call back after it is told to stop, so each callback looks at the status first. */
static void stop_on_failure(vxl_xml *xml, vxl_status status) {
    if (status == VXL_OK)
        return;
    fail(xml, status);
    expat.XML_StopParser(xml->parser, XML_FALSE);
}

static void on_start(void *user, const char *name, const char **attributes) {
    vxl_xml *xml = user;
    if (xml->status != VXL_OK)
        return;
    if (++xml->depth > VXL_XML_MAX_DEPTH)
        stop_on_failure(xml, VXL_FAIL(xml->context, VXL_ERROR_LIMIT,
                                      "its XML nests more than 2,048 deep, which is the limit"));
    else if (xml->handlers.start)
        stop_on_failure(xml, xml->handlers.start(xml->user, xml, name, attributes));
}

static void on_end(void *user, const char *name) {
    vxl_xml *xml = user;
    if (xml->status == VXL_OK && xml->handlers.end)
        stop_on_failure(xml, xml->handlers.end(xml->user, xml, name));
    xml->depth--;
}

static void on_text(void *user, const char *text, int bytes) {
    vxl_xml *xml = user;
    if (xml->status == VXL_OK)
        stop_on_failure(xml, xml->handlers.text(xml->user, xml, text, (size_t)bytes));
}

static void on_doctype(void *user, const char *name, const char *system_id, const char *public_id,
                       int has_definitions) {
    (void)name, (void)system_id, (void)public_id;
    vxl_xml *xml = user;
    if (has_definitions)
        stop_on_failure(xml, VXL_FAIL(xml->context, VXL_ERROR_DATA,
                                      "its DOCTYPE has definitions, such as entities, which are not read; "
                                      "`xmllint --noent --dropdtd` expands them"));
}

static vxl_status explain(vxl_context *context, enum XML_Error error) {
    switch (error) {
    case XML_ERROR_NO_MEMORY:
        return VXL_OUT_OF_MEMORY(context);
    case XML_ERROR_NO_ELEMENTS:
    case XML_ERROR_UNCLOSED_TOKEN:
    case XML_ERROR_PARTIAL_CHAR:
    case XML_ERROR_UNCLOSED_CDATA_SECTION:
        return VXL_FAIL(context, VXL_ERROR_DATA, "its XML is cut short");
    case XML_ERROR_UNKNOWN_ENCODING:
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "its XML has an encoding other than UTF-8, UTF-16 or ISO-8859-1; save it as UTF-8");
    default:
        return VXL_FAIL(context, VXL_ERROR_DATA, "its XML is invalid: %s", expat.XML_ErrorString(error));
    }
}

static vxl_status parse_piece(vxl_xml *xml, const char *data, size_t bytes, bool is_last) {
    VXL_TRY(xml->status);
    if (expat.XML_Parse(xml->parser, data, (int)bytes, is_last) != XML_STATUS_OK && xml->status == VXL_OK)
        return fail(xml, explain(xml->context, expat.XML_GetErrorCode(xml->parser)));
    return xml->status;
}

/* Expat keeps an unfinished tag whole, and may scan it again for each piece. */
static vxl_status check_tag_length(vxl_xml *xml) {
    const XML_Index parsed = expat.XML_GetCurrentByteIndex(xml->parser);
    if (parsed >= 0)
        xml->parsed_bytes = (uint64_t)parsed;
    if (xml->fed_bytes - xml->parsed_bytes <= (uint64_t)VXL_XML_MAX_TAG_MIB << 20)
        return VXL_OK;
    return fail(xml, VXL_FAIL(xml->context, VXL_ERROR_LIMIT,
                              "its XML has a tag or a comment of more than %d MiB, which is the limit",
                              VXL_XML_MAX_TAG_MIB));
}

vxl_status vxl_xml_feed(vxl_xml *xml, const char *data, size_t bytes) {
    for (size_t done = 0; done < bytes; done += PIECE_BYTES) {
        const size_t piece = vxl_min_size(bytes - done, PIECE_BYTES);
        VXL_TRY(parse_piece(xml, data + done, piece, false));
        xml->fed_bytes += piece;
        VXL_TRY(check_tag_length(xml));
        VXL_TRY(vxl_poll(xml->context));
    }
    return VXL_OK;
}

vxl_status vxl_xml_parse(vxl_context *context, const vxl_xml_handlers *handlers, void *user,
                         vxl_status (*supply)(void *input, vxl_xml *xml), void *input) {
    VXL_TRY(vxl_library_load(context, &expat_library));
    vxl_xml xml = {context, *handlers, user, expat.XML_ParserCreate_MM(handlers->encoding, NULL, NULL)};
    if (!xml.parser)
        return VXL_OUT_OF_MEMORY(context);
    expat.XML_SetUserData(xml.parser, &xml);
    expat.XML_SetElementHandler(xml.parser, on_start, on_end);
    expat.XML_SetCharacterDataHandler(xml.parser, handlers->text ? on_text : NULL);
    expat.XML_SetStartDoctypeDeclHandler(xml.parser, on_doctype);
    vxl_status status = supply(input, &xml);
    if (status == VXL_OK)
        status = parse_piece(&xml, "", 0, true);
    expat.XML_ParserFree(xml.parser);
    return status;
}

vxl_xml_range vxl_xml_current_range(const vxl_xml *xml) {
    return (vxl_xml_range){(size_t)expat.XML_GetCurrentByteIndex(xml->parser),
                           (size_t)expat.XML_GetCurrentByteCount(xml->parser)};
}

#else

vxl_status vxl_xml_parse(vxl_context *context, const vxl_xml_handlers *handlers, void *user,
                         vxl_status (*supply)(void *input, vxl_xml *xml), void *input) {
    (void)handlers, (void)user, (void)supply, (void)input;
    return VXL_FAIL_WITHOUT(context, "XML", "Expat");
}

vxl_status vxl_xml_feed(vxl_xml *xml, const char *data, size_t bytes) {
    (void)data, (void)bytes;
    return VXL_FAIL_WITHOUT(xml->context, "XML", "Expat");
}

vxl_xml_range vxl_xml_current_range(const vxl_xml *xml) {
    (void)xml;
    return (vxl_xml_range){0};
}

#endif
