#pragma once

// Which APIs work and which fail, on one card and on the whole machine.

#include <optional>
#include <string>
#include <vector>

#include "gpucheck/model/report.hpp"

namespace gpucheck::render {

using Apis = std::vector<Api>;

/// Each list is in the catalogue's order.
struct ApiLists {
  Apis working;
  Apis failing;   ///< it failed, or gave a wrong result
  Apis absent;    ///< it shows no device for the card
  Apis untested;  ///< it shows a device, on which nothing was run
};

/// Inserts the API in the catalogue's order, unless the list has it.
void insert(Apis& apis, Api api);

/// "OpenCL, CUDA and Vulkan".
std::string titles_of(const Apis& apis, std::string_view conjunction = "and");

/// The cards that the command ran, or that it should have been able to run.
std::vector<Card> tested_cards(const Report& report);

ApiLists api_lists(const Report& report, const Card& card);

/// "OpenCL and CUDA work", for the GPUs. Where no GPU passed, it is about the other devices.
std::string what_works(const Report& report);

/// The headline, where an API fails on a card beside one that works, or no API reaches a card.
std::optional<std::string> api_verdict(const Report& report);

}  // namespace gpucheck::render
