// Users' tables of places, which the viewer draws. docs/service.md lists their columns.
#pragma once

#include "service/channel.hpp"
#include "service/work/frame_series.hpp"

namespace braggbench::service {

class ShownTable {
 public:
  ShownTable(const std::filesystem::path& file, FrameSeries& series);

  [[nodiscard]] const std::string& name() const { return name_; }
  // A panel, x and y for each mark. `stretch` is that one frame.
  [[nodiscard]] Json marks_on(std::uint64_t frame, const Stretch& stretch,
                              std::size_t capture) const;

 private:
  // What a table does not say does not limit where a mark is shown.
  struct Mark {
    std::uint32_t panel;
    double x;
    double y;
    std::optional<double> z;
    std::optional<std::size_t> capture;
    std::optional<std::uint64_t> frame;
  };

  void read_text(const InputFile& file, const FrameSeries& series, std::size_t panel_count);
  void read_reflections(const InputFile& file, const FrameSeries& series, std::size_t panel_count);

  std::string name_;
  std::vector<Mark> marks_;
};

}  // namespace braggbench::service
