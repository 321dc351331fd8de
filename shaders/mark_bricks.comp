#define BRICKS
#include "mark.glsl"
