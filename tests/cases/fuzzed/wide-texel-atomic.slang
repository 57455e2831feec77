//! compiles
RWTexture2D<uint64_t> counts;
void computeMain(uint2 id : SV_DispatchThreadID) { InterlockedAdd(counts[id], uint64_t(1)); }
