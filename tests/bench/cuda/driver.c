/* Stands in for libcuda on a machine without a GPU. Memory is the host's, and kernels do nothing.
   `cargo xtask bench` adds every other symbol of the API, each as a call that succeeds. */
#include <stdlib.h>
#include <string.h>

static _Thread_local void *current;
static char object;

#define GIVES_HANDLE(name) int name(void **handle) { *handle = &object; return 0; }
GIVES_HANDLE(cuDevicePrimaryCtxRetain)
GIVES_HANDLE(cuEventCreate)
GIVES_HANDLE(cuModuleGetFunction)
GIVES_HANDLE(cuModuleLoadData)
GIVES_HANDLE(cuModuleLoadDataEx)
GIVES_HANDLE(cuStreamCreate)
GIVES_HANDLE(cuStreamCreateWithPriority)

#define GIVES_NUMBER(name, value) int name(int *number) { *number = value; return 0; }
GIVES_NUMBER(cuDeviceGet, 0)
GIVES_NUMBER(cuDeviceGetAttribute, 0)
GIVES_NUMBER(cuDeviceGetCount, 1)
GIVES_NUMBER(cuDriverGetVersion, 13000)

#define COPIES(name) \
    int name(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); return 0; }
COPIES(cuMemcpyDtoH_v2)
COPIES(cuMemcpyDtoHAsync_v2)
COPIES(cuMemcpyHtoD_v2)
COPIES(cuMemcpyHtoDAsync_v2)

int cuCtxGetCurrent(void **context) { *context = current; return 0; }
int cuCtxSetCurrent(void *context) { current = context; return 0; }
int cuDeviceGetName(char *name, int room) { strncpy(name, "stand-in", room); return 0; }
int cuMemAlloc_v2(void **address, size_t bytes) { *address = malloc(bytes); return 0; }
int cuMemHostAlloc(void **address, size_t bytes) { *address = malloc(bytes); return 0; }
int cuMemFree_v2(void *address) { free(address); return 0; }

/* Every kernel takes one address. */
int cuFuncGetParamInfo(void *function, size_t index, size_t *offset, size_t *bytes) {
    *offset = 0;
    *bytes = sizeof(void *);
    return index == 0 ? 0 : 1 /* CUDA_ERROR_INVALID_VALUE */;
}
