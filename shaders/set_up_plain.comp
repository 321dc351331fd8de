#include "set_up.glsl"
