/* An EXR's header. We read it ourselves: the library's C interface does not list channels, and it allocates
 * whatever a header asks for. */
#pragma once

#include "import/images/decoding.h"

typedef struct vxl_exr_header {
    int32_t window[4]; /* of the data: left, top, right and bottom, all included */
    bool is_only_red;  /* so it is grey */
} vxl_exr_header;

/* Of the first part. It sets the image's size too. */
vxl_status vxl_read_exr_header(vxl_decoding *image, vxl_exr_header *header);
