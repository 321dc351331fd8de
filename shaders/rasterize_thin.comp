#version 450 core
#define THIN 1
#define STENCILLED 0
#include "rasterize.glsl"
