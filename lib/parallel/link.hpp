// The few things that World asks of MPI.
#pragma once

#include "parallel/world.hpp"

namespace scatter {

/// Sizes are not limited to those of an int. A failure in here ends all ranks.
class Link {
 public:
  virtual ~Link() = default;

  virtual void combine(std::span<i64> words, Combine how, bool on_node) = 0;
  virtual void broadcast(std::string& text, int from) = 0;
  /// Sends word r to rank r, and replaces it by that rank's word for this one.
  virtual void swap_words(std::span<i64> words) = 0;
  /// `incoming` is laid out already.
  virtual void exchange(const Parcels& outgoing, Parcels& incoming) = 0;
  virtual void send(int to, std::span<const std::byte> bytes) = 0;
  virtual std::span<const std::byte> receive(int from, std::vector<std::byte>& buffer) = 0;

  int rank = 0, size = 1, node_rank = 0, node_size = 1;
};

/// Starts MPI until the link is dropped. Null in a build without MPI.
std::unique_ptr<Link> connect_ranks();

}  // namespace scatter
