#version 450 core
#define THIN 1
#define STENCILLED 1
#include "rasterize.glsl"
