#pragma once

// The part of the catalogue that stands above doctor: each API's rules.

#include <memory>

#include "gpucheck/doctor/diagnoser.hpp"

namespace gpucheck::apis {

/// That of the API which the discovery is of.
std::unique_ptr<doctor::Diagnoser> make_diagnoser(doctor::Evidence evidence,
                                                  const Discovery& discovery);

}  // namespace gpucheck::apis
