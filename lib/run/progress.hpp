// Progress on stderr: a bar on a terminal, else plain lines that grow rarer.
#pragma once

#include <string>

#include "core/numbers.hpp"
#include "run/stopwatch.hpp"

namespace scatter {

/// Work that ends soon shows nothing.
class Progress {
 public:
  Progress(const std::string& activity, std::string unit, i64 total, bool shown);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(i64 done);

 private:
  std::string activity_, unit_;
  i64 total_;
  bool shown_, terminal_, bar_drawn_ = false;
  Stopwatch clock_;
  double next_;
};

/// Such as "12 ms", "4.2 s" or "1 h 05 min".
std::string format_duration(double seconds);

}  // namespace scatter
