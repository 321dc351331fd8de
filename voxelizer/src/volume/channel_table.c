#include "volume/channels.h"

const vxl_channel_type vxl_id_channel = {"id", "object ids", .is_label = true};

#define POINT_TO(name) &vxl_##name##_channel,
const vxl_channel_type *const vxl_channel_types[VXL_CHANNEL_COUNT] = {VXL_CHANNELS(POINT_TO)};
