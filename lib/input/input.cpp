#include "input/input.hpp"

#include <fmt/core.h>

#include <numeric>
#include <scatter/accumulator.hpp>

#include "hdf5/file.hpp"
#include "input/segment_reader.hpp"
#include "input/survey.hpp"

namespace scatter {

using namespace input;

namespace {

enum class Purpose : std::uint8_t { segment, keys, initial };

/// A position more than 1% outside the box, in a row that no cut drops.
std::optional<double> stray_position(Rows rows, i64 count, const Settings& settings, const std::vector<double>& box) {
  rows.for_each([&](Column& column) { column = column.slice(0, count); });
  rows.count = count;
  const std::vector<std::array<double, 2>> extents = key_extents(rows, settings);
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    if (extents[axis][0] < -0.01 * box[axis]) return extents[axis][0];
    if (extents[axis][1] > 1.01 * box[axis]) return extents[axis][1];
  }
  return std::nullopt;
}

Column row_numbers(i64 first, i64 count, HostBuffers& buffers) {
  auto* const numbers = reinterpret_cast<i64*>(buffers.next(8 * count));
  in_ranges(count, kRowsPerTask,
            [=](i64 done, i64 rows) { std::iota(numbers + done, numbers + done + rows, first + done); });
  return {numbers, Type::int64, count};
}

}  // namespace

struct Input::State {
  [[nodiscard]] Binding bind(const hdf5::Handle& file, const Segment& segment, const Segment::Use& use) const {
    Binding binding = bind_result(results[use.result], *open_species(file, segment.species, use.group, decode));
    if (binding.rows != segment.rows) throw Error(hdf5::file_name(file) + " changed while the job was running");
    // Of several species, some may have no weights.
    if (survey.results[use.result].weighted && !binding.weights.present()) binding.weights = constant_formula(1.0);
    return binding;
  }

  /// Makes `reader` serve one segment, or one result's `initial`, with the bindings that `make` gives.
  template <class Make>
  SegmentReader& open(std::pair<Purpose, std::size_t> what, i64 bytes_per_row, const Make& make) {
    if (!reader || what != opened) {
      reader.reset();
      // Buffers of two layouts would add up to more than either was promised.
      if (std::exchange(buffer_layout, bytes_per_row) != bytes_per_row) buffers = {};
      reader.emplace(make());
      opened = what;
    }
    return *reader;
  }

  std::vector<ResultSpec> results;
  bool decode = true;
  Survey survey;
  std::vector<i64> initial_rows;
  std::optional<SegmentReader> reader;
  std::pair<Purpose, std::size_t> opened;
  HostBuffers buffers;
  i64 buffer_layout = 0;
};

Input::Input(Job& job) : state_(std::make_unique<State>()) {
  state_->survey = survey_input(job);
  for (std::size_t result = 0; result < job.results.size(); ++result) {
    Binding initial = bind_initial(job.results[result], files().front(), job.decode);
    if (initial.values.present() && initial.stored_columns().empty())
      job.results[result].initial = {.constant = std::exchange(initial, {}).values.values[0]->constant()};
    complete(job.results[result], state_->survey.results[result], initial);
    state_->initial_rows.push_back(initial.values.present() ? initial.rows : -1);
  }
  job.series = state_->survey.series;
  state_->results = job.results;
  state_->decode = job.decode;
}

Input::Input(Input&&) noexcept = default;
Input::~Input() = default;

const std::vector<std::filesystem::path>& Input::files() const { return state_->survey.files; }
const std::vector<SourceFile>& Input::sources() const { return state_->survey.sources; }
const std::set<std::string>& Input::decodings() const { return state_->survey.decodings; }
const std::vector<std::string>& Input::notes() const { return state_->survey.notes; }
const std::vector<Segment>& Input::segments() const { return state_->survey.segments; }
i64 Input::rows(std::size_t result) const { return state_->survey.results.at(result).rows; }
i64 Input::initial_rows(std::size_t result) const { return state_->initial_rows.at(result); }

