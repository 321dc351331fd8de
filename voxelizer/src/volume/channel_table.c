#include "volume/channels.h"

#include "volume/colour.h"

const vxl_channel_type vxl_channel_types[VXL_CHANNEL_COUNT] = {
    [VXL_CHANNEL_COLOUR] = {"colours", .to_means = vxl_colours_to_means,
                            .from_means = vxl_colours_from_means},
    [VXL_CHANNEL_ID] = {"object ids", .is_label = true}};
