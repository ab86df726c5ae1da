#include "input/survey.hpp"

#include <fmt/core.h>

#include <deque>
#include <set>

#include "hdf5/file.hpp"
#include "input/agreement.hpp"
#include "input/particles/snapshot.hpp"
#include "input/segment_reader.hpp"
#include "input/series.hpp"
#include "input/sources.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

namespace fs = std::filesystem;

/// One sweep through all files, for the results whose next species is the same.
struct Pass {
  std::string species{};
  std::vector<std::size_t> results{};
  std::vector<Segment> segments{};
  /// The results whose species some file has.
  std::set<std::size_t> found{};
};

std::vector<Pass> plan_passes(const Job& job) {
  std::vector<std::deque<std::string>> waiting;
  for (const ResultSpec& result : job.results) {
    waiting.emplace_back(result.particles.begin(), result.particles.end());
    if (result.particles.empty()) waiting.back().emplace_back();
  }
  std::vector<Pass> passes;
  // Longer lists lead, so that results with one of their later species can join them there.
  const auto shorter = [](const auto& a, const auto& b) { return a.size() < b.size(); };
  while (!waiting.empty()) {
    const auto leader = std::max_element(waiting.begin(), waiting.end(), shorter);
    if (leader->empty()) break;
    Pass& pass = passes.emplace_back(Pass{leader->front()});
    for (std::size_t result = 0; result < waiting.size(); ++result) {
      if (waiting[result].empty() || waiting[result].front() != pass.species) continue;
      waiting[result].pop_front();
      pass.results.push_back(result);
    }
  }
  return passes;
}

void note_columns(const ResultSpec& result, const Binding& binding, const Species& species, Findings& found) {
  const std::string file = hdf5::file_name(species.file);
  const auto dimensions = static_cast<int>(binding.key_names().size());
  const auto* deposit = std::get_if<DepositSpec>(&result.kind);
  const auto box = deposit != nullptr && deposit->upper.empty() ? default_box(binding, species) : std::vector<double>{};
  const bool has_pick = std::holds_alternative<HistogramSpec>(result.kind) && binding.operand.present();
  if (found.file.empty()) {
    found = {file,
             binding.keys[0].name,
             binding.values.name,
             0,
             dimensions,
             binding.values.components(),
             {},
             false,
             box,
             {{}, binding.values.axes, species.moment()}};
    for (const Formula& key : binding.keys) {
      found.origin.axes.insert(found.origin.axes.end(), key.axes.begin(), key.axes.end());
      found.key_units.insert(found.key_units.end(), key.values.size(), key.unit);
    }
    found.value_unit = binding.values.present() ? binding.values.unit : binding.weights.unit;
    if (has_pick) found.value_unit = binding.operand.unit, found.pick.components = binding.operand.components();
  }
  const auto require_same = [&](const Formula& formula, int count, const std::string& earlier, int earlier_count) {
    if (count == earlier_count) return;
    const auto shape = [](int components) { return components == 0 ? "(N)" : fmt::format("(N,{})", components); };
    throw Error(fmt::format("{}, {} has the shape {}, but {}, {} has {}", file, formula.name, shape(count), found.file,
                            earlier, shape(earlier_count)));
  };
  require_same(binding.keys[0], dimensions, found.positions, found.dimensions);
  require_same(binding.values, binding.values.components(), found.values, found.components);
  if (has_pick) {
    require_same(binding.operand, binding.operand.components(), result.operand.text, found.pick.components);
    found.pick.floats = found.pick.floats || binding.operand.type.kind == StoredType::Kind::floating;
  }
  if (box != found.box) throw Error(fmt::format("{} and {} differ in BoxSize; {}", found.file, file, kAskForBox));
  if (binding.values.present()) found.type = promote(found.type.value_or(binding.values.type), binding.values.type);
  if (found.origin.moment != species.moment()) found.origin.moment = {};
  found.weighted = found.weighted || binding.weights.present();
}

