// For the channels other than the colour, and for a colour to which emission is added.
#define TEXTURED
#define HAS_ALPHA
#define CHANNELS
#include "shade.glsl"
