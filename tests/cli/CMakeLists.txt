# Each script drives the warpfuzz command. They share one cache, so each sample is built once.
file(GLOB scripts CONFIGURE_DEPENDS *_test.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE _test "" name ${name})
  add_test(NAME cli.${name} COMMAND ${script} ${PROJECT_BINARY_DIR})
endforeach()
