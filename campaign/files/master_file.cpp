#include "campaign/files/master_file.hpp"

#include <hdf5.h>

#include "campaign/files/part_reader.hpp"
#include "experiment/nanobragg/nexus.hpp"
#include "experiment/nanobragg/nexus_experiment.hpp"
#include "reference/crystal.hpp"

namespace braggbench {
namespace {

using hdf5::checked;
using hdf5::dataspace;
using hdf5::Handle;

constexpr std::int32_t kMasterFormatVersion = 1;

// A virtual dataset. Where a part has gone missing it reads as -1, and not as a blank image.
void link_images(const Handle& file, const MasterContents& contents) {
  const PanelStack stack(contents.experiment.detector());
  const hdf5::Shape shape{count_images(contents.parts), stack.height(), stack.width()};
  const Handle options(H5Pcreate(H5P_DATASET_CREATE));
  constexpr std::int32_t kMissing = -1;
  checked(H5Pset_fill_value(options.id(), H5T_NATIVE_INT32, &kMissing));
  for (const ImageRange& part : contents.parts) {
    checked(H5Pset_virtual(options.id(), rows_of(shape, part.first, part.size()).id(),
                           part_name(part).c_str(), kPartImagePath,
                           dataspace({part.size(), stack.height(), stack.width()}).id()));
  }
  const Handle images(H5Dcreate2(file.id(), kNexusImagePath, H5T_STD_I32LE, dataspace(shape).id(),
                                 H5P_DEFAULT, options.id(), H5P_DEFAULT));
}

void copy_records(const Handle& file, const PartStandard& standard, const ImageRanges& parts) {
  std::vector<ImageTable<std::uint64_t>> tables;
  tables.reserve(kRecordColumns.size());
  for (const RecordColumn& column : kRecordColumns) {
    tables.emplace_back(file, std::string("/entry/campaign/") + column.name,
                        hdf5::Shape{count_images(parts)});
  }
  for (const ImageRange& part : parts) {
    const std::vector<ImageRecord> records = read_records(standard, part);
    std::vector<std::uint64_t> values(records.size());
    for (std::size_t column = 0; column < tables.size(); ++column) {
      for (std::size_t n = 0; n < values.size(); ++n)
        values[n] = records[n].*kRecordColumns.at(column).member;
      tables[column].write(part.first, values);
    }
  }
}

void add_pulses(const Handle& file, const MasterContents& contents) {
  const std::uint32_t count = count_images(contents.parts);
  const std::uint32_t source_count = count_of(contents.experiment.spots.beam.sources);
  const ImageTable<double> orientations(file, "/entry/sample/ub_matrix", {count, 3, 3});
  const ImageTable<double> wavelengths(file, "/entry/instrument/beam/incident_wavelength", {count});
  orientations.set_units("1/angstrom");
  wavelengths.set_units("angstrom");
  std::optional<ImageTable<double>> spectra;  // they would dwarf the statistics
  if (contents.has_images())
    spectra.emplace(file, "/entry/campaign/source_weights", hdf5::Shape{count, source_count});

  const Matrix3d frame = laboratory_to_nexus(contents.experiment.facts);
  const std::uint32_t images_at_once = 1 + (1U << 15U) / (source_count + 9);
  for (std::uint32_t first = 0; first < count; first += images_at_once) {
    const ImageRange images{first, std::min(first + images_at_once, count)};
    std::vector<double> matrices;
    std::vector<double> means_A;
    std::vector<double> weights;
    for (std::uint32_t image = images.first; image < images.end; ++image) {
      const Pulse pulse(contents.experiment, {contents.seed, image});
      // The columns of UB are a*, b* and c*, and the rows of its inverse a, b and c.
      const Eigen::Matrix<double, 3, 3, Eigen::RowMajor> ub =
          frame * reference::as_matrix(&pulse.spots().crystal->cell_A[0][0]).inverse();
      matrices.insert(matrices.end(), ub.data(), ub.data() + ub.size());
      means_A.push_back(pulse.mean_wavelength_A());
      for (std::uint32_t n = 0; n < source_count; ++n)
        weights.push_back(pulse.spots().beam->sources[n].weight);
    }
    orientations.write(images.first, matrices);
    wavelengths.write(images.first, means_A);
    if (spectra) spectra->write(images.first, weights);
  }
}

// All tables on the box that holds them all. Outside its own box a table has the default amplitude.
void add_amplitudes(const Handle& file, const Simulation& spots) {
  const Crystal& crystal = spots.crystal;
  StructureFactors whole = {crystal.tables.front().first, crystal.tables.front().count, {}};
  for (const StructureFactors& table : crystal.tables) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::int32_t end =
          std::max(whole.first[axis] + whole.count[axis], table.first[axis] + table.count[axis]);
      whole.first[axis] = std::min(whole.first[axis], table.first[axis]);
      whole.count[axis] = end - whole.first[axis];
    }
  }
  hdf5::Shape shape{crystal.tables.size()};
  shape.insert(shape.end(), whole.count.begin(), whole.count.end());
  const ImageTable<double> amplitudes(file, "/entry/campaign/amplitudes", shape);
  amplitudes.set_units("electrons");
  for (std::size_t number = 0; number < crystal.tables.size(); ++number) {
    const StructureFactors& table = crystal.tables[number];
    if (table.count == whole.count) {
      amplitudes.write(number, table.amplitudes);
      continue;
    }
    whole.amplitudes.assign(shape[1] * shape[2] * shape[3], crystal.settings.default_amplitude);
    const auto [h0, k0, l0] = table.first;
    for (std::int32_t h = h0; h < h0 + table.count[0]; ++h) {
      for (std::int32_t k = k0; k < k0 + table.count[1]; ++k) {
        std::copy_n(&table.amplitudes[table.position({h, k, l0})], table.count[2],
                    &whole.amplitudes[whole.position({h, k, l0})]);
      }
    }
    amplitudes.write(number, whole.amplitudes);
  }

