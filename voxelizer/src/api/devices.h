/* Which back end a context uses. */
#pragma once

#include "pipeline/backend.h"

/* The context's back end, which this starts if need be. It may not be ready yet. */
vxl_status vxl_context_backend(vxl_context *context, vxl_backend **backend);
