#include "weigh.glsl"
