#pragma once

// Who this process is, and what it may open.

#include <filesystem>
#include <optional>
#include <string>

namespace gpucheck::os {

bool is_root();

/// Nothing for a user id that the user database does not know, as in many containers.
std::optional<std::string> user_name();

/// What came of really opening a device node for reading and writing.
struct NodeAccess {
  std::string path;
  int error = 0;  ///< errno
  unsigned mode = 0;
  unsigned group_id = 0;
  std::optional<std::string> group;
  bool is_member_now = false;        ///< this process has the node's group
  bool is_member_on_record = false;  ///< the group database gives it to the user
};

/// A kernel driver can block this for good, so only a worker may call it.
NodeAccess try_node(const std::filesystem::path& sysroot, const std::string& path);

/// Whether the directory exists and can be written to, or could be made.
bool could_write_in(std::filesystem::path directory);

/// A directory for this user alone among the temporary files, made if need be.
std::optional<std::filesystem::path> private_directory(const std::string& name);

}  // namespace gpucheck::os
