#include "depth.glsl"
