#include "import/images/images.h"

#include "scene/scene.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <vxl_stb.h>

#define MAX_IMAGE_TEXELS (1U << 28)

static vxl_status undecodable(vxl_context *context, const char *reason) {
    if (reason == vxl_stb_no_memory)
        return VXL_OUT_OF_MEMORY(context);
    if (strstr(reason, "large"))
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "it is larger than the limit of 32,768 a side and 268,435,456 texels; scale it down");
    return VXL_FAIL(context, VXL_ERROR_DATA, "it cannot be decoded (%s); save it as PNG or JPEG", reason);
}

/* With `pixels`, decodes to RGBA too. */
static vxl_status read_image(vxl_context *context, const vxl_input *input, int size[2], uint32_t **pixels) {
    vxl_mapping file = {0};
    if (!input->data)
        VXL_TRY(vxl_map_input(context, input, &file));
    const void *data = input->data ? input->data : file.data;
    const int bytes = (int)vxl_min_size(input->bytes, INT_MAX);
    const char *reason =
        pixels ? vxl_stb_decode(data, bytes, size, pixels) : vxl_stb_measure(data, bytes, size);
    vxl_unmap(&file);
    return reason ? undecodable(context, reason) : VXL_OK;
}

/* Nearly every image has its size near its start, so most need not be read twice. */
static bool measure_head(const vxl_input *file, int size[2]) {
    char head[1 << 15];
    const size_t bytes = vxl_min_size(file->bytes, sizeof head);
    return vxl_input_read(NULL, file, 0, head, bytes) == VXL_OK &&
           vxl_stb_measure_head(head, (int)bytes, size);
}

vxl_status vxl_measure_image(vxl_context *context, const vxl_input *file, uint32_t size[2]) {
    int stated[2] = {0};
    if (file->data || !measure_head(file, stated))
        VXL_TRY(read_image(context, file, stated, NULL));
    size[0] = (uint32_t)stated[0];
    size[1] = (uint32_t)stated[1];
    if (size[0] == 0 || size[1] == 0)
        return undecodable(context, "no pixels");
    if (size[0] > VXL_MAX_TEXTURE_SIDE || size[1] > VXL_MAX_TEXTURE_SIDE ||
        size[0] * size[1] > MAX_IMAGE_TEXELS)
        return undecodable(context, "too large");
    return VXL_OK;
}

vxl_status vxl_decode_image(vxl_context *context, const vxl_input *file, const uint32_t size[2],
                            vxl_row_sink sink) {
    int found[2] = {0};
    uint32_t *pixels = NULL;
    vxl_status status = read_image(context, file, found, &pixels);
    if (status == VXL_OK)
        status = (uint32_t)found[0] == size[0] && (uint32_t)found[1] == size[1]
                     ? sink.take(sink.user, pixels, size[1])
                     : undecodable(context, "its size is not the one that it states");
    free(pixels);
    return status;
}
