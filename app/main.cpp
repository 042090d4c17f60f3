#include <csignal>
#include <filesystem>
#include <new>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "datasets/input_error.hpp"
#include "datasets/unfinished_files.hpp"

int main(int argc, char** argv) {
  using namespace braggbench;
  try {
    remove_unfinished_files_on_signals();
    std::vector<std::string> words(argv + 1, argv + argc);
    if (std::filesystem::path(argv[0]).filename() == "nanoBragg")
      words.insert(words.begin(), "simulate");
    return app::dispatch(std::move(words));
  } catch (const InputError& error) {
    app::say(error.what());
    return app::kBadInput;
  } catch (const std::filesystem::filesystem_error& error) {
    app::say(error.what());
    return app::kBadInput;
  } catch (const std::bad_alloc& error) {
    app::say(std::string("not enough memory: ") + error.what());
    return app::kBadInput;
  } catch (const PortError& error) {
    app::say(error.what());
    return is_failure(error.status) ? app::kDisagreement : app::kNothingChecked;
  } catch (const Interrupted& interruption) {
    std::raise(interruption.signal);
  } catch (const std::exception& error) {
    app::say(error.what());
  }
  return app::kDisagreement;
}
