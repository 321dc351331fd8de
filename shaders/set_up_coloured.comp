#define COLOURED
#include "set_up.glsl"