void Input::require_unchanged() const {
  for (const SourceFile& source : sources()) source.stamp.require_unchanged();
}

std::vector<Rows> Input::read(std::size_t segment, i64 first, i64 count) {
  const Segment& part = segments().at(segment);
  SegmentReader& reader = state_->open({Purpose::segment, segment}, part.bytes_per_row, [&] {
    const hdf5::Handle file = hdf5::open_file(files()[part.file]);
    std::vector<Binding> bindings;
    bindings.reserve(part.uses.size());
    for (const Segment::Use& use : part.uses) bindings.push_back(state_->bind(file, part, use));
    return bindings;
  });
  std::vector<Rows> batches = reader.read(first, count, state_->buffers);

  for (std::size_t use = 0; use < batches.size(); ++use) {
    const std::size_t result = part.uses[use].result;
    if (numbers_rows(state_->results[result]))
      batches[use].operand = row_numbers(part.uses[use].first_row_in_step + first, count, state_->buffers);
    const std::vector<double>& box = state_->survey.results[result].box;
    const auto stray_in = [&](i64 rows) {
      return stray_position(batches[use], rows, state_->results[result].settings, box);
    };
    if (box.empty() || !stray_in(count)) continue;
    i64 good = 0;
    for (i64 bad = count; bad - good > 1;) {
      const i64 middle = (good + bad) / 2;
      (stray_in(middle) ? bad : good) = middle;
    }
    throw Error(fmt::format("{}, row {}: the position {} lies more than 1% outside BoxSize ({}); {}",
                            column_name(segment, result, 0), first + good, *stray_in(good + 1),
                            *std::max_element(box.begin(), box.end()), kAskForBox));
  }
  return batches;
}

std::vector<Rows> Input::read_keys(std::size_t segment, i64 first, i64 count, const std::vector<bool>& wanted) {
  const Segment& part = segments().at(segment);
  SegmentReader& reader = state_->open({Purpose::keys, segment}, -part.bytes_per_row, [&] {
    const hdf5::Handle file = hdf5::open_file(files()[part.file]);
    std::vector<Binding> bindings;
    for (const Segment::Use& use : part.uses) {
      Binding& binding = bindings.emplace_back(wanted[use.result] ? state_->bind(file, part, use) : Binding());
      // The formulas stay in place, since a fault's message names one of them.
      binding.operand.values.clear();
      if (state_->results[use.result].settings.nan != Nan::skip)
        binding.weights.values.clear(), binding.values.values.clear();
    }
    return bindings;
  });
  return reader.read(first, count, state_->buffers);
}

Column Input::read_initial(std::size_t result, i64 first, i64 count) {
  SegmentReader& reader = state_->open({Purpose::initial, result}, 0, [&] {
    return std::vector{bind_initial(state_->results.at(result), files().front(), state_->decode)};
  });
  const Rows slots = reader.read(first, count, state_->buffers).front();
  if (const auto missing = first_nonzero(slots.missing, count)) {
    throw Error(fmt::format("{}, {}, row {}: the entry is missing, and `initial` needs a value for every slot",
                            files().front().string(), state_->results[result].initial.text, first + missing->first));
  }
  return slots.values;
}

std::string Input::column_name(std::size_t segment, std::size_t result, int column) const {
  const Segment& part = segments().at(segment);
  const Binding binding = state_->bind(hdf5::open_file(files()[part.file]), part,
                                       *std::ranges::find(part.uses, result, &Segment::Use::result));
  const std::vector<std::string> keys = binding.key_names();
  std::string name = keys[std::min(static_cast<std::size_t>(column), keys.size() - 1)];
  if (column == RowError::kValues) name = binding.values.name;
  if (column == RowError::kOperand) name = binding.operand.name;
  if (column == RowError::kWeights) name = binding.weights.name;
  return files()[part.file].string() + ", " + name;
}

void Input::release() {
  state_->reader.reset();
  state_->buffers = {};
}

}  // namespace scatter
