#define COLOURED
#define TEXTURED
#define HAS_ALPHA
#define CHANNELS
#include "set_up.glsl"
