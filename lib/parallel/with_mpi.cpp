#include <mpi.h>

#include <algorithm>
#include <array>

#include "parallel/link.hpp"

namespace scatter {
namespace {

/// MPI counts in ints, so longer messages travel in several stretches.
template <class Visit>
void in_stretches(i64 count, const Visit& visit) {
  constexpr i64 kStretch = i64{1} << 27;
  for (i64 first = 0; first < count; first += kStretch)
    visit(first, static_cast<int>(std::min(kStretch, count - first)));
}

class MpiLink : public Link {
 public:
  MpiLink() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node_);
    MPI_Comm_rank(node_, &node_rank);
    MPI_Comm_size(node_, &node_size);
  }

  ~MpiLink() override {
    // A launcher kills all ranks once one exits with an error, so wait until rank 0 has had its say.
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_free(&node_);
    MPI_Finalize();
  }

  void combine(std::span<i64> words, Combine how, bool on_node) override {
    const std::array<MPI_Op, 3> ops{MPI_SUM, MPI_MIN, MPI_MAX};
    in_stretches(std::ssize(words), [&](i64 first, int count) {
      MPI_Allreduce(MPI_IN_PLACE, words.data() + first, count, MPI_INT64_T, ops.at(static_cast<std::size_t>(how)),
                    on_node ? node_ : MPI_COMM_WORLD);
    });
  }

  void broadcast(std::string& text, int from) override {
    i64 length = std::ssize(text);
    MPI_Bcast(&length, 1, MPI_INT64_T, from, MPI_COMM_WORLD);
    text.resize(static_cast<std::size_t>(length));
    in_stretches(length,
                 [&](i64 first, int count) { MPI_Bcast(text.data() + first, count, MPI_CHAR, from, MPI_COMM_WORLD); });
  }

  void swap_words(std::span<i64> words) override {
    const std::vector<i64> sent(words.begin(), words.end());
    MPI_Alltoall(sent.data(), 1, MPI_INT64_T, words.data(), 1, MPI_INT64_T, MPI_COMM_WORLD);
  }

  void exchange(const Parcels& outgoing, Parcels& incoming) override {
    std::vector<MPI_Request> requests;
    for (int step = 0; step < size; ++step) {
      const int from = (rank + size - step) % size;
      in_stretches(incoming.size(from), [&](i64 first, int count) {
        MPI_Irecv(incoming.at(from) + first, count, MPI_BYTE, from, kParcelTag, MPI_COMM_WORLD,
                  &requests.emplace_back());
      });
    }
    for (int step = 0; step < size; ++step) {
      const int to = (rank + step) % size;
      in_stretches(outgoing.size(to), [&](i64 first, int count) {
        MPI_Isend(outgoing.bytes.data() + outgoing.starts[to] + first, count, MPI_BYTE, to, kParcelTag, MPI_COMM_WORLD,
                  &requests.emplace_back());
      });
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  void send(int to, std::span<const std::byte> bytes) override {
    const i64 length = std::ssize(bytes);
    // A synchronous send keeps many ranks' small messages from piling up at one receiver.
    MPI_Ssend(&length, 1, MPI_INT64_T, to, kStreamTag, MPI_COMM_WORLD);
    in_stretches(length, [&](i64 first, int count) {
      MPI_Send(bytes.data() + first, count, MPI_BYTE, to, kStreamTag, MPI_COMM_WORLD);
    });
  }

  std::span<const std::byte> receive(int from, std::vector<std::byte>& buffer) override {
    i64 length = 0;
    MPI_Recv(&length, 1, MPI_INT64_T, from, kStreamTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    try {
      buffer.resize(static_cast<std::size_t>(length));
    } catch (const std::bad_alloc&) {
      MPI_Abort(MPI_COMM_WORLD, 1);  // The sender is under way and cannot be told.
    }
    in_stretches(length, [&](i64 first, int count) {
      MPI_Recv(buffer.data() + first, count, MPI_BYTE, from, kStreamTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
    return buffer;
  }

 private:
  static constexpr int kParcelTag = 1, kStreamTag = 2;
  MPI_Comm node_ = MPI_COMM_NULL;
};

}  // namespace

std::unique_ptr<Link> connect_ranks() { return std::make_unique<MpiLink>(); }

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace scatter
