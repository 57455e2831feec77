// Slang's names for what Ombre does not do, so that using one says so.

#define REFUSE(name) [__unsupported("the reordering and motion of rays")] struct name;
REFUSE(HitObject) REFUSE(ReorderThread) REFUSE(MaybeReorderThread) REFUSE(TraceMotionRay) REFUSE(RayCurrentTime)
#undef REFUSE

#define REFUSE(name) [__unsupported("ordered fragments")] struct name;
REFUSE(RasterizerOrderedStructuredBuffer) REFUSE(RasterizerOrderedByteAddressBuffer) REFUSE(RasterizerOrderedBuffer)
REFUSE(RasterizerOrderedTexture1D) REFUSE(RasterizerOrderedTexture1DArray) REFUSE(RasterizerOrderedTexture2D)
REFUSE(RasterizerOrderedTexture2DArray) REFUSE(RasterizerOrderedTexture3D)
REFUSE(beginInvocationInterlock) REFUSE(endInvocationInterlock)
#undef REFUSE

#define REFUSE(name) [__unsupported("cooperative vectors and matrices")] struct name;
REFUSE(CoopVec) REFUSE(CoopMat) REFUSE(CoopVecComponentType) REFUSE(CoopVecMatrixLayout) REFUSE(coopVecLoad)
REFUSE(coopVecMatMul) REFUSE(coopVecMatMulAdd)
#undef REFUSE

#define REFUSE(name) [__unsupported("CUDA")] struct name;
REFUSE(TensorView) REFUSE(DiffTensorView) REFUSE(TorchTensor) REFUSE(cudaThreadIdx) REFUSE(cudaBlockIdx)
REFUSE(cudaBlockDim)
#undef REFUSE

#define REFUSE(name) [__unsupported("8-bit and brain floats")] struct name;
REFUSE(BFloat16) REFUSE(FloatE4M3) REFUSE(FloatE5M2)
#undef REFUSE

#define REFUSE(name) [__unsupported("the Vulkan memory model")] struct name;
REFUSE(loadCoherent) REFUSE(storeCoherent)
#undef REFUSE

#define REFUSE(name) [__unsupported("shader clocks")] struct name;
REFUSE(getRealtimeClock) REFUSE(getRealtimeClockLow)
#undef REFUSE

#define REFUSE(name) [__unsupported("strings as values")] struct name;
REFUSE(NativeString) REFUSE(getStringHash)
#undef REFUSE

#define REFUSE(name) [__unsupported("sparse textures")] struct name;
REFUSE(CheckAccessFullyMapped)
#undef REFUSE
