#define HAS_ALPHA
#include "depth.glsl"
