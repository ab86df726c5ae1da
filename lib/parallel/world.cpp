#include "parallel/world.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <numeric>
#include <string_view>

#include "parallel/allowance.hpp"
#include "parallel/link.hpp"

namespace scatter {
namespace {

/// How many processes the launcher started: 1 without one, and 0 if it does not say.
i64 launched_processes() {
  const char* choice = std::getenv("SCATTER_MPI");
  if (choice != nullptr && std::string_view(choice) == "off") return 1;
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const auto count = count_in_environment(name)) return *count;
  }
  return std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr ? 0 : 1;
}

}  // namespace

void Parcels::lay_out(const std::vector<i64>& sizes) {
  starts.assign(sizes.size() + 1, 0);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  if (starts.back() <= std::ssize(bytes)) return;
  bytes = std::vector<std::byte>();  // Freed first, so that two buffers never count against the budget.
  bytes.resize(static_cast<std::size_t>(starts.back()));
}

World::World() {
  const i64 launched = launched_processes();
  if (launched == 1) return;
  link_ = connect_ranks();
  if (link_ && link_->size > 1) {
    rank_ = link_->rank;
    size_ = link_->size;
    node_rank_ = link_->node_rank;
    node_size_ = link_->node_size;
  } else if (launched > 1) {
    throw Error(fmt::format(
        "{} processes were launched but cannot reach each other (this build's MPI: {}). Use that MPI's mpiexec, or "
        "srun --mpi=pmix. To run independent processes, set SCATTER_MPI=off",
        launched, mpi_version()));
  }
}

World::~World() = default;

void World::agree(const std::exception* failure) const {
  i64 first_failed = failure != nullptr ? rank_ : size_;
  link_->combine({&first_failed, 1}, Combine::min, false);
  if (first_failed == size_) return;
  std::string text;
  if (failure != nullptr)
    text = fmt::format("{}{}", dynamic_cast<const UsageError*>(failure) != nullptr ? 2 : 1, message_of(*failure));
  link_->broadcast(text, static_cast<int>(first_failed));
  throw AgreedError(text.substr(1), text[0] == '2');
}

void World::together(const std::function<void()>& work) const {
  if (size_ == 1) return work();
  try {
    work();
  } catch (const AgreedError&) {
    throw;
  } catch (const std::exception& failure) {
    agree(&failure);
  }
  agree();
}

void World::combine(std::span<i64> words, Combine how) const {
  if (size_ == 1) return;
  agree();
  link_->combine(words, how, false);
}

i64 World::combined(i64 word, Combine how) const {
  combine({&word, 1}, how);
  return word;
}

void World::sum_on_node(std::span<i64> words) const {
  if (size_ == 1) return;
  agree();
  link_->combine(words, Combine::sum, true);
}

std::string World::broadcast(std::string text) const {
  if (size_ == 1) return text;
  agree();
  link_->broadcast(text, 0);
  return text;
}

void World::exchange(const Parcels& outgoing, Parcels& incoming) const {
  std::vector<i64> sizes(static_cast<std::size_t>(size_));
  for (std::size_t rank = 0; rank < sizes.size(); ++rank) sizes[rank] = outgoing.size(rank);
  agree();
  link_->swap_words(sizes);
  incoming.lay_out(sizes);
  agree();
  link_->exchange(outgoing, incoming);
}

// An empty head ends a stream, also one whose producer failed.
void World::send_all(int to, const Producer& produce) const {
  try {
    produce([&](const Message& message) {
      link_->send(to, std::as_bytes(message.head));
      link_->send(to, message.body);
    });
  } catch (...) {
    link_->send(to, {});
    throw;
  }
  link_->send(to, {});
}

// After a failure the stream is still read to its end, or its sender would wait for ever.
void World::receive_all(int from, const Consumer& consume, std::exception_ptr& failure) const {
  std::vector<std::byte> head;
  std::vector<std::byte> body;
  while (!link_->receive(from, head).empty()) {
    const Message message{{reinterpret_cast<const i64*>(head.data()), head.size() / sizeof(i64)},
                          link_->receive(from, body)};
    try {
      if (!failure) consume(message);
    } catch (...) {
      failure = std::current_exception();
    }
  }
}

void World::funnel(const Producer& produce, const Consumer& consume) const {
  if (is_root()) produce(consume);
  if (size_ == 1) return;
  agree();
  if (is_root()) {
    std::exception_ptr failure;
    for (int from = 1; from < size_; ++from) receive_all(from, consume, failure);
    if (failure) std::rethrow_exception(failure);
  } else {
    send_all(0, produce);
  }
  agree();
}

void World::fold(const Producer& produce, const Consumer& consume) const {
  for (int step = 1; step < size_; step *= 2) {
    agree();
    std::exception_ptr failure;
    if (rank_ % (2 * step) == step) send_all(rank_ - step, produce);
    if (rank_ % (2 * step) == 0 && rank_ + step < size_) receive_all(rank_ + step, consume, failure);
    if (failure) std::rethrow_exception(failure);
  }
}

std::string message_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "the machine is out of memory" : error.what();
}

}  // namespace scatter
