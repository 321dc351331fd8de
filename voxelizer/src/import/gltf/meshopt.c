/* EXT_meshopt_compression and KHR_meshopt_compression: buffer views that meshoptimizer decodes. */
#include "base/library.h"
#include "import/gltf/gltf.h"

#ifdef VXL_MESHOPT_FILE

#include <meshoptimizer.h>

#define FUNCTIONS(X)                                                                                         \
    X(meshopt_decodeVertexBuffer)                                                                            \
    X(meshopt_decodeIndexBuffer)                                                                             \
    X(meshopt_decodeIndexSequence)                                                                           \
    X(meshopt_decodeFilterOct) X(meshopt_decodeFilterQuat) X(meshopt_decodeFilterExp)
VXL_LIBRARY(meshopt, VXL_MESHOPT_FILE, FUNCTIONS);

/* This function is loaded apart from the rest, since only later versions have it. */
void meshopt_decodeFilterColor(void *buffer, size_t count, size_t stride); // NOLINT(readability-*)
#define COLOUR_FUNCTIONS(X) X(meshopt_decodeFilterColor)
VXL_LIBRARY(colour_filter, VXL_MESHOPT_FILE, COLOUR_FUNCTIONS);

enum { ATTRIBUTES, TRIANGLES, INDICES, MODE_COUNT };
enum { NO_FILTER, OCTAHEDRAL, QUATERNION, EXPONENTIAL, COLOUR, FILTER_COUNT };
/* No stream can grow more: in the densest, 2 bits stand for a byte of each of 256 vertices. */
enum { MAX_GROWTH = 1024, MAX_STRIDE = 256, ATTRIBUTES_VERSION_1 = 0xA1 };

typedef struct stream {
    vxl_gltf_bytes bytes;
    size_t count, stride;
    uint32_t mode, filter;
} stream;

/* The library aborts on what breaks these rules. */
static bool is_allowed(const stream *packed) {
    const size_t stride = packed->stride;
    if (packed->mode != ATTRIBUTES)
        return packed->mode < MODE_COUNT && packed->filter == NO_FILTER && (stride == 2 || stride == 4) &&
               (packed->mode == INDICES || packed->count % 3 == 0);
    if (packed->filter == NO_FILTER || packed->filter == EXPONENTIAL)
        return stride > 0 && stride % 4 == 0 && stride <= MAX_STRIDE;
    return packed->filter < FILTER_COUNT && (stride == 8 || (stride == 4 && packed->filter != QUATERNION));
}

static vxl_status damaged(const vxl_gltf *gltf, const vxl_json *view) {
    return VXL_GLTF_FAIL(gltf, "the meshopt data of bufferViews[%zu] is damaged; export it again",
                         vxl_gltf_number_of(gltf, VXL_GLTF_VIEWS, view));
}

static vxl_status describe(vxl_gltf *gltf, const vxl_json *view, const vxl_json *extension, stream *packed) {
    const char *filter = vxl_gltf_text(extension, "filter");
    packed->mode =
        vxl_index_of(vxl_gltf_text(extension, "mode"), VXL_NAMES("ATTRIBUTES", "TRIANGLES", "INDICES"));
    packed->filter = vxl_index_of(*filter ? filter : "NONE",
                                  VXL_NAMES("NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"));
    VXL_TRY(vxl_gltf_count(gltf, extension, "count", &packed->count));
    VXL_TRY(vxl_gltf_count(gltf, extension, "byteStride", &packed->stride));
    VXL_TRY(vxl_gltf_range(gltf, view, extension, &packed->bytes));
    VXL_TRY(vxl_gltf_fetch(gltf, &packed->bytes));
    if (!is_allowed(packed))
        return VXL_GLTF_FAIL(gltf, "bufferViews[%zu] has a mode, filter or byteStride that %s does not allow",
                             vxl_gltf_number_of(gltf, VXL_GLTF_VIEWS, view), extension->key);
    return packed->bytes.count > 0 && packed->count * packed->stride / MAX_GROWTH <= packed->bytes.count
               ? VXL_OK
               : damaged(gltf, view);
}

