# The parser of inline PTX. What the instructions compute is tested in ../builtins.
set(parser_sources parser.cpp scanner.cpp amd_assembly.cpp amd_arithmetic.cpp)
list(TRANSFORM parser_sources PREPEND ${PROJECT_SOURCE_DIR}/src/compiler/ptx/)

# LLVM's include folder may hold the cxxabi.h of libc++, which GoogleTest must not find.
warpfuzz_unit_tests(ptx_tests $<LINK_ONLY:warpfuzz_lowering>)

add_executable(ptx_parser_fuzzer ${PROJECT_SOURCE_DIR}/fuzz/ptx_parser.cpp ${parser_sources})
set_target_properties(ptx_parser_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(ptx_parser_fuzzer PRIVATE -O0 -gline-tables-only ${sanitizers})
target_link_options(ptx_parser_fuzzer PRIVATE ${sanitizers})
add_test(NAME ptx.parser_survives_fuzzing
         COMMAND ptx_parser_fuzzer -seed=1 -runs=20000 -max_len=128
                 -dict=${PROJECT_SOURCE_DIR}/fuzz/ptx_parser.dict)
