#include "output/writer.hpp"

#include <fmt/core.h>

#include <map>

#include "core/runtime.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/atomic_file.hpp"
#include "output/attributes.hpp"
#include "output/blocks.hpp"
#include "output/compression.hpp"
#include "output/contents.hpp"
#include "output/digest.hpp"

namespace scatter {
namespace {

using hdf5::Handle;

/// A compressed chunk fits HDF5's default cache, so one that two slabs share is compressed once.
constexpr i64 kChunkBytes = 512 * kKiB;

constexpr const char* kFinishedSteps = "finished_steps";

/// Calls visit(type, start, count, buffer) for blocks that cover the first steps of a dataset.
template <class Visit>
void in_blocks(hid_t dataset, i64 steps, const Visit& visit) {
  const Type type = *hdf5::lossless_type(Handle(H5Dget_type(dataset)));
  hdf5::Shape shape = hdf5::shape_of(dataset);
  shape.at(0) = steps;
  std::vector<std::byte> buffer(kChunkBytes);
  for_each_block(shape, kChunkBytes / size_of(type), [&](const hdf5::Shape& start, const hdf5::Shape& count) {
    hdf5::read_block(dataset, hdf5::native(type), start, count, buffer.data());
    visit(type, start, count, buffer.data());
  });
}

void write_bins(hid_t group, std::size_t number, const Axis& axis) {
  const std::string name = output::bins_name(axis, number);
  if (!axis.categories) return hdf5::write_all(group, name, edges_of(axis)).close();
  const hid_t type = hdf5::native(axis.categories->type());
  Handle dataset = hdf5::create_dataset(group, name, type, {axis.categories->size()});
  hdf5::write_rows(dataset, type, 0, axis.categories->size(), axis.categories->words().data());
  dataset.close();
}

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
  Overview overview{};
};

}  // namespace

struct OutputWriter::State {
  explicit State(const Job& resolved) : job(resolved), file(job.output) {}

  [[nodiscard]] std::string group_path(std::size_t result) const { return "/results/" + job.results.at(result).name; }

  /// `shape` is that of one step.
  OpenArray& array(std::size_t result, const std::string& name, Type type, hdf5::Shape shape) {
    auto& arrays = results.at(result).arrays;
    if (!arrays.contains(name)) {
      if (!job.series.empty()) shape.insert(shape.begin(), std::ssize(job.series));
      if (name == "values") results[result].digest.emplace(type, shape);
      hdf5::Storage storage{.gzip = job.compression};
      if (job.compression > 0) storage.chunk = block_shape(shape, kChunkBytes / size_of(type));
      arrays[name] = {
          hdf5::create_dataset(file.id(), group_path(result) + "/" + name, hdf5::native(type), shape, storage), shape};
    }
    return arrays[name];
  }

