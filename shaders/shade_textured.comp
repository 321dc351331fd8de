#version 450 core
#define TEXTURED 1
#include "shade.glsl"
