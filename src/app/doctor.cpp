#include "health_check.hpp"
#include "survey.hpp"

namespace gpucheck::app {

Report doctor(const Invocation& invocation, const devices::DeviceFilter& filter) {
  return execute(invocation, DoctorPayload(), [&](const Context& context, DoctorPayload& payload) {
    HealthCheck(context, filter).around([&] {
      Survey(context, filter, thorough_survey()).diagnose(payload);
    });
  });
}

}  // namespace gpucheck::app
