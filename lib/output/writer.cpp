#include "output/writer.hpp"

#include <fmt/core.h>

#include <map>

#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/atomic_file.hpp"
#include "output/attributes.hpp"
#include "output/blocks.hpp"
#include "output/contents.hpp"
#include "output/digest.hpp"

namespace scatter {
namespace {

using hdf5::Handle;

/// A compressed chunk fits HDF5's default cache, so one that two slabs share is compressed once.
constexpr i64 kChunkBytes = 512 * kKiB;

/// A dataset that is being filled.
struct OpenArray {
  Handle dataset;
  hdf5::Shape shape;
  i64 cells_written = 0;
};

/// A result that is being written.
struct OpenResult {
  Workload workload;
  hdf5::Shape shape;
  std::map<std::string, OpenArray> arrays{};
  std::optional<Digest> digest{};
};

}  // namespace

struct OutputWriter::State {
  explicit State(const Job& resolved) : job(resolved), file(job.output) {}

  [[nodiscard]] std::string group_path(std::size_t result) const { return "/results/" + job.results.at(result).name; }

  OpenArray& array(std::size_t result, const std::string& name, Type type, const hdf5::Shape& shape) {
    auto& arrays = results.at(result).arrays;
    if (!arrays.contains(name)) {
      hdf5::Storage storage{.gzip = job.compression};
      if (job.compression > 0) storage.chunk = block_shape(shape, kChunkBytes / size_of(type));
      arrays[name] = {
          hdf5::create_dataset(file.id(), group_path(result) + "/" + name, hdf5::native(type), shape, storage), shape};
    }
    return arrays[name];
  }

  OpenArray& previous(std::size_t result, i64 rows) {
    hdf5::Shape shape = results.at(result).shape;
    shape[0] = rows;
    return array(result, "previous", std::get<ScatterOptions>(results[result].workload).dtype, shape);
  }

  /// Closing is where HDF5 writes its last chunks, and so where a full disk can show.
  void close_arrays(std::size_t result) {
    for (auto& [name, open] : results.at(result).arrays) {
      if (open.cells_written != cells_of(open.shape)) {
        throw Error(fmt::format("{}/{} got {} of its {} values", group_path(result), name, open.cells_written,
                                cells_of(open.shape)));
      }
      open.dataset.close();
    }
  }

  Job job;
  AtomicHdf5File file;
  std::vector<OpenResult> results;
};

OutputWriter::OutputWriter(const Job& job, const Provenance& provenance) : state_(std::make_unique<State>(job)) {
  output::describe_run(state_->file.id(), job, provenance);
  const Handle results = hdf5::create_group(state_->file.id(), "results");
  hdf5::write_attribute(results, "NX_class", "NXentry");
  hdf5::write_attribute(results, "default", job.results.at(0).name);
  for (const ResultSpec& result : job.results) {
    const Workload workload = workload_of(result);
    state_->results.push_back({workload, shape_of(workload)});
  }
}

OutputWriter::~OutputWriter() = default;

void OutputWriter::write(std::size_t result, Field field, const Array& slab, std::size_t face) {
  if (slab.shape.empty()) return;
  OpenResult& open = state_->results.at(result);
  const std::string name = field == Field::values || field == Field::flow ? "values" : "sum_weights_squared";
  OpenArray& array =
      field == Field::flow || field == Field::flow_weights_squared
          ? state_->array(result, output::face_path(name, face), slab.type, output::face_shape(open.shape, face))
          : state_->array(result, name, slab.type, open.shape);
  if (field == Field::values) {
    if (!open.digest) open.digest.emplace(slab.type, open.shape);
    open.digest->add(slab.data.get(), slab.size() * size_of(slab.type));
  }
  if (slab.size() == 0) return;
  const i64 row = cells_of(array.shape) / array.shape[0];
  hdf5::write_rows(array.dataset, hdf5::native(slab.type), array.cells_written / row, slab.size() / row,
                   slab.data.get());
  array.cells_written += slab.size();
}

void OutputWriter::write(std::size_t result, const Result& arrays) {
  write(result, Field::values, arrays.values);
  write(result, Field::sum_weights_squared, arrays.sum_weights_squared);
  for (std::size_t face = 0; face < arrays.flow.size(); ++face) write(result, Field::flow, arrays.flow[face], face);
  for (std::size_t face = 0; face < arrays.flow_weights_squared.size(); ++face) {
    write(result, Field::flow_weights_squared, arrays.flow_weights_squared[face], face);
  }
}

void OutputWriter::write_previous(std::size_t result, const Array& rows, i64 first_row, i64 total_rows) {
  if (rows.size() == 0) return;
  OpenArray& array = state_->previous(result, total_rows);
  hdf5::write_rows(array.dataset, hdf5::native(rows.type), first_row, rows.shape[0], rows.data.get());
  array.cells_written += rows.size();
}

std::string OutputWriter::finish(std::size_t result, const Counts& counts, i64 rows_resumed,
                                 const Comparison& comparison) {
  const OpenResult& open = state_->results.at(result);
  if (const auto* scatter = std::get_if<ScatterOptions>(&open.workload)) {
    // These may have no cells, and then nothing has made them.
    write(result, Field::values, {.type = scatter->dtype, .shape = {0}});
    if (scatter->previous) state_->previous(result, counts.rows);
  }
  state_->close_arrays(result);

  const hid_t file = state_->file.id();
  const Handle group = hdf5::open(file, state_->group_path(result));
  const Handle values = hdf5::open(group, "values");
  const output::Stored stored{state_->job.results[result], open.workload, file, group, values, open.shape};
  std::string digest = open.digest->text();
  output::describe_result(stored, counts);
  hdf5::write_attribute(group, "rows_resumed", rows_resumed);
  hdf5::write_attribute(group, "digest", digest);
  if (!comparison.empty()) hdf5::write_attribute(group, "comparison", comparison_to_text(comparison));

  if (const auto* histogram = std::get_if<HistogramOptions>(&open.workload)) {
    for (std::size_t axis = 0; axis < histogram->axes.size(); ++axis) {
      hdf5::write_all(group, fmt::format("edges_{}", axis), edges_of(histogram->axes[axis])).close();
    }
    output::add_uhi(stored);
  }
  if (std::holds_alternative<DepositOptions>(open.workload)) output::add_openpmd(stored);
  output::add_dimensions(stored);
  return digest;
}

std::filesystem::path OutputWriter::close() {
  if (state_->file.id() >= 0) record_contents(state_->file.id());
  state_->file.close();
  return state_->file.file().temporary();
}

void OutputWriter::commit() {
  close();
  for (std::size_t result = 0; result < state_->results.size(); ++result) {
    if (const auto* grid = std::get_if<DepositOptions>(&state_->results[result].workload)) {
      output::write_vtk_side_file(state_->job.output, state_->job.results[result].name, *grid);
    }
  }
  // The checkpoint is removed next, so the output must first be safe from a power cut.
  state_->file.commit(state_->job.checkpoint ? Durable::yes : Durable::no);
}

}  // namespace scatter