static vxl_status too_new(const vxl_gltf *gltf, const char *feature) {
    return VXL_FAIL(
        gltf->context, VXL_ERROR_FILE,
        "it uses the %s of KHR_meshopt_compression, which this system's meshoptimizer is too old to "
        "decode; build voxelizer with 0.25 or later, or export it with EXT_meshopt_compression",
        feature);
}

static vxl_status apply_filter(const vxl_gltf *gltf, const stream *packed, char *out) {
    const vxl_status status =
        packed->filter == COLOUR ? vxl_library_load(NULL, &colour_filter_library) : VXL_OK;
    if (status != VXL_OK)
        return status == VXL_ERROR_FILE ? too_new(gltf, "COLOR filter") : VXL_OUT_OF_MEMORY(gltf->context);
    if (packed->filter == OCTAHEDRAL)
        meshopt.meshopt_decodeFilterOct(out, packed->count, packed->stride);
    else if (packed->filter == QUATERNION)
        meshopt.meshopt_decodeFilterQuat(out, packed->count, packed->stride);
    else if (packed->filter == EXPONENTIAL)
        meshopt.meshopt_decodeFilterExp(out, packed->count, packed->stride);
    else if (packed->filter == COLOUR)
        colour_filter.meshopt_decodeFilterColor(out, packed->count, packed->stride);
    return VXL_OK;
}

/* Whether the library takes the shortest stream of that version, which has no vertices. */
static bool reads_version_1(void) {
    const unsigned char empty[25] = {ATTRIBUTES_VERSION_1};
    uint32_t unused = 0;
    return meshopt.meshopt_decodeVertexBuffer(&unused, 0, sizeof unused, empty, sizeof empty) == 0;
}

/* Decodes the view. Fails with VXL_ERROR_FILE if the library is lacking or too old. */
static vxl_status decode(vxl_gltf *gltf, const vxl_json *view, const vxl_json *extension,
                         vxl_gltf_content *content) {
    stream packed = {0};
    VXL_TRY(describe(gltf, view, extension, &packed));
    VXL_TRY(vxl_library_load(gltf->context, &meshopt_library));
    free(content->decoded);
    content->decoded = malloc(packed.count * packed.stride + 1);
    if (!content->decoded)
        return VXL_OUT_OF_MEMORY(gltf->context);
    const unsigned char *data = (const unsigned char *)packed.bytes.data;
    const int result = (packed.mode == ATTRIBUTES  ? meshopt.meshopt_decodeVertexBuffer
                        : packed.mode == TRIANGLES ? meshopt.meshopt_decodeIndexBuffer
                                                   : meshopt.meshopt_decodeIndexSequence)(
        content->decoded, packed.count, packed.stride, data, packed.bytes.count);
    if (result != 0 && packed.mode == ATTRIBUTES && *data == ATTRIBUTES_VERSION_1 && !reads_version_1())
        return too_new(gltf, "newer attribute encoding");
    if (result != 0)
        return damaged(gltf, view);
    VXL_TRY(apply_filter(gltf, &packed, content->decoded));
    content->bytes = (vxl_gltf_bytes){content->decoded, packed.count * packed.stride};
    return vxl_poll(gltf->context);
}

#else

static vxl_status decode(vxl_gltf *gltf, __attribute__((unused)) const vxl_json *view,
                         __attribute__((unused)) const vxl_json *extension,
                         __attribute__((unused)) vxl_gltf_content *content) {
    (void)VXL_FAIL_WITHOUT(gltf->context, "compressed with meshopt", "meshoptimizer");
    return VXL_ERROR_FILE;
}

#endif

vxl_status vxl_gltf_meshopt_view(vxl_gltf *gltf, const vxl_json *view, const vxl_json *extension,
                                 vxl_gltf_bytes *bytes) {
    vxl_gltf_content *content = NULL;
    VXL_TRY(vxl_gltf_content_of(gltf, VXL_GLTF_VIEWS, view, &content));
    vxl_status status = content->bytes.data ? VXL_OK : decode(gltf, view, extension, content);
    /* The view's own buffer serves instead, if it is more than a placeholder. */
    if (status == VXL_ERROR_FILE &&
        *vxl_gltf_text(vxl_gltf_peek(gltf, VXL_GLTF_BUFFERS, view, "buffer"), "uri"))
        status = vxl_gltf_range(gltf, view, view, &content->bytes);
    *bytes = content->bytes;
    return status;
}
