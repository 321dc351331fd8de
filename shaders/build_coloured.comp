#version 450 core
#define COLOURED 1
#include "build.glsl"
