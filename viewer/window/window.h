/* The interactive viewer. */
#pragma once

#include "view.h"

/* Runs until the window is closed. Reports its own failure. */
bool run_window(document *shown, const view *first_view, int width, int height);
