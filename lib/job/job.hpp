// A job file, parsed and checked. docs/jobs.md defines every key.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <scatter/error.hpp>
#include <scatter/options.hpp>
#include <string>
#include <variant>
#include <vector>

#include "arithmetic/op_traits.hpp"
#include "core/names.hpp"
#include "core/numbers.hpp"
#include "expression/interpreter.hpp"

namespace scatter {

/// A text, a constant, or nothing. Only the input can tell whether a text is a path or an expression.
struct ColumnSpec {
  std::string text{};
  std::optional<Number> constant{};
  /// Where the job has the text, for messages.
  std::string place{};
  /// An item of `where` that is a text: rows pass where it holds.
  bool is_condition = false;

  [[nodiscard]] bool present() const { return !text.empty() || constant.has_value(); }
};

/// What a quantity is called, and its unit. Either may be empty.
struct Caption {
  std::string label{}, unit{};
};

// In the three kinds below, an empty optional or list is left to the input. Whoever opens the input
// fills it in before asking for the workload or the job's text.

struct ScatterSpec {
  std::optional<i64> size{};
  std::optional<Type> dtype{};
  Op op = Op::add;
  OutOfRange out_of_range = OutOfRange::error;
  bool previous = false;
};

/// Either `bins` with `range` and `scale`, or `edges`, or categories.
struct AxisSpec {
  i64 bins = 0;
  std::optional<std::array<double, 2>> range{};
  Scale scale = Scale::linear;
  std::vector<double> edges{};
  Caption caption{};
  std::optional<Categories> categories{};
  /// `categories: auto`, which the job's text keeps even once they are found: there can be millions.
  bool finds_categories = false;

  [[nodiscard]] bool is_categorical() const { return finds_categories || categories; }
  [[nodiscard]] bool automatic() const { return is_categorical() ? !categories : edges.empty() && !range; }
};

struct HistogramSpec {
  std::vector<AxisSpec> axes{};
  /// Set exactly when there are `values`.
  std::optional<Statistic> statistic{};
  Normalize normalize = Normalize::none;
  /// Whether rows have weights. A species can bring weights that the job does not name.
  bool weighted = false;
  /// Of `quantile`.
  decltype(HistogramOptions::q) q = 0.5;
  /// Set exactly when there is a `pick`. The input decides what it holds.
  std::optional<Pick> pick{};
};

/// When a species was recorded. The defaults stand for an unknown moment, or for several.
struct Moment {
  i64 iteration = 0;
  double time = 0, time_step = 1, seconds_per_unit = 1;
  /// Whether it is an iteration of openPMD.
  bool is_iteration = false;

  /// A snapshot's time has no unit, and stays as it is.
  [[nodiscard]] double seconds() const { return time * seconds_per_unit; }
  bool operator==(const Moment&) const = default;
};

/// The iteration of each moment.
std::vector<i64> step_numbers(const std::vector<Moment>& series);

/// What the input tells of a grid, for the views of other tools.
struct GridOrigin {
  /// The axis of space, such as "z", of each position and of each carried component. Empty where it is unknown.
  std::vector<std::string> axes{}, components{};
  Moment moment{};
};

/// Each list holds one value for all axes, or one for each.
struct DepositSpec {
  /// D; 0 while only the input knows.
  int dimensions = 0;
  std::vector<i64> cells{};
  /// Both are empty, and `boundary` may be, only with `particles`.
  std::vector<double> lower{}, upper{};
  std::vector<Boundary> boundary{};
  Shape shape = Shape::cic;
  Centering centering = Centering::cell;
  Type dtype = Type::float64;
  /// Set exactly when there are `values`.
  std::optional<Statistic> statistic{};
  Normalize normalize = Normalize::none;
  GridOrigin origin{};
};

struct ResultSpec {
  std::string name{};
  std::variant<ScatterSpec, HistogramSpec, DepositSpec> kind{};
  /// `strategy`, `nan` and `where`.
  Settings settings{};

  /// `index`, each axis's `column`, or `positions`, which are empty if `particles` brings them.
  std::vector<ColumnSpec> keys{};
  /// Absent unless the job names them. A scatter's `values` default to the constant 1.
  ColumnSpec weights{}, values{};
  /// `factor`, `expected` or `pick`.
  ColumnSpec operand{};
  /// One for each cut in `settings.where`.
  std::vector<ColumnSpec> cuts{};
  ColumnSpec initial{};
  /// C for (N,C) values, 0 for (N). The input decides it.
  int components = 0;

