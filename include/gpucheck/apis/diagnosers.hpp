#pragma once

// The catalogue of each API's diagnosis rules. It is separate, because the rules depend on doctor.

#include <memory>

#include "gpucheck/doctor/diagnoser.hpp"

namespace gpucheck::apis {

/// Creates the diagnoser for the API that `discovery` describes.
std::unique_ptr<doctor::Diagnoser> make_diagnoser(doctor::Evidence evidence,
                                                  const Discovery& discovery);

}  // namespace gpucheck::apis
