# Written as for the vendors' compilers, with the flags that their users pass.
NVCC ?= nvcc
HIPCC ?= hipcc

ifeq ($(PLATFORM),cuda)
GPUCC = $(NVCC)
FLAGS = -std=c++17 -O3 -lineinfo --use_fast_math --expt-relaxed-constexpr -Xptxas -v \
        -gencode arch=compute_70,code=sm_70 -gencode=arch=compute_90,code=[sm_90,compute_90] \
        -Xcompiler -fPIC,-Wall -Werror all-warnings -ccbin g++
LIBS = -L/usr/local/cuda/lib64 -lcudart -lcublas
else
GPUCC = $(HIPCC)
FLAGS = -std=c++17 -O3 -fPIC -Wall -munsafe-fp-atomics -mllvm -amdgpu-early-inline-all=true \
        --offload-arch=gfx906 --offload-arch=gfx1030
LIBS = -L/opt/rocm/lib -lamdhip64 -lrocblas
endif

all: with_archive with_shared

scale.o: scale.cu
	$(GPUCC) $(FLAGS) -MMD -MP -c $< -o $@
libscale.a: scale.o
	$(AR) rcs $@ $^
libscale_shared.so: scale.o
	$(GPUCC) $(FLAGS) -shared $^ -o $@ $(LIBS)
with_archive: main.o libscale.a
	$(GPUCC) $(FLAGS) main.o -o $@ -L. -lscale $(LIBS)
with_shared: main.o libscale_shared.so
	$(GPUCC) $(FLAGS) main.o -o $@ -L. -lscale_shared -Xlinker -rpath=$(CURDIR) $(LIBS)

-include scale.d
