#define COLOURED
#define TEXTURED
#include "set_up.glsl"
