#include "gpucheck/apis/diagnosers.hpp"

#include <array>

#define API(folder)                                                                               \
  namespace gpucheck::doctor::folder {                                                            \
  std::unique_ptr<Diagnoser> make_diagnoser(Evidence evidence, const apis::Discovery& discovery); \
  }
#include "catalogue.inc"
#undef API

namespace gpucheck::apis {

std::unique_ptr<doctor::Diagnoser> make_diagnoser(doctor::Evidence evidence,
                                                  const Discovery& discovery) {
#define API(folder) &doctor::folder::make_diagnoser,
  constexpr std::array kMakers = {
#include "catalogue.inc"
  };
#undef API
  return kMakers.at(find(discovery.api()) - catalogue().data())(std::move(evidence), discovery);
}

}  // namespace gpucheck::apis
