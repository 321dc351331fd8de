#version 450 core
#define ALPHA_TESTED 1
#include "rasterize.glsl"
