// What the program does about signals. The library leaves them to its caller.
#pragma once

namespace braggbench::app {

// From now on Ctrl-C and its like remove unfinished files before they end the program, and a crash
// or an endless loop within HDF5 ends it as bad input does. A signal that is ignored stays so.
void handle_signals();

// Makes a full disk, or a limit on a file's size, a plain error. Call this before HDF5 starts.
void survive_full_disks();

}  // namespace braggbench::app
