# One folder for each benchmark.
file(GLOB benchmarks CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(benchmark IN LISTS benchmarks)
  cmake_path(GET benchmark PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
