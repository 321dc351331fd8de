#define COLOURED
#define TEXTURED
#define HAS_ALPHA
#include "set_up.glsl"
