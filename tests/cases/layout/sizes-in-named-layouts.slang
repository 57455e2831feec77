// Sizes under each layout, which are slangc's too. Scalar packing and std430 end a struct at its last member, C pads
// it, and std140 also rounds arrays and structs up to 16 bytes.
//! buffer result:int zeros 14
//! expect result:int = 12 28 12 16 12 16 8 32 12 16 48 24 1 4
RWStructuredBuffer<int> result;

struct Span { uint64_t first; uint count; }
int sizeIn<T, L : IBufferDataLayout>() { return sizeof(T, L); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    let sizes = int[](
        sizeof(Span), sizeof(Span[2]), sizeof(Span, ScalarDataLayout), sizeof(Span, CDataLayout),
        sizeof(Span, Std430DataLayout), sizeIn<Span, Std140DataLayout>(),
        sizeof(float[2], Std430DataLayout), sizeof(float[2], Std140DataLayout),
        sizeof(float3, Std430DataLayout), alignof(float3, Std430DataLayout),
        sizeof(float3x2, Std140DataLayout), sizeof(float3x2, Std430DataLayout),
        sizeof(bool), sizeof(bool, Std430DataLayout));
    for (int i = 0; i < sizes.getCount(); ++i) result[i] = sizes[i];
}
