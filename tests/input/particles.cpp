// Snapshots and openPMD, with the traits of real files.
#include "input/fixture.hpp"

namespace scatter::test {
namespace {

using hdf5::write_attribute;

constexpr const char* kDarkMatter = "kind: deposit, cells: 4, particles: PartType1";

/// The counts are stale on purpose.
Handle snapshot(Handle file, const Doubles& box, int pieces = 1) {
  const Handle header = hdf5::create_group(file, "Header");
  if (!box.empty()) write_attribute(header, "BoxSize", box);
  write_attribute(header, "NumFilesPerSnapshot", pieces);
  write_attribute(header, "MassTable", Doubles{0, 2.5, 0, 0, 0, 0, 0});
  write_attribute(header, "NumPart_ThisFile", std::vector{9, 9, 9, 9, 9, 9, 9});
  return file;
}

Handle openpmd(Handle file, const std::string& base) {
  write_attribute(file, "openPMD", "1.1.0", hdf5::Length::fixed);
  write_attribute(file, "basePath", base, hdf5::Length::fixed);
  write_attribute(file, "particlesPath", "particles/");
  return file;
}

Handle constant(hid_t file, const std::string& path, double value, double unit = 1) {
  Handle group = hdf5::create_group(file, path);
  write_attribute(group, "value", value);
  write_attribute(group, "unitSI", unit);
  write_attribute(group, "shape", std::vector{99});
  return group;
}

}  // namespace

TEST_CASE_METHOD(Fixture, "A snapshot brings positions, masses and a box") {
  put(snapshot(create(), {10, 20, 30}), "PartType1/Coordinates", {-0.05, 2, 3, 4, 5, 30.2}, {2, 3});
  const Received rows = read(kDarkMatter);
  CHECK(rows.keys == Doubles{-0.05, 2, 3, 4, 5, 30.2});
  CHECK(rows.weights == Doubles{2.5, 2.5});
  const auto deposit = [&] { return std::get<DepositSpec>(job.results[0].kind); };
  CHECK(deposit().upper == Doubles{10, 20, 30});
  CHECK(deposit().boundary == std::vector{Boundary::periodic});

  read(std::string(kDarkMatter) + ", positions: [Coordinates/2, Coordinates/0]");
  CHECK(deposit().upper == Doubles{30, 10});
  CHECK(read("kind: histogram, particles: /PartType1, axes: [{column: Coordinates/1, bins: 1}]").weights.empty());
  CHECK_THROWS_WITH(read("kind: deposit, cells: 4, particles: PartType0"), ContainsSubstring("there is PartType1"));
}

TEST_CASE_METHOD(Fixture, "A BoxSize that is not the domain asks for a box") {
  const Doubles box = GENERATE(Doubles{}, Doubles{0}, Doubles{10});
  put(snapshot(create(), box), "PartType1/Coordinates", {1, 1, 1, 2, 2, 2, 3, 10.2, 3, 4, 4, 4}, {4, 3});
  CHECK_THROWS_WITH(read(kDarkMatter), ContainsSubstring("BoxSize") && ContainsSubstring("`upper`"));
  CHECK(read(std::string(kDarkMatter) + ", lower: 0, upper: 30, boundary: open").weights.size() == 4);
  if (box != Doubles{10}) return;
  CHECK_THROWS_WITH(read(kDarkMatter), ContainsSubstring("Coordinates, row 2: the position 10.2"));
  CHECK_NOTHROW(read(std::string(kDarkMatter) + ", where: [{column: Coordinates/1, below: 10}]"));
}

TEST_CASE_METHOD(Fixture, "One piece stands for all, and species come in turn") {
  for (int piece = 0; piece < 11; ++piece) {
    const Handle file = snapshot(create("snap_007." + std::to_string(piece) + ".hdf5"), {100}, 11);
    if (piece > 0) put(file, "PartType1/Coordinates", {static_cast<double>(piece)}, {1, 1});
    if (piece % 10 != 0) continue;
    put(file, "PartType0/Coordinates", {50.0 + piece}, {1, 1});
    put(file, "PartType0/Masses", {7});
  }
  pattern = GENERATE("snap_007.4.hdf5", "snap_007.*.hdf5");
  Input input = open("dark: {" + std::string(kDarkMatter) +
                     "}, all: {kind: deposit, cells: 4, particles: [PartType0, PartType1]}");
  CHECK(input.segments().size() == 12);
  CHECK(collect(input, 0).keys == ramp(10, 1));
  CHECK(collect(input, 1).keys == Doubles{50, 60, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  CHECK(collect(input, 1).weights[1] == 7);
  CHECK_THROWS_WITH(read("kind: deposit, cells: 4, particles: [PartType1, /PartType1]"), ContainsSubstring("twice"));
  std::filesystem::remove(folder / "snap_007.10.hdf5");
  CHECK_THROWS_WITH(read(kDarkMatter), ContainsSubstring("snap_007.10.hdf5 is missing"));
}

TEST_CASE_METHOD(Fixture, "openPMD records come in SI, with offsets, constants and weighting") {
  {
    const Handle file = openpmd(create(), "/steps/%T/");
    const std::string ions = "/steps/0007/particles/ions/";
    write_attribute(put(file, ions + "position/x", {0.25, 0.75}, {}, H5T_IEEE_F32LE), "unitSI", 2.0);
    write_attribute(put(file, ions + "positionOffset/x", {1, 0}, {}, H5T_STD_I32LE), "unitSI", 4.0);
    constant(file, ions + "position/y", 3, 0.5);
    put(file, ions + "weighting", {10, 30});
    const Handle charge = constant(file, ions + "charge", -2);
    write_attribute(charge, "macroWeighted", 0);
    write_attribute(charge, "weightingPower", 1.0);
    constant(file, "/steps/0010/particles/ions/position/x", 1);
  }
  const std::string deposit = "kind: deposit, cells: 2, lower: 0, upper: 9, boundary: open, particles: ions";
  const Received plain = read(deposit + ", iteration: 7, values: position", 1);
  CHECK(plain.keys == Doubles{4.5, 1.5, 1.5, 1.5});
  CHECK(plain.values == plain.keys);
  CHECK(plain.weights == Doubles{10, 30});

  const Received charged = read(deposit + ", iteration: 7, weights: charge, values: charge");
  CHECK(charged.weights == Doubles{-20, -60});
  CHECK(charged.values == Doubles{-2, -2});

  const std::string histogram = "kind: histogram, axes: [{column: position/y, bins: 1}], particles: ";
  CHECK(read(histogram + "/steps/0007/particles/ions, weights: 1").keys == Doubles{1.5, 1.5});
  CHECK(read(histogram + "ions, iteration: 7").weights == Doubles{10, 30});
  CHECK(std::get<HistogramSpec>(job.results[0].kind).weighted);

  CHECK(read(deposit + ", iteration: 10").keys.size() == 99);
  CHECK_THROWS_WITH(read(deposit), ContainsSubstring("set `iteration` to one of 7, 10"));
  CHECK_THROWS_WITH(read(deposit + ", iteration: 8"), ContainsSubstring("ions in iteration 10"));
}

TEST_CASE_METHOD(Fixture, "BeamPhysics keeps its one species in the particles group") {
  {
    const Handle file = openpmd(create(), "/");
    put(file, "particles/position/x", {1, 2});
    constant(file, "particles/weight", 0.5);
    write_attribute(hdf5::open(file, "particles"), "speciesType", "electron");
  }
  CHECK(read("kind: histogram, axes: [{column: position/x, bins: 1}], particles: electron").weights ==
        Doubles{0.5, 0.5});
}

TEST_CASE_METHOD(Fixture, "What inspect prints is a job that runs") {
  const std::string name = "odd: \"name\" [1].h5";
  const std::string expected = GENERATE("periodic", "open", "ions", "histogram");
  if (expected == "ions") {
    const Handle file = openpmd(create(name), "/data/%T/");
    put(file, "data/1/particles/ions/position/x", {1e-6, 2e-6});
    constant(file, "data/1/particles/ions/position/y", 0);
    hdf5::create_group(file, "data/2");
  } else if (expected == "histogram") {
    put(create(name), "line\nbreak: #", ramp(12), {2, 3, 2});
  } else {
    put(snapshot(create(name), {expected == "open" ? 2.0 : 9.0}), "PartType0/Coordinates", ramp(6), {2, 3});
  }
  const Outcome printed = folder.run({"inspect", name});
  CHECK_THAT(printed.out, ContainsSubstring(expected) && ContainsSubstring("float64"));
  folder.write_text("job.yaml", printed.out);
  const Outcome ran = folder.run({"run", "job.yaml", "--set", "output=out.h5"});
  CAPTURE(printed.out, ran.err);
  REQUIRE(ran.status == 0);
  double total = 0;
  for (const double x :
       folder.read("out.h5", expected == "histogram" ? "/results/spectrum/values" : "/results/density/values"))
    total += x;
  CHECK(total == Approx(2));
}

}  // namespace scatter::test