  std::vector<std::string> particles{};
  std::optional<i64> iteration{};
  /// Its own, or else those of the job.
  std::string from{};
  expression::Definitions let{};

  Caption caption{};
  /// The units that the input states: of each coordinate, and of the pick, the values or else the weights.
  std::vector<std::string> key_units{};
  std::string value_unit{};
};

/// The captions of a result's values and of one of its axes, with their defaults filled in.
Caption caption_of(const ResultSpec& result);
Caption caption_of(const ResultSpec& result, std::size_t axis);

/// The axes of space that the input gives for `count` positions or components, or else x, y and z.
std::vector<std::string> axis_names(const std::vector<std::string>& from_input, std::size_t count);

struct CompareSpec {
  std::vector<Strategy> strategies = all_choices<Strategy>();
  int repeats = 5;
  /// Ascending. Empty for the default: one thread and all of them.
  std::vector<int> threads{};
  int shuffles = 2;
};

struct CheckpointSpec {
  std::filesystem::path file{};
  double every_seconds = 600;
};

/// One entry of `input`.
struct InputSpec {
  /// The absolute folder that a relative `pattern` starts from. Wildcards in it are plain characters.
  std::filesystem::path folder{};
  /// A path or a glob, as typed.
  std::string pattern{};

  /// An absolute pattern for glob(3), with the folder's wildcards escaped.
  [[nodiscard]] std::string glob() const;
};

/// What to do with input from several moments.
enum class Steps : std::uint8_t { sum, separate };
constexpr auto names(Steps) { return std::array{"sum", "separate"}; }

/// All paths are absolute.
struct Job {
  std::vector<InputSpec> input{};
  std::filesystem::path output{};
  Strategy strategy = Strategy::exact;
  std::vector<ResultSpec> results{};
  std::optional<CompareSpec> compare{};
  std::optional<std::filesystem::path> report{};
  std::optional<i64> memory{};
  std::optional<i64> chunk_rows{};
  std::optional<CheckpointSpec> checkpoint{};
  /// The gzip level of the output's arrays; 0 for none.
  int compression = 0;
  /// Whether columns have the values that their writers would read back, or the stored numbers.
  bool decode = true;
  std::optional<Steps> steps{};
  /// With `steps: separate`, the input's steps in order; else none. A step that is no openPMD iteration has its
  /// position for a number, and one whose file states no time has NaN.
  std::vector<Moment> series{};

  /// For messages: the job file's name, and the line of each dotted path (0 if it came from --set).
  std::string source{};
  std::map<std::string, int> lines{};

  /// How many times the results are made.
  [[nodiscard]] std::size_t step_count() const { return std::max<std::size_t>(series.size(), 1); }
};

/// Reads a job file. Each of `overrides` is "dotted.key=value". Throws a UsageError.
Job load_job(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

/// The same from text. Messages call it `source`, and its relative paths start from `folder`.
/// It allows cuts that pass nothing, which the stored jobs of earlier releases can have.
Job parse_job(const std::string& text, const std::string& source, const std::filesystem::path& folder,
              const std::vector<std::string>& overrides = {});

/// The job with its defaults filled in. It parses back to the same job, from any folder.
std::string to_yaml(const Job& job);

/// The library's options for a result. What the input has not decided yet gets a harmless placeholder.
Workload workload_of(const ResultSpec& result);

/// The shape of a result's values: that of its workload, after an axis of steps if the job has a series.
std::vector<i64> shape_of(const Job& job, const Workload& workload);

/// Throws an OptionError if a scatter's constant does not suit its op or its dtype, as far as that is known.
void check_constants(const ResultSpec& result);

/// Throws an OptionError if no number can pass the cuts on some column.
void check_cuts(const ResultSpec& result);

/// Whether the result gives the numbers of rows, which must then travel with them.
bool numbers_rows(const ResultSpec& result);

/// "scatter", "histogram" or "deposit".
std::string kind_name(const ResultSpec& result);

/// An error that names the job file, the line and the dotted `path`.
UsageError job_error(const Job& job, const std::string& path, const std::string& reason);

/// The same for an option of `result` that the library refused.
UsageError job_error(const Job& job, const ResultSpec& result, const OptionError& error);

/// The JSON Schema of job files.
std::string job_schema();

}  // namespace scatter
