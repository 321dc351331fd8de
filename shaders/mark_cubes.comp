#include "mark.glsl"
