Texture2D<float> image;
RWStructuredBuffer<float> result;

[numthreads(2, 1, 1)]
void computeMain(uint i : SV_GroupIndex)
{
    result[i] = image.Load(int3(0), int2(i, 1)); //! error must be a constant
}
