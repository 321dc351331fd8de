/* The shared libraries of file formats are loaded when a file first needs one. Linked, each would add up to
 * several milliseconds to the start of every job.
 *
 *     #define FUNCTIONS(X) X(WebPGetInfo) X(WebPDecodeRGBA)
 *     VXL_LIBRARY(webp, VXL_WEBP_FILE, FUNCTIONS);
 *     VXL_TRY(vxl_library_load(context, &webp_library));
 *     webp.WebPGetInfo(...);
 *
 * voxelizer_use_library() in cmake/libraries.cmake defines the file's name. */
#pragma once

#include "base/context.h"

#include <errno.h>
#include <stdatomic.h>

typedef struct vxl_library {
    const char *file;
    const char *names; /* of its functions, each ending in a zero; an empty one ends the list */
    void *functions;   /* a pointer for each of those */
    atomic_bool is_loaded;
} vxl_library;

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names that are declared
#define VXL_FUNCTION_POINTER(function) __typeof__(function) *function;
#define VXL_FUNCTION_NAME(function) #function "\0"
#define VXL_LIBRARY(name, file, FUNCTIONS)                                                                   \
    static struct { FUNCTIONS(VXL_FUNCTION_POINTER) } name;                                                  \
    static vxl_library name##_library = {file, FUNCTIONS(VXL_FUNCTION_NAME), &(name)}
// NOLINTEND(bugprone-macro-parentheses)

/* Loads the library for good. Any thread may call it, any number of times. VXL_ERROR_FILE if it is not
 * installed, with a message that starts with "it". */
static inline vxl_status vxl_library_load(vxl_context *caller, vxl_library *library) {
    vxl_cause cause;
    if (library->is_loaded ||
        vxl_load_functions(library->file, library->names, library->functions, &library->is_loaded, &cause))
        return VXL_OK;
    return errno == ENOMEM
               ? VXL_OUT_OF_MEMORY(caller)
               : VXL_FAIL(caller, VXL_ERROR_FILE, "it needs %s, which cannot be loaded (%s); install that",
                          library->file, cause.text);
}

/* For a build without `library`. `format` is what needs it, such as "WebP". */
#define VXL_FAIL_WITHOUT(context, format, library)                                                           \
    VXL_FAIL(context, VXL_ERROR_DATA,                                                                        \
             "it is " format ", and this voxelizer was built without " library "; build it with that, "      \
             "or convert the file")
