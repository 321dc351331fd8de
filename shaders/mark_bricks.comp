#version 450 core
#define BRICKS 1
#include "mark.glsl"
