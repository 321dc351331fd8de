/* The part of a pane that can show anything, in bands of rows. The compute passes run only there, because a
 * software renderer spends nearly as long on a pixel of background as on any other. */
#pragma once

#include "draw/program.h"
#include "view.h"

enum { MAX_BANDS = 256 };

typedef struct coverage {
    const pane *pane;
    int height, band_rows;
    int first_column[MAX_BANDS], end_column[MAX_BANDS];
} coverage;

void find_coverage(coverage *covered, const document *shown, const view *how, const pane *part, int height);
/* Runs a pass of shaders/pixels.glsl, and lets what follows see its results. */
void run_on_coverage(const coverage *covered, GLuint program);
