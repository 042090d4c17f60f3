target_sources(braggbench_reports PRIVATE
  frame_sketch.cpp
  gallery.cpp
  image_subject.cpp
  panel_layout.cpp
  picture.cpp
  picture_section.cpp
  reflections_subject.cpp
  reproducer_pictures.cpp
  sketch.cpp
  spots_subject.cpp)
