#define THIN
#define ALPHA_TESTED
#include "rasterize.glsl"