/// Says which snapshots are only partly among the files.
class PieceCounter {
 public:
  void add(const fs::path& file, i64 pieces) {
    if (pieces == 1) return;
    Snapshot& snapshot = snapshots_.try_emplace(snapshot_name(file), Snapshot{file, pieces}).first->second;
    ++snapshot.read;
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    for (const auto& [name, snapshot] : snapshots_) {
      if (snapshot.read >= snapshot.pieces) continue;
      notes.push_back(fmt::format(
          "{} is read {}, although its header makes it one of {} pieces", snapshot.first.filename().string(),
          snapshot.read == 1 ? "alone" : fmt::format("with only {} more", snapshot.read - 1), snapshot.pieces));
    }
    return notes;
  }

 private:
  struct Snapshot {
    fs::path first;
    i64 pieces, read = 0;
  };
  std::map<fs::path, Snapshot> snapshots_;
};

class Surveyor {
 public:
  explicit Surveyor(const Job& job)
      : job_(job), passes_(plan_passes(job)), survey_{input_files(job)}, sources_(survey_.files), agreement_(job) {
    survey_.results.resize(job.results.size());
  }

  Survey run() {
    PieceCounter pieces;
    for (std::size_t file = 0; file < survey_.files.size(); ++file) {
      const hdf5::Handle handle = hdf5::open_file(survey_.files[file]);
      agreement_.check_time(handle);
      pieces.add(survey_.files[file], piece_count(handle));
      if (separates()) series_.enter(survey_.files[file], handle);
      groups_.clear();
      for (Pass& pass : passes_) visit(file, handle, pass);
    }
    for (Pass& pass : passes_) {
      for (const std::size_t result : pass.results) {
        if (!pass.found.contains(result)) refuse_species(job_.results[result], pass.species);
      }
      std::ranges::move(pass.segments, std::back_inserter(survey_.segments));
    }
    if (separates()) survey_.series = series_.finish(survey_.segments);
    std::map<std::pair<std::size_t, std::size_t>, i64> rows_in_step;
    for (Segment& segment : survey_.segments) {
      for (Segment::Use& use : segment.uses) {
        use.first_row = survey_.results[use.result].rows;
        use.first_row_in_step = rows_in_step[{use.result, segment.step}];
        rows_in_step[{use.result, segment.step}] += segment.rows;
        survey_.results[use.result].rows += segment.rows;
      }
    }
    if (lacking_) throw Error(*lacking_);
    for (const ResultSpec& result : job_.results) {
      const Binding initial = bind_initial(result, survey_.files[0], job_.decode);
      sources_.add(0, initial, std::nullopt);
      note_decodings(initial);
    }
    survey_.sources = sources_.all();
    survey_.notes = pieces.notes();
    return std::move(survey_);
  }

 private:
  [[nodiscard]] bool separates() const { return job_.steps == Steps::separate; }

  void visit(std::size_t file, const hdf5::Handle& handle, Pass& pass) {
    struct Group {
      std::vector<Segment::Use> uses;
      std::vector<Binding> bindings;
      std::size_t step = 0;
    };
    // By the position among the groups that a result has in this file, and then by length.
    std::map<std::pair<std::size_t, i64>, Group> segments;
    for (const std::size_t result : pass.results) {
      const std::vector<std::string> paths = find_species(handle, pass.species, job_.results[result].iteration);
      if (!paths.empty()) pass.found.insert(result);
      i64 rows = 0;
      for (std::size_t k = 0; k < paths.size(); ++k) {
        const std::unique_ptr<Species> species = open_species(handle, pass.species, paths[k], job_.decode);
        Binding binding = bind(file, result, pass.species, *species);
        if (binding.rows == 0) continue;
        rows += binding.rows;
        Group& group = segments[{k, binding.rows}];
        if (separates())
          group.step = series_.step_of(pass.species.empty() ? std::nullopt : std::optional(species->moment()));
        group.uses.push_back({result,
                              paths[k],
                              0,
                              {.weights = binding.weights.blank_column(), .values = binding.values.blank_column()}});
        group.bindings.push_back(std::move(binding));
      }
      if (rows == 0 && !pass.species.empty()) note_if_counted(handle, pass.species);
    }
    for (auto& [key, group] : segments) {
      BlockReader::Traits traits = SegmentReader(std::move(group.bindings)).traits();
      for (const Segment::Use& use : group.uses) traits.bytes_per_row += numbers_rows(job_.results[use.result]) ? 8 : 0;
      pass.segments.push_back({file, pass.species, key.second, group.uses, traits.bytes_per_row, traits.fixed_bytes,
                               traits.chunk_rows, group.step});
    }
  }

