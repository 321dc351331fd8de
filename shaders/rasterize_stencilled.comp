#version 450 core
#define STENCILLED 1
#include "rasterize.glsl"
