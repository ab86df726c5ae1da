// The rows of a batch as entries in host memory, where quantiles are selected.
#pragma once

#include "strategies/engine.hpp"

namespace scatter {

/// At most a strip of a CPU. An entry is one component of one row.
struct Entries {
  static constexpr int kMost = 256;

  int count;
  /// The slot times the components plus the component; or the number of a key range. Negative to leave the entry out.
  const i32* place;
  /// The value's order key. A weight that is not finite makes it that of NaN, and counts as zero.
  const i64* key;
  /// Null without weights.
  const double* weight;
};

class EntryReader {
 public:
  using Sink = std::function<void(int worker, const Entries&)>;

  /// The same limits, with the host's threads as its workers.
  static Context on_host(Context context);
  static i64 bytes_for(const Schedule& schedule);

  /// Calls `sink` on the host's threads, with workers as `on_host` counts them.
  void read(const Context& context, const Map& map, const Batch& rows, int components, bool weighted, const Sink& sink);

 private:
  Buffer staging_;
};

}  // namespace scatter
