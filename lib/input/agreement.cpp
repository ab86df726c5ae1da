#include "input/agreement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "input/particles/openpmd.hpp"
#include "input/particles/snapshot.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

constexpr const char* kStepChoices = "`steps: separate` for a result of each, or `steps: sum` to join them all";

/// Whether a result takes a species from whichever iterations the files have.
bool leaves_iteration_open(const ResultSpec& result) {
  const auto is_name = [](const std::string& species) { return species.find('/') == std::string::npos; };
  return !result.iteration && std::ranges::any_of(result.particles, is_name);
}

}  // namespace

void Agreement::check_time(hid_t file) {
  if (job_.steps) return;
  if (is_openpmd(file)) return check_iterations(file);
  const auto time = snapshot_time(file);
  if (!time) return;
  if (!time_) time_.emplace(hdf5::file_name(file), *time);
  if (*time == time_->second) return;
  throw Error(fmt::format("{} is a snapshot at time {}, and {} at time {}. Name one snapshot, or set {}", time_->first,
                          time_->second, hdf5::file_name(file), *time, kStepChoices));
}

void Agreement::check_iterations(hid_t file) {
  if (std::ranges::none_of(job_.results, leaves_iteration_open)) return;
  const std::vector<Moment> moments = openpmd_iterations(file);
  if (moments.size() > 1) {
    std::vector<std::string> numbers;
    numbers.reserve(moments.size());
    for (const Moment& moment : moments) numbers.push_back(std::to_string(moment.iteration));
    throw Error(fmt::format("{} has several iterations; set `iteration` to one of {}, or set {}", hdf5::file_name(file),
                            listed(numbers), kStepChoices));
  }
  if (moments.empty()) return;
  if (!iteration_) iteration_.emplace(hdf5::file_name(file), moments[0]);
  const Moment &first = iteration_->second, &own = moments[0];
  if (own.iteration == first.iteration && own.time == first.time) return;
  throw Error(fmt::format(
      "{} holds iteration {} at time {}, and {} iteration {} at time {}. Choose one, by `iteration` or by its file, or "
      "set {}",
      iteration_->first, first.iteration, first.time, hdf5::file_name(file), own.iteration, own.time, kStepChoices));
}

void Agreement::check_columns(std::size_t result, const Binding& binding, const Species& species) {
  for (const StoredColumn* column : binding.stored_columns()) {
    const std::string& path = column->name;
    const Key key{result, path.starts_with(species.path + "/") ? path.substr(species.path.size()) : path};
    const auto check = [&](std::map<Key, Statement>& first_statements, const std::string& text, const char* verb,
                           const char* advice) {
      if (text.empty()) return;
      const Statement own{hdf5::file_name(species.file), path, text};
      const Statement& first = first_statements.try_emplace(key, own).first->second;
      if (first.text == text) return;
      throw Error(fmt::format("{0}, {1} {2} '{3}', but {4}, {5} {2} '{6}'. {7}", first.file, first.column, verb,
                              first.text, own.file, path, text, advice));
    };
    check(units_, column->meaning.units, "is in", "No unit is converted; `decode: false` joins the stored numbers");
    check(names_, fmt::format("{}", fmt::join(column->meaning.names, ", ")), "holds pandas's column",
          "Name the column itself, as in /frame/energy");
  }
}

}  // namespace scatter::input
