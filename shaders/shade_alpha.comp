#version 450 core
#define TEXTURED 1
#define HAS_ALPHA 1
#include "shade.glsl"
