#pragma once

// For a person who starts gpucheck without a shell.

#include <filesystem>
#include <vector>

namespace gpucheck::os {

/// Whether a file manager, an archiver or a browser started this process in a window of its own,
/// which will vanish with it. Never so from a shell, a script or a scheduler.
bool was_double_clicked();

/// Folders where the user would look for a saved file, the most likely first.
std::vector<std::filesystem::path> user_folders();

/// Returns when a key is pressed, or when the window is being closed.
void wait_for_key();

}  // namespace gpucheck::os
