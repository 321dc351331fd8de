/* Streaming XML, with Expat. A document may not define entities, so nothing expands and no other file is
 * read. A message about its content starts with "line N: ". */
#pragma once

#include "base/context.h"

enum {
    VXL_XML_MAX_DEPTH = 2048, /* above the limit for a scene's nodes, which some formats nest as elements */
    VXL_XML_MAX_TAG_MIB = 8   /* for one tag or comment; text may have any length */
};

typedef struct vxl_xml vxl_xml;

/* Any callback may be NULL. All text is UTF-8, and lasts for the call. The first failure ends the parsing,
 * and the line's number is put before its message if it is VXL_ERROR_DATA or VXL_ERROR_LIMIT. */
typedef struct vxl_xml_handlers {
    /* `attributes` has a name and a value for each, then NULL. Names are as written, and xmlns is an
     * attribute like any other. */
    vxl_status (*start)(void *user, const vxl_xml *xml, const char *name, const char **attributes);
    vxl_status (*end)(void *user, const vxl_xml *xml, const char *name);
    /* An element's text may come in any number of pieces, which do not end in a zero. */
    vxl_status (*text)(void *user, const vxl_xml *xml, const char *text, size_t bytes);
    /* If not NULL, it replaces what the document says: "UTF-8", "UTF-16", or "ISO-8859-1", in which any byte
     * above 127 is valid. */
    const char *encoding;
} vxl_xml_handlers;

/* Parses a document. `supply` gets `input`, and gives all of the document to vxl_xml_feed(), in any number of
 * pieces. It can be cancelled. */
vxl_status vxl_xml_parse(vxl_context *context, const vxl_xml_handlers *handlers, void *user,
                         vxl_status (*supply)(void *input, vxl_xml *xml), void *input);
vxl_status vxl_xml_feed(vxl_xml *xml, const char *data, size_t bytes);

typedef struct vxl_xml_range {
    size_t offset, bytes;
} vxl_xml_range;

/* For callbacks: where the tag or the text is in the input. The start of <a/> has the whole tag, and its end
 * has no bytes and lies just after it. */
vxl_xml_range vxl_xml_current_range(const vxl_xml *xml);
/* For callbacks: the depth of the current element, which is 1 for the root. */
uint32_t vxl_xml_depth(const vxl_xml *xml);

/* The value of the attribute of that name, or NULL. */
const char *vxl_xml_attribute(const char **attributes, const char *name);
