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

namespace scatter {

/// A path in the input, a constant, or nothing.
struct ColumnSpec {
  std::string path{};
  std::optional<Number> constant{};

  [[nodiscard]] bool present() const { return !path.empty() || constant.has_value(); }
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

/// Either `bins` with `range` and `scale`, or `edges`.
struct AxisSpec {
  i64 bins = 0;
  std::optional<std::array<double, 2>> range{};
  Scale scale = Scale::linear;
  std::vector<double> edges{};

  [[nodiscard]] bool automatic() const { return edges.empty() && !range; }
};

struct HistogramSpec {
  std::vector<AxisSpec> axes{};
  /// Set exactly when there are `values`.
  std::optional<Statistic> statistic{};
  Normalize normalize = Normalize::none;
  /// Whether rows have weights. A species can bring weights that the job does not name.
  bool weighted = false;
};

/// When a species was recorded. The defaults stand for an unknown moment, or for several.
struct Moment {
  i64 iteration = 0;
  double time = 0, time_step = 1, seconds_per_unit = 1;

  bool operator==(const Moment&) const = default;
};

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
  /// `factor` or `expected`.
  ColumnSpec operand{};
  /// One for each cut in `settings.where`.
  std::vector<ColumnSpec> cuts{};
  ColumnSpec initial{};
  /// C for (N,C) values, 0 for (N). The input decides it.
  int components = 0;

  std::vector<std::string> particles{};
  std::optional<i64> iteration{};
};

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
enum class Steps : std::uint8_t { sum };
constexpr auto names(Steps) { return std::array{"sum"}; }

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

  /// For messages: the job file's name, and the line of each dotted path (0 if it came from --set).
  std::string source{};
  std::map<std::string, int> lines{};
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

/// Throws an OptionError if a scatter's constant does not suit its op or its dtype, as far as that is known.
void check_constants(const ResultSpec& result);

/// Throws an OptionError if no number can pass the cuts on some column.
void check_cuts(const ResultSpec& result);

/// "scatter", "histogram" or "deposit".
std::string kind_name(const ResultSpec& result);

/// An error that names the job file, the line and the dotted `path`.
UsageError job_error(const Job& job, const std::string& path, const std::string& reason);

/// The same for an option of `result` that the library refused.
UsageError job_error(const Job& job, const ResultSpec& result, const OptionError& error);

/// The JSON Schema of job files.
std::string job_schema();

}  // namespace scatter
