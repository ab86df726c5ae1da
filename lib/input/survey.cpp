#include "input/survey.hpp"

#include <fmt/core.h>

#include <deque>
#include <set>

#include "hdf5/file.hpp"
#include "input/files.hpp"
#include "input/segment_reader.hpp"
#include "input/virtual_dataset.hpp"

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
  if (found.file.empty()) {
    found = {file, binding.keys[0].name, binding.values.name, 0, dimensions, binding.values.components(), {}, false,
             box};
  }
  const auto require_same = [&](const Formula& formula, int count, const std::string& earlier, int earlier_count) {
    if (count == earlier_count) return;
    const auto shape = [](int components) { return components == 0 ? "(N)" : fmt::format("(N,{})", components); };
    throw Error(fmt::format("{}, {} has the shape {}, but {}, {} has {}", file, formula.name, shape(count), found.file,
                            earlier, shape(earlier_count)));
  };
  require_same(binding.keys[0], dimensions, found.positions, found.dimensions);
  require_same(binding.values, binding.values.components(), found.values, found.components);
  if (box != found.box) throw Error(fmt::format("{} and {} differ in BoxSize; {}", found.file, file, kAskForBox));
  if (binding.values.present())
    found.type = promote(found.type.value_or(binding.values.stored()), binding.values.stored());
  found.weighted = found.weighted || binding.weights.present();
}

/// The files that a column's numbers come from.
std::vector<fs::path> holders_of(const Selection& selection) {
  std::vector<fs::path> holders = source_files(selection.dataset);
  holders.emplace_back(hdf5::file_name(selection.dataset));
  return holders;
}

class Surveyor {
 public:
  explicit Surveyor(const Job& job) : job_(job), passes_(plan_passes(job)) {
    survey_.files = input_files(job);
    survey_.results.resize(job.results.size());
    for (std::size_t file = 0; file < survey_.files.size(); ++file) inputs_[identity_of(survey_.files[file])] = file;
  }

  Survey run() {
    for (std::size_t file = 0; file < survey_.files.size(); ++file) {
      const hdf5::Handle handle = hdf5::open_file(survey_.files[file]);
      groups_.clear();
      datasets_.clear();
      for (Pass& pass : passes_) visit(file, handle, pass);
    }
    for (Pass& pass : passes_) {
      for (const std::size_t result : pass.results) {
        if (!pass.found.contains(result)) refuse_species(job_.results[result], pass.species);
      }
      for (Segment& segment : pass.segments) {
        for (Segment::Use& use : segment.uses) {
          use.first_row = survey_.results[use.result].rows;
          survey_.results[use.result].rows += segment.rows;
        }
        survey_.segments.push_back(std::move(segment));
      }
    }
    for (const ResultSpec& result : job_.results) note_initial(bind_initial(result, survey_.files[0]));
    return std::move(survey_);
  }

 private:
  void visit(std::size_t file, const hdf5::Handle& handle, Pass& pass) {
    struct Group {
      std::vector<Segment::Use> uses;
      std::vector<Binding> bindings;
    };
    std::map<i64, Group> by_length;
    for (const std::size_t index : pass.results) {
      const ResultSpec& result = job_.results[index];
      const std::unique_ptr<Species> species = species_for(handle, pass.species, result);
      if (!species) continue;
      pass.found.insert(index);
      if (!groups_.emplace(index, species->path).second) {
        throw Error(fmt::format("results.{}.particles names {} twice, so its rows would count twice", result.name,
                                species->path));
      }
      if (!pass.species.empty() && hdf5::children(hdf5::open(handle, species->path + "/")).empty()) continue;
      Binding binding = bind_result(result, *species);
      note_columns(result, binding, *species, survey_.results[index]);
      note_links(file, binding);
      if (binding.rows == 0) continue;
      Group& group = by_length[binding.rows];
      group.uses.push_back({index});
      group.bindings.push_back(std::move(binding));
    }
    for (auto& [rows, group] : by_length) {
      const BlockReader::Traits traits = SegmentReader(std::move(group.bindings)).traits();
      pass.segments.push_back(
          {file, pass.species, rows, group.uses, traits.bytes_per_row, traits.fixed_bytes, traits.chunk_rows});
    }
  }

  void note_links(std::size_t file, const Binding& binding) {
    for (const Formula* formula : binding.formulas()) {
      for (const Selection* selection : formula->selections()) {
        if (!datasets_.insert(selection->dataset_path).second) continue;
        for (const fs::path& holder : holders_of(*selection)) note_holder(file, selection->dataset_path, holder);
      }
    }
  }

  void note_initial(const Binding& initial) {
    for (const Selection* selection : initial.values.selections()) {
      for (const fs::path& holder : holders_of(*selection)) {
        if (!inputs_.contains(identity_of(holder))) note_holder(0, selection->dataset_path, holder);
      }
    }
  }

  void note_holder(std::size_t file, const std::string& dataset, const fs::path& holder) {
    const FileIdentity identity = identity_of(holder);
    const auto input = inputs_.find(identity);
    if (input == inputs_.end()) {
      if (linked_.insert(identity).second) survey_.linked_files.push_back(fs::absolute(holder));
    } else if (input->second != file) {
      throw Error(fmt::format("{}, {} takes its rows from {}, which is an input too, so they would count twice",
                              survey_.files[file].string(), dataset, survey_.files[input->second].string()));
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
  std::map<FileIdentity, std::size_t> inputs_;
  std::set<FileIdentity> linked_;
  /// What was seen in the current file: each result's species, and the datasets.
  std::set<std::pair<std::size_t, std::string>> groups_;
  std::set<std::string> datasets_;
};

}  // namespace

Survey survey_input(const Job& job) { return Surveyor(job).run(); }

}  // namespace scatter::input
