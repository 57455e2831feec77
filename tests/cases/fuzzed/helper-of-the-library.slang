// The library's helpers trust their arguments, so a shader cannot call them.
RWStructuredBuffer<uint> result;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    result[0] = __groupCount(result[1]); //! error __groupCount
    result[2] = result.__stride(); //! error __stride
}
