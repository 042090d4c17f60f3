// Seeded values, written in seeded ways, are read back exactly.
#include <gmock/gmock.h>

#include "datasets/draws.hpp"
#include "formats/images/byte_offset.hpp"
#include "formats/text/text_encoding.hpp"
#include "formats/text/text_table.hpp"
#include "support/input_error.hpp"
#include "tests/fuzz/saved_forms.hpp"

namespace braggbench::test {
namespace {

constexpr std::uint32_t kRoundTrips = 500;

using Rows = std::vector<std::vector<double>>;

Rows rows_in(const std::string& text, std::size_t least, std::size_t most) {
  TextTable table({"table", text}, "numbers", {}, TextTable::RowStart::indices);
  Rows rows;
  for (auto row = table.next_row(least, most); !row.empty(); row = table.next_row(least, most))
    rows.emplace_back(row.begin(), row.end());
  return rows;
}

// Eighths, which three decimals hold exactly.
Rows drawn_rows(random::Draws& draws) {
  Rows rows(draws.integer(1, 4));
  const std::uint32_t columns = draws.integer(3, 5);
  for (std::vector<double>& row : rows) {
    while (row.size() < columns) {
      const double number = draws.within(draws.magnitude(1, 1e4));
      row.push_back(draws.chance(0.5) ? std::round(number) : std::round(8 * number) / 8);
    }
  }
  return rows;
}

std::string drawn_form(const Rows& rows, const char* decimal_mark, random::Draws& draws) {
  const std::string separator = draws.one_of({" ", "   ", "\t", ",", ", ", ";", " ; "});
  const char* quote = draws.chance(0.2) ? "\"" : "";
  const char* layout = draws.one_of({"{}", "{:+}", "{:.3f}", "{:.9e}", "{:.9E}"});
  const char* exponent = draws.one_of({"E", "D"});
  std::string text = draws.one_of({"", "h k l F\n", "Lysozyme, 1.5 \xC5\n\n", "# 1 2 3\n"});
  for (const std::vector<double>& row : rows) {
    for (std::size_t n = 0; n < row.size(); ++n) {
      const std::string number =
          with_each(fmt::format(fmt::runtime(layout), row[n]), "E", exponent);
      text += (n > 0 ? separator : "") + quote + with_each(number, ".", decimal_mark) + quote;
    }
    text += draws.one_of({"\n", "\n", " \n", "\n\n", " # 5\n", " ! weak, 2.5\n", "\n% 1 2 3\n"});
  }
  if (draws.chance(0.3)) text.pop_back();
  return with_each(text, "\n", draws.one_of({"\n", "\r\n", "\r"}));
}

TEST(RoundTrips, ATableIsTheSameInAnyMixtureOfForms) {
  for (std::uint32_t number = 0; number < kRoundTrips; ++number) {
    random::Draws draws(2, number);
    const Rows rows = drawn_rows(draws);
    const std::string text = drawn_form(rows, ".", draws);
    SCOPED_TRACE(testing::PrintToString(text));
    ASSERT_EQ(rows_in(text, 3, 5), rows);
  }
}

TEST(RoundTrips, DecimalCommasAreReadRightOrRefusedWithALine) {
  std::uint32_t read_count = 0;
  for (std::uint32_t number = 0; number < kRoundTrips; ++number) {
    random::Draws draws(3, number);
    const Rows rows = drawn_rows(draws);
    const std::string text = drawn_form(rows, ",", draws);
    SCOPED_TRACE(testing::PrintToString(text));
    try {
      ASSERT_EQ(rows_in(text, rows[0].size(), rows[0].size()), rows);
      ++read_count;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("table, line "));
    }
  }
  EXPECT_GT(read_count, kRoundTrips / 2);
}

TEST(RoundTrips, FortranColumnsAreReadWhetherOrNotTheyTouch) {
  for (std::uint32_t number = 0; number < kRoundTrips; ++number) {
    random::Draws draws(4, number);
    const auto whole = [&](double most) {
      const double size = std::floor(draws.magnitude(0.5, most));
      return draws.chance(0.3) ? 0 - std::floor(size / 10) : size;
    };
    const std::vector<double> row{whole(1e4), whole(1e4), whole(1e4), whole(1e5) + 0.25,
                                  whole(1e5) + 0.5};
    const std::string text =
        fmt::format("{:4}{:4}{:4}{:8.2f}{:8.2f}\n", row[0], row[1], row[2], row[3], row[4]);
    SCOPED_TRACE(text);
    ASSERT_EQ(rows_in(text, 5, 5), Rows{row});
  }
}

TEST(RoundTrips, Utf8StaysAndAStrayByteIsMarked) {
  EXPECT_EQ(plain_text({"f", "1.5 \u00C5 \U0001D706"}), "1.5 \u00C5 \U0001D706");
  EXPECT_EQ(plain_text({"f", "1.5 \xC5\n2"}), "1.5 \uFFFD\n2");
}

// The least value of a width says that the next width follows.
std::string as_byte_offset(std::int64_t difference) {
  std::string bytes;
  for (int width = 1;; width *= 2) {
    const bool fits = width == 8 || std::abs(difference) < std::int64_t{1} << (8 * width - 1);
    const std::int64_t value = fits ? difference : std::int64_t{1} << (8 * width - 1);
    bytes.append(reinterpret_cast<const char*>(&value), width);
    if (fits) return bytes;
  }
}

TEST(RoundTrips, ByteOffsetsGiveBackAnyPixels) {
  for (std::uint32_t number = 0; number < kRoundTrips; ++number) {
    random::Draws draws(5, number);
    std::vector<std::int32_t> pixels(draws.count(60));
    std::string stream;
    std::int64_t last = 0;
    for (std::int32_t& pixel : pixels) {
      const double most = draws.chance(0.9) ? 70 : draws.one_of({200.0, 4e4, 2147483647.0});
      pixel = static_cast<std::int32_t>(draws.within(most));
      stream += as_byte_offset(pixel - last);
      last = pixel;
    }
    std::vector<std::int32_t> decoded(pixels.size());
    decode_byte_offsets(stream, decoded);
    ASSERT_EQ(decoded, pixels) << number;
  }
}

}  // namespace
}  // namespace braggbench::test
