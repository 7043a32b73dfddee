#include "destination.hpp"

#include <system_error>
#include <utility>

#include "quantities.hpp"

namespace gpucheck::cli {

Destination::Destination(std::string flag, std::string path)
    : flag_(std::move(flag)), path_(std::move(path)) {
  try {
    file_.emplace(path_);
  } catch (const std::system_error& error) {
    refuse({flag_, path_}, "cannot write there: " + error.code().message());
  }
}

void Destination::write(std::string_view content) const { put(&os::OutputFile::write, content); }

void Destination::append(std::string_view content) const { put(&os::OutputFile::append, content); }

void Destination::put(void (os::OutputFile::*how)(std::string_view) const,
                      std::string_view content) const {
  try {
    ((*file_).*how)(content);
  } catch (const std::system_error& error) {
    refuse({flag_, path_}, "writing failed: " + error.code().message());
  }
}

}  // namespace gpucheck::cli
