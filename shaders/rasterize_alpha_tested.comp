#define ALPHA_TESTED
#include "rasterize.glsl"
