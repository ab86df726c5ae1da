#include "generate/generate.hpp"

#include <cstring>

#include "core/runtime.hpp"
#include "generate/particles.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/atomic_file.hpp"

namespace scatter::generate {
namespace {

using hdf5::Handle;

constexpr u64 kRowStream = 0;
constexpr i64 kChunksPerBatch = 8;
constexpr i64 kRowsPerTask = 4096;

/// A dataset, and the batch of its rows that is being filled.
class Table {
 public:
  Table(hid_t file, const char* path, hid_t type, int components, const Request& request)
      : type_(type), size_(static_cast<i64>(H5Tget_size(type))), width_(std::max(components, 1)) {
    hdf5::Shape shape{request.rows};
    hdf5::Shape chunk{chunk_rows(request)};
    if (components > 0) {
      shape.push_back(components);
      chunk.push_back(components);
    }
    dataset_ = hdf5::create_dataset(file, path, type, shape, {request.gzip > 0 ? chunk : hdf5::Shape{}, request.gzip});
    batch_.resize(static_cast<std::size_t>(std::min(request.rows, batch_rows(request)) * width_ * size_));
  }

  static i64 chunk_rows(const Request& request) { return std::min(65536, 262144 / std::max(request.components, 1)); }
  static i64 batch_rows(const Request& request) { return kChunksPerBatch * chunk_rows(request); }

  template <class T>
  void set(i64 row, i64 component, const T& value) {
    std::memcpy(batch_.data() + (row * width_ + component) * size_, &value, sizeof value);
  }

  void set_float(i64 row, i64 component, double value) {
    size_ == 4 ? set(row, component, static_cast<float>(value)) : set(row, component, value);
  }

  void write(i64 first, i64 count) const { hdf5::write_rows(dataset_, type_, first, count, batch_.data()); }
  void close() { dataset_.close(); }

 private:
  hid_t type_;
  i64 size_, width_;
  Handle dataset_;
  std::vector<std::byte> batch_;
};

/// Calls fill(row in the file, row in the batch, its random numbers) for every row, and writes the tables.
template <class Fill>
void write_tables(const Request& request, std::initializer_list<Table*> tables, const Fill& fill) {
  for (i64 first = 0; first < request.rows; first += Table::batch_rows(request)) {
    const i64 count = std::min(Table::batch_rows(request), request.rows - first);
    on_host_threads(ceil_div(count, kRowsPerTask), [&](i64 task) {
      const StandardArithmetic arithmetic;
      for (i64 at = task * kRowsPerTask; at < std::min(count, (task + 1) * kRowsPerTask); ++at) {
        Random random(request.seed, kRowStream, first + at);
        fill(first + at, at, random);
      }
    });
    for (const Table* table : tables) table->write(first, count);
  }
  for (Table* table : tables) table->close();
}

/// A factor that is log-uniform over the request's decades, about 1.
double magnitude(const Request& request, Random& random) {
  return request.decades == 0 ? 1 : portable_exp(random.centered() * request.decades * (std::numbers::ln10 / 2));
}

void write_particles(hid_t file, const Request& request) {
  const Handle header = hdf5::create_group(file, "/Header");
  hdf5::write_attribute(header, "BoxSize", request.box);
  hdf5::write_attribute(header, "NumFilesPerSnapshot", 1);
  hdf5::write_attribute(header, "MassTable", std::vector<double>(6));
  for (const char* name : {"NumPart_ThisFile", "NumPart_Total"}) {
    hdf5::write_attribute(header, name, std::vector<i64>{0, request.rows, 0, 0, 0, 0});
  }
  const hid_t type = hdf5::native(request.dtype);
  Table positions(file, "/PartType1/Coordinates", type, 3, request);
  Table velocities(file, "/PartType1/Velocities", type, 3, request);
  Table masses(file, "/PartType1/Masses", type, 0, request);
  const Particles particles(request);
  write_tables(request, {&positions, &velocities, &masses}, [&](i64 row, i64 at, Random& random) {
    const Particle particle = particles.at(row, random);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      // Rounding must not carry a particle onto the upper wall.
      const double x = std::min(particle.position[axis], request.dtype == Type::float32 ? 1 - 0x1p-23 : 1 - 0x1p-52);
      positions.set_float(at, static_cast<i64>(axis), x * request.box);
      velocities.set_float(at, static_cast<i64>(axis), particle.velocity[axis]);
    }
    masses.set_float(at, 0, magnitude(request, random));
  });
}

i64 index_of(const Request& request, i64 row, Random& random) {
  if (request.distribution == Distribution::zipf) return random.zipf(request.size);
  if (request.distribution == Distribution::uniform) return random.below(request.size);
  const double share = (static_cast<double>(row) + random.uniform()) / static_cast<double>(request.rows);
  return std::min(static_cast<i64>(share * static_cast<double>(request.size)), request.size - 1);
}

void write_indices(hid_t file, const Request& request) {
  Table indices(file, "/index", H5T_NATIVE_INT64, 0, request);
  Table values(file, "/values", hdf5::native(request.dtype), request.components, request);
  write_tables(request, {&indices, &values}, [&](i64 row, i64 at, Random& random) {
    indices.set(at, 0, index_of(request, row, random));
    for (i64 component = 0; component < std::max(request.components, 1); ++component) {
      const double value = random.centered();
      values.set_float(at, component, value * magnitude(request, random));
    }
  });
}

/// A detector's table: two lines on a falling background, with a tenth of the events flagged as noise.
void write_events(hid_t file, const Request& request) {
  struct Event {
    i32 pixel;
    float energy, weight;
    i32 flagged;
  };
  const Handle type(H5Tcreate(H5T_COMPOUND, sizeof(Event)));
  hdf5::check(H5Tinsert(type, "pixel", offsetof(Event, pixel), H5T_NATIVE_INT32));
  hdf5::check(H5Tinsert(type, "energy", offsetof(Event, energy), H5T_NATIVE_FLOAT));
  hdf5::check(H5Tinsert(type, "weight", offsetof(Event, weight), H5T_NATIVE_FLOAT));
  hdf5::check(H5Tinsert(type, "flagged", offsetof(Event, flagged), H5T_NATIVE_INT32));
  Table events(file, "/events", type, 0, request);
  write_tables(request, {&events}, [&](i64 /*row*/, i64 at, Random& random) {
    const double origin = random.uniform();
    double energy = -400 * portable_log(1 - random.uniform());
    if (origin < 0.1) energy /= 10;
    if (origin > 0.75) energy = (origin > 0.9 ? 1275 : 511) + 20 * random.normal();
    events.set(at, 0,
               Event{static_cast<i32>(random.below(std::min<i64>(request.size, INT32_MAX))), static_cast<float>(energy),
                     static_cast<float>(1 + 0.25 * random.centered()), origin < 0.1 ? 1 : 0});
  });
}

}  // namespace

void write_file(const Request& request, const std::filesystem::path& path) {
  const StandardArithmetic arithmetic;
  AtomicHdf5File file(path);
  switch (request.content) {
    case Content::particles: write_particles(file.id(), request); break;
    case Content::indices: write_indices(file.id(), request); break;
    case Content::events: write_events(file.id(), request); break;
  }
  file.commit();
}

}  // namespace scatter::generate
