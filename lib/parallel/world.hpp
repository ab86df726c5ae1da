// The processes that run one job together. Without a launcher there is one, and MPI never starts.
#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <scatter/error.hpp>
#include <span>
#include <string>
#include <vector>

#include "core/numbers.hpp"

namespace scatter {

class Link;

enum class Combine : std::uint8_t { sum, min, max };

/// One parcel of bytes for each rank, back to back.
struct Parcels {
  std::vector<std::byte> bytes{};
  /// Parcel r is [starts[r], starts[r + 1]).
  std::vector<i64> starts{};

  /// Makes room for parcels of these sizes. Their content is unspecified.
  void lay_out(const std::vector<i64>& sizes);
  std::byte* at(std::size_t rank) { return bytes.data() + starts[rank]; }
  [[nodiscard]] i64 size(std::size_t rank) const { return starts[rank + 1] - starts[rank]; }
};

/// A few words, never none, that describe a body of any size.
struct Message {
  std::span<const i64> head{};
  std::span<const std::byte> body{};
};
using Consumer = std::function<void(const Message&)>;
using Producer = std::function<void(const Consumer&)>;

/// A failure that every rank knows of. Rank 0 reports it.
struct AgreedError : Error {
  AgreedError(const std::string& message, bool is_usage) : Error(message), usage(is_usage) {}
  bool usage;
};

/// All ranks make the same calls in the same order, inside `together`. Each call first asks whether a
/// rank has failed, so code in between may throw on any rank without leaving the others waiting.
class World {
 public:
  /// Starts MPI if a launcher started several processes, unless SCATTER_MPI is "off".
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  [[nodiscard]] int node_rank() const { return node_rank_; }
  [[nodiscard]] int node_size() const { return node_size_; }

  /// If `work` throws on one of several ranks, all throw the lowest such rank's error as an AgreedError.
  void together(const std::function<void()>& work) const;

  /// Replaces each word by its sum, least or greatest over the ranks.
  void combine(std::span<i64> words, Combine how) const;
  [[nodiscard]] i64 combined(i64 word, Combine how) const;
  void sum_on_node(std::span<i64> words) const;

  /// Rank 0's text.
  [[nodiscard]] std::string broadcast(std::string text) const;

  /// Sends each parcel to its rank, and receives one from each. Needs several ranks.
  void exchange(const Parcels& outgoing, Parcels& incoming) const;

  /// Rank 0 consumes what the ranks produce, in rank order and one message at a time.
  void funnel(const Producer& produce, const Consumer& consume) const;

  /// Along a binary tree, each rank consumes what its children produce and then, but for rank 0, produces.
  void fold(const Producer& produce, const Consumer& consume) const;

 private:
  void agree(const std::exception* failure = nullptr) const;
  void send_all(int to, const Producer& produce) const;
  void receive_all(int from, const Consumer& consume, std::exception_ptr& failure) const;

  std::unique_ptr<Link> link_;
  int rank_ = 0, size_ = 1, node_rank_ = 0, node_size_ = 1;
};

/// The MPI library's name and version, or "none".
std::string mpi_version();

/// What to tell the user about an exception.
std::string message_of(const std::exception& error);

}  // namespace scatter
