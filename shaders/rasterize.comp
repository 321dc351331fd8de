#version 450 core
#define ALPHA_TESTED 0
#include "rasterize.glsl"
