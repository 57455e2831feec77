//! buffer grid[0] = 1
//! buffer grid[1] = 2
//! buffer grid[2] = 3
//! buffer grid[3] = 4 4
//! buffer result zeros 3
//! expect result = 3 2 2

StructuredBuffer<float> grid[2][2];
RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)]
void computeMain(uint group : SV_GroupID)
{
    result[0] = grid[1][0][0];
    result[1] = grid[group][group + 1][0];
    uint count, stride;
    grid[1][group + 1].GetDimensions(count, stride);
    result[2] = count;
}
