#include <fmt/format.h>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/os/pci.hpp"
#include "gpucheck/os/screen.hpp"
#include "gpucheck/os/system.hpp"
#include "gpucheck/os/terminal.hpp"
#include "gpucheck/render/readings.hpp"
#include "gpucheck/render/text.hpp"
#include "gpucheck/telemetry/monitor.hpp"
#include "output.hpp"
#include "watching.hpp"

namespace gpucheck::cli {
namespace {

Finding nothing_to_watch(const Context& context, const telemetry::Monitor& monitor) {
  Finding finding{.code = "no_sensors",
                  .cause = "There is no GPU with sensors to watch.",
                  .evidence = monitor.problems(),
                  .fix = "$ gpucheck doctor"};
  const auto cards = os::pci_gpus(context.options.sysroot);
  if (cards.empty()) finding.evidence.insert(finding.evidence.begin(), "no GPU is on the PCI bus");
  for (const os::PciGpu& card : cards) {
    finding.evidence.push_back(
        fmt::format("{} has {}", card.address,
                    card.driver ? "the driver " + *card.driver : "no kernel driver"));
  }
  return finding;
}

// Where the samples go: the live view or lines on stdout, and lines in the --output file.
class Viewer {
 public:
  Viewer(const Context& context, const WatchOptions& options)
      : context_(context), options_(options) {
    const bool is_plain = !context.options.is_json() && !options.csv && !context.options.quiet;
    // A view that vanishes after a few samples would show nothing.
    if (is_plain && !options.count && os::terminal_columns(os::kStandardOutput)) screen_.emplace();
  }

  void show(const Report& report) {
    const SharedOptions& shared = context_.options;
    const std::string lines =
        shared.is_json() ? json_text(report, true)
        : options_.csv   ? (is_first_ ? render::csv_header() : "") + render::csv_rows(report)
                         : render::sample_line(report);
    if (context_.file) {
      const std::string saved =
          lower_case(*shared.output).ends_with(".json") ? json_text(report, true) : lines;
      is_first_ ? context_.file->write(saved) : context_.file->append(saved);
    }
    is_first_ = false;
    if (screen_) {
      constexpr std::size_t kWidestHistory = 256;
      history_.push_back(report.gpus);
      if (history_.size() > kWidestHistory) history_.pop_front();
      draw();
    } else if (shared.is_json() || options_.csv || !shared.quiet) {
      os::write_all(os::kStandardOutput, lines);
    }
  }

  // False if the user has had enough.
  bool wait_until(Clock::time_point time) {
    // A signal cuts a nap short; a new size or the deadline is noticed only after it.
    const std::chrono::milliseconds glance(screen_ || context_.options.timeout ? 250 : 1000);
    while (Clock::now() < time) {
      context_.supervisor.checkpoint();
      const auto nap =
          std::min(glance, std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now()));
      if (!screen_) {
        os::wait_for_input({}, std::max(nap, std::chrono::milliseconds(0)));
      } else if (screen_->wait_for_quit(std::max(nap, std::chrono::milliseconds(0)))) {
        return false;
      } else if (os::Screen::size() != size_) {
        draw();
      }
    }
    return true;
  }

 private:
  void draw() {
    size_ = os::Screen::size();
    render::Style style = screen_style(context_.options, os::kStandardOutput);
    style.columns = size_.columns;
    os::Screen::draw(render::live_view(history_, size_.rows, style));
  }

  const Context& context_;
  const WatchOptions& options_;
  std::optional<os::Screen> screen_;
  os::Screen::Size size_;
  render::History history_;
  bool is_first_ = true;
};

}  // namespace

void watch_sensors(const Context& context, const WatchOptions& options) {
  Report& report = context.report;
  telemetry::Monitor monitor(context.supervisor, context.options.sysroot);
  if (monitor.sample().empty()) {
    escalate(report, Status::no_device);
    report.findings.push_back(nothing_to_watch(context, monitor));
    return;
  }

  const auto interval =
      std::chrono::duration_cast<Clock::duration>(options.interval.value_or(Seconds(1)));
  // The sample above was for the counters, which give rates only from their second.
  const auto start =
      Clock::now() + std::min<Clock::duration>(interval, std::chrono::milliseconds(100));
  os::wait_for_input({}, std::chrono::ceil<std::chrono::milliseconds>(start - Clock::now()));
  context.ending.has_lines = true;
  try {
    Viewer viewer(context, options);
    auto next = start;
    for (std::uint64_t taken = 1;; ++taken) {
      Report sample = report;
      sample.gpus = monitor.sample();
      sample.system.time = os::utc_time();
      sample.elapsed_seconds = Seconds(Clock::now() - start).count();
      sample.summary = render::summary(sample);
      viewer.show(sample);
      next = std::max(next + interval, Clock::now());
      if (taken == options.count || !viewer.wait_until(next)) return;
    }
  } catch (const std::system_error& error) {
    throw UsageError("cannot write to stdout: " + error.code().message());
  }
}

}  // namespace gpucheck::cli