  /// Writes a block that follows the cells so far.
  void append(std::size_t result, const std::string& name, Type type, const hdf5::Shape& count, const void* cells) {
    OpenArray& open = results[result].arrays.at(name);
    const hdf5::Shape start = unflatten(open.cells_written, open.shape);
    const auto write = [&] { hdf5::write_block(open.dataset, hdf5::native(type), start, count, cells); };
    auto& digest = results[result].digest;
    const auto hash = [&] {
      if (digest && name == "values") digest->add(cells, cells_of(count) * size_of(type));
    };
    if (job.compression > 0) {
      write_compressed(open.dataset, type, job.compression, start, count, cells);
      hash();
    } else if (cells_of(count) * size_of(type) > kChunkBytes) {
      // Neither can be divided, but they can run side by side.
      side_by_side(write, hash);
    } else {
      write();
      hash();
    }
    if (name == "values") results[result].overview.add(type, cells, cells_of(count));
    open.cells_written += cells_of(count);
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
  const bool is_flow = field == Field::flow || field == Field::flow_weights_squared;
  std::string name = field == Field::values || field == Field::flow ? "values" : "sum_weights_squared";
  if (field == Field::bin_counts) name = "counts";
  hdf5::Shape shape = state_->results.at(result).shape;
  // Only values have axes of components and quantiles.
  if (field != Field::values) shape.resize(std::get<HistogramOptions>(state_->results[result].workload).axes.size());
  if (is_flow) name = output::face_path(name, face), shape = output::face_shape(shape, face);
  state_->array(result, name, slab.type, shape);
  if (slab.size() == 0) return;
  shape[0] = slab.size() / (cells_of(shape) / shape[0]);
  if (!state_->job.series.empty()) shape.insert(shape.begin(), 1);
  state_->append(result, name, slab.type, shape, slab.data.get());
}

void OutputWriter::save_steps(std::size_t result, hid_t group) const {
  for (const auto& [name, open] : state_->results.at(result).arrays) {
    if (open.cells_written == 0) continue;
    hdf5::Shape shape = open.shape;
    shape[0] = open.cells_written / (cells_of(shape) / shape[0]);
    const Handle stored_type(H5Dget_type(open.dataset));
    const hdf5::Storage storage{.chunk = block_shape(shape, kChunkBytes / hdf5::element_size(open.dataset)),
                                .checksum = true};
    Handle copy = hdf5::create_dataset(group, fmt::format("{}/{}", kFinishedSteps, name), stored_type, shape, storage);
    in_blocks(open.dataset, shape[0], [&](Type type, const auto& start, const auto& count, const void* cells) {
      hdf5::write_block(copy, hdf5::native(type), start, count, cells);
    });
    copy.close();
  }
}

void OutputWriter::restore_steps(std::size_t result, hid_t group) {
  if (!hdf5::exists(group, kFinishedSteps)) return;
  const Handle finished = hdf5::open(group, kFinishedSteps);
  for (const std::string& name : hdf5::descendants(finished)) {
    const Handle saved = hdf5::open(finished, name);
    if (!hdf5::is_dataset(saved)) continue;
    const hdf5::Shape shape = hdf5::shape_of(saved);
    in_blocks(saved, shape.at(0), [&](Type type, const auto& /*start*/, const auto& count, const void* cells) {
      state_->array(result, name, type, {shape.begin() + 1, shape.end()});
      state_->append(result, name, type, count, cells);
    });
  }
}

void OutputWriter::write(std::size_t result, const Result& arrays) {
  write(result, Field::values, arrays.values);
  write(result, Field::sum_weights_squared, arrays.sum_weights_squared);
  write(result, Field::bin_counts, arrays.bin_counts);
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
                                 const std::optional<Comparison>& comparison) {
  const OpenResult& open = state_->results.at(result);
  const auto* histogram = std::get_if<HistogramOptions>(&open.workload);
  // Nothing has made the arrays that have no cells.
  if (cells_of(open.shape) == 0) {
    write(result, Field::values, {.type = dtype_of(open.workload), .shape = {0}});
    if (histogram != nullptr && histogram->weighted) write(result, Field::sum_weights_squared, {.shape = {0}});
    if (histogram != nullptr && histogram->statistic)
      write(result, Field::bin_counts, {.type = Type::int64, .shape = {0}});
  }
  if (const auto* scatter = std::get_if<ScatterOptions>(&open.workload); scatter != nullptr && scatter->previous)
    state_->previous(result, counts.rows);
  state_->close_arrays(result);

  const hid_t file = state_->file.id();
  const Handle group = hdf5::open(file, state_->group_path(result));
  const Handle values = hdf5::open(group, "values");
  const output::Stored stored{state_->job.results[result], open.workload, file, group, values, open.shape,
                              state_->job.series};
  std::string digest = open.digest->text();
  output::describe_result(stored, counts);
  hdf5::write_attribute(group, "rows_resumed", rows_resumed);
  hdf5::write_attribute(group, "digest", digest);
  hdf5::write_attribute(group, "total", open.overview.total().as<double>());
  if (comparison) write_comparison(group, *comparison);

  if (histogram != nullptr) {
    for (std::size_t axis = 0; axis < histogram->axes.size(); ++axis) write_bins(group, axis, histogram->axes[axis]);
    output::add_uhi(stored);
  }
  if (std::holds_alternative<DepositOptions>(open.workload)) output::add_openpmd(stored);
  output::add_dimensions(stored);
  return digest;
}

const Overview& OutputWriter::overview(std::size_t result) const { return state_->results.at(result).overview; }

std::filesystem::path OutputWriter::close() {
  if (state_->file.id() >= 0) record_contents(state_->file.id());
  state_->file.close();
  return state_->file.file().temporary();
}

void OutputWriter::commit() {
  close();
  for (std::size_t result = 0; result < state_->results.size(); ++result) {
    if (const auto* grid = std::get_if<DepositOptions>(&state_->results[result].workload)) {
      output::write_vtk_side_file(state_->job, state_->job.results[result].name, *grid);
    }
  }
  // The checkpoint is removed next, so the output must first be safe from a power cut.
  state_->file.commit(state_->job.checkpoint ? Durable::yes : Durable::no);
}

}  // namespace scatter
