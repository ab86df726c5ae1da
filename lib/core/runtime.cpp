#include "core/runtime.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/launch.hpp"
#include "core/load.hpp"

namespace scatter {

Runtime::Runtime(int threads, int node_rank) {
  const int gpus = visible_gpus();
  if (gpus == 0) throw Error("this build runs on a GPU, and no usable GPU or driver was found");
  initialize_kokkos(threads, node_rank % gpus);
}

Runtime::~Runtime() { Kokkos::finalize(); }

bool runs_on_gpu() { return kOnGpu; }
std::string back_end_name() { return Exec::name(); }
std::string gpu_name() { return name_of_device(); }
int host_threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }
int most_host_threads() { return host_thread_limit(); }
i64 gpu_memory_share(int node_ranks) { return free_gpu_bytes() / ceil_div(node_ranks, visible_gpus()); }

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
         std::to_string(KOKKOS_VERSION % 100);
}

std::string format_bytes(i64 bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024; amount /= 1024) ++unit;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*f %s", unit > 0 && amount < 100 ? 1 : 0, amount, units.at(unit));
  return text.data();
}

void on_host_threads(i64 count, const std::function<void(i64)>& task) {
  run_host_tasks("scatter::host_tasks", host_threads(), count, [&](int /*worker*/, i64 index) { task(index); });
}

void side_by_side(const std::function<void()>& here, const std::function<void()>& meanwhile) {
  if (host_threads() == 1) return here(), meanwhile();
  run_workers(Kokkos::DefaultHostExecutionSpace(), "scatter::side_by_side", 2,
              [&](int worker) { worker == 0 ? here() : meanwhile(); });
}

const void* load_widened(const Column& column, i64 first, int count, void* buffer) {
  if (is_float(column.type)) return load(column, 0, first, count, static_cast<double*>(buffer));
  return load(column, 0, first, count, static_cast<i64*>(buffer));
}

std::shared_ptr<std::byte> allocate_pinned(i64 bytes) { return allocate_in<PinnedMemory>("scatter::pinned", bytes); }

Array to_host(const Array& array) {
  if (!kOnGpu) return array;
  Array copy = array;
  const i64 bytes = array.size() * size_of(array.type);
  copy.data = allocate_in<Kokkos::HostSpace>("scatter::host_copy", bytes);
  copy_to_host(Exec(), copy.data.get(), array.data.get(), bytes);
  return copy;
}

struct Uploader::State {
  Exec transfers = transfer_instance();
  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>(0);
  std::array<Buffer, 2> buffers;
  std::size_t turn = 0;
};

Uploader::Uploader() : state_(std::make_unique<State>()) {}
Uploader::Uploader(Uploader&&) noexcept = default;
Uploader::~Uploader() = default;

std::vector<Rows> Uploader::upload(std::vector<Rows> batches) {
  if (!kOnGpu) return batches;
  std::vector<Column*> columns;
  for (Rows& rows : batches) {
    rows.for_each([&](Column& column) {
      if (column.rows > 0) columns.push_back(&column);
    });
  }
  std::sort(columns.begin(), columns.end(), [](const Column* a, const Column* b) { return a->data < b->data; });

  // Columns that overlap, such as the components of one dataset, travel once.
  struct Block {
    const std::byte *begin, *end;
    i64 offset;
  };
  std::vector<Block> blocks;
  std::vector<i64> offsets;
  i64 bytes = 0;
  for (const Column* column : columns) {
    const std::byte* end =
        column->component(column->components - 1).slice(column->rows - 1, 1).data + size_of(column->type);
    if (blocks.empty() || column->data >= blocks.back().end) {
      const auto misalignment = static_cast<i64>(reinterpret_cast<std::uintptr_t>(column->data) % 256);
      blocks.push_back({column->data, end, ceil_div(bytes, 256) * 256 + misalignment});
    }
    Block& block = blocks.back();
    block.end = std::max(block.end, end);
    offsets.push_back(block.offset + (column->data - block.begin));
    bytes = block.offset + (block.end - block.begin);
  }

  state_->turn ^= 1;
  std::byte* target = state_->buffers.at(state_->turn).reserve<std::byte>(state_->ledger, "scatter::upload", bytes);
  for (const Block& block : blocks)
    copy_from_host(state_->transfers, target + block.offset, block.begin, block.end - block.begin);
  for (std::size_t k = 0; k < columns.size(); ++k) columns[k]->data = target + offsets[k];
  return batches;
}

}  // namespace scatter
