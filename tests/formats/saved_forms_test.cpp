// Each text input, in the forms in which people save it, against its clean form.
#include "tests/fuzz/saved_forms.hpp"

#include "tests/fuzz/parsers.hpp"
#include "tests/helpers/inputs.hpp"

namespace braggbench::test {
namespace {

class SavedFile {
 public:
  explicit SavedFile(const std::string& parser)
      : clean(parser_named(parser).samples.front()), trial_(parser_named(parser)) {}

  [[nodiscard]] std::string with(std::string_view old, std::string_view fresh) const {
    EXPECT_THAT(clean, testing::HasSubstr(std::string(old)));
    return with_each(clean, old, fresh);
  }

  void expect_alike(const std::string& form, const std::string& plain) const {
    const Reading expected = trial_.read(plain);
    ASSERT_EQ(expected.refusal, "");
    EXPECT_THAT(trial_.read(form), testing::FieldsAre(expected.values, "")) << form;
  }

  void expect_as_clean(const std::vector<std::string>& forms) const {
    for (const std::string& form : forms) expect_alike(form, clean);
  }

  void expect_refused(const std::string& form, const std::string& line_and_cause) const {
    EXPECT_THAT(trial_.read(form).refusal,
                testing::AllOf(testing::HasSubstr(ParserTrial::kFileName),
                               testing::HasSubstr(line_and_cause)))
        << form;
  }

  const std::string clean;

 private:
  ParserTrial trial_;
};

TEST(SavedForms, AnyTextMayHaveAnyLineEnding) {
  for (const Parser& parser : all_parsers()) {
    if (parser.format == Parser::Format::binary) continue;
    SCOPED_TRACE(parser.name);
    const SavedFile file(parser.name);
    file.expect_as_clean({file.with("\n", "\r\n"), file.with("\n", "\r"), as_on_windows(file.clean),

                          "\n" + file.with("\n", "  \n\n"),
                          file.clean.substr(0, file.clean.size() - 1)});
  }
}

TEST(SavedForms, Utf16IsRefusedWithItsCause) {
  for (const Parser& parser : all_parsers()) {
    if (parser.format == Parser::Format::binary) continue;
    for (const bool is_big_endian : {false, true}) {
      EXPECT_THAT(ParserTrial(parser).read(as_utf16(parser.samples.front(), is_big_endian)).refusal,
                  testing::HasSubstr("UTF-16. Save text as UTF-8"))
          << parser.name;
    }
  }
}

TEST(SavedForms, AnyTableMayHaveAnySeparatorsCommentsTitlesAndDecimals) {
  for (const Parser& parser : table_parsers()) {
    SCOPED_TRACE(parser.name);
    const SavedFile file(parser.name);
    const std::string commas = file.with(".", ",");
    const auto quoted = [](const std::string& text) {
      const std::string cells = '"' + with_each(with_each(text, " ", "\",\""), "\n", "\"\n\"");
      return cells.substr(0, cells.size() - 1);
    };
    file.expect_as_clean({file.with(" ", "\t"), file.with(" ", ","), file.with(" ", ", "),
                          file.with(" ", ";"), file.with(" ", "!"),
                          with_each(file.clean, " -", "-"), quoted(file.clean), file.with("e", "D"),
                          file.with("e", "d")});
    file.expect_as_clean(
        {commas, with_each(commas, " ", ";"), with_each(commas, " ", "\t"), quoted(commas)});
    for (const std::string mark : {"#", "!", "%", "//"})
      file.expect_as_clean({mark + " 1 2 3 4\n" + file.with("\n", " " + mark + " at 1.5, weak\n")});
    for (const std::string title : {"x y z value", "\"x\",\"y\"", "sep=;", "1AKI", "100 K data",
                                    "Lysozyme at 1.5 \xC5", "Lysozyme at 1.5 \u00C5\n-----"}) {
      file.expect_as_clean({title + "\n" + file.clean});
    }
    file.expect_refused(file.with("\n", "x\n"), "line 1: '");
  }
}

TEST(SavedForms, FixedColumnsMayTouch) {
  const SavedFile hkl("hkl");
  hkl.expect_alike("  -1-100-120   45.50\n", "-1 -100 -120 45.5");
  hkl.expect_alike("   11000200012345.67\n", "1 1000 2000 12345.67");
  hkl.expect_alike("   1   2   3 12345.67\n", "1 2 3 12345.67");
  SavedFile("indices").expect_alike("   1-1001000\n  10  201200\n", "1 -100 1000\n10 20 1200");
  SavedFile("matrix").expect_alike(
      " 0.01000000-0.00200000-0.00300000\n 0.00000000 0.02000000-0.00100000\n0 0 0.03",
      "0.01 -0.002 -0.003 0 0.02 -0.001 0 0 0.03");
}

TEST(SavedForms, AnAmbiguousTableIsRefused) {
  const std::string separator = "a comma here could be a decimal mark or a separator";
  SavedFile("sources").expect_refused("-10 0 0\n-10 0 1,5\n", "line 2: " + separator);
  SavedFile("sources").expect_refused("-10,0,0,,1e-10\n", "line 1: a cell is empty");
  SavedFile("sources").expect_refused("-10!0!0!O.5\n", "line 1: 'O.5' is not");
  SavedFile("indices").expect_refused("1,5, 2,5, 3,5\n", "line 1: " + separator);
  SavedFile("matrix").expect_refused("0,01\n0,02\n", "line 1: " + separator);
  SavedFile("stol").expect_refused("0.1 2.5\n0,2 2,5\n", "line 2: " + separator);
  SavedFile("hkl").expect_refused("1 2 3 1,250\n",
                                  "line 1: a comma here could mark decimals or thousands");
  SavedFile("hkl").expect_refused("1 2 3 4\n2 3 4 5\nh k l F\n", "line 3: 'h' is not");
}

TEST(SavedForms, ACaseFollowsToml) {
  const SavedFile file("case");
  file.expect_as_clean({file.with(" ", "\t"), "# At 1.5 \xC5\n" + file.clean});
  file.expect_refused(file.with("= 2.5", "= 2,5"), "line 7:");
  file.expect_refused(file.with("= 2.5", "= 2.5D+00"), "line 7:");
  file.expect_refused(file.with("23.5", "23,5"), "line 3: flags are wrong: -cell needs");
}

TEST(SavedForms, JsonMayHaveTabsAndComments) {
  for (const char* parser : {"expt", "result"}) {
    SCOPED_TRACE(parser);
    const SavedFile file(parser);
    file.expect_as_clean(
        {file.with(": ", ":\t"), "// At 1.5 \xC5\n" + file.with("\n", " /* x */\n")});
    file.expect_refused(file.with("5e+0", "5D+0"), "at line ");
    file.expect_refused(file.with("0.5", "0,5"), "");
    file.expect_refused("A title\n" + file.clean, "at line 1");
  }
}

TEST(SavedForms, APdbFileKeepsItsColumns) {
  const SavedFile file("pdb");
  file.expect_as_clean({file.with(".", ","), file.with(" 125.000", "1.25D+02"),
                        "# Refined\nLysozyme at 1.5 \xC5\n" + file.clean,
                        file.with("LYS", "LY\xC9"), file.with("\n", "\t\n")});
  file.expect_refused(file.with("ATOM      1", "ATOM\t1"), "line 8 has a tab");
  file.expect_refused(file.with("  30.000", "  3O.000"), "line 1 has '3O.000' for a cell");
  file.expect_refused(file.with("   2406", "*******"), "line 9 has '*******'");
}

}  // namespace
}  // namespace braggbench::test
