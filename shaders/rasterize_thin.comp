#version 450 core
#define THIN 1
#define ALPHA_TESTED 0
#include "rasterize.glsl"
