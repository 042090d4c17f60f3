target_sources(test-reports PRIVATE exports_test.cpp page_test.cpp picture_test.cpp)
target_link_libraries(test-reports PRIVATE PNG::PNG)
