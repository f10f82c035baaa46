// gorgonia.org/cu was written for CUDA 12 and earlier. Version 13 changed the
// parameters of a few functions that cu wraps, and the driver still exports the
// old forms, so this header declares those again. shoal calls none of them.

#ifndef SHOAL_CUDA_H
#define SHOAL_CUDA_H

#include_next <cuda.h>

#if CUDA_VERSION < 12000
#error "shoal needs the headers of CUDA 12 or 13"
#elif CUDA_VERSION >= 13000

#undef cuCtxCreate
#undef cuMemAdvise
#undef cuMemPrefetchAsync
#undef cuGraphAddDependencies
#undef cuGraphGetEdges

#define cuCtxCreate cuCtxCreate_v2
CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device);
CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device);
CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream);
CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count);
CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count);


#endif
#endif
