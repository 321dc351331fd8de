#define TEXTURED
#define HAS_ALPHA
#include "shade.glsl"
