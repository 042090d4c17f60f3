// The damaged .npy files. tests/python/test_check.py has those that NumPy writes.
#include "formats/npy.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace braggbench::test {
namespace {

InputFile npy_with(const std::string& type, const std::string& shape, const std::string& data) {
  return {"a.npy", "\x93NUMPY\x01" + std::string(3, '\0') + "{'descr': '" + type +
                       "', 'fortran_order': True, 'shape': (" + shape + "), }  \n" + data};
}

TEST(Npy, PutsTheLastAxisFastest) {
  const NpyArray array = read_npy(npy_with("|u1", "2, 3", "\1\4\2\5\3\6"));
  EXPECT_THAT(array.shape, testing::ElementsAre(2, 3));
  EXPECT_THAT(array.values, testing::ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Npy, RefusesWhatIsCutShortOrHoldsNoNumbers) {
  const InputFile whole = npy_with("<u2", "3,", "aabbcc");
  for (std::size_t length = 0; length < whole.content.size(); ++length)
    EXPECT_THROW(read_npy({whole.path, whole.content.substr(0, length)}), InputError) << length;
  EXPECT_THROW(read_npy(npy_with("|O", "1,", "pickled!")), InputError);
  EXPECT_THROW(read_npy(npy_with("<f8", "4294967296, 4294967296", "")), InputError);
}

}  // namespace
}  // namespace braggbench::test
