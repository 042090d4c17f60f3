// The whole program, in a locale with a decimal comma and in a folder with blanks and accents.
#include "tests/fuzz/parsers.hpp"
#include "tests/helpers/inputs.hpp"

namespace braggbench::test {
namespace {

// The commands read each kind of text, all under `folder`. Returns what they write.
Words outputs_of_commands(const Workspace& space, const std::string& folder) {
  std::filesystem::create_directory(space.path(folder));
  const auto in_folder = [&](const std::string& name) { return folder + "/" + folder + name; };
  for (const Parser& parser : all_parsers())
    space.write(in_folder(parser.name), parser.samples.front());
  space.write(in_folder(".toml"),
              fmt::format("flags = ['-hkl', '{0}hkl', '-mat', '{0}matrix', '-default_F', '2.5']\n"
                          "spot_scale = 1.5\n",
                          folder));
  const std::vector<std::pair<std::string, Words>> commands{
      {"simulate -detpixels 4 -distance 50.5 -nonoise -nopgm -intfile /dev/null",
       {"--case", in_folder(".toml"), "-sourcefile", in_folder("sources"), "--background",
        in_folder("stol") + ":0.5:1:18", "-floatfile", in_folder(".bin")}},
      {"sfcalc",
       {in_folder("pdb"), "--indices", in_folder("indices"), "--ions", in_folder("ions"), "--out",
        in_folder(".txt")}},
      {"report", {in_folder("result"), "--out", in_folder(".csv")}}};
  Words outputs;
  for (const auto& [line, more] : commands) {
    const Outcome outcome = space.run(line, more);
    EXPECT_EQ(outcome.status, 0) << outcome;
    outputs.push_back(space.read(more.back()));
  }
  return outputs;
}

// Few machines have such a locale installed, so it is compiled here.
bool use_comma_locale(Workspace& space) {
  std::string charmap = "<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n";
  for (int code = 0; code < 128; ++code) charmap += fmt::format("<U{0:04X}> /x{0:02x}\n", code);
  space.write("charmap", charmap + "END CHARMAP\n");
  space.write("numbers",
              "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  space.program = "/bin/sh";
  space.environment = {
      {"LOCPATH", space.path("")}, {"LC_ALL", ""}, {"LANG", "C"}, {"LC_NUMERIC", "comma"}};
  const Outcome outcome =
      space.run("-c", {"localedef -c -f ./charmap -i ./numbers ./comma; locale decimal_point"});
  space.program = braggbench_path();
  return outcome.out == ",\n";
}

TEST(ForeignSettings, BlanksAndAccentsInPathsChangeNothing) {
  const Workspace space;
  EXPECT_EQ(outputs_of_commands(space, "mes données "), outputs_of_commands(space, "plain"));
}

TEST(ForeignSettings, ALocaleWithADecimalCommaChangesNothing) {
  Workspace space;
  const Words plain = outputs_of_commands(space, "plain");
  if (!use_comma_locale(space)) GTEST_SKIP() << "localedef cannot make a locale here";
  EXPECT_EQ(outputs_of_commands(space, "foreign"), plain);
}

}  // namespace
}  // namespace braggbench::test
