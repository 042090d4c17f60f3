#include "formats/pickles/flex_pickle.hpp"

#include "tests/formats/frame_files.hpp"
#include "tests/fuzz/pickles.hpp"

namespace braggbench::test {
namespace {

using FlexType = FlexArray::Type;

TEST(FlexPickle, IsReadInEachProtocol) {
  for (const std::string& pickle : pickles_of_each_protocol()) {
    SCOPED_TRACE(testing::PrintToString(pickle));
    const std::vector<FlexArray> arrays = read_flex_pickle({"a.pickle", pickle});
    ASSERT_EQ(arrays.size(), 2);
    EXPECT_EQ(arrays[1].type, FlexType::integer);
    EXPECT_EQ(arrays[1].slow_count, 1);
    EXPECT_EQ(arrays[1].fast_count, 2);
    EXPECT_THAT(arrays[1].values, testing::ElementsAre(10, -200));
  }
}

TEST(FlexPickle, KeepsEveryValueOfEachType) {
  // -0.1 is -0.8 * 2^-3, and 0.8 is 0.CCCC... in hexadecimal.
  ASSERT_EQ(flex_real(-0.1), "\x88\xcc\xcc\xcc\xcc\xcc\xcc\xd0\x82\x03");
  const std::vector<FlexArray> written{{FlexType::boolean, 2, 2, {1, 0, 0, 1}},
                                       {FlexType::integer, 3, 1, {0, INT32_MIN, INT32_MAX}},
                                       {FlexType::real, 1, 5, {0, 1, -0.1, 1e-300, 7e50}}};
  const std::vector<FlexArray> read = read_flex_pickle({"a.pickle", pickle_of(written)});
  ASSERT_EQ(read.size(), written.size());
  for (std::size_t n = 0; n < read.size(); ++n) {
    EXPECT_EQ(read[n].type, written[n].type);
    EXPECT_EQ(read[n].values, written[n].values);
  }
}

TEST(FlexPickle, AnythingElseIsRefusedByName) {
  const std::string good = pickle_of({{FlexType::boolean, 1, 2, {1, 0}}});
  const std::string wide = pickle_of({{FlexType::boolean, 1, 9999, std::vector<double>(9999)}});
  std::string repeated = wide.substr(0, wide.size() - 2) + "p1\n";
  for (int n = 0; n < 60000; ++n) repeated += "g1\n";
  const std::vector<std::pair<std::string, const char*>> faults{
      {"cbuiltins\nprint\n(S'hello'\ntR.", "builtins.print"},
      {"\x80\x04\x8c\x05numpy\x8c\x07ndarray\x93.", "numpy.ndarray"},
      {"}.", "dict"},
      {"(I1\nt.", "an integer"},
      {"(lp0\ng0\na.", "within another"},
      {").", "no array"},
      {"", "cut short"},
      {good.substr(0, good.size() - 9), "cut short"},
      {"{\"mask\": 1}", "no pickle"},
      {"\x80\x06", "protocol 6"},
      {pickle_of({{FlexType::boolean, 99999, 99999, {1, 0}}}), "damaged"},
      {pickle_of({{FlexType::real, 1, 1, {1e300}}}), "over the limit"},
      {repeated + "t.", "repeated arrays"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(refusal_of([&] {
                  read_flex_pickle({"a.pickle", fault.first});
                }),
                names("a.pickle", fault.second));
  }
}

}  // namespace
}  // namespace braggbench::test
