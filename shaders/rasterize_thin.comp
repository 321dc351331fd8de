#define THIN
#include "rasterize.glsl"
