# Asks the vendor's headers whether a __half can be made from a __half_raw in a constant expression,
# and sets `result` to the flag that makes the half properties test that too.
function(probe_constexpr_half language result)
  set(answer WARPFUZZ_${language}_CONSTEXPR_HALF)
  if(language STREQUAL cuda AND NOT WARPFUZZ_HAS_CUDA)
    return()
  endif()
  if(NOT DEFINED ${answer})
    # warpfuzz-cc is not built yet, so clang gets the flags that it would give the host's side.
    if(language STREQUAL hip)
      set(vendor --offload-arch=gfx90a -D__HIP_PLATFORM_AMD__ -D__AMDGCN_WAVEFRONT_SIZE=64
                 --hip-version=5.2)
      set(header hip/hip_fp16.h)
    else()
      set(vendor --offload-arch=sm_80 -Xclang -target-sdk-version=12.9 -isystem ${WARPFUZZ_CUDA_INCLUDE}
                 -isystem ${WARPFUZZ_CUDA_INCLUDE}/cccl)
      set(header cuda_fp16.h)
    endif()
    set(source ${CMAKE_CURRENT_BINARY_DIR}/half_probe_${language}.cpp)
    file(WRITE ${source} "#include <${header}>\nconstexpr __half probe(__half_raw{.x = 0x4000});\n")
    execute_process(
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang++ -x ${language} -std=c++17 -fsyntax-only
              --cuda-host-only -nogpulib -nogpuinc ${vendor}
              -include ${PROJECT_SOURCE_DIR}/src/compiler/prelude/${language}.hpp ${source}
      RESULT_VARIABLE failed ERROR_VARIABLE errors OUTPUT_QUIET)
    if(NOT failed)
      set(${answer} YES CACHE INTERNAL "")
    elseif(errors MATCHES "error: constexpr variable")
      set(${answer} NO CACHE INTERNAL "")
    else()
      message(WARNING "The probe of ${header} failed for another reason:\n${errors}")
    endif()
    message(STATUS "${header} makes __half from __half_raw at compile time: ${${answer}}")
  endif()
  if(${answer})
    set(${result} -DHALF_FROM_RAW_IS_CONSTEXPR PARENT_SCOPE)
  endif()
endfunction()
