#include "rasterize.glsl"
