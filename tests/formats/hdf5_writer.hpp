// Writes HDF5 files as detectors do.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <hdf5.h>
#include <lz4.h>

#include "formats/hdf5/hdf5.hpp"
#include "support/files.hpp"

namespace braggbench::test {

using Sizes = std::vector<hsize_t>;

inline std::string big_endian(std::uint64_t number, int bytes) {
  std::string digits;
  while (bytes-- > 0) digits += static_cast<char>(number >> (8 * bytes));
  return digits;
}

inline std::string lz4_block(const std::string& raw) {
  std::string block(LZ4_compressBound(raw.size()), '\0');
  block.resize(LZ4_compress_default(raw.data(), block.data(), raw.size(), block.size()));
  return big_endian(block.size(), 4) + block;
}

// A bit at a time, in blocks of up to 256 elements.
template <class T>
std::string bitshuffled(const std::vector<T>& values) {
  constexpr std::size_t kBlock = 256;
  std::string chunk = big_endian(values.size() * sizeof(T), 8) + big_endian(kBlock * sizeof(T), 4);
  const std::size_t shuffled = values.size() / 8 * 8;
  for (std::size_t first = 0; first < shuffled; first += kBlock) {
    const std::size_t count = std::min(kBlock, shuffled - first);
    std::string rows(count * sizeof(T), '\0');
    for (std::size_t bit = 0; bit < 8 * sizeof(T); ++bit) {
      for (std::size_t n = 0; n < count; ++n) {
        rows[(bit * count + n) / 8] |= (values[first + n] >> bit & 1) << n % 8;
      }
    }
    chunk += lz4_block(rows);
  }
  return chunk.append(bytes_of(values).substr(shuffled * sizeof(T)));
}

struct Slab {
  Sizes start;
  Sizes count;
  Sizes stride = Sizes(start.size(), 1);
};

struct VirtualSource {
  Slab place;
  std::string file;
  Sizes shape;
  Slab taken{};  // or else all
  std::string dataset = "/entry/data/data";
};

class Hdf5Writer {
 public:
  explicit Hdf5Writer(const std::filesystem::path& path)
      : file_(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)) {
    H5Pset_create_intermediate_group(links_.id(), 1);
  }

  void add(const std::string& name, hid_t type, const Sizes& shape,
           const std::vector<double>& values) {
    hdf5::checked(H5Dwrite(create(name, type, shape, H5P_DEFAULT).id(), H5T_NATIVE_DOUBLE, H5S_ALL,
                           H5S_ALL, H5P_DEFAULT, values.data()));
  }

  // Chunks in storage order, from the first; the others stay unwritten.
  void add_chunks(const std::string& name, hid_t type, const Sizes& shape, const Sizes& chunk,
                  const std::vector<std::string>& chunks, H5Z_filter_t filter = 32008) {
    const hdf5::Handle options(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_chunk(options.id(), chunk.size(), chunk.data());
    const std::array<unsigned, 5> settings{0, 4, static_cast<unsigned>(H5Tget_size(type)), 0, 2};
    H5Pset_filter(options.id(), filter, H5Z_FLAG_OPTIONAL, settings.size(), settings.data());
    const hdf5::Handle dataset = create(name, type, shape, options.id());
    Sizes start(shape.size());
    for (const std::string& bytes : chunks) {
      hdf5::checked(
          H5Dwrite_chunk(dataset.id(), H5P_DEFAULT, 0, start.data(), bytes.size(), bytes.data()));
      for (std::size_t axis = shape.size(); axis-- > 0;) {
        start[axis] += chunk[axis];
        if (start[axis] < shape[axis]) break;
        start[axis] = 0;
      }
    }
  }

  void add_virtual(const std::string& name, hid_t type, const Sizes& shape,
                   const std::vector<VirtualSource>& sources) {
    const hdf5::Handle options(H5Pcreate(H5P_DATASET_CREATE));
    for (const VirtualSource& source : sources) {
      hdf5::checked(H5Pset_virtual(options.id(), space_of(shape, source.place).id(),
                                   source.file.c_str(), source.dataset.c_str(),
                                   space_of(source.shape, source.taken).id()));
    }
    create(name, type, shape, options.id());
  }

  void add_module(const std::string& name, const std::vector<double>& origin,
                  const std::vector<double>& size) {
    add(name + "/data_origin", H5T_STD_I32LE, {origin.size()}, origin);
    add(name + "/data_size", H5T_STD_I32LE, {size.size()}, size);
  }

  // One that exists.
  hdf5::Node group(const std::string& name) {
    return hdf5::Node(hdf5::Handle(H5Gopen2(file_.id(), name.c_str(), H5P_DEFAULT)));
  }

  void link(const std::string& name, const std::string& file) {
    hdf5::checked(H5Lcreate_external(file.c_str(), "/entry/data/data", file_.id(), name.c_str(),
                                     links_.id(), H5P_DEFAULT));
  }

 private:
  static hdf5::Handle space_of(const Sizes& shape, const Slab& slab = {}) {
    hdf5::Handle space(H5Screate_simple(shape.size(), shape.data(), nullptr));
    if (!slab.start.empty()) {
      H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, slab.start.data(), slab.stride.data(),
                          slab.count.data(), nullptr);
    }
    return space;
  }

  hdf5::Handle create(const std::string& name, hid_t type, const Sizes& shape, hid_t options) {
    return hdf5::Handle(H5Dcreate2(file_.id(), name.c_str(), type, space_of(shape).id(),
                                   links_.id(), options, H5P_DEFAULT));
  }

  hdf5::Handle file_;
  hdf5::Handle links_{H5Pcreate(H5P_LINK_CREATE)};
};

}  // namespace braggbench::test
