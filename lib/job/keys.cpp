#include "job/keys.hpp"

#include <array>

#include "core/names.hpp"
#include "job/job.hpp"

namespace scatter::job {
namespace {

constexpr bool kRequired = true;
constexpr bool kOptional = false;

/// A key that takes the names of `Choice`: all, or `only` some.
template <class Choice>
Key choice(const char* name, const char* help, std::initializer_list<Choice> only = {}, Many many = Many::one) {
  const auto all = names(Choice{});
  Key key{name, Form::choice, help, kOptional, many};
  key.choices.resize(all.size());
  if (only.size() == 0) key.choices.assign(all.begin(), all.end());
  for (const Choice value : only) key.choices[static_cast<std::size_t>(value)] = name_of(value);
  return key;
}

Key label_key() { return {"label", Form::text, "What plots call it. Default: the column's text."}; }
Key unit_key() { return {"unit", Form::text, "Its unit, which converts nothing. Default: what the file states."}; }
Key from_key() { return {"from", Form::text, "The group or table that holds the columns' names. Default: the root."}; }
Key let_key() { return {"let", Form::definitions, "Names for columns and expressions."}; }

const Keys& cut_keys() {
  static const Keys keys{
      {"column", Form::text, "The column to test.", kRequired},
      {"above", Form::number, "Keep rows with a greater value."},
      {"at_least", Form::number, "Keep rows with this value or a greater one."},
      {"below", Form::number, "Keep rows with a smaller value."},
      {"at_most", Form::number, "Keep rows with this value or a smaller one."},
      {"equals", Form::number, "Keep rows with this value."},
  };
  return keys;
}

const Keys& axis_keys() {
  static const Keys keys{
      {"column", Form::text, "The coordinate.", kRequired},
      {"bins", Form::count, "The number of bins."},
      {"range", Form::number, "[lowest, highest]. Default: the extent of the finite data.", kOptional, Many::list},
      choice<Scale>("scale", "How the bins are spaced. Default: linear."),
      {"edges", Form::number, "Increasing edges, in place of bins, range and scale.", kOptional, Many::list},
      {"categories", Form::id_or_auto, "A bin for each listed integer, or with auto for each that occurs.", kOptional,
       Many::one_or_list},
      label_key(),
      unit_key(),
  };
  return keys;
}

Keys with_common_keys(const Keys& own) {
  Keys keys{
      kind_key(),
      choice<Strategy>("strategy", "How collisions are resolved. Default: the job's."),
      choice<Nan>("nan", "What a NaN value or weight does. Default: propagate."),
      {"where",
       Form::map_or_text,
       "Conditions and cuts that a row must all pass.",
       kOptional,
       Many::one_or_list,
       {},
       &cut_keys()},
      {"particles", Form::text, "Species of a snapshot or of an openPMD file.", kOptional, Many::one_or_list},
      {"iteration", Form::count, "The openPMD iteration, if the file has several."},
      from_key(),
      let_key(),
      label_key(),
      unit_key(),
  };
  keys.insert(keys.begin() + 1, own.begin(), own.end());
  return keys;
}

Keys scatter_keys() {
  return with_common_keys({
      {"index", Form::text, "An integer column: each row's slot.", kRequired},
      {"values", Form::column_or_number, "An (N) or (N,C) column, or a number. Default: 1."},
      {"size", Form::count, "The number of slots. Default: the length of initial, else the largest index + 1."},
      choice<Op>("op", "How a value changes its slot. Default: add."),
      {"initial", Form::column_or_number, "What the slots start from: a number, or a dataset of the first input."},
      choice<Type>("dtype", "The result's type. Default: that of values and initial."),
      choice<OutOfRange>("out_of_range", "What an index outside the slots does. Default: error."),
      {"previous", Form::flag, "Also write, for each row, its slot's value just before it."},
      {"expected", Form::column_or_number, "What op cas compares the slot with."},
      {"factor", Form::column_or_number, "What op affine multiplies the slot by."},
  });
}

Keys histogram_keys() {
  return with_common_keys({
      {"axes", Form::map, "One to eight axes.", kRequired, Many::one_or_list, {}, &axis_keys()},
      {"weights", Form::column_or_number, "Each row's weight."},
      {"values", Form::column_or_number, "An (N) or (N,C) column that the statistic is taken of."},
      choice<Statistic>("statistic", "What each bin holds of values. Default: sum."),
      {"q", Form::number, "The fraction of statistic quantile. A list adds a last axis.", kOptional, Many::one_or_list},
      {"pick", Form::column_or_number, "A column whose entry argmin and argmax give, in place of the row's number."},
      choice("normalize", "density divides by the total and each bin's volume.", {Normalize::none, Normalize::density}),
  });
}

Keys deposit_keys() {
  return with_common_keys({
      {"positions", Form::text, "An (N,D) column, or D columns, with D up to 3.", kOptional, Many::one_or_list},
      {"weights", Form::column_or_number, "Each particle's weight. Default: its species' mass or weighting, else 1."},
      {"values", Form::column_or_number, "An (N) or (N,C) column that the particles carry."},
      choice("statistic", "sum deposits weight times value; mean divides that by the weight.",
             {Statistic::sum, Statistic::mean}),
      choice<Shape>("shape", "The B-spline that spreads a particle. Default: cic."),
      {"cells", Form::count, "The number of cells, for all axes or for each.", kRequired, Many::one_or_list},
      {"lower", Form::number, "The box's lower corner.", kOptional, Many::one_or_list},
      {"upper", Form::number, "The box's upper corner.", kOptional, Many::one_or_list},
      choice<Boundary>("boundary", "What happens at the box's walls.", {}, Many::one_or_list),
      choice<Centering>("centering", "Where the grid's points lie. Default: cell."),
      choice("dtype", "The grid's type. Default: float64.", {Type::float32, Type::float64}),
      choice<Normalize>("normalize", "density is per cell volume; contrast is over the mean, minus 1."),
  });
}

}  // namespace

const Key& kind_key() {
  static const Key key{"kind",    Form::choice, "What to compute.",
                       kRequired, Many::one,    {"scatter", "histogram", "deposit"}};
  return key;
}

const Keys& result_keys(std::size_t kind) {
  static const std::array keys{scatter_keys(), histogram_keys(), deposit_keys()};
  return keys.at(kind);
}

const Keys& job_keys() {
  static const Keys compare{
      choice<Strategy>("strategies", "The strategies to compare. Default: all.", {}, Many::one_or_list),
      {"repeats", Form::count, "Timed runs of each strategy. Default: 5."},
      {"threads", Form::count, "Thread counts to time. Default: one and all.", kOptional, Many::one_or_list},
      {"shuffles", Form::count, "Runs on permuted rows. Default: 2."},
  };
  static const Keys checkpoint{
      {"file", Form::text, "Where the state is saved.", kRequired},
      {"every", Form::text, "How often, such as 30s, 10min or 2h. Default: 10min."},
  };
  static const Keys keys{
      {"input", Form::text, "HDF5 files: paths or globs, relative to the job file.", kRequired, Many::one_or_list},
      {"output", Form::text, "The HDF5 file to write.", kRequired},
      choice<Strategy>("strategy", "How collisions are resolved. Default: exact."),
      {"results", Form::results, "What to compute, by name.", kRequired},
      {"decode", Form::flag, "false reads stored numbers, with no scaling or missing values. Default: true."},
      choice<Steps>("steps", "sum joins snapshots or iterations of different times; separate gives a result for each."),
      from_key(),
      let_key(),
      {"compare", Form::map_or_flag, "Also time and check other strategies.", kOptional, Many::one, {}, &compare},
      {"report", Form::text, "An HTML page to write."},
      {"memory", Form::text, "The limit for each process, such as 4GiB."},
      {"chunk_rows", Form::count, "How many rows are read at a time."},
      {"checkpoint",
       Form::map,
       "Save the state, so that a stopped run resumes.",
       kOptional,
       Many::one,
       {},
       &checkpoint},
      {"compression",
       Form::choice,
       "The output's: none (default), gzip, or a gzip level.",
       kOptional,
       Many::one,
       {"none", "1", "2", "3", "4", "5", "6", "7", "8", "9", "gzip"}},
  };
  return keys;
}

}  // namespace scatter::job
