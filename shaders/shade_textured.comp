#version 450 core
#define TEXTURED 1
#define HAS_ALPHA 0
#include "shade.glsl"
