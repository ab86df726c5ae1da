#include "input/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "input/particles/openpmd.hpp"
#include "input/particles/snapshot.hpp"

namespace scatter::input {

void SeriesFinder::enter(const std::filesystem::path& path, hid_t file) {
  in_file_.clear();
  const auto note = [&](std::size_t position, const Step& own) {
    if (in_file_.emplace_back(position) == steps_.size()) steps_.push_back(own);
    const Step& first = steps_[position];
    if (!std::islessgreater(first.moment.time, own.moment.time)) return;
    throw Error(fmt::format("{} and {} hold the same step, but at the times {} and {}", first.file.string(),
                            path.string(), first.moment.time, own.moment.time));
  };
  for (const Moment& moment : is_openpmd(file) ? openpmd_iterations(file) : std::vector<Moment>{})
    note(iterations_.try_emplace(moment.iteration, steps_.size()).first->second, {moment, path});
  if (!in_file_.empty()) return;
  const std::filesystem::path name = piece_count(file) > 1 ? snapshot_name(path) : path;
  note(snapshots_.try_emplace(name, steps_.size()).first->second,
       {{.time = snapshot_time(file).value_or(std::nan(""))}, path});
}

std::size_t SeriesFinder::step_of(const std::optional<Moment>& moment) const {
  if (in_file_.size() == 1) return in_file_[0];
  if (moment && iterations_.contains(moment->iteration)) return iterations_.at(moment->iteration);
  throw Error(steps_[in_file_[0]].file.string() +
              " has several iterations, so with `steps: separate` each result needs `particles`");
}

std::vector<Moment> SeriesFinder::finish(std::vector<Segment>& segments) const {
  const bool are_iterations = std::ranges::all_of(steps_, [](const Step& step) { return step.moment.is_iteration; });
  std::vector<std::size_t> order(steps_.size()), position(steps_.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::none_of(steps_, [](const Step& step) { return std::isnan(step.moment.time); })) {
    std::ranges::sort(order, {}, [&](std::size_t k) {
      return std::tuple(steps_[k].moment.seconds(), steps_[k].moment.iteration, k);
    });
  }
  std::vector<Moment> series;
  for (const std::size_t k : order) {
    position[k] = series.size();
    series.push_back(steps_[k].moment);
    if (!are_iterations) series.back().iteration = static_cast<i64>(position[k]);
  }
  std::vector<std::vector<Segment>> by_step(series.size());
  for (Segment& segment : std::exchange(segments, {})) {
    segment.step = position[segment.step];
    by_step[segment.step].push_back(std::move(segment));
  }
  for (std::vector<Segment>& step : by_step) std::ranges::move(step, std::back_inserter(segments));
  return series;
}

}  // namespace scatter::input
