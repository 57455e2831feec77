[vk::constant_id(0)] const uint width = 1;
RWStructuredBuffer<uint> ids;

[shader("compute")] [numthreads(width, 1, 1)]
void main(uint id : SV_DispatchThreadID) { ids[id] = id; }
