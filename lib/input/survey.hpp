// The first look at all input files: which rows there are, and in what order they are read.
#pragma once

#include "input/binding.hpp"
#include "input/input.hpp"

namespace scatter::input {

/// What the files say about one result.
struct Findings {
  /// Where its columns were first found, for messages. Empty if its species have no particles anywhere.
  std::string file{}, positions{}, values{};
  i64 rows = 0;
  int dimensions = 0;
  int components = 0;
  /// Of `values`, over all files.
  std::optional<StoredType> type{};
  bool weighted = false;
  /// `BoxSize` on each axis, if the job leaves the box to the file.
  std::vector<double> box{};
  GridOrigin origin{};
  std::vector<std::string> key_units{};
  std::string value_unit{};
  /// What `pick` holds, over all files.
  Pick pick{.floats = false};
};

struct Survey {
  std::vector<std::filesystem::path> files{};
  std::vector<SourceFile> sources{};
  std::vector<Segment> segments{};
  std::vector<Moment> series{};
  std::vector<Findings> results{};
  std::set<std::string> decodings{};
  std::vector<std::string> notes{};
};

Survey survey_input(const Job& job);

/// Fills in what the result leaves to the input, and checks the rest against it.
void complete(ResultSpec& result, const Findings& found, const Binding& initial);

}  // namespace scatter::input
