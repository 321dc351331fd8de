#!/usr/bin/env python3
"""Is installed as the command `voxelizer`, and runs the program that the package carries.

It only finds the package, since importing that and NumPy would take longer than most jobs.
"""

import os
import sys
from importlib.util import find_spec

package = find_spec("voxelizer")
for folder in (package and package.submodule_search_locations) or []:
    program = os.path.join(folder, "_lib", "voxelizer")
    if os.path.isfile(program):
        os.execv(program, sys.argv)
sys.exit("voxelizer: error: its Python package was not found; install it again")
