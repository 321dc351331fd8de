#version 450 core
#define THIN 1
#define ALPHA_TESTED 1
#include "rasterize.glsl"
