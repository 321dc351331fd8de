#define TEXTURED
#include "shade.glsl"