  std::vector<std::uint64_t> source_tables;
  source_tables.reserve(spots.beam.sources.size());
  for (const bb_source& source : spots.beam.sources) source_tables.push_back(source.table);
  const hdf5::Node root(file);
  root.add("/entry/campaign/source_tables", source_tables.data(), {source_tables.size()});
  root.add("/entry/campaign/first_index", whole.first.data(), {whole.first.size()});
  root.add("/entry/campaign/default_amplitude", &crystal.settings.default_amplitude, {})
      .set("units", "electrons");
}

void add_campaign_group(const hdf5::Node& entry, const MasterContents& contents) {
  const hdf5::Node group = entry.add_group("campaign").set("NX_class", "NXcollection");
  group.set(kCampaignVersionAttribute, &kMasterFormatVersion, {});
  group.add("seed", &contents.seed, {});
  std::vector<double> wavelengths_A;
  wavelengths_A.reserve(contents.experiment.spots.beam.sources.size());
  for (const bb_source& source : contents.experiment.spots.beam.sources)
    wavelengths_A.push_back(source.wavelength_A);
  group.add("source_wavelengths", wavelengths_A.data(), {wavelengths_A.size()})
      .set("units", "angstrom");
}

}  // namespace

void write_master_file(const std::filesystem::path& path, const MasterContents& contents) {
  StagedHdf5 master(path);
  master.write([&](const Handle& file) {
    const SerialExperiment& experiment = contents.experiment;
    add_campaign_group(
        add_nexus_experiment(hdf5::Node(file), experiment.facts, experiment.detector()).entry,
        contents);
    add_pulses(file, contents);
    copy_records(file, contents.standard, contents.parts);
    if (!contents.has_images()) return;
    add_amplitudes(file, experiment.spots);
    link_images(file, contents);
  });
  master.commit(path);
}

}  // namespace braggbench
