// What the library throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace scatter {

/// A failure that takes the data or the machine to detect.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A request that is wrong in itself, whatever the data.
struct UsageError : Error {
  using Error::Error;
};

/// A wrong option. `key` is its dotted path, spelled as in a job file.
struct OptionError : UsageError {
  OptionError(std::string option, std::string why)
      : UsageError(option + ": " + why), key(std::move(option)), reason(std::move(why)) {}
  std::string key;
  std::string reason;
};

/// The memory limit, or the machine, has no room for an allocation.
struct MemoryError : Error {
  using Error::Error;
};

/// The first row of a batch that cannot be used.
struct RowError : Error {
  /// Besides these three, `column` can be a position in `Rows::keys`.
  static constexpr int kValues = 8;
  static constexpr int kOperand = 9;
  static constexpr int kWeights = 10;

  RowError(std::int64_t bad_row, int bad_column, std::string why)
      : Error("row " + std::to_string(bad_row) + ": " + why),
        row(bad_row),
        column(bad_column),
        reason(std::move(why)) {}
  std::int64_t row;
  int column;
  std::string reason;
};

}  // namespace scatter
