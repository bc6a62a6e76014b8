# Builds properties with warpfuzz-cc, whichever compilers the project itself uses.
#
#   warpfuzz_add_test(NAME SOURCES ... [CORPUS folder] [common arguments])
#   warpfuzz_add_fuzzer(NAME SOURCES ... [common arguments])
#
# Each makes the target NAME and the program ${CMAKE_CURRENT_BINARY_DIR}/NAME. The first adds a test,
# NAME.PROPERTY, for each property. The second's program is a libFuzzer target.
#
#   ARCH target               the default is gfx90a for HIP and sm_80 for CUDA
#   INCLUDE_DIRECTORIES ...
#   DEFINITIONS ...           NAME or NAME=VALUE
#   OPTIONS ...               further flags for warpfuzz-cc
#   LINK ...                  library targets, files or linker flags
#   SANITIZE list             for host code: address,undefined unless given; none for no sanitizer

cmake_policy(VERSION 3.25)

function(_warpfuzz_add_program name extra_sanitizer)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "ARCH;CORPUS;SANITIZE"
                        "SOURCES;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS;LINK")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "${name}: expected SOURCES and files, not \"${arg_UNPARSED_ARGUMENTS}\"")
  endif()
  get_property(root GLOBAL PROPERTY WARPFUZZ_ROOT)
  set(compiler "${root}/bin/warpfuzz-cc")

  set(flags -O1 -g ${extra_sanitizer})
  if(NOT arg_SANITIZE)
    set(arg_SANITIZE address,undefined)
  endif()
  if(NOT arg_SANITIZE STREQUAL "none")
    list(APPEND flags -fsanitize=${arg_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  endif()
  if(arg_ARCH)
    list(APPEND flags --offload-arch=${arg_ARCH})
  endif()
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder)
    list(APPEND flags "-I${folder}")
  endforeach()
  list(TRANSFORM arg_DEFINITIONS PREPEND -D)
  list(APPEND flags ${arg_DEFINITIONS} ${arg_OPTIONS})

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.dir")
  file(MAKE_DIRECTORY "${folder}")
  set(objects "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME file)
    list(LENGTH objects count)
    set(object "${folder}/${count}-${file}.o")
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${compiler}" ${flags} -MD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}" "${compiler}"
      DEPFILE "${object}.d"
      COMMENT "Building ${file} for ${name}"
      VERBATIM)
    list(APPEND objects "${object}")
  endforeach()

  set(link "")
  set(libraries "")
  foreach(item IN LISTS arg_LINK)
    if(TARGET "${item}")
      list(APPEND libraries ${item})
      list(APPEND link "$<TARGET_LINKER_FILE:${item}>" "-Wl,-rpath,$<TARGET_FILE_DIR:${item}>")
    else()
      list(APPEND link "${item}")
    endif()
  endforeach()
  # Ninja would take a file and a target of one name for the same thing, so a stamp stands between.
  add_custom_command(
    OUTPUT "${folder}/linked"
    COMMAND "${compiler}" ${flags} ${objects} ${link} -o "${CMAKE_CURRENT_BINARY_DIR}/${name}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${folder}/linked"
    DEPENDS ${objects} ${libraries}
    COMMENT "Linking ${name}"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${folder}/linked")
  if(TARGET warpfuzz_build)
    add_dependencies(${name} warpfuzz_build)
  endif()
endfunction()

function(warpfuzz_add_fuzzer name)
  _warpfuzz_add_program(${name} -fsanitize=fuzzer ${ARGN})
endfunction()

function(warpfuzz_add_test name)
  _warpfuzz_add_program(${name} "" ${ARGN})
  cmake_parse_arguments(PARSE_ARGV 1 arg "" CORPUS "")
  if(NOT arg_CORPUS)
    set(arg_CORPUS corpus)
  endif()
  cmake_path(ABSOLUTE_PATH arg_CORPUS)

  # Only the built program knows its properties, so CTest asks it each time it starts.
  set(program "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  file(CONFIGURE OUTPUT "${program}.dir/tests.cmake" @ONLY CONTENT [=[
execute_process(COMMAND "@program@" list OUTPUT_VARIABLE properties RESULT_VARIABLE status)
string(REGEX MATCHALL "[^\n]+" properties "${properties}")
if(NOT status EQUAL 0 OR NOT properties)
  add_test("@name@" "@program@" check)
endif()
foreach(property ${properties})
  add_test("@name@.${property}" "@program@" check --property "${property}"
           --corpus "@arg_CORPUS@" --findings "@CMAKE_CURRENT_BINARY_DIR@/findings")
endforeach()
]=])
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${program}.dir/tests.cmake")
endfunction()
