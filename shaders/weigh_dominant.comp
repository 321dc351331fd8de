#define DOMINANT
#include "weigh.glsl"
