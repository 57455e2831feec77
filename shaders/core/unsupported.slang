// Slang's names for what Ombre does not do, so that using one says so.

#define REFUSE(name) [__unsupported("ray tracing")] struct name;
REFUSE(RayDesc) REFUSE(RayQuery) REFUSE(RaytracingAccelerationStructure) REFUSE(HitObject)
REFUSE(BuiltInTriangleIntersectionAttributes) REFUSE(TraceRay) REFUSE(CallShader) REFUSE(ReportHit) REFUSE(IgnoreHit)
REFUSE(AcceptHitAndEndSearch) REFUSE(DispatchRaysIndex) REFUSE(DispatchRaysDimensions)
#undef REFUSE

#define REFUSE(name) [__unsupported("graphics stages")] struct name;
REFUSE(ddx) REFUSE(ddy) REFUSE(ddx_fine) REFUSE(ddy_fine) REFUSE(ddx_coarse) REFUSE(ddy_coarse) REFUSE(fwidth)
REFUSE(clip) REFUSE(IsHelperLane) REFUSE(InputPatch) REFUSE(OutputPatch) REFUSE(PointStream) REFUSE(LineStream)
REFUSE(TriangleStream) REFUSE(SubpassInput) REFUSE(SetMeshOutputCounts) REFUSE(DispatchMesh)
REFUSE(RasterizerOrderedStructuredBuffer) REFUSE(RasterizerOrderedByteAddressBuffer)
REFUSE(RasterizerOrderedBuffer) REFUSE(RasterizerOrderedTexture2D)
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

#define REFUSE(name) [__unsupported("descriptor heaps")] struct name;
REFUSE(ResourceDescriptorHeap) REFUSE(SamplerDescriptorHeap) REFUSE(getDescriptorFromHandle)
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
