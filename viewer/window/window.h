/* The interactive viewer. */
#pragma once

#include "view.h"

/* Until the window is closed. Says why if it fails. */
bool run_window(subject *shown, const view *first_view, int width, int height);
