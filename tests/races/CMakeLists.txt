add_library(race_oracle STATIC oracle_test.cpp)
target_compile_options(race_oracle PRIVATE -O1)
foreach(arch gfx90a sm_80)
  warpfuzz_gpu_program(race_oracle_${arch} ARCH ${arch} SOURCES interpreter.hip FLAGS -O0
                       LINK race_oracle ${WARPFUZZ_RAPIDCHECK})
  warpfuzz_gpu_test(races.oracle.${arch} ARCH ${arch} COMMAND ${CMAKE_COMMAND} -E env
    "RC_PARAMS=seed=1 max_success=1500" ${CMAKE_CURRENT_BINARY_DIR}/race_oracle_${arch})
endforeach()
