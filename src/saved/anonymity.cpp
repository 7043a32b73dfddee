#include <algorithm>
#include <cctype>

#include "gpucheck/model/json.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/saved/saved_runs.hpp"

namespace gpucheck::saved {
namespace {

constexpr std::string_view kRemoved = "(removed)";

bool is_alphanumeric(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; }

// Only these keys hold free text. The others hold ids and enum values, which must stay intact even
// if the machine is called "gpu" or "host".
bool is_free_text(std::string_view key) {
  constexpr std::array kKeys = {
      "cause",           "failed_calls", "libraries", "evidence", "fix",
      "detail",          "reason",       "summary",   "subject",  "error",
      "value",           "hostname",     "source",    "os",       "allocation_failure",
      "compiler_options"};
  return std::ranges::find(kKeys, key) != kKeys.end();
}

void remove_word(std::string& text, const std::string& word) {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos;) {
    const std::size_t end = at + word.size();
    if ((at > 0 && is_alphanumeric(text[at - 1])) || is_alphanumeric(text[end])) {
      ++at;
    } else {
      text.replace(at, word.size(), kRemoved);
      at += kRemoved.size();
    }
  }
}

void remove_uuids(std::string& text) {
  constexpr std::string_view kForm = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  const auto fits = [](char form, char byte) {
    return form == '-' ? byte == '-' : std::isxdigit(static_cast<unsigned char>(byte)) != 0;
  };
  for (std::size_t at = 0; at + kForm.size() <= text.size(); ++at) {
    if (std::equal(kForm.begin(), kForm.end(), &text[at], fits))
      text.replace(at, kForm.size(), kRemoved);
  }
  // AMD's UUID format, and NVIDIA's when it is abbreviated.
  for (const std::string_view lead : {"GPU-", "MIG-"}) {
    for (std::size_t at = 0; (at = text.find(lead, at)) != std::string::npos;) {
      at += lead.size();
      const std::size_t length =
          std::min(text.find_first_not_of("0123456789abcdef-", at), text.size()) - at;
      if (length >= 6) text.replace(at, length, kRemoved);
    }
  }
}

// A saved run does not record the user name, but a path or doctor's advice may reveal it.
void collect_users(const std::string& text, std::vector<std::string>& names) {
  constexpr std::string_view kHome = "/home/";
  for (std::size_t at = 0; (at = text.find(kHome, at)) != std::string::npos;) {
    at += kHome.size();
    const std::string path = text.substr(at, text.find_first_of(":,;'\") \n", at) - at);
    names.push_back(path.substr(0, path.find('/')));
    // The full path, since a home directory may be nested deeper.
    names.push_back(std::string(kHome) + path);
  }
  // On Windows, user names may contain spaces, and paths may use either slash.
  for (const std::string_view users : {":\\users\\", ":/users/"}) {
    for (std::size_t at = 0; (at = lower_case(text).find(users, at)) != std::string::npos;) {
      at += users.size();
      names.push_back(text.substr(at, text.find_first_of("\\/;\"\n", at) - at));
    }
  }
  for (const std::string& line : split(text, "\n")) {
    if (contains(line, "usermod -aG") && !contains(line, "$USER"))
      names.push_back(split(line, " '").back());
  }
}

}  // namespace

void anonymise(Report& report, std::vector<std::string> names) {
  for (std::optional<std::string>* name : {&report.system.hostname, &report.system.node}) {
    if (*name) names.insert(names.end(), {**name, (*name)->substr(0, (*name)->find('.'))});
    name->reset();
  }
  if (const auto* comparison = std::get_if<Comparison>(&report.payload)) {
    for (const ComparedRun& run : comparison->runs) names.push_back(run.hostname);
  }
  const auto forget = [](GpuReadings& gpu) { gpu.uuid.reset(); };
  for (Device& device : report.devices) device.uuid.reset();
  if (auto* watch = std::get_if<WatchPayload>(&report.payload))
    std::ranges::for_each(watch->gpus, forget);
  if (auto* program = std::get_if<ProgramPayload>(&report.payload)) {
    if (auto& use = program->command_use) {
      names.insert(names.end(), {file_name_of(use->command.at(0)), use->program_name()});
      use->command = {std::string(kRemoved)};
      for (std::string& library : use->libraries) library = file_name_of(library);
    }
  }
  for (Result& result : report.results) {
    if (result.idle) forget(*result.idle);
    if (result.loaded) forget(*result.loaded);
  }

  Json json = report;
  each_string(json, [&](std::string_view, const std::string& text) { collect_users(text, names); });
  std::erase_if(names, [](const std::string& name) {
    return name.size() < 2 || name == "root" || name == kRemoved;
  });
  // Longest first, so that a home directory is removed before the user name that it contains.
  std::ranges::sort(names,
                    [](const auto& one, const auto& other) { return one.size() > other.size(); });
  each_string(json, [&](std::string_view key, std::string& text) {
    remove_uuids(text);
    if (!is_free_text(key) && file_name_of(text) == text) return;
    for (const std::string& name : names) {
      if (is_free_text(key) || key == "name" || file_name_of(name) != name) remove_word(text, name);
    }
  });
  report = json;
}

}  // namespace gpucheck::saved
