#include "run/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "text/text.hpp"

namespace scatter {

Progress::Progress(const std::string& activity, std::string unit, i64 total, bool shown)
    : activity_(printable(activity)),
      unit_(std::move(unit)),
      total_(total),
      shown_(shown),
      terminal_(isatty(STDERR_FILENO) == 1),
      next_(terminal_ ? 0.3 : 5) {}

Progress::~Progress() {
  if (bar_drawn_) std::fputs("\r\033[K", stderr);
}

void Progress::update(i64 done) {
  const double now = clock_.seconds();
  if (!shown_ || now < next_ || done <= 0) return;
  next_ = now + (terminal_ ? 0.1 : std::min(now, 60.0));
  const double part = static_cast<double>(done) / static_cast<double>(total_);
  const std::string left = format_duration(now * (1 - part) / part);
  std::string line;
  if (terminal_) {
    constexpr int kWidth = 30;
    const std::string bar(static_cast<std::size_t>(part * kWidth), '#');
    line = fmt::format("\r{} [{:.<{}}] {:3.0f}%, {} left\033[K", activity_, bar, kWidth, 100 * part, left);
    bar_drawn_ = true;
  } else {
    line = fmt::format("{}: {:.0f}%, {} of {} {} in {}, {} left\n", activity_, 100 * part, done, total_, unit_,
                       format_duration(now), left);
  }
  std::fputs(line.c_str(), stderr);  // A log that cannot be written must not stop the run.
}

std::string format_duration(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", 1000 * seconds);
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  const auto whole = static_cast<i64>(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace scatter