  /// Checks a result's columns in one group of one file.
  Binding bind(std::size_t file, std::size_t result, const std::string& name, const Species& species) {
    const ResultSpec& spec = job_.results[result];
    const hdf5::Handle group = hdf5::open(species.file, species.path + "/");
    const auto [earlier, is_new] =
        groups_.try_emplace({result, identity_of(hdf5::file_name(group)), hdf5::address_of(group)}, name);
    if (!is_new) {
      throw Error(
          fmt::format("results.{}.particles names one species twice, as {} and as {}, so its rows would count twice",
                      spec.name, earlier->second, name));
    }
    if (!name.empty() && hdf5::children(group).empty()) return {};
    Binding binding = bind_result(spec, species);
    if (binding.has_placeholder) return binding;
    note_columns(spec, binding, species, survey_.results[result]);
    agreement_.check_columns(result, binding, species);
    sources_.add(file, binding, result);
    note_decodings(binding);
    return binding;
  }

  /// A species that no file has is more likely a slip in the job, so that error comes first.
  void note_if_counted(hid_t file, const std::string& species) {
    const i64 counted = counted_particles(file, species);
    if (counted == 0 || lacking_) return;
    lacking_ = fmt::format("{} lacks the {} particles of {} that its header counts in NumPart_ThisFile",
                           hdf5::file_name(file), counted, species);
  }

  void note_decodings(const Binding& binding) {
    const auto note = [&](const std::string& column, const std::string& change) {
      if (!change.empty()) survey_.decodings.insert(column + ": " + change);
    };
    for (const Formula* formula : binding.formulas()) note(formula->name, formula->conversion);
    for (const StoredColumn* column : binding.stored_columns()) {
      note(column->name, column->meaning.changes());
      if (const std::size_t axis = column->selection.window.row_axes.empty() ? 0 : column->selection.window.row_axes[0];
          axis > 0)
        note(column->name, fmt::format("rows along axis {}", axis));
    }
  }

  [[noreturn]] void refuse_species(const ResultSpec& result, const std::string& name) const {
    std::vector<std::string> present;
    for (const fs::path& file : survey_.files) {
      for (const SpeciesName& species : species_in(hdf5::open_file(file))) {
        const bool numbered = result.iteration && species.iteration;
        const std::string label =
            numbered ? fmt::format("{} in iteration {}", species.name, *species.iteration) : species.name;
        if (std::find(present.begin(), present.end(), label) == present.end()) present.push_back(label);
      }
    }
    const std::string wanted = result.iteration ? fmt::format("{} in iteration {}", name, *result.iteration) : name;
    const char* others = survey_.files.size() > 1 ? ", nor has any other input" : "";
    throw Error(fmt::format("{} has no species {}{}; there is {}", survey_.files[0].string(), wanted, others,
                            present.empty() ? "no snapshot or openPMD species" : listed(present)));
  }

  const Job& job_;
  std::vector<Pass> passes_;
  Survey survey_;
  Sources sources_;
  Agreement agreement_;
  SeriesFinder series_;
  /// What each result has called the groups that it has met in the current file.
  std::map<std::tuple<std::size_t, FileIdentity, std::string>, std::string> groups_;
  std::optional<std::string> lacking_;
};

}  // namespace

Survey survey_input(const Job& job) { return Surveyor(job).run(); }

}  // namespace scatter::input
